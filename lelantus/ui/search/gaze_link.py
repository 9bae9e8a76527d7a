"""Joins a window to the recorder: layouts, clicks and the pointer go out, and gaze comes back."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from lelantus.session.recorder.client import Recorder
from lelantus.ui.screens import TrackedScreen, window_positions_are_known
from lelantus.ui.search.assisting import Assisting
from lelantus.ui.search.page import SearchPage
from tracker.clock import now_ms
from tracker.layouts import Layout, Pane, Placement, Rect

TICK_MS = 16
MARKER_PX = 56
GAZE_COLOUR = "#ff3d81"


def paint_gaze(painter: QPainter, centre: QPointF, radius_px: float = MARKER_PX / 2 - 4) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width_px in (("#ccffffff", 6), (GAZE_COLOUR, 3)):
        painter.setPen(QPen(QColor(colour), width_px))
        painter.drawEllipse(centre, radius_px, radius_px)


class _GazeMarker(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(MARKER_PX, MARKER_PX)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_gaze(painter, QPointF(MARKER_PX / 2, MARKER_PX / 2))


class GazeLink(QObject):
    """Logs a layout whenever what can be seen of the page changes.

    Any widget stacked above the page, and any other window of ours in front, counts as a cover.
    `tracked_screen` is the one that the tracker is fixed to; None, for the mouse, follows the window.
    """

    def __init__(
        self, window: QWidget, page: SearchPage, tracked_screen: TrackedScreen | None = None
    ) -> None:
        super().__init__(window)
        self.recorder: Recorder | None = None
        self.tracked_screen = tracked_screen
        self.show_gaze = False
        self.layout: Layout | None = None
        """The latest."""
        self.marker = _GazeMarker(window)
        self._window, self._page = window, page
        self.assisting = Assisting(page, self._log_layout)
        self._logged_to: object = None
        self._painted_ms: float | None = None
        self._was_active = False
        self._pointer: QPointF | None = None
        self._unlogged_panes: set[QObject] = set()
        for view in (page.results, page.basket, page.examples):
            view.about_to_paint.connect(partial(self._log_if_unlogged, view))
            view.painted.connect(partial(self._note_paint, view))
        window.winId()
        window.windowHandle().installEventFilter(self)
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    @property
    def position_is_unknown(self) -> bool:
        """Then a tracker's gaze cannot be placed in the window, and none is mapped."""
        if self.tracked_screen is None:
            return False
        if self._window.isFullScreen():
            return not self.tracked_screen.is_filled_by(self._window)
        return not (window_positions_are_known() and self.tracked_screen.find())

    def placement(self) -> Placement:
        window = self._window
        size = (window.width(), window.height())
        if window.isFullScreen():
            return Placement(Rect(0, 0, *size), *size)
        tracked = self.tracked_screen.find() if self.tracked_screen else None
        screen = (tracked or window.screen()).geometry()
        corner = window.mapToGlobal(QPoint()) - screen.topLeft() if window_positions_are_known() else QPoint()
        return Placement(Rect(corner.x(), corner.y(), *size), screen.width(), screen.height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent):
            self._move_pointer(event.position())
            if kind == QEvent.Type.MouseButtonPress:
                self._log_click(event)
        elif kind == QEvent.Type.Leave:
            self._move_pointer(None)
        elif kind == QEvent.Type.Move:
            QTimer.singleShot(0, self, self._log_layout)
        return False

    def _move_pointer(self, position: QPointF | None) -> None:
        self._pointer = position
        if self.recorder:
            place = (math.nan, math.nan) if position is None else self._to_screen(position)
            self.recorder.pointer(*place)

    def _to_screen(self, position: QPointF) -> tuple[float, float]:
        return self.placement().to_screen(position.x(), position.y())

    def _log_click(self, event: QMouseEvent) -> None:
        """Only a click that the grid acts on names a shot: the second of two would name a new result."""
        session, position = self._page.session, event.position()
        if session and session.active and self._page.isVisible():
            second = event.flags() & Qt.MouseEventFlag.MouseEventCreatedDoubleClick
            acts = event.button() == Qt.MouseButton.LeftButton and not second
            place = self._page.mapFrom(self._window, position.toPoint())
            shot, action = self._page.target_at(place) if acts else (None, None)
            x, y = self._to_screen(position)
            session.log.event("click", x=x, y=y, shot=shot, action=action)

    def _log_if_unlogged(self, view: QObject) -> None:
        if view in self._unlogged_panes:
            self._log_layout()

    def _note_paint(self, view: QObject) -> None:
        """Panes painted in one pass make one layout, which bears the time of the last."""
        if not self._unlogged_panes:
            QTimer.singleShot(0, self, self._log_layout)
        self._unlogged_panes.add(view)
        self._painted_ms = now_ms()

    def _tick(self) -> None:
        self._log_layout()
        pointer = None if self._pointer is None else self._to_screen(self._pointer)
        self.assisting.tick(self.layout, self.recorder, pointer)
        if not self.recorder:
            self.marker.hide()
            return
        self.recorder.tick()
        gaze = self.recorder.status.gaze if self.show_gaze and self._page.isVisible() else None
        self.marker.setVisible(gaze is not None)
        if gaze:
            x_px, y_px = (min(max(value, -1e4), 1e5) for value in self.placement().to_window(*gaze))
            self.marker.move(round(x_px - MARKER_PX / 2), round(y_px - MARKER_PX / 2))
            self.marker.raise_()

    def _log_layout(self) -> None:
        t_ms, self._painted_ms = self._painted_ms or now_ms(), None
        self._unlogged_panes.clear()
        session, last = self._page.session, self.layout
        layout = Layout(t_ms, self.placement(), tuple(self._panes()))
        if (
            last
            and (last.placement, last.panes) == (layout.placement, layout.panes)
            and session is self._logged_to
        ):
            return
        self.layout = layout
        if session:
            session.painted(layout)
            self.assisting.painted(layout)
        if session is not self._logged_to or not last or last.placement != layout.placement:
            self._move_pointer(self._pointer)
        self._logged_to = session

    def _panes(self) -> list[Pane]:
        window, page = self._window, self._page
        whole = Rect(0, 0, window.width(), window.height())
        if (
            window.isMinimized()
            or not page.isVisible()
            or self.position_is_unknown
            or self._another_program_leads()
        ):
            return [Pane("elsewhere", whole)]
        corner = page.mapTo(window, QPoint())
        panes = [replace(pane, rect=pane.rect.moved(corner.x(), corner.y())) for pane in page.panes()]
        for widget in self._covers():
            frame = widget.frameGeometry()
            place = (
                window.mapFromGlobal(frame.topLeft()) if widget.isWindow() else widget.mapTo(window, QPoint())
            )
            rect: Rect | None = Rect(place.x(), place.y(), frame.width(), frame.height())
            if widget.isWindow() and widget.screen() is not window.screen():
                rect = None
            elif widget.isWindow() and not window_positions_are_known():
                rect = whole
            if rect and rect.overlap(whole):
                panes.append(Pane(widget.objectName() or "cover", rect))
        return panes

    def _another_program_leads(self) -> bool:
        """Then its windows may be anywhere over ours."""
        active = QApplication.applicationState() == Qt.ApplicationState.ApplicationActive
        self._was_active |= active
        return self._was_active and not active

    def _covers(self) -> list[QWidget]:
        covers: list[QObject] = []
        widget: QWidget = self._page
        while widget is not self._window and (parent := widget.parentWidget()):
            siblings = parent.children()
            covers += [each for each in siblings[siblings.index(widget) + 1 :] if each is not self.marker]
            widget = parent
        inside = [each for each in covers if isinstance(each, QWidget) and not each.isWindow()]
        # Qt does not tell the order of windows. While ours is active, only dialogs and pop-ups are in front.
        front = [
            each
            for each in QApplication.topLevelWidgets()
            if each is not self._window
            and not each.isMinimized()
            and (
                each.windowType() != Qt.WindowType.Window
                or each.parent()
                or not self._window.isActiveWindow()
            )
        ]
        return [each for each in inside + front if each.isVisible()]
