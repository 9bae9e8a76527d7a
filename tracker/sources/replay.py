"""Plays recorded gaze again in real time."""

from typing import Any

import numpy as np

from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.samples import SAMPLE_FIELDS, Samples
from tracker.sources.base import GazeSource, Notice, SourceInfo


class ReplaySource(GazeSource):
    """The first sample falls on the moment of opening. `raw_ms` keeps each sample's original `t_ms`."""

    def __init__(self, samples: Samples, details: dict[str, Any] | None = None) -> None:
        self._samples = samples[np.isfinite(samples["t_ms"])]
        self._details = details or {}
        # A sample that is stamped too early waits for its turn.
        self._due_ms = np.maximum.accumulate(self._samples["t_ms"])
        self._shift_ms = 0.0
        self._until_ms = -np.inf
        self._played = 0
        self._notices: list[Notice] = []

    def open(self) -> SourceInfo:
        if not len(self._samples):
            raise TrackerError("There is no gaze to replay. Choose a file that holds gaze samples.")
        self._shift_ms = now_ms() - float(self._due_ms[0])
        self._until_ms, self._played = np.inf, 0
        interval_ms = float(np.median(np.diff(self._due_ms))) if len(self._samples) > 1 else 0
        return SourceInfo(
            tracker="replay",
            kind="replay",
            rate_hz=round(1000 / interval_ms, 1) if interval_ms else None,
            extra_fields=tuple(name for name in self._samples.dtype.names or () if name not in SAMPLE_FIELDS),
            details=self._details,
        )

    def read(self) -> Samples:
        arrival_ms = now_ms()
        due = int(np.searchsorted(self._due_ms, min(arrival_ms, self._until_ms) - self._shift_ms, "right"))
        samples = self._samples[self._played : due].copy()
        samples["raw_ms"] = samples["t_ms"]
        samples["t_ms"] = self._due_ms[self._played : due] + self._shift_ms
        samples["arrival_ms"] = arrival_ms
        self._played += len(samples)
        if len(samples) and self._played == len(self._samples):
            self._notices.append(Notice(arrival_ms, "device", "The replay has reached its end."))
        return samples

    def close(self) -> None:
        self._until_ms = min(self._until_ms, now_ms())

    def notices(self) -> list[Notice]:
        notices, self._notices = self._notices, []
        return notices
