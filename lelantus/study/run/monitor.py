"""Watches a running recorder: the quality of its latest gaze, and whether it still saves."""

from concurrent.futures import Future

from lelantus.session.recorder.channel import Status
from lelantus.session.recorder.client import Recorder
from tracker.clock import now_ms
from tracker.quality import StreamQuality, stream_quality
from tracker.samples import Samples
from tracker.screen import Screen

WINDOW_MS = 2000
INTERVAL_MS = 1000
TRANSPORT_MS = 200
STALL_MS = 3000
LONGEST_TICK_MS = 100


class Watchdog:
    """A hung disk or recorder reports no error. It only stops committing."""

    def __init__(self) -> None:
        self._commits, self._quiet_ms, self._asked_ms = 0, 0.0, now_ms()

    def problem(self, status: Status) -> str | None:
        # Time in which the window itself stalled says nothing about the recorder.
        self._quiet_ms += min(now_ms() - self._asked_ms, LONGEST_TICK_MS)
        self._asked_ms = now_ms()
        if status.commits != self._commits or not status.recording:
            self._commits, self._quiet_ms = status.commits, 0.0
        return "The disk or the recorder does not answer." if self._quiet_ms > STALL_MS else None


class QualityMonitor:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._quality: StreamQuality | None = None
        self._asked: Future[Samples] | None = None
        self._due_ms = 0.0

    def latest(self, recorder: Recorder) -> StreamQuality | None:
        """Never waits. Samples are fetched only while someone asks."""
        if self._asked and self._asked.done():
            asked, self._asked, self._quality = self._asked, None, None
            if recorder.info and not asked.exception():
                self._quality = stream_quality(asked.result(), self._screen, recorder.info.rate_hz, WINDOW_MS)
        if not self._asked and now_ms() >= self._due_ms:
            end_ms, self._due_ms = now_ms() - TRANSPORT_MS, now_ms() + INTERVAL_MS
            self._asked = recorder.samples_between(end_ms - WINDOW_MS, end_ms)
        return self._quality
