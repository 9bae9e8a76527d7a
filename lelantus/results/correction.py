"""What a researcher may change about how gaze is read. The raw record stays as it is."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from lelantus.session.recording import Event
from tracker.fixations import DetectorSettings
from tracker.samples import Samples
from tracker.screen import Screen

MAX_DRIFT_DEG = 5.0
"""A larger offset means that the participant looked elsewhere, and is not applied."""


class Correction(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    detector: DetectorSettings | None = Field(
        None, title="Fixation detector", description="Unless set, each recording's own settings are used."
    )
    apply_drift: bool = Field(
        False,
        title="Apply the measured drift offsets",
        description="From each validation until the next, its mean offset is subtracted from gaze.",
    )
    min_fixation_ms: float = Field(
        100,
        ge=0,
        le=2000,
        title="Shortest look that counts (ms)",
        description="Applied after a fixation's pieces on one shot are merged. The paper uses 100.",
    )


def drift_offsets(t_ms: NDArray[np.float64], events: Sequence[Event], screen: Screen) -> NDArray[np.float64]:
    """Rows of x and y to subtract at each time, given one run's events. A calibration starts afresh."""
    times_ms, offsets = [], [(0.0, 0.0)]
    for event in events:
        offset = event.data["result"]["offset"] if event.kind == "validation" else None
        if event.kind == "calibration" or (offset and _size_deg(offset, screen) <= MAX_DRIFT_DEG):
            times_ms.append(event.t_ms)
            offsets.append(offset or (0.0, 0.0))
    return np.array(offsets)[np.searchsorted(times_ms, t_ms, "right")]


def without_drift(samples: Samples, events: Sequence[Event], screen: Screen) -> Samples:
    corrected, offsets = samples.copy(), drift_offsets(samples["t_ms"], events, screen)
    corrected["x"] -= offsets[:, 0]
    corrected["y"] -= offsets[:, 1]
    return corrected


def _size_deg(offset: Sequence[float], screen: Screen) -> float:
    return math.hypot(*screen.to_degrees(0.5 + offset[0], 0.5 + offset[1]))
