"""A virtual gallery of keyframes."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from lelantus.collection import Collection
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import Thumbnail, Thumbnails, keyframe_loader
from lelantus.ui.widgets import tip

Index = QModelIndex | QPersistentModelIndex
GAP_PX, PADDING_PX, FOOTER_PX = 10, 4, 28
_ROOT = QModelIndex()


class Card(NamedTuple):
    shot: str
    caption: str = ""
    """Unless given, the shot's time and video."""
    badge: str = ""
    """At the right of the footer."""
    tone: str = ""
    """good, bad or warning: the colour of the outline, the badge and the icon."""
    icon_name: str = ""
    faded: bool = False
    tip: str = ""


class _Cards(QAbstractListModel):
    cards: Sequence[Card] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.cards)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        card = self.cards[index.row()]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return f"{card.caption or card.shot} {card.badge}"
        return tip(card.tip) or None if role == Qt.ItemDataRole.ToolTipRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, gallery: "Gallery") -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._gallery.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        card, theme = self._gallery.cards[index.row()], colours()
        area, chosen = (
            option.rect.adjusted(0, 0, -GAP_PX, -GAP_PX),
            option.state & QStyle.StateFlag.State_Selected,
        )
        outline = theme.accent if chosen else getattr(theme, card.tone, None)
        inset = 1 if outline else 0.5
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(QColor(outline or theme.border), 2 * inset))
        painter.setBrush(QColor(theme.accent_soft if chosen else theme.surface))
        painter.drawRoundedRect(QRectF(area).adjusted(inset, inset, -inset, -inset), 6, 6)
        box = area.adjusted(PADDING_PX, PADDING_PX, -PADDING_PX, -FOOTER_PX)
        thumbnail = self._gallery.thumbnail(card.shot)
        paint_picture(painter, box, thumbnail, card.faded)
        _paint_footer(painter, QRect(box.x() + 5, box.bottom(), box.width() - 10, FOOTER_PX), card, thumbnail)
        painter.restore()


def paint_picture(painter: QPainter, box: QRect, thumbnail: Thumbnail | None, faded: bool = False) -> None:
    painter.fillRect(box, QColor(colours().raised))
    if thumbnail and not thumbnail.image.isNull():
        picture = QRect(
            QPoint(), thumbnail.image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        picture.moveCenter(box.center())
        painter.setOpacity(0.35 if faded else 1)
        painter.drawImage(picture, thumbnail.image)
        painter.setOpacity(1)
    elif thumbnail:
        painter.setPen(QColor(colours().muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "No picture")


def _paint_footer(painter: QPainter, area: QRect, card: Card, thumbnail: Thumbnail | None) -> None:
    theme, metrics, middle = colours(), painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
    colour = getattr(theme, card.tone, theme.text)
    if card.icon_name:
        icon(card.icon_name, colour).paint(painter, QRect(area.right() - 15, area.center().y() - 7, 16, 16))
        area = area.adjusted(0, 0, -21, 0)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | middle, card.badge)
    room_px = area.width() - metrics.horizontalAdvance(card.badge) - 6
    caption = card.caption or (thumbnail.title if thumbnail else "")
    painter.setPen(QColor(theme.muted))
    painter.drawText(area, middle, metrics.elidedText(caption, Qt.TextElideMode.ElideRight, room_px))


class Gallery(QListView):
    """Arrow keys move, Enter or a double click opens, and `keys` binds others."""

    moved = Signal()
    """The current card is another."""
    opened = Signal(int)

    def __init__(self, tile_px: int = 200, name: str = "Keyframes") -> None:
        super().__init__()
        self.tile_px, self.keys = tile_px, dict[int, Callable[[], object]]()
        self.thumbnails: Thumbnails | None = None
        self._collection: Collection | None = None
        self._model = _Cards(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.setProperty("look", "navigation")
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setGridSize(QSize(tile_px, tile_px))
        self.selectionModel().currentChanged.connect(self.moved)
        self.doubleClicked.connect(lambda index: self.opened.emit(index.row()))

    @property
    def cards(self) -> Sequence[Card]:
        return self._model.cards

    @property
    def current(self) -> int:
        """-1 where there is none."""
        return self.currentIndex().row()

    def set_collection(self, collection: Collection | None) -> None:
        if collection is not self._collection:
            if self.thumbnails:
                self.thumbnails.deleteLater()
            self._collection = collection
            self.thumbnails = (
                Thumbnails(keyframe_loader(collection), self) if collection is not None else None
            )
            if self.thumbnails:
                self.thumbnails.arrived.connect(self.viewport().update)

    def set_cards(self, cards: Sequence[Card]) -> None:
        """With the same shots as before, the place and the scrolling stay."""
        if [card.shot for card in cards] == [card.shot for card in self.cards]:
            self._model.cards = cards
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.cards = cards
            self._model.endResetModel()

    def go_to(self, place: int) -> None:
        if self.cards:
            self.setCurrentIndex(self._model.index(max(0, min(place, len(self.cards) - 1))))

    def thumbnail(self, shot: str) -> Thumbnail | None:
        return self.thumbnails.get(shot) if self.thumbnails else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
        if event.key() in self.keys and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.keys[event.key()]()
        elif event.key() in steps:
            self.go_to(self.current + steps[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current >= 0:
            self.opened.emit(self.current)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width_px = (self.viewport().width() - 2) // self._columns()
        picture_px = round((width_px - GAP_PX - 2 * PADDING_PX) * 0.625)
        self.setGridSize(QSize(width_px, picture_px + PADDING_PX + FOOTER_PX + GAP_PX))
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        cell, columns = self.gridSize(), self._columns()
        self.verticalScrollBar().setSingleStep(24)
        if self.thumbnails:
            first = self.verticalScrollBar().value() // cell.height() * columns
            shown = self.cards[first : first + (self.height() // cell.height() + 3) * columns]
            box = cell - QSize(GAP_PX + 2 * PADDING_PX, GAP_PX + PADDING_PX + FOOTER_PX)
            self.thumbnails.want((card.shot for card in shown), box * self.devicePixelRatioF())
        super().paintEvent(event)

    def _columns(self) -> int:
        return max(1, round(self.viewport().width() / (self.tile_px + GAP_PX)))
