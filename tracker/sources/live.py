"""What all real trackers share: one thread that owns the connection, a watchdog, and reconnection."""

import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np

from tracker.clock import now_ms
from tracker.samples import Samples, new_samples
from tracker.sources.alignment import ClockAligner
from tracker.sources.base import GazeSource, Notice, SourceInfo

SILENCE_MS = 1000.0
"""Longer than a blink, for senders that skip invalid samples."""
RETRY_MS = 500.0
WARM_UP_MS = 5000.0
"""How long a new connection is given to deliver its first sample."""
OFFSET_EVERY_MS = 5000.0
WAIT_S = 0.05
DRAIN_MS = 500.0

Item = TypeVar("Item")


def take_all(queue: deque[Item]) -> list[Item]:
    """Safe while another thread appends."""
    return [queue.popleft() for _ in range(len(queue))]


class LiveSource(GazeSource):
    """Samples queue without bound on a thread of their own, so a slow reader or writer loses none."""

    def __init__(self, title: str, aligner: ClockAligner | None = None) -> None:
        self._title = title
        self._aligner = aligner or ClockAligner()
        self._batches: deque[Samples] = deque()
        self._notices: deque[Notice] = deque()
        self._empty = new_samples(0)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._lost = self._busy = False
        self._heard_ms = self._last_sample_ms = self._retry_at_ms = self._offset_due_ms = 0.0
        self._last_problem = ""

    @abstractmethod
    def _connect(self) -> SourceInfo:
        """Start streaming, or raise TrackerError."""

    @abstractmethod
    def _receive(self, wait_s: float) -> Samples | None:
        """What has come or comes within `wait_s`, with the driver's best times. May raise when cut off."""

    @abstractmethod
    def _reconnect(self) -> bool:
        """Try once to reach the same tracker again. TrackerError tells the user what is in the way."""

    @abstractmethod
    def _disconnect(self) -> None: ...

    def _measure_clock(self) -> dict[str, float]:
        """Refresh the driver's own clock offsets, and give them for the record."""
        return {}

    def open(self) -> SourceInfo:
        try:
            info = self._connect()
        except BaseException:
            self._release()
            raise
        self._empty = new_samples(0, info.extra_fields)
        self._heard_ms = self._last_sample_ms = now_ms()
        self._thread = threading.Thread(target=self._run, name=self._title, daemon=True)
        self._thread.start()
        return info

    def read(self) -> Samples:
        batches = take_all(self._batches)
        if len(batches) <= 1:
            return batches[0] if batches else self._empty
        # Joining plain numbers spares NumPy a comparison of every field of every batch.
        return np.concatenate([batch.view(float) for batch in batches]).view(self._empty.dtype)

    def notices(self) -> list[Notice]:
        return take_all(self._notices)

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                if not self._pump() and not self._busy and now_ms() - self._heard_ms > SILENCE_MS:
                    self._report_lost("it sends no samples")
            # Drivers share no base class of errors, and none may end a recording unnoticed.
            except Exception as error:
                self._report_lost(str(error) or type(error).__name__)
                self._closing.wait(WAIT_S)
            if self._lost and now_ms() >= self._retry_at_ms:
                self._retry()
        with suppress(Exception):
            self._drain()
        self._release()

    def _pump(self) -> bool:
        samples = self._receive(WAIT_S)
        if samples is None or not len(samples):
            return False
        jumps = self._aligner.align(samples)
        if self._lost:
            self._lost, self._last_problem = False, ""
            self._notices.append(Notice(float(samples["t_ms"][0]), "restored", f"{self._title} is back."))
        self._notices.extend(jumps)
        self._heard_ms, self._last_sample_ms = now_ms(), float(samples["t_ms"][-1])
        offset_ms = self._last_sample_ms - float(samples["raw_ms"][-1])
        if jumps or self._heard_ms >= self._offset_due_ms:
            self._offset_due_ms = self._heard_ms + OFFSET_EVERY_MS
            values = {"offset_ms": offset_ms, "estimated_ms": self._aligner.shift_ms, **self._measure_clock()}
            self._notices.append(Notice(self._last_sample_ms, "clock_offset", values=values))
        self._batches.append(samples)
        return True

    def _report_lost(self, reason: str) -> None:
        if not self._lost:
            self._lost = True
            message = f"{self._title} was lost: {reason.rstrip('.')}. Check it; it reconnects by itself."
            self._notices.append(Notice(self._last_sample_ms, "lost", message))
            self._retry_at_ms = now_ms() + RETRY_MS

    def _retry(self) -> None:
        connected = False
        try:
            connected = self._reconnect()
        except Exception as error:
            if str(error) != self._last_problem:
                self._last_problem = str(error)
                self._tell(self._last_problem)
        self._retry_at_ms = now_ms() + (WARM_UP_MS if connected else RETRY_MS)

    def _tell(self, message: str) -> None:
        self._notices.append(Notice(now_ms(), "device", message))

    @contextmanager
    def _calibrating(self) -> Iterator[None]:
        """A tracker may fall silent while it calibrates, and reconnecting would abort that."""
        self._busy = True
        try:
            yield
        finally:
            self._heard_ms, self._busy = now_ms(), False

    def _drain(self) -> None:
        """Wait for what was captured before closing and is still on its way."""
        closed_ms = now_ms()
        while not self._lost and self._last_sample_ms < closed_ms and now_ms() < closed_ms + DRAIN_MS:
            self._pump()

    def _release(self) -> None:
        # A tracker that has gone cannot be told to stop.
        with suppress(Exception):
            self._disconnect()
