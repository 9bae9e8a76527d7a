"""A virtual grid of pictures that reports exactly what it painted."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar, QToolTip, QWidget

from lelantus.session.geometry import SCROLLBAR_PX, Grid, sidebar_grid
from lelantus.session.panes import grid_pane
from lelantus.ui.search.cards import CardState, button_rects, paint_card
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import Loader, Thumbnail, Thumbnails
from lelantus.ui.widgets import tip
from tracker.layouts import Pane, Rect

WHEEL_STEP_PX = 110
ACTION_TIPS = {
    "play": "Play from here (P)",
    "video": "All shots of this video (V)",
    "neighbours": "Shots before and after, with their transcript (N)",
    "more": "More (or a right click)",
    "submit": "Put in the basket, or take out (Space)",
}
ACTION_KEYS = {
    Qt.Key.Key_Return: "picture",
    Qt.Key.Key_Enter: "picture",
    Qt.Key.Key_Space: "submit",
    Qt.Key.Key_Delete: "remove",
    Qt.Key.Key_Menu: "more",
}
OFFERED_KEYS = {
    Qt.Key.Key_P: "play",
    Qt.Key.Key_V: "video",
    Qt.Key.Key_N: "neighbours",
    Qt.Key.Key_M: "maybe",
    Qt.Key.Key_F: "face",
    Qt.Key.Key_W: "why",
}


class TileView(QWidget):
    triggered = Signal(str, str)
    """An action (a button's name, `picture` or `remove`) and its shot."""
    scrolled = Signal(int)
    current_changed = Signal(int)
    about_to_paint = Signal()
    painted = Signal()

    def __init__(self, name: str, parent: QWidget, background: str = "surface") -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setAccessibleName(name.capitalize())
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.shots: Sequence[str] = ()
        self.buttons: Sequence[str] = ()
        self.offered: Container[str] = ()
        """The actions whose letters act here. Any other letter begins a query."""
        self.submitted: Container[str] = ()
        self.maybes: Container[str] = ()
        self.groups: Mapping[str, str] = {}
        self.marked: str | None = None
        self.note = ""
        self.picture_tip = ""
        self.current = 0
        self.thumbnails: Thumbnails | None = None
        self.painted_pane: Pane | None = None
        """As last painted, with the view's corner at 0, 0."""
        self._background = background
        self._query, self._role = 0, name
        self._make_grid: Callable[[Rect, int], Grid] = sidebar_grid
        self.grid = sidebar_grid(self._region(), 0)
        self._arrived: dict[str, Thumbnail | None] = {}
        self._pointer: QPointF | None = None
        self._pressed: tuple[int, str] | None = None
        self.scrollbar = QScrollBar(self)
        self.scrollbar.valueChanged.connect(self._on_scroll)

    def load_with(self, loader: Loader) -> None:
        if self.thumbnails:
            self.thumbnails.deleteLater()
        self.thumbnails = Thumbnails(loader, self)
        self.thumbnails.arrived.connect(self._show_arrivals)

    def set_shots(
        self, shots: Sequence[str], role: str, query: int = 0, scroll_px: int = 0, current: int = 0
    ) -> None:
        self.shots, self._role, self._query, self.current = shots, role, query, current
        self._pressed = None
        self._lay_out(scroll_px)

    def set_grid(self, make_grid: Callable[[Rect, int], Grid]) -> None:
        self._make_grid = make_grid
        self._reflow()

    def set_current(self, index: int) -> None:
        if self.shots:
            self.current = min(max(index, 0), len(self.shots) - 1)
            self.scrollbar.setValue(self.grid.scroll_to_show(self.current, self.scrollbar.value()))
            self.current_changed.emit(self.current)
            self.update()

    def thumbnail(self, shot: str) -> Thumbnail | None:
        return self.thumbnails.get(shot) if self.thumbnails else None

    def below_current(self) -> QPoint:
        """On the screen, where a menu for the current card belongs."""
        card = self.grid.card(self.current)
        return self.mapToGlobal(QPoint(int(card.centre[0]), int(card.bottom - self.scrollbar.value())))

    def target_at(self, position: QPointF) -> tuple[int, str] | None:
        """The card's index, and the action that a click there takes."""
        x, y = position.x(), position.y() + self.scrollbar.value()
        index = self.grid.index_at(x, y)
        if index is None:
            return None
        areas = {"picture": self.grid.picture_box(index)} | button_rects(self.grid, index, self.buttons)
        return index, next((action for action, area in areas.items() if area.contains(x, y)), "")

    def paintEvent(self, event: QPaintEvent) -> None:
        self.about_to_paint.emit()
        scroll_px = self.scrollbar.value()
        pane = grid_pane(
            self.objectName(),
            self._region(),
            self.grid,
            scroll_px,
            self.shots,
            self._query,
            self._role,
            self._aspect,
        )
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(getattr(colours(), self._background)))
            if not self.shots:
                painter.setPen(QColor(colours().muted))
                area = self.rect().adjusted(self.width() // 8, 0, -self.width() // 8, 0)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.note)
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.translate(0, -scroll_px)
            self._paint_cards(painter, pane, Rect(*event.rect().getRect()).moved(0, scroll_px))  # type: ignore[misc]
        details = dict(pane.details)
        if not self.shots:
            details["text"] = self.note
        if self.groups:
            details["groups"] = [self.groups.get(self.shots[index]) for index in self.grid.visible(scroll_px)]
        self.painted_pane = replace(pane, details=details)
        self.painted.emit()
        self._load_ahead()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scrollbar.setGeometry(self.width() - SCROLLBAR_PX, 0, SCROLLBAR_PX, self.height())
        self._reflow()

    def wheelEvent(self, event: QWheelEvent) -> None:
        step_px = event.pixelDelta().y() or round(event.angleDelta().y() / 120 * WHEEL_STEP_PX)
        self.scrollbar.setValue(self.scrollbar.value() - step_px)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, now = self._hovered(), self.target_at(event.position())
        self._pointer = event.position()
        if now != before:
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if now and now[1] else Qt.CursorShape.ArrowCursor
            )
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = (
            self.target_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
        )
        event.setAccepted(self._pressed is not None)
        if event.button() == Qt.MouseButton.RightButton and (target := self.target_at(event.position())):
            self._trigger(target[0], "more")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click would land on new results, or undo the first."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and pressed == self.target_at(event.position()):
            self._trigger(*pressed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, key = self.grid.columns, Qt.Key
        page = columns * max(1, self.height() // self.grid.row_px)
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        steps |= {key.Key_PageUp: -page, key.Key_PageDown: page}
        steps |= {key.Key_Home: -len(self.shots), key.Key_End: len(self.shots)}
        actions = ACTION_KEYS | {key: name for key, name in OFFERED_KEYS.items() if name in self.offered}
        step, action = steps.get(key(event.key())), actions.get(key(event.key()))
        visible = self.grid.visible(self.scrollbar.value())
        if not visible or not (step or action) or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            event.ignore()
        elif self.current not in visible and event.key() not in (key.Key_Home, key.Key_End):
            # The wheel has left the current card behind. A key must not act on what cannot be seen.
            self.set_current(visible.start)
        elif step:
            self.set_current(self.current + step)
        elif not event.isAutoRepeat():
            self.triggered.emit(action, self.shots[self.current])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            _, action = self.target_at(QPointF(event.pos())) or (0, "")
            QToolTip.showText(
                event.globalPos(),
                tip(self.picture_tip if action == "picture" else ACTION_TIPS.get(action, "")),
            )
            return True
        return super().event(event)

    def _show_arrivals(self) -> None:
        """Only their cards are painted again, which leaves the time to the pictures still loading."""
        scroll_px, before = self.scrollbar.value(), self._arrived
        visible = self.grid.visible(scroll_px)
        shots = self.shots[visible.start : visible.stop]
        self._arrived = {shot: self.thumbnails.get(shot) for shot in shots} if self.thumbnails else {}
        for index, shot in zip(visible, shots, strict=True):
            if self._arrived.get(shot) is not before.get(shot):
                self.update(*map(int, self.grid.card(index).moved(0, -scroll_px)))

    def _trigger(self, index: int, action: str) -> None:
        self.current = index
        self.current_changed.emit(index)
        self.update()
        self.triggered.emit(action, self.shots[index])

    def _paint_cards(self, painter: QPainter, pane: Pane, damaged: Rect) -> None:
        pictures = {tile.rank - 1: tile.rect for tile in pane.tiles}
        hovered_index, hovered_button = self._hovered() or (None, None)
        visible = self.grid.visible(pane.scroll_px)
        for index, shot in zip(visible, self.shots[visible.start : visible.stop], strict=True):
            if self.grid.card(index).overlap(damaged._replace(width=damaged.width + self.grid.gap_px)):
                hovered, group = index == hovered_index, self.groups.get(shot)
                focused = index == self.current and self.hasFocus()
                state = CardState(
                    buttons=self.buttons if hovered or focused else self.buttons[-1:],
                    hovered_button=hovered_button if hovered else None,
                    submitted=shot in self.submitted,
                    highlighted=focused or shot == self.marked,
                    maybe=shot in self.maybes,
                    group=group,
                    continues_group=bool(group and index and self.groups.get(self.shots[index - 1]) == group),
                )
                paint_card(painter, self.grid, index, self.thumbnail(shot), pictures.get(index), state)

    def _aspect(self, shot: str) -> float | None:
        thumbnail = self.thumbnails and self.thumbnails.get(shot)
        return thumbnail.aspect if thumbnail and not thumbnail.image.isNull() else None

    def _load_ahead(self) -> None:
        """What is on view first, then a screenful below it."""
        visible = self.grid.visible(self.scrollbar.value())
        if self.thumbnails:
            box_px = QSize(*self.grid.picture_size_px) * self.devicePixelRatioF()
            self.thumbnails.want(self.shots[visible.start : visible.stop + len(visible)], box_px)

    def _hovered(self) -> tuple[int, str] | None:
        return None if self._pointer is None else self.target_at(self._pointer)

    def _region(self) -> Rect:
        return Rect(0, 0, self.width(), self.height())

    def _reflow(self) -> None:
        """Keeps the top row's first card where it is, though the columns change."""
        rows, into_row_px = divmod(self.scrollbar.value(), self.grid.row_px)
        grid = self._make_grid(self._region(), len(self.shots))
        self._lay_out(rows * self.grid.columns // grid.columns * grid.row_px + into_row_px)

    def _lay_out(self, scroll_px: int) -> None:
        self.grid = self._make_grid(self._region(), len(self.shots))
        self.scrollbar.blockSignals(True)
        self.scrollbar.setRange(0, self.grid.max_scroll_px)
        self.scrollbar.setPageStep(self.height())
        self.scrollbar.setSingleStep(WHEEL_STEP_PX // 3)
        self.scrollbar.setValue(scroll_px)
        self.scrollbar.blockSignals(False)
        self.scrollbar.setVisible(self.grid.max_scroll_px > 0)
        self._on_scroll(self.scrollbar.value())
        self._load_ahead()

    def _on_scroll(self, scroll_px: int) -> None:
        self.scrolled.emit(scroll_px)
        self.update()
