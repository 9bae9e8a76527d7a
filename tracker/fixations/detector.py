"""The detector as callers see it."""

import numpy as np
from numpy.typing import NDArray

from tracker.fixations.settings import DetectorSettings
from tracker.samples import Samples, new_samples
from tracker.screen import Screen

FIELDS = ("onset_ms", "offset_ms", "x", "y")
FIXATION = np.dtype([(name, "<f8") for name in FIELDS])
Fixations = NDArray[np.void]
"""An array of `FIXATION`, with x and y in screen fractions."""

DEFAULTS = DetectorSettings()
NO_SAMPLES = new_samples(0)


class FixationDetector:
    """Give it samples in chunks of any size. It returns each fixation within 150 ms of its end.

    A sample that is stamped earlier than the one before is ignored. If it is a second or more earlier, the
    clock was reset: detection starts afresh from there, and `settled_ms` goes back with it.
    """

    def __init__(self, screen: Screen, settings: DetectorSettings = DEFAULTS) -> None:
        # Loading Numba takes a second, which a window that only holds the settings should not wait for.
        from tracker.fixations.state import RING, STATE
        from tracker.fixations.stream import METHODS, feed

        self._ring, self._kernel = RING, feed
        self._states = np.zeros(1, STATE)
        self._state = state = self._states[0]
        for name, value in settings.model_dump().items():
            state[name] = METHODS.index(value) if name == "method" else value
        state["width_per_distance"] = screen.width_mm / screen.distance_mm
        state["height_per_distance"] = screen.height_mm / screen.distance_mm
        state["now_ms"] = state["valid_ms"] = state["lost_ms"] = -np.inf

    def push(self, samples: Samples) -> Fixations:
        """The fixations that these samples made final."""
        return self._feed(samples, ending=False)

    def finish(self) -> Fixations:
        """The fixations that were still open."""
        return self._feed(NO_SAMPLES, ending=True)

    @property
    def settled_ms(self) -> float:
        """No fixation that is still to be returned begins before this. Minus infinity at first."""
        state = self._state
        if state["sum_count"]:
            return float(state["onset_ms"])
        if state["settled"] > state["first"]:
            return float(state["last_ms"][(state["settled"] - 1) % self._ring])
        if state["settled"] < state["added"]:
            return float(state["first_ms"][state["settled"] % self._ring])
        return float(state["bin_first_ms"] if state["bin_count"] else state["now_ms"])

    def _feed(self, samples: Samples, ending: bool) -> Fixations:
        # Room for a fixation a point. Pages that are never written take no memory.
        rows = np.empty((len(samples) + self._ring, len(FIELDS)))
        count = self._kernel(self._states, samples["t_ms"], samples["x"], samples["y"], ending, rows)
        return rows[:count].copy().view(FIXATION)[:, 0]


def detect_fixations(samples: Samples, screen: Screen, settings: DetectorSettings = DEFAULTS) -> Fixations:
    detector = FixationDetector(screen, settings)
    return np.concatenate([detector.push(samples), detector.finish()])
