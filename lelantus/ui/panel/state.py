"""What every view shares: the results under the present selection, and the one thread that uses them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from lelantus.progress import Cancelled, Progress
from lelantus.ui.background import ProgressDialog, describe, on_ui_thread
from lelantus.ui.panel.shelf import Shelf, Snapshot
from lelantus.ui.widgets import show_problem

if TYPE_CHECKING:
    from lelantus.collection import Collection
    from lelantus.results import Results, Selection
    from lelantus.results.findings import Findings

Result = TypeVar("Result")
OnProblem = Callable[[str], object]


class PanelState(QObject):
    """Results and Findings build their tables lazily, and are not for two threads at once.

    So take `results` or `findings` on the UI thread, and read their tables only in work that is given to
    `compute`, `save` or `run`. That work is done in order, on one thread. A table that it returns, plain
    attributes (`path`, `study`, `kind`, `selection`, `correction`) and `collection` are safe anywhere.
    """

    changed = Signal()
    failed = Signal(str)
    """The results could not be opened."""
    progressed = Signal(float, str)
    busy_changed = Signal(bool)
    moment_requested = Signal(str, float)
    view_requested = Signal(str)

    def __init__(self, path: Path, window: QWidget) -> None:
        super().__init__(window)
        self.path, self.window = path, window
        self.snapshot: Snapshot | None = None
        """None until the results have opened. No view is built before that."""
        self._selection: Selection | None = None
        self._shelf, self._worker = Shelf(path), ThreadPoolExecutor(1, "results")
        self._latest: dict[tuple[int, str], Future[Any]] = {}
        self._pending, self._closed = 0, False
        self._report = on_ui_thread(self, self.progressed.emit)

    @property
    def results(self) -> "Results":
        assert self.snapshot
        return self.snapshot.results

    @property
    def findings(self) -> "Findings | None":
        return self.snapshot.findings if self.snapshot else None

    @property
    def collection(self) -> "Collection | None":
        return self.snapshot.collection if self.snapshot else None

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def select(self, selection: "Selection") -> None:
        self._selection = selection
        self.update()

    def update(self) -> None:
        """Reads the exclusions, judgements and decisions again, then emits `changed`."""
        selection = self._selection
        self.compute(self, lambda: self._shelf.snapshot(selection), self._adopt, self.failed.emit)

    def reload(self) -> None:
        """Also reads the recordings and the latest analysis again."""

        def reopen() -> None:
            self._shelf.reopen(self._progress)

        self.compute(self, reopen, lambda _: self.update(), self.failed.emit, key="reload")

    def show_moment(self, recording_id: str, t_ms: float) -> None:
        self.moment_requested.emit(recording_id, float(t_ms))

    def show_view(self, title: str) -> None:
        self.view_requested.emit(title)

    def compute(
        self,
        owner: QObject,
        work: Callable[[], Result],
        on_result: Callable[[Result], object],
        on_problem: OnProblem | None = None,
        key: str = "",
    ) -> None:
        """For reading. Of an owner's requests with the same key, only the latest is answered."""
        slot = id(owner), key

        def finish(future: Future[Result]) -> None:
            if self._latest.get(slot) is future:
                del self._latest[slot]
                if shiboken6.isValid(owner):
                    self._deliver(future, on_result, on_problem)

        if earlier := self._latest.get(slot):
            earlier.cancel()
        self._latest[slot] = self._submit(work, finish)

    def save(self, work: Callable[[], object], then: Callable[[], object] = lambda: None) -> None:
        """For a quick decision. It is never dropped, even if the window closes. `changed` follows."""

        def finish(future: Future[object]) -> None:
            then()
            self._deliver(future, lambda _: None, None)

        self._submit(work, finish)
        self.update()

    def run(
        self,
        title: str,
        work: Callable[["Results", Progress], Result],
        on_result: Callable[[Result], object] = lambda _: None,
        changes: bool = False,
    ) -> None:
        """For long work, with a bar and Cancel.

        Work that `changes` the results returns the Results to go on with, and `changed` follows.
        """

        def in_turn(progress: Progress) -> Result:
            assert self._shelf.results
            progress(0.0, "")
            outcome: Any = work(self._shelf.results, progress)
            if changes:
                self._shelf.replace(outcome)
            return outcome

        def problem(message: str) -> None:
            show_problem(self.window, title, message)

        def finish(future: Future[Result]) -> None:
            if changes:
                # Work that failed or was cancelled may have done a part of its job.
                self.reload() if future.exception() else self.update()
            self._count(-1)

        self._count(1)
        dialog = ProgressDialog(
            self.window,
            title,
            lambda report: self._worker.submit(in_turn, report).result(),
            on_result,
            problem,
        )
        dialog.job.future.add_done_callback(on_ui_thread(self, finish))

    def close(self) -> None:
        """Decisions that are waiting are still saved."""
        if not self._closed:
            self._closed = True
            for future in self._latest.values():
                future.cancel()
            self._worker.submit(self._shelf.close)
            self._worker.shutdown(wait=False)

    def _submit(self, work: Callable[[], Result], finish: Callable[[Future[Result]], None]) -> Future[Result]:
        def done(future: Future[Result]) -> None:
            try:
                if not self._closed:
                    finish(future)
            finally:
                self._count(-1)

        if self._closed:
            return Future()
        self._count(1)
        future = self._worker.submit(work)
        future.add_done_callback(on_ui_thread(self, done))
        return future

    def _deliver(
        self, future: Future[Result], on_result: Callable[[Result], object], on_problem: OnProblem | None
    ) -> None:
        if (error := future.exception()) is None:
            on_result(future.result())
        elif not isinstance(error, Cancelled):
            message = describe(error)
            on_problem(message) if on_problem else show_problem(self.window, "Lelantus", message)

    def _adopt(self, snapshot: Snapshot) -> None:
        self.snapshot, self._selection = snapshot, snapshot.results.selection
        self.changed.emit()
        if snapshot.analysis_pending:
            # Behind the first view's own work, which loading the analysis would slow down.
            self.compute(self, lambda: None, lambda _: self.update(), key="analysis")

    def _count(self, change: int) -> None:
        was_busy, self._pending = self.busy, self._pending + change
        if self.busy != was_busy:
            self.busy_changed.emit(self.busy)

    def _progress(self, fraction: float, message: str) -> None:
        if self._closed:
            raise Cancelled
        self._report(fraction, message)
