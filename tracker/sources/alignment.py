"""Keeps capture times right on the host's clock when a tracker's clock is foreign, drifts or jumps."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracker.clock import now_ms
from tracker.samples import Samples
from tracker.sources.base import Notice

JUMP_MS = 50.0
"""Smaller irregularities are jitter."""
MAX_DELAY_MS = 30_000.0
"""No transport is this slow; senders that gather large chunks reach 20 s."""
MAX_DRIFT = 200e-6
"""Twice the tolerance of a common quartz crystal."""


def clock_offset_ms(read_other_ms: Callable[[], float]) -> float:
    """What to add to another clock of this machine to get ours, from the quickest of a few readings."""
    readings = [(now_ms(), read_other_ms(), now_ms()) for _ in range(5)]
    before, other, after = min(readings, key=lambda reading: reading[2] - reading[0])
    return (before + after) / 2 - other


class ClockAligner:
    """Trusts a driver's times while they are possible, and otherwise anchors them to arrival.

    Arrival is capture plus a delay that is never less than the transport's least. The smallest difference
    between the two clocks therefore gives their offset; it may rise only as fast as clocks drift apart.
    """

    def __init__(self, trusted_delay_ms: float = MAX_DELAY_MS) -> None:
        """Times that are older than `trusted_delay_ms` on arrival are taken to be on another clock."""
        self._trusted_delay_ms = trusted_delay_ms
        self._anchored = False
        self._least_gap_ms = math.inf
        self._usual_delay_ms = 0.0
        self._last_given_ms = self._last_offset_ms = math.nan
        self._last_ms = -math.inf

    @property
    def shift_ms(self) -> float:
        return self._least_gap_ms - self._usual_delay_ms if self._anchored else 0.0

    def align(self, samples: Samples) -> list[Notice]:
        """Correct `t_ms` in place, so that it also never goes back. Gives a notice for each jump."""
        offsets_ms = samples["raw_ms"] - samples["t_ms"]
        steps_ms = offsets_ms - np.concatenate(([self._last_offset_ms], offsets_ms[:-1]))
        self._last_offset_ms = float(offsets_ms[-1])
        samples["t_ms"], notices = self._correct(samples["t_ms"], samples["arrival_ms"])
        # The driver may have corrected a jump by itself, as Tobii's does.
        jumps = np.flatnonzero(np.abs(steps_ms) > JUMP_MS)
        return notices or [_jump_notice(float(samples["t_ms"][at]), float(steps_ms[at])) for at in jumps]

    def _correct(
        self, given_ms: NDArray[np.float64], arrival_ms: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], list[Notice]]:
        given_ms = np.where(np.isfinite(given_ms), given_ms, arrival_ms - self.shift_ms)
        steps_ms = given_ms - np.concatenate(([self._last_given_ms], given_ms[:-1]))
        breaks = np.flatnonzero(~(np.abs(steps_ms) <= JUMP_MS)).tolist()
        aligned, notices = np.empty(len(given_ms)), []
        for start, stop in pairwise(sorted({0, *breaks, len(given_ms)})):
            given, gaps = given_ms[start:stop], arrival_ms[start:stop] - given_ms[start:stop]
            first, shift_before_ms = math.isnan(self._last_given_ms), self.shift_ms
            changed = start in breaks and self._choose_clock(given[0], gaps[0], first)
            drift_ms = 0.0 if first or changed else MAX_DRIFT * abs(float(given[-1]) - self._last_given_ms)
            self._least_gap_ms = min(self._least_gap_ms + drift_ms, float(gaps.min()))
            times = np.maximum(np.maximum.accumulate(given + self.shift_ms), self._last_ms)
            aligned[start:stop] = times
            self._last_given_ms, self._last_ms = float(given[-1]), float(times[-1])
            if changed and not first:
                notices.append(_jump_notice(float(times[0]), shift_before_ms - self.shift_ms))
        return aligned, notices

    def _choose_clock(self, given_ms: float, gap_ms: float, first: bool) -> bool:
        """After a break in the times, decide whether it was a pause or a jump. True for a jump."""

        def possible(shift_ms: float, max_delay_ms: float) -> bool:
            in_order = given_ms + shift_ms >= self._last_ms - JUMP_MS
            return in_order and -JUMP_MS <= gap_ms - shift_ms <= max_delay_ms

        if not first and possible(self.shift_ms, MAX_DELAY_MS):
            return False
        if not first and not self._anchored:
            self._usual_delay_ms = max(self._least_gap_ms, 0.0)
        self._anchored = not possible(0.0, self._trusted_delay_ms)
        self._least_gap_ms = math.inf
        return True


def _jump_notice(t_ms: float, jump_ms: float) -> Notice:
    message = f"The tracker's clock jumped by {jump_ms / 1000:+.3f} s. Sample times were corrected."
    return Notice(t_ms, "clock_jump", message, {"jump_ms": jump_ms})
