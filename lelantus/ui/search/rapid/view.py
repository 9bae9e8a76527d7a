"""Shows a rapid run, keeps its time, and reports exactly what it painted."""

import math
from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from lelantus.session.panes import card_aspect
from lelantus.session.rapid.browsers import Pages
from lelantus.session.rapid.geometry import arrange, card_of, hint_boxes, rapid_regions
from lelantus.session.rapid.keys import is_tile_key, key_name
from lelantus.session.rapid.panes import rapid_panes
from lelantus.session.rapid.run import Mode, RapidRun
from lelantus.session.search_session import SearchSession
from lelantus.ui.search.rapid.painter import paint_rapid
from lelantus.ui.thumbnails import Thumbnails, keyframe_loader
from tracker.layouts import Pane, Rect

TICK_MS = 25
NAMED_KEYS: dict[int, str] = {
    Qt.Key.Key_Space: "Space",
    Qt.Key.Key_Return: "Enter",
    Qt.Key.Key_Enter: "Enter",
    Qt.Key.Key_Escape: "Esc",
    Qt.Key.Key_Home: "Home",
    Qt.Key.Key_Left: "F",
    Qt.Key.Key_Right: "G",
    Qt.Key.Key_Down: "A",
    Qt.Key.Key_Up: "Z",
}
COMMANDING = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class RapidView(QWidget):
    finished = Signal()
    """The searcher has left."""
    about_to_paint = Signal()
    painted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("rapid")
        self.setAccessibleName("Rapid browsing")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.run: RapidRun | None = None
        self.thumbnails: Thumbnails | None = None
        self._earlier: RapidRun | None = None
        self._aspect = 16 / 9
        self._key_labels: dict[str, str] = {}
        self._to_paint: list[Pane] = []
        self._painted: list[Pane] = []
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.hide()

    def start(self, session: SearchSession, shot_ids: Sequence[str], mode: str) -> None:
        """Its tiles belong to the query on view, and it stops when that is replaced or the trial ends."""
        self.stop()
        self._aspect = card_aspect(session.collection)
        self.thumbnails = Thumbnails(keyframe_loader(session.collection), self)
        self.thumbnails.arrived.connect(self._take_arrival)
        self.run = self._earlier = RapidRun(session, shot_ids, cast(Mode, mode), self._earlier)
        session.observers.append(self._follow_session)
        self._to_paint = self._lay_out(self.run)
        self.show()
        self.setFocus()
        self._tick()

    def stop(self) -> None:
        if self.run and self.thumbnails:
            self.run.session.observers.remove(self._follow_session)
            self.thumbnails.want((), QSize())
            self.thumbnails.deleteLater()
        self.run, self.thumbnails, self._to_paint, self._painted = None, None, [], []
        self._timer.stop()
        self.hide()

    def panes(self) -> list[Pane]:
        """As last painted, with the view's corner at 0, 0."""
        return self._painted

    def target_at(self, position: QPoint) -> tuple[str | None, str | None]:
        """The shot at a point of the view, and the action that a click there takes."""
        shot, _ = self._under(position)
        return shot, shot and "submit"

    def paintEvent(self, event: QPaintEvent) -> None:
        run, thumbnails = self.run, self.thumbnails
        if not (run and thumbnails):
            return
        began_ms = run.session.log.now_ms()
        self.about_to_paint.emit()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for pane in self._to_paint:
                if event.region().intersects(_area(pane)):
                    paint_rapid(painter, pane, lambda tile: thumbnails.get(tile.shot))
        self._painted = self._to_paint
        self.painted.emit()
        run.painted([tile.shot for pane in self._painted for tile in pane.tiles], began_ms)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.run:
            self._to_paint = self._lay_out(self.run)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and _name_of(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        run, name = self.run, _name_of(event)
        if not run or not (name or (event.text().isprintable() and event.text())):
            # A stray letter is swallowed: the page would begin a search with it.
            event.ignore()
            return
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if is_tile_key(name) and not shifted and len(event.text()) == 1 and event.text().isprintable():
            # Qt cannot say what a key is labelled until it is pressed.
            self._key_labels[name] = event.text().replace("ß", "ẞ").upper()
        repeats = name == "J" or (name in ("F", "G") and run.stage != "correcting")
        if repeats or not event.isAutoRepeat():
            self._press(name, shifted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        _, key = self._under(event.position().toPoint())
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key and event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton):
            self._press(key, bool(shifted) or event.button() == Qt.MouseButton.RightButton)
        else:
            event.ignore()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click would undo the first, or pass over a page."""

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.run:
            self.run.interrupt()
            clicked = event.reason() == Qt.FocusReason.MouseFocusReason
            if clicked and not isinstance(QApplication.focusWidget(), QLineEdit):
                # Left with the basket, the Space that should go on would take a shot out of it.
                QTimer.singleShot(0, self, self.setFocus)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab lies beside A, and is easily hit. Esc is the way out."""
        return True

    def _press(self, key: str, maybe: bool) -> None:
        if run := self.run:
            run.press(key, maybe)
            if run.stage == "left":
                self.stop()
                self.finished.emit()
            else:
                self._tick()

    def _tick(self) -> None:
        run, thumbnails = self.run, self.thumbnails
        if not (run and thumbnails):
            return
        run.tick(thumbnails.get)
        self._to_paint, changed = self._lay_out(run), QRegion()
        for pane in self._to_paint:
            if pane not in self._painted:
                changed += _area(pane)
        self.repaint(changed)
        # Loading would hold up the logging of what was just painted, so it waits for a tick if it can.
        if changed.isEmpty() or not all(map(thumbnails.get, run.to_load.shots)):
            self._load_ahead(run, thumbnails)
        wait_ms = run.due_ms - run.session.log.now_ms()
        # A tick just before a frame is due would delay it.
        self._timer.start(max(1, math.ceil(wait_ms)) if wait_ms < 1.5 * TICK_MS else TICK_MS)

    def _take_arrival(self) -> None:
        """A page that was turned to before its pictures had loaded need not wait for the next tick."""
        browser, thumbnails = self.run and self.run.on_view, self.thumbnails
        missed = browser and sum(len(pane.tiles) for pane in self._painted) < len(browser.shots)
        if browser and thumbnails and missed and all(map(thumbnails.get, browser.shots)):
            self._tick()

    def _follow_session(self) -> None:
        run = self.run
        if run and (run.session.end_reason or run.session.view.query.number != run.query):
            self.stop()
        elif run and not run.session.active:
            run.interrupt()

    def _lay_out(self, run: RapidRun) -> list[Pane]:
        return rapid_panes(run, self.width(), self.height(), self._aspect, self._aspect_of, self._key_labels)

    def _aspect_of(self, shot: str) -> float | None:
        """Of the picture as it was scaled, which is then copied pixel for pixel."""
        thumbnail = self.thumbnails and self.thumbnails.get(shot)
        image = thumbnail.image if thumbnail else None
        return image.width() / image.height() if image is not None and not image.isNull() else None

    def _load_ahead(self, run: RapidRun, thumbnails: Thumbnails) -> None:
        browser = run.to_load
        stage = rapid_regions(self.width(), self.height())["rapid"]
        box = arrange(stage, browser.size, self._aspect, isinstance(browser, Pages)).boxes[0]
        thumbnails.want(browser.to_load(), QSize(int(box.width), int(box.height)) * self.devicePixelRatioF())

    def _under(self, position: QPoint) -> tuple[str | None, str | None]:
        """The shot at a point, and the key that a click there stands for."""
        browser = self.run and self.run.on_view
        for pane in self._painted:
            x, y, details = position.x() - pane.rect.x, position.y() - pane.rect.y, pane.details
            hints = details.get("hints", ())
            for (key, _), box in zip(hints, hint_boxes(pane.rect, len(hints)), strict=True):
                if box.contains(x, y):
                    return None, key
            for index, place in enumerate(details.get("boxes", ())):
                if browser and card_of(Rect(*place), details["strip_px"]).contains(x, y):
                    return browser.shots[index], browser.size.keys[index] if "keys" in details else "J"
        return None, None


def _name_of(event: QKeyEvent) -> str:
    """Empty for a key that is left to the window."""
    if event.modifiers() & COMMANDING:
        return ""
    character = chr(event.key()) if 0x20 < event.key() < 0x10000 else ""
    return NAMED_KEYS.get(event.key()) or key_name(
        character, event.nativeScanCode(), event.nativeVirtualKey()
    )


def _area(pane: Pane) -> QRect:
    return QRect(*map(int, pane.rect))
