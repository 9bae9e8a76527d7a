"""Gaze samples, as NumPy structured arrays of float64 fields. What a tracker did not measure is NaN."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.void]

SAMPLE_FIELDS = {
    "t_ms": "Capture time, corrected to the host's clock",
    "raw_ms": "Capture time as the tracker gave it, on its own clock",
    "arrival_ms": "When the sample reached Lelantus",
    "x": "Gaze of both eyes, as a fraction of the screen's width from the left; never clamped",
    "y": "Gaze of both eyes, as a fraction of the screen's height from the top; never clamped",
    "left_x": "As x, for the left eye",
    "left_y": "As y, for the left eye",
    "right_x": "As x, for the right eye",
    "right_y": "As y, for the right eye",
    "left_pupil": "Left pupil size, in the tracker's unit",
    "right_pupil": "Right pupil size, in the tracker's unit",
}


def new_samples(count: int, extra_fields: Sequence[str] = ()) -> Samples:
    """`count` samples that are all NaN. `extra_fields` carry whatever else a tracker measures."""
    names = [*SAMPLE_FIELDS, *extra_fields]
    return np.full(count * len(names), np.nan).view([(name, "<f8") for name in names])


def combine_eyes(samples: Samples) -> None:
    """Set x and y to the mean of the eyes that are valid."""
    for axis in "xy":
        left, right = samples[f"left_{axis}"], samples[f"right_{axis}"]
        samples[axis] = np.where(np.isnan(left), right, np.where(np.isnan(right), left, (left + right) / 2))
