"""The topics beside the gallery, each with its number of annotations and their precision."""

from typing import Any

import pandas as pd
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate

from lelantus.results.summaries import counted
from lelantus.ui.panel.tables import Index, percent
from lelantus.ui.theme import colours
from lelantus.ui.widgets import tip

GROUP, DETAIL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole


class _Painter(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(100, 58)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        theme, chosen = colours(), option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.accent if chosen else theme.border))
        painter.setBrush(QColor(theme.accent_soft if chosen else theme.surface))
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -6.5), 8, 8)
        bold = QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        lines = [(index.data(), bold, theme.text, 8), (index.data(DETAIL), option.font, theme.muted, 27)]
        for text, font, colour, top_px in lines:
            area = QRect(option.rect.x() + 11, option.rect.y() + top_px, option.rect.width() - 18, 18)
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(
                area, 0, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            )
        painter.restore()


class TopicList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Topics")
        self.setProperty("look", "navigation")
        self.setItemDelegate(_Painter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def group(self) -> str | None:
        return self.currentItem().data(GROUP) if self.currentRow() >= 0 else None

    def fill(self, summary: pd.DataFrame) -> None:
        """Emits nothing. The topic that was chosen stays so."""
        groups, before, scrolled = summary["group"].tolist(), self.group, self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        for topic in summary.to_dict("records"):
            right = "" if pd.isna(topic["precision"]) else f" · {percent(topic['precision'])} right"
            item = QListWidgetItem(topic["label"], self)
            item.setData(GROUP, topic["group"])
            item.setData(DETAIL, counted(topic["annotations"], "shot") + right)
            item.setToolTip(tip(topic["label"]))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self.setCurrentRow(groups.index(before) if before in groups else 0)
        self.blockSignals(False)
