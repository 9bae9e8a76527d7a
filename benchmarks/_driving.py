"""What the benchmarks of windows share."""

import os
import sys
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, SignalInstance


def use_any_screen() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def wait_for(signal: SignalInstance, condition: Callable[[], bool]) -> None:
    """Asks at each signal. Asking all the time would take the interpreter from the threads at work."""
    loop = QEventLoop()
    connection = signal.connect(lambda: loop.quit() if condition() else None)
    loop.exec()
    QObject.disconnect(connection)


def wait_until(condition: Callable[[], bool]) -> None:
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.start()
    wait_for(timer.timeout, condition)
    timer.stop()
