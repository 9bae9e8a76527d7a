"""A sortable table over a DataFrame. Only the cells on view are formatted, and text stays text."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import clock_text, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
MISSING = "–"
ROW_PX, WIDEST_PX = 32, 340
_ROOT = QModelIndex()


def plain(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    return f"{value:,.2f}" if isinstance(value, float | np.floating) else str(value)


def whole(value: float) -> str:
    return f"{value:,.0f}"


def percent(share: float) -> str:
    return MISSING if pd.isna(share) else f"{share:.0%}"


def seconds(duration_ms: float) -> str:
    return f"{duration_ms / 1000:,.1f} s"


def clock(duration_ms: float) -> str:
    return clock_text(round(duration_ms / 1000))


def degrees(angle_deg: float) -> str:
    return f"{angle_deg:.2f}°"


@cache
def _swatch(colour: str) -> QIcon:
    """Qt would tint it in a selected row."""
    dot = QIcon(icon("dot", colour))
    dot.addPixmap(dot.pixmap(48), QIcon.Mode.Selected)
    return dot


class Column(NamedTuple):
    title: str
    format: Callable[[Any], str] = plain
    tip: str = ""


class FrameModel(QAbstractTableModel):
    def __init__(self, columns: Mapping[str, Column | str]) -> None:
        super().__init__()
        self.set_frame(pd.DataFrame(columns=list(columns)), columns)

    def set_frame(self, frame: pd.DataFrame, columns: Mapping[str, Column | str]) -> None:
        self.beginResetModel()
        self.frame, self.names = frame.reset_index(drop=True), list(columns)
        self.columns = [Column(each) if isinstance(each, str) else each for each in columns.values()]
        self.order = np.arange(len(frame))
        self._values = [frame[name].array for name in self.names]
        self._tones = [self.frame.get(f"{name}_tone", self.frame.get("tone")) for name in self.names]
        self._sides = [
            Qt.AlignmentFlag.AlignRight if frame[name].dtype.kind in "iuf" else Qt.AlignmentFlag.AlignLeft
            for name in self.names
        ]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.names)

    def text(self, row: int, column: int) -> str:
        value = self._values[column][self.order[row]]
        return MISSING if pd.isna(value) is True else self.columns[column].format(value)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            return self._sides[index.column()] | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole:
            return tip(text) if len(text := self.text(index.row(), index.column())) > 20 else None
        if role == Role.DecorationRole and index.column() == 0 and "swatch" in self.frame:
            return _swatch(self.frame["swatch"][self.order[index.row()]])
        if role == Role.ForegroundRole and (tones := self._tones[index.column()]) is not None:
            tone = tones[self.order[index.row()]]
            return QColor(getattr(colours(), tone)) if isinstance(tone, str) and tone else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == Role.TextAlignmentRole:
            return self._sides[section] | Qt.AlignmentFlag.AlignVCenter
        if role == Role.ToolTipRole:
            return tip(self.columns[section].tip) or None
        return self.columns[section].title if role == Role.DisplayRole else None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.names):
            self.beginResetModel()
            ascending = order == Qt.SortOrder.AscendingOrder
            self.order = (
                self.frame[self.names[column]]
                .sort_values(ascending=ascending, kind="stable")
                .index.to_numpy()
            )
            self.endResetModel()


class FrameTable(QTableView):
    """Shows the named columns. A column called `tone` colours its row: muted, good, warning or bad.

    `NAME_tone` does so for one column, and `swatch` puts a dot of its colour before the row.
    """

    picked = Signal()
    """The selection has changed."""
    opened = Signal(object)
    """With the row, as a Series, after a double click or Enter."""

    def __init__(self, columns: Mapping[str, Column | str], name: str = "", many: bool = False) -> None:
        super().__init__()
        self._columns, self.source, self._widths = columns, FrameModel(columns), list[int]()
        self.placeholder = ""
        """What it says while it has no rows."""
        self.setModel(self.source)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(
            self.SelectionMode.ExtendedSelection if many else self.SelectionMode.SingleSelection
        )
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_PX)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self.picked)
        self.source.modelReset.connect(self.picked)
        self.doubleClicked.connect(self._open)

    def set_frame(
        self, frame: pd.DataFrame, columns: Mapping[str, Column | str] | None = None, key: str = ""
    ) -> None:
        """Keeps the sorting. With a `key` column, the rows that were selected stay so."""
        before, scrolled = self.selected(), self.verticalScrollBar().value()
        self._columns = columns or self._columns
        header = self.horizontalHeader()
        self.blockSignals(True)
        self.source.set_frame(frame, self._columns)
        self.source.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        if key and key in before:
            self.select_where(key, before[key].tolist())
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)
        self.blockSignals(False)
        self._measure()
        self.picked.emit()

    def selected(self) -> pd.DataFrame:
        rows = sorted(index.row() for index in self.selectionModel().selectedRows())
        return self.source.frame.iloc[self.source.order[rows]]

    def select_where(self, name: str, values: list[Any]) -> None:
        flags = QItemSelectionModel.SelectionFlag
        self.clearSelection()
        for row in np.flatnonzero(self.source.frame[name].isin(values).to_numpy()[self.source.order]):
            self.selectionModel().setCurrentIndex(self.source.index(int(row), 0), flags.Select | flags.Rows)

    def texts(self, title: str) -> list[str]:
        """A column as it is shown."""
        column = [each.title for each in self.source.columns].index(title)
        return [self.source.text(row, column) for row in range(self.source.rowCount())]

    def fit_rows(self, most: int) -> None:
        """As tall as its rows, up to this many."""
        rows = min(max(self.source.rowCount(), 1), most)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows * ROW_PX + 4)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        elif event.matches(QKeySequence.StandardKey.Copy):
            # One cell of a query such as =1+1 would be a formula once pasted.
            text = self.currentIndex().data() or ""
            QApplication.clipboard().setText(f"'{text}" if text[:1] in tuple("=+@") else text)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.source.rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, self.placeholder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _open(self, index: Index) -> None:
        if index.isValid():
            self.opened.emit(self.source.frame.iloc[self.source.order[index.row()]])

    def _measure(self) -> None:
        metrics, rows = self.fontMetrics(), range(min(self.source.rowCount(), 60))
        self._widths = [
            max(
                round(metrics.horizontalAdvance(each.title) * 1.08) + 26,
                *(min(WIDEST_PX, metrics.horizontalAdvance(self.source.text(row, at)) + 26) for row in rows),
                0,
            )
            for at, each in enumerate(self.source.columns)
        ]
        self._widths[0] += 24 * ("swatch" in self.source.frame)
        self._spread()

    def _spread(self) -> None:
        """Spare room is shared. Where there is too little, the widest column gives way first."""
        if widths := list(self._widths):
            spare = self.viewport().width() - sum(widths)
            if spare < 0:
                widest = widths.index(max(widths))
                widths[widest] = max(widths[widest] + spare, min(widths[widest], 120))
            for at, width in enumerate(widths):
                self.setColumnWidth(at, width + max(spare, 0) // len(widths))
