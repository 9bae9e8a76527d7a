"""From samples to points, and from judged points to fixations. All methods share this.

Everything happens sample by sample, so the result cannot depend on how the samples were chunked.
"""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from tracker.fixations import adaptive, classic
from tracker.fixations.state import (
    POINT_MS,
    STATE,
    State,
    accumulate,
    border_ms,
    compiled,
    length,
    slot,
    time_ms,
)

Floats = NDArray[np.float64]

METHODS = ("adaptive", "ivt", "idt")
ADAPTIVE, IVT, IDT = range(3)

SETTLE_MS = 135.0
CLOCK_RESET_MS = 1000.0
FAR_OFF_SCREENS = 10.0


@compiled
def feed(
    states: NDArray[np.void], times_ms: Floats, xs: Floats, ys: Floats, ending: bool, out: Floats
) -> int:
    """Write the fixations that become final to the rows of `out`, and return their number."""
    state: State = states[0]
    rows = 0
    for index in range(len(times_ms)):
        t_ms, x, y = times_ms[index], xs[index], ys[index]
        if not math.isfinite(t_ms) or state.now_ms - CLOCK_RESET_MS < t_ms < state.now_ms:
            continue
        if t_ms < state.now_ms:
            _end_stretch(state)
            state.valid_ms = state.lost_ms = -math.inf
        elif t_ms - state.valid_ms > state.max_gap_ms:
            _end_stretch(state)
            if state.lost_ms > state.valid_ms:
                state.padded_until_ms = t_ms + state.blink_padding_ms
        elif t_ms - state.bin_first_ms >= POINT_MS or not state.bin_count:
            _add_point(state)
            _advance(state, t_ms)
        state.now_ms = t_ms
        if abs(x) < FAR_OFF_SCREENS and abs(y) < FAR_OFF_SCREENS:
            if not state.bin_count:
                state.bin_first_ms, state.bin_x, state.bin_y = t_ms, 0.0, 0.0
            state.bin_count += 1
            state.bin_x += x
            state.bin_y += y
            state.valid_ms = t_ms
        else:
            state.lost_ms = t_ms
        if state.found:
            rows = _hand_over(state, out, rows)
    if ending:
        _end_stretch(state)
    return _hand_over(state, out, rows)


@compiled
def _hand_over(state: State, out: Floats, rows: int) -> int:
    """Fixations wait in the state, as passing `out` from call to call costs a reference count each time."""
    for index in range(state.found):
        for field in range(out.shape[1]):
            out[rows + index, field] = state.fixations[index, field]
    rows, state.found = rows + state.found, 0
    return rows


@compiled
def _add_point(state: State) -> None:
    if not state.bin_count:
        return
    here = slot(state.added)
    x, y = state.bin_x / state.bin_count, state.bin_y / state.bin_count
    state.first_ms[here], state.last_ms[here] = state.bin_first_ms, state.valid_ms
    state.t_ms[here] = (state.bin_first_ms + state.valid_ms) / 2
    state.count[here], state.x[here], state.y[here] = state.bin_count, x, y
    # Screen.to_degrees, with Shafer's arctangent: far quicker, and within 0.1% up to 35° from the centre.
    across, down = (x - 0.5) * state.width_per_distance, (y - 0.5) * state.height_per_distance
    level = length(across, 1.0)
    state.azimuth[here] = math.degrees(3) * across / (1 + 2 * level)
    state.elevation[here] = math.degrees(3) * down / (level + 2 * length(level, down))
    accumulate(state, state.added)
    state.moving[here] = state.bin_first_ms < state.padded_until_ms
    state.after_break[here] = False
    state.added += 1
    state.bin_count = 0
    if state.method == ADAPTIVE:
        adaptive.flatten_spike(state)


@compiled
def _advance(state: State, now_ms: float) -> None:
    if state.method == ADAPTIVE:
        measurable_ms = now_ms - adaptive.WINDOW_MS
        while state.measured < state.added and time_ms(state, state.measured) <= measurable_ms:
            adaptive.measure(state, state.measured)
            state.measured += 1
        judgeable_ms = measurable_ms - adaptive.PEAK_MS
    else:
        judgeable_ms = now_ms - (classic.IVT_REACH_MS if state.method == IVT else classic.IDT_WINDOW_MS)
    while state.judged < state.added and time_ms(state, state.judged) <= judgeable_ms:
        if state.method == ADAPTIVE:
            adaptive.judge(state, state.judged)
        elif state.method == IVT:
            classic.judge_velocity(state, state.judged)
        else:
            classic.judge_dispersion(state, state.judged)
        state.judged += 1
    _close_if_interrupted(state)
    while state.settled < state.added and time_ms(state, state.settled) <= now_ms - SETTLE_MS:
        _settle(state, state.settled)
        state.settled += 1
        _close_if_interrupted(state)


@compiled
def _end_stretch(state: State) -> None:
    """At a blink, a hole in time or the end of the data, decide all that is waiting."""
    _add_point(state)
    if state.lost_ms > state.valid_ms:
        for point in range(state.settled + 1, state.added):
            state.moving[slot(point)] |= time_ms(state, point) > state.valid_ms - state.blink_padding_ms
    _advance(state, math.inf)
    state.first = state.added
    state.moving_ms = state.padded_until_ms = -math.inf


@compiled
def _close_if_interrupted(state: State) -> None:
    """As soon as the next point is known not to belong. After a gap, that is later than the last settled."""
    here = slot(state.settled)
    if state.sum_count and (state.moving[here] or state.after_break[here]):
        _close(state, border_ms(state, state.settled))


@compiled
def _settle(state: State, point: int) -> None:
    """Add a still point to the open fixation, or begin one with it."""
    here = slot(point)
    if state.moving[here]:
        return
    if not state.sum_count:
        state.onset_ms = border_ms(state, point) if point > state.first else state.first_ms[here]
        state.sum_x = state.sum_y = state.fixation_points = 0.0
        state.fixation_azimuth = state.fixation_elevation = 0.0
    state.sum_count += state.count[here]
    state.sum_x += state.count[here] * state.x[here]
    state.sum_y += state.count[here] * state.y[here]
    state.fixation_points += 1
    state.fixation_azimuth += state.azimuth[here]
    state.fixation_elevation += state.elevation[here]
    if point + 1 == state.added:
        _close(state, state.last_ms[here])
    elif state.method == ADAPTIVE and adaptive.has_drifted(state, point):
        _close(state, border_ms(state, point + 1))


@compiled
def _close(state: State, offset_ms: float) -> None:
    if offset_ms > state.onset_ms and offset_ms - state.onset_ms >= state.min_duration_ms:
        out, row = state.fixations, state.found
        out[row, 0], out[row, 1] = state.onset_ms, offset_ms
        out[row, 2], out[row, 3] = state.sum_x / state.sum_count, state.sum_y / state.sum_count
        state.found += 1
    state.sum_count = 0.0


# One signature serves every layout and read-only arrays too, so nothing is compiled in mid-recording.
_COLUMN = numba.types.Array(numba.float64, 1, "A", readonly=True)
feed.compile((numba.from_dtype(STATE)[::1], _COLUMN, _COLUMN, _COLUMN, numba.boolean, numba.float64[:, ::1]))
feed.disable_compile()
