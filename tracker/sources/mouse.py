"""The pointer in place of gaze, for trying things out with no tracker."""

import math
from collections import deque

import numpy as np

from tracker.clock import now_ms
from tracker.samples import Samples, new_samples
from tracker.sources.base import GazeSource, SourceInfo

RATE_HZ = 120.0
INTERVAL_MS = 1000 / RATE_HZ


class MouseSource(GazeSource):
    """Regular samples of where the pointer was. `move` and `advance` may come from another thread."""

    def __init__(self) -> None:
        self._moves: deque[tuple[float, float, float]] = deque()
        self._held = (-math.inf, math.nan, math.nan)
        self._start_ms = self._stop_ms = math.inf
        self._known_ms = -math.inf
        self._count = 0

    def open(self) -> SourceInfo:
        self._start_ms = now_ms()
        return SourceInfo("mouse", "mouse", RATE_HZ)

    def move(self, t_ms: float, x: float, y: float) -> None:
        """The pointer is at these screen fractions from `t_ms` on; NaN once it has left the window."""
        self._moves.append((t_ms, x, y))

    def advance(self, t_ms: float) -> None:
        """Every move up to `t_ms` has been given. Samples wait for this, so a stall misplaces none."""
        self._known_ms = max(self._known_ms, t_ms)

    def read(self) -> Samples:
        elapsed_ms = min(self._known_ms, self._stop_ms) - self._start_ms
        due = int(elapsed_ms // INTERVAL_MS) + 1 if elapsed_ms >= 0 else 0
        if due <= self._count:
            return new_samples(0)
        times_ms = self._start_ms + np.arange(self._count, due) * INTERVAL_MS
        self._count = due
        moves = [self._held]
        while self._moves and self._moves[0][0] <= times_ms[-1]:
            moves.append(self._moves.popleft())
        self._held = moves[-1]
        moved_ms, x, y = np.array(moves).T
        current = np.searchsorted(np.maximum.accumulate(moved_ms), times_ms, side="right") - 1
        samples = new_samples(len(times_ms))
        samples["t_ms"] = samples["raw_ms"] = times_ms
        samples["arrival_ms"] = now_ms()
        samples["x"], samples["y"] = x[current], y[current]
        return samples

    def close(self) -> None:
        self._stop_ms = min(self._stop_ms, now_ms())
