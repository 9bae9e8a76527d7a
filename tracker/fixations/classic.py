"""I-VT and I-DT (Salvucci and Goldberg 2000), with fixed thresholds."""

from tracker.fixations.state import State, compiled, slot, speed_into, time_ms

IVT_REACH_MS = 18.0
"""Means of this much on either side lie about 20 ms apart, which is Tobii's velocity window (Olsen 2012)."""
IDT_WINDOW_MS = 95.0
"""Just under the usual 100 ms, so that a fixation which ends in the longest gap is returned on time."""


@compiled
def judge_velocity(state: State, point: int) -> None:
    if point > state.first and speed_into(state, point, IVT_REACH_MS) > state.velocity_deg_s:
        state.moving[slot(point)] = True


@compiled
def judge_dispersion(state: State, point: int) -> None:
    """A fixation begins where a whole window fits the threshold, and grows until a point does not."""
    here = slot(point)
    if point > state.first and not state.moving[slot(point - 1)] and _fits(state, here):
        return
    state.after_break[here] = True
    state.left = state.right = state.azimuth[here]
    state.top = state.bottom = state.elevation[here]
    for later in range(point + 1, state.added):
        if time_ms(state, later) - time_ms(state, point) > IDT_WINDOW_MS:
            return
        if not _fits(state, slot(later)):
            state.moving[here] = True
            return
    state.moving[here] = state.valid_ms - time_ms(state, point) < IDT_WINDOW_MS - state.max_gap_ms


@compiled
def _fits(state: State, here: int) -> bool:
    """Grow the fixation's bounds to hold a point."""
    state.left, state.right = min(state.left, state.azimuth[here]), max(state.right, state.azimuth[here])
    state.top = min(state.top, state.elevation[here])
    state.bottom = max(state.bottom, state.elevation[here])
    return state.right - state.left + state.bottom - state.top <= state.dispersion_deg
