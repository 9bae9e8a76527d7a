"""The QApplication, its preferences, and its windows' lifetimes."""

import gc
import os
import signal
import sys
from pathlib import Path
from types import TracebackType
from typing import TypeVar, cast

from platformdirs import user_config_path
from PySide6.QtCore import QMessageLogContext, QSettings, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QWidget

from lelantus.ui.background import describe
from lelantus.ui.theme import colours, icon, set_theme
from lelantus.ui.widgets import Button, show_problem

Window = TypeVar("Window", bound=QWidget)
_open_windows: set[QWidget] = set()


def preferences() -> QSettings:
    folder = Path(os.environ.get("LELANTUS_CONFIG") or user_config_path("lelantus", appauthor=False))
    return QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)


def application() -> QApplication:
    """The one application, in our style. Check `system_libraries` before importing this module."""
    if not QApplication.instance():
        qInstallMessageHandler(_report_qt_message)
        QApplication(["lelantus"])
        # By default Python walks every library's objects several times a second while a study loads.
        gc.set_threshold(50_000, 20, 20)
    app = cast(QApplication, QApplication.instance())
    app.setApplicationName("Lelantus")
    app.setStyle("Fusion")
    app.setWindowIcon(icon("logo"))
    set_theme(str(preferences().value("theme", "")))
    return app


def present(window: Window) -> Window:
    """Shows a window, and keeps it until it is closed."""
    _open_windows.add(window)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.destroyed.connect(lambda: _open_windows.discard(window))
    window.show()
    return window


def run_until_closed() -> None:
    app = cast(QApplication, QApplication.instance())

    def leave(*_: object) -> None:
        QTimer.singleShot(0, lambda: (app.closeAllWindows(), app.exit()))

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    # Python handles a signal only while it runs.
    wake = QTimer(app, interval=200)
    wake.timeout.connect(lambda: None)
    wake.start()
    sys.excepthook = _show_exception
    app.exec()


def theme_button() -> Button:
    def switch() -> None:
        set_theme("light" if colours().name == "dark" else "dark")
        preferences().setValue("theme", colours().name)

    return Button("", switch, icon_name="theme", tip="Light or dark")


def _show_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    message = describe(error)
    window = QApplication.activeWindow()
    # A fault that recurs on a timer gets one box, not one each time.
    if window and not QApplication.activeModalWidget():
        show_problem(window, "Lelantus", message)


def _report_qt_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(f"lelantus: Qt cannot go on: {message.splitlines()[0]}", file=sys.stderr, flush=True)
        os._exit(1)
    if kind in (QtMsgType.QtWarningMsg, QtMsgType.QtCriticalMsg):
        print(message, file=sys.stderr)
