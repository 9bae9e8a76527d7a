"""Commits on a thread of its own, since waiting for the disk would delay samples."""

import shutil
import sqlite3
import tempfile
import threading
from pathlib import Path

from lelantus.errors import UserError
from lelantus.session.recording.format import Event
from lelantus.session.recording.writer import Item, RecordingWriter
from tracker.clock import now_ms

COMMIT_INTERVAL_S = 0.08
RETRY_INTERVAL_S = 0.5


class Saver:
    """What cannot be written is kept in memory, and tried again until it can."""

    def __init__(self, writer: RecordingWriter, origin_ms: float, confirmed: int) -> None:
        self.origin_ms = origin_ms
        self.confirmed = confirmed
        self.samples_saved = self.commits = 0
        self.problem: str | None = None
        self._writer = writer
        self._pending: list[Item] = []
        self._latest_number = confirmed
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_committing)
        self._thread.start()

    def add(self, item: Item, number: int | None = None, urgent: bool = False) -> None:
        with self._lock:
            self._pending.append(item)
            self._latest_number = number or self._latest_number
        if urgent:
            self._wake.set()

    def close(self) -> None:
        """Raises UserError, naming where the recording went instead, if its own disk still fails."""
        self._closing.set()
        self._wake.set()
        self._thread.join()
        self._commit()
        if self.problem:
            self._writer.abandon()
            raise UserError(f"{self.problem} {self._rescue()}")
        try:
            self._writer.close()
        except sqlite3.Error as error:
            raise UserError(
                f"{self._writer.path} is saved, but could not be closed: {error}. "
                "Keep the -wal file beside it, free some space, and open it once."
            ) from error

    def _keep_committing(self) -> None:
        while not self._closing.is_set():
            self._wake.wait(COMMIT_INTERVAL_S)
            self._wake.clear()
            self._commit()
            if self.problem:
                self._closing.wait(RETRY_INTERVAL_S)

    def _commit(self) -> None:
        with self._lock:
            items, number = list(self._pending), self._latest_number
        t_ms = now_ms() - self.origin_ms
        recovery = [Event(t_ms, "storage", {"state": "restored"})] if self.problem else []
        try:
            self.samples_saved += self._writer.write([*items, *recovery], t_ms)
        except sqlite3.Error as error:
            if not self.problem:
                self.add(Event(t_ms, "storage", {"state": "failed", "message": str(error)}))
            self.problem = (
                f"The recording cannot be saved ({error}). Free space on the disk of {self._writer.path}."
            )
            return
        with self._lock:
            del self._pending[: len(items)]
        self.commits += 1
        self.confirmed, self.problem = number, None

    def _rescue(self) -> str:
        """Completes a copy in the temporary folder, which may be on another disk."""
        path = self._writer.path
        try:
            folder = Path(tempfile.mkdtemp(prefix="lelantus-rescued-"))
            for file in (path, Path(f"{path}-wal")):
                if file.exists():
                    shutil.copyfile(file, folder / file.name)
            copy = RecordingWriter(folder / path.name)
            copy.run = self._writer.run
            copy.write(self._pending, now_ms() - self.origin_ms)
            copy.close()
        except (OSError, sqlite3.Error, UserError):
            return f"It holds the first {self.samples_saved} samples; what came after them is lost."
        return f"The whole recording is in {copy.path}: move it over the incomplete one and its -wal file."
