"""Simulated gaze whose fixations are known."""

import numpy as np

from tracker.samples import new_samples
from tracker.screen import Screen

SCREEN = Screen()
TARGETS = np.array([(0.2, 0.3), (0.35, 0.3), (0.4, 0.6), (0.6, 0.55), (0.7, 0.3), (0.5, 0.4)])
DWELL_MS, SACCADE_MS = 400, 40


def gaze(t_ms, x, y):
    samples = new_samples(len(t_ms))
    samples["t_ms"], samples["x"], samples["y"] = t_ms, x, y
    return samples


def scanpath(rate_hz, noise_deg=0.0, seed=0):
    """Looks at each of TARGETS in turn. The nth fixation begins at n * DWELL_MS."""
    t_ms = np.arange(0, len(TARGETS) * DWELL_MS - SACCADE_MS, 1000 / rate_hz)
    knots_ms = (DWELL_MS * np.arange(len(TARGETS))[:, None] + [0, DWELL_MS - SACCADE_MS]).ravel()
    noise_px = np.random.default_rng(seed).normal(0, noise_deg * SCREEN.px_per_degree, (2, len(t_ms)))
    x, y = (np.interp(t_ms, knots_ms, np.repeat(axis, 2)) for axis in TARGETS.T)
    return gaze(t_ms, x + noise_px[0] / SCREEN.width_px, y + noise_px[1] / SCREEN.height_px)


def lose(samples, from_ms, until_ms):
    lost = (samples["t_ms"] >= from_ms) & (samples["t_ms"] < until_ms)
    samples["x"][lost] = samples["y"][lost] = np.nan
    return samples
