"""Work off the UI thread. Results come back on it, unless their owner has gone by then."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from lelantus.errors import EXPECTED_ERRORS, describe_error
from lelantus.progress import Cancelled, Progress
from lelantus.ui.widgets import Button, ElidedLabel, column, label, row, show_problem

Result = TypeVar("Result")
DIALOG_DELAY_MS = 250


class _Courier(QObject):
    """Outlives every widget, so that another thread never emits on one that is being deleted."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, parcel: tuple[QObject, Callable[..., object], tuple[Any, ...]]) -> None:
        owner, callback, arguments = parcel
        if shiboken6.isValid(owner):
            callback(*arguments)


_courier = cache(_Courier)


def on_ui_thread(owner: QObject, callback: Callable[..., object]) -> Callable[..., None]:
    """Call this on the UI thread. Any thread may then call what it returns."""
    courier = _courier()
    return lambda *arguments: courier.posted.emit((owner, callback, arguments))


def when_done(
    owner: QWidget,
    future: Future[Result],
    on_result: Callable[[Result], object],
    on_problem: Callable[[str], object] | None = None,
) -> None:
    """A problem goes to `on_problem` as a message for the user, or by default into a message box."""

    def finish() -> None:
        error = future.exception()
        if error is None:
            on_result(future.result())
        elif not isinstance(error, Cancelled):
            message = describe(error)
            on_problem(message) if on_problem else show_problem(owner, "Lelantus", message)

    deliver = on_ui_thread(owner, finish)
    future.add_done_callback(lambda _: deliver())


def describe(error: BaseException) -> str:
    if isinstance(error, EXPECTED_ERRORS):
        return describe_error(error)
    traceback.print_exception(error)
    return f"Lelantus met a fault of its own ({type(error).__name__}: {error})."


class Job:
    """Runs `work(progress)` on a thread. Once cancelled, its next report of progress stops it."""

    def __init__(
        self,
        owner: QWidget,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        on_problem: Callable[[str], object] | None = None,
        on_progress: Progress | None = None,
    ) -> None:
        self.future: Future[Any] = Future()
        self._cancelled = cancelled = threading.Event()
        self._report = on_progress and on_ui_thread(owner, on_progress)
        owner.destroyed.connect(cancelled.set)
        when_done(owner, self.future, lambda result: cancelled.is_set() or on_result(result), on_problem)
        self.future.add_done_callback(
            on_ui_thread(owner, lambda _: owner.destroyed.disconnect(cancelled.set))
        )
        threading.Thread(target=self._run, args=[work]).start()

    def cancel(self) -> None:
        """Its result is never delivered."""
        self._cancelled.set()

    def _run(self, work: Callable[[Progress], object]) -> None:
        try:
            self.future.set_result(work(self._progress))
        except Exception as error:
            self.future.set_exception(Cancelled() if self._cancelled.is_set() else error)

    def _progress(self, fraction: float, message: str) -> None:
        if self._cancelled.is_set() or not threading.main_thread().is_alive():
            raise Cancelled
        if self._report:
            self._report(fraction, message)


class ProgressDialog(QDialog):
    """Runs a Job in front of its window, with a bar and Cancel. Quick work never shows it."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Callable[[Progress], Result],
        on_result: Callable[[Result], object],
        on_problem: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(460)
        self._message, self._bar = ElidedLabel(look="muted"), QProgressBar()
        self._bar.setRange(0, 0)
        buttons = row(None, Button("Cancel", self.reject))
        self.setLayout(column(label(title, "heading"), self._message, self._bar, 6, buttons, margin=20))
        report = on_ui_thread(self, self._show_progress)
        self.job = Job(parent, work, on_result, on_problem, report)
        self.job.future.add_done_callback(on_ui_thread(self, lambda _: self._finish()))
        QTimer.singleShot(DIALOG_DELAY_MS, self, self._appear)

    def reject(self) -> None:
        """Stays until the work has really stopped."""
        self.job.cancel()
        self._message.setText("Stopping…")

    def _appear(self) -> None:
        if not self.job.future.done():
            self.open()

    def _show_progress(self, fraction: float, message: str) -> None:
        self._bar.setRange(0, 1000)
        self._bar.setValue(round(fraction * 1000))
        self._message.setText(message)

    def _finish(self) -> None:
        self.hide()
        self.deleteLater()
