"""All that a detector remembers, as one record of fixed size that Numba passes by reference.

Samples are averaged into points. Points are numbered from the start and kept in a ring. Each is measured,
then judged, then settled, and every stage trails the clock by a fixed time.
"""

import math
import zlib
from pathlib import Path
from typing import Any

import numba
import numpy as np

State = Any
"""A record of `STATE`."""

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", forceinline=True)

RING = 128
POINT_MS = 4.5
"""Samples this close become one point, so that fast trackers and clumped timestamps need no special case."""

_POINT_FIELDS = (
    "t_ms first_ms last_ms count x y azimuth elevation sum_azimuth sum_elevation speed step step_score"
)
_NUMBER_FIELDS = (
    "width_per_distance height_per_distance "
    "min_duration_ms max_gap_ms blink_padding_ms velocity_deg_s dispersion_deg "
    "now_ms valid_ms lost_ms padded_until_ms "
    "bin_first_ms bin_count bin_x bin_y "
    "speed_noise step_noise noise_age_ms moving_ms "
    "left right top bottom "
    "onset_ms sum_count sum_x sum_y fixation_points fixation_azimuth fixation_elevation"
)
_COUNTER_FIELDS = "method first added measured judged settled window_start window_end found"

# Numba's cache misses changes to the functions that a function calls in other files, but not to its types.
_SOURCE_CHECKSUM = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))

STATE = np.dtype(
    [(name, "f8", RING) for name in _POINT_FIELDS.split()]
    + [(name, "f8") for name in _NUMBER_FIELDS.split()]
    + [(name, "i8") for name in _COUNTER_FIELDS.split()]
    + [("fixations", "f8", (RING, 4))]
    + [("moving", "u1", RING), ("after_break", "u1", RING), (f"source_{_SOURCE_CHECKSUM}", "u1")],
    align=True,
)


@compiled
def slot(point: int) -> int:
    return point & (RING - 1)


@compiled
def time_ms(state: State, point: int) -> float:
    return state.t_ms[slot(point)]


@compiled
def border_ms(state: State, point: int) -> float:
    """Halfway from the sample before, so that durations do not depend on the rate."""
    return (state.last_ms[slot(point - 1)] + state.first_ms[slot(point)]) / 2


@compiled
def length(across: float, down: float) -> float:
    """Several times quicker than `math.hypot`, whose care for overflow no angle needs."""
    return math.sqrt(across * across + down * down)


@compiled
def accumulate(state: State, point: int) -> None:
    """Running sums give the mean of any window in one subtraction."""
    here, before = slot(point), slot(point - 1)
    state.sum_azimuth[here] = state.sum_azimuth[before] + state.azimuth[here]
    state.sum_elevation[here] = state.sum_elevation[before] + state.elevation[here]


@compiled
def shift(state: State, start: int, middle: int, end: int) -> tuple[float, float]:
    """Degrees from the mean of the points `start:middle` to the mean of `middle:end`."""
    a, b, c = slot(start - 1), slot(middle - 1), slot(end - 1)
    before, after = 1 / (middle - start), 1 / (end - middle)
    across, down = state.sum_azimuth, state.sum_elevation
    return (
        (across[c] - across[b]) * after - (across[b] - across[a]) * before,
        (down[c] - down[b]) * after - (down[b] - down[a]) * before,
    )


@compiled
def speed_into(state: State, point: int, reach_ms: float) -> float:
    """Degrees a second, from the points within `reach_ms` before `point` to those within it from there on."""
    start, end = point - 1, point + 1
    while start > state.first and time_ms(state, point - 1) - time_ms(state, start - 1) < reach_ms:
        start -= 1
    while end < state.added and time_ms(state, end) - time_ms(state, point) < reach_ms:
        end += 1
    across, down = shift(state, start, point, end)
    twice_apart_ms = (
        time_ms(state, point) + time_ms(state, end - 1) - time_ms(state, start) - time_ms(state, point - 1)
    )
    return 2000 * length(across, down) / twice_apart_ms
