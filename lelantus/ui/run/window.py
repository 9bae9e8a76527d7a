"""The participant's fullscreen window."""

import shiboken6
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QMouseEvent, QResizeEvent, QScreen, QShortcut
from PySide6.QtWidgets import QAbstractButton, QApplication, QLayout, QStackedLayout, QWidget

from lelantus.session.geometry import TOOLBAR_PX
from lelantus.study.run import Run
from lelantus.ui.run.calibration_pages import calibration_page
from lelantus.ui.run.console import Console
from lelantus.ui.run.input_guard import InputGuard
from lelantus.ui.run.pages import CONSOLE_KEY, Page, PausePage, page_for, stop_page
from lelantus.ui.screens import TrackedScreen, window_positions_are_known
from lelantus.ui.search.analysis_bar import RECORDING
from lelantus.ui.search.gaze_link import TICK_MS, GazeLink
from lelantus.ui.search.page import SearchPage
from lelantus.ui.theme import colours, set_theme
from lelantus.ui.widgets import Button, brand, column, frame, label, row
from tracker.layouts import Layout

RECORDED = {"mouse": "the mouse", "replay": "a replay"}


class RunWindow(QWidget):
    """Hides the application's other windows while it is open, since they may show results."""

    finished = Signal()

    def __init__(self, run: Run, screen: QScreen) -> None:
        super().__init__()
        self.run, self._screen = run, TrackedScreen(screen)
        self.setWindowTitle(f"{run.protocol.name} – Lelantus")
        self.setProperty(RECORDING, True)
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self._hidden = [each for each in QApplication.topLevelWidgets() if _is_ordinary_window(each)]
        self._search_layout: Layout | None = None
        self._search_focus: QWidget | None = None
        self._page_key: tuple[object, ...] = ()
        self._own_theme = colours().name
        _use_theme(run.protocol.theme)
        self._console_is_open = self._was_active = self._is_released = False
        self._build()
        self.link, self._guard = GazeLink(self, self.search, self._screen), InputGuard(self)
        self.second_console = self._console_window()
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        QShortcut(QKeySequence(CONSOLE_KEY), self, autoRepeat=False).activated.connect(self.toggle_console)
        if application := QApplication.instance():
            application.aboutToQuit.connect(self._release)
        self._show_page()
        self._take_the_screen()
        for window in self._hidden:
            window.hide()

    @property
    def current_page(self) -> QWidget:
        return self._stack.currentWidget() or self.page

    def toggle_console(self) -> None:
        self._console_is_open = not self._console_is_open
        self._tick()

    def leave(self) -> None:
        """The only way to close the window."""
        self._release()
        _use_theme(self._own_theme)
        for window in filter(shiboken6.isValid, self._hidden):
            window.show()
        self.close()
        self.finished.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Alt+F4 only asks the participant whether they want to stop."""
        if not self._is_released:
            event.ignore()
            self._ask_to_stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._header.setGeometry(0, 0, self.width(), TOOLBAR_PX)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.run.pauses.keys() & {"focus", "screen"}:
            self._take_the_screen()

    def _build(self) -> None:
        self.search, self.page = SearchPage(), Page()
        self._pause_page, self._stop_page = PausePage(self.run), stop_page(self.run)
        self.console = self._new_console()
        back = Button("Back to the participant", self.toggle_console, look="primary")
        back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.console.top.addWidget(back)
        self._console_page = frame(column(TOOLBAR_PX - 20, self.console, spacing=0), "plain")
        self._stack = QStackedLayout(self)
        # A page that wanted more than the screen would take the window out of fullscreen.
        self._stack.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        for page in (self.page, self.search, self._pause_page, self._stop_page, self._console_page):
            self._stack.addWidget(page)
        self.indicator = label(look="bad")
        self._stop, stop_in_search = (Button("Stop…", self._ask_to_stop, look="flat") for _ in range(2))
        self.search.tools.addWidget(stop_in_search)
        self._header = frame(row(16, brand(), 16, self.indicator, None, self._stop, 16))
        self._header.setParent(self)

    def _new_console(self) -> Console:
        console = Console(self.run, lambda: self._search_layout)
        console.close_requested.connect(self.leave)
        console.typed.connect(self._take_the_screen)
        return console

    def _console_window(self) -> Console | None:
        """On another screen, in a window that never takes the keyboard from the participant."""
        tracked = self._screen.place
        others = [each for each in QApplication.screens() if not each.geometry().intersects(tracked)]
        if not others:
            return None
        console, free = self._new_console(), others[0].availableGeometry()
        console.setWindowTitle("Console – Lelantus")
        console.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        console.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        console.setScreen(others[0])
        console.setGeometry(free.adjusted(40, 60, -40, -40))
        console.show()
        return console

    def _take_the_screen(self) -> None:
        if screen := self._screen.find():
            if self.screen() is not screen:
                self.showNormal()
                self.setScreen(screen)
                self.setGeometry(screen.geometry())
            self.showFullScreen()
        self.raise_()
        self.activateWindow()

    def _ask_to_stop(self) -> None:
        if self._can_stop():
            self.run.set_pause("stopping", True)

    def _can_stop(self) -> bool:
        return self.run.step.kind not in ("consent", "saving", "over")

    def _tick(self) -> None:
        run, layout = self.run, self.link.layout
        if self.current_page is self.search and not run.pauses:
            self._search_focus = self.focusWidget()
        if not run.outcome:
            self._watch_the_window()
        run.tick()
        self.link.recorder = run.recorder
        if run.session and run.session is not self.search.session:
            self.search.set_session(run.session)
            self.link.show_gaze, self._search_layout = run.session.task.features.show_gaze, None
            self._search_focus = None
        elif layout and any(pane.name in ("results", "rapid") for pane in layout.panes):
            self._search_layout = layout
        self._show_page()
        self._show_indicator()

    def _watch_the_window(self) -> None:
        run, second = self.run, self.second_console
        typing = bool(self.console.prompt or (second and second.prompt))
        covering = bool(second and second.isVisible() and not second.isMinimized() and self._is_under(second))
        run.set_pause("console", self._console_is_open or typing or covering)
        self._was_active |= self.isActiveWindow()
        tracker_leads = run.calibration is not None and run.calibration.phase == "tracker_window"
        run.set_pause("focus", self._was_active and not (self.isActiveWindow() or typing or tracker_leads))
        fills = self._screen.is_filled_by(self)
        run.set_pause("screen", not (fills or tracker_leads))

    def _is_under(self, other: QWidget) -> bool:
        if window_positions_are_known():
            return other.geometry().intersects(self.geometry())
        return other.screen() is self.screen()

    def _show_page(self) -> None:
        run, calibration = self.run, self.run.calibration
        key = (run.step, calibration and calibration.phase)
        if key != self._page_key:
            left_tracker_window = "tracker_window" in self._page_key
            self._page_key = key
            # Deleted later, so that it stays the current page until its successor is chosen.
            self.page.deleteLater()
            self.page = calibration_page(run, calibration) if calibration else page_for(run)
            self._stack.addWidget(self.page)
            if left_tracker_window:
                self._take_the_screen()
        page = self._wanted_page()
        if isinstance(page, Page):
            page.refresh()
        if page is not self.current_page:
            self._stack.setCurrentWidget(page)
            self._header.setVisible(page is not self.search)
            self._header.raise_()
            page.setFocus()
            if page is self.search:
                self._focus_the_search()
            self._guard.page_changed()
        self._stop.setVisible(self._can_stop() and page not in (self._stop_page, self._console_page))

    def _focus_the_search(self) -> None:
        """After a pause, keys go where they went before it, unless that would press a button again."""
        for widget in (self._search_focus, self.search.search_box, self.search.results):
            if widget and widget.isVisible() and not isinstance(widget, QAbstractButton):
                widget.setFocus()
                return

    def _wanted_page(self) -> QWidget:
        if self._console_is_open:
            return self._console_page
        if "stopping" in self.run.pauses:
            return self._stop_page
        if self.run.curtain:
            return self._pause_page
        return self.search if self.run.step.kind == "search" else self.page

    def _show_indicator(self) -> None:
        text = ""
        if self.run.sitting.request.dry_run:
            text = "Dry run"
        elif self.run.recorder.status.recording:
            text = f"Recording {RECORDED.get(self.run.enrolment.kind, 'gaze')}"
        self.search.set_indicator(text)
        self.indicator.setText(self.search.indicator.text())

    def _release(self) -> None:
        if not self._is_released:
            self._is_released = True
            self.setProperty(RECORDING, False)
            self._timer.stop()
            self.search.player.stop()
            self.link.recorder = None
            self.run.sitting.release()
            if self.second_console:
                self.second_console.hide()
                self.second_console.deleteLater()


def _use_theme(name: str) -> None:
    if name != colours().name:
        set_theme(name)


def _is_ordinary_window(widget: QWidget) -> bool:
    return widget.isVisible() and widget.windowType() == Qt.WindowType.Window
