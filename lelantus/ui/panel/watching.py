"""Notices recordings that are copied into a study, or taken out of it."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from lelantus.ui.background import Job
from lelantus.ui.panel.state import PanelState

INTERVAL_MS = 1500
Listing = set[tuple[Path, int, int]]


def listing(folder: Path) -> Listing:
    found = set()
    for file in folder.rglob("*"):
        # Merely reading a recording can touch the files beside it.
        if not file.name.startswith(".") and not file.name.endswith(("-wal", "-shm", "-journal", ".lock")):
            with suppress(OSError):
                status = file.stat()
                found.add((file, status.st_size, status.st_mtime_ns))
    return found


class RecordingWatcher(QObject):
    """Polls, as network folders send no notices. A copy counts once it has stopped growing."""

    def __init__(self, state: PanelState, folder: Path) -> None:
        super().__init__(state)
        self._state, self._folder = state, folder
        self._loaded = self._seen = listing(folder)
        self.timer = QTimer(self, interval=INTERVAL_MS, singleShot=True)
        self.timer.timeout.connect(self._look)
        self.timer.start()

    def _look(self) -> None:
        # The panel is hidden while a participant is recorded, and must then leave the disk alone.
        if self._state.window.isVisible() and not self._state.busy:
            Job(
                self._state.window,
                lambda _: listing(self._folder),
                self._compare,
                lambda _: self.timer.start(),
            )
        else:
            self.timer.start()

    def _compare(self, now: Listing) -> None:
        if now == self._seen and now != self._loaded:
            self._loaded = now
            self._state.reload()
        self._seen = now
        self.timer.start()
