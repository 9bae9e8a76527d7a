"""Turns a simulated searcher's fixations into what a tracker would report."""

import numpy as np

from tracker.samples import Samples, combine_eyes, new_samples
from tracker.screen import Screen
from tracker.sources.base import Point, SourceInfo

NOISE_DEG = (0.08, 0.25)
"""The range over people of each eye's sample noise."""
OFFSET_DEG = 0.4
BLINKS_PER_MINUTE = 14
BLINK_MS = (100, 250)
LATENCY_MS = 20


class SimulatedEye:
    def __init__(self, screen: Screen, rate_hz: float, random: np.random.Generator) -> None:
        self.info = SourceInfo(
            "simulated", "simulated", rate_hz, "mm", details={"model": "simulated searcher"}
        )
        self._random, self._interval_ms = random, 1000 / rate_hz
        self._degree = screen.px_per_degree / np.array([screen.width_px, screen.height_px])
        self._noise = random.uniform(*NOISE_DEG) * self._degree
        self._offset = random.normal(0, OFFSET_DEG, 2) * self._degree
        self._pupil_mm = random.uniform(2.8, 4.2)
        self._path: list[tuple[float, float, float]] = [(0.0, 0.5, 0.5)]
        self._next_sample = 0

    def fixate(self, t_ms: float, point: Point, duration_ms: float) -> float:
        """A saccade that starts at `t_ms`, then a fixation. Returns the time at its end."""
        _, *before = self._path[-1]
        amplitude_deg = float(np.hypot(*((np.array(point) - before) / self._degree)))
        # The main sequence (Carpenter 1988).
        landing_ms = t_ms + 21 + 2.2 * amplitude_deg
        self._path += [(t_ms, before[0], before[1]), (landing_ms, *point)]
        return landing_ms + duration_ms

    def samples_until(self, t_ms: float) -> Samples:
        """Those not yet given."""
        random, stop = self._random, int(np.ceil(t_ms / self._interval_ms))
        times_ms = np.arange(self._next_sample, stop) * self._interval_ms
        path, self._path, self._next_sample = np.array(self._path), self._path[-1:], stop
        samples = new_samples(len(times_ms))
        samples["t_ms"] = samples["raw_ms"] = times_ms
        samples["arrival_ms"] = times_ms + LATENCY_MS
        shut = self._blinking(times_ms)
        pupil_mm = self._pupil_mm + 0.15 * np.sin(times_ms / 2300) + 0.1 * np.sin(times_ms / 710)
        for eye in ("left", "right"):
            for index, axis in enumerate("xy"):
                error = random.normal(self._offset[index], self._noise[index], len(times_ms))
                position = np.interp(times_ms, path[:, 0], path[:, index + 1]) + error
                samples[f"{eye}_{axis}"] = np.where(shut, np.nan, position)
            samples[f"{eye}_pupil"] = np.where(shut, np.nan, random.normal(pupil_mm, 0.02))
        combine_eyes(samples)
        return samples

    def _blinking(self, times_ms: np.ndarray) -> np.ndarray:
        shut = np.zeros(len(times_ms), dtype=bool)
        chance = BLINKS_PER_MINUTE * self._interval_ms / 60_000
        for start in np.flatnonzero(self._random.random(len(times_ms)) < chance):
            shut[start : start + round(self._random.uniform(*BLINK_MS) / self._interval_ms)] = True
        return shut
