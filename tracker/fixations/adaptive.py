"""Finds saccades as steps in position that stand out from the noise, then finds where each begins and ends.

Means over a window on either side show a step through heavy noise (Olsson 2007). Thresholds follow the noise
(Engbert and Kliegl 2003). A saccade lasts as long as the main sequence says (Lebedev et al. 1996), and longer
where the eye is seen to move on, as in a post-saccadic oscillation (Nyström and Holmqvist 2010).
"""

import math

from tracker.fixations.state import (
    State,
    accumulate,
    border_ms,
    compiled,
    length,
    shift,
    slot,
    speed_into,
    time_ms,
)

# A point is judged WINDOW_MS + PEAK_MS after its time, which must stay well below stream.SETTLE_MS.
WINDOW_MS = 55.0
PEAK_MS = 35.0
SPEED_REACH_MS = 11.0

# A low quantile, as saccades disturb about half of all windows.
NOISE_QUANTILE = 0.25
NOISE_MEMORY_MS = 500.0
FIRST_SPEED_NOISE = 10.0
FIRST_STEP_NOISE = 0.25
LEAST_SPEED_NOISE = 1.0
LEAST_STEP_NOISE = 0.02

# Each threshold has a part that holds without noise, and a multiple of the noise.
MIN_STEP_DEG = 0.5
STEP_NOISES = 4.6
STEP_JITTERS = 3.0
MOVING_DEG_S = 13.0
MOVING_NOISES = 2.2
RUSHING_DEG_S = 40.0
RUSHING_NOISES = 6.0
DRIFT_DEG = 1.5
DRIFT_NOISES = 1.5

# Before and after a saccade's centre, for a step of 1°. They grow with the root of its size, up to a limit.
LEAD_MS = 5.5
TRAIL_MS = 15.0
LARGEST_STEP_DEG = 8.0
CENTRE_MS = 21.0

# Around each moment of movement. An oscillation may rest for TURN_MS where it turns.
BEFORE_MOVING_MS = 2.0
AFTER_MOVING_MS = 8.0
TURN_MS = 5.5

FEWEST_FOR_JITTER = 9
SPIKE_DEG = 1.4
SPIKE_MS = 40.0


@compiled
def flatten_spike(state: State) -> None:
    """No eye leaves and returns within two samples (Stampe 1993): put such a point back."""
    point = state.added - 2
    if point <= state.first or time_ms(state, point + 1) - time_ms(state, point - 1) > SPIKE_MS:
        return
    out_deg = _apart_deg(state, point - 1, point)
    if out_deg > SPIKE_DEG and out_deg > 3 * _apart_deg(state, point - 1, point + 1):
        before, here, after = slot(point - 1), slot(point), slot(point + 1)
        for values in (state.x, state.y, state.azimuth, state.elevation):
            values[here] = (values[before] + values[after]) / 2
        accumulate(state, point)
        accumulate(state, point + 1)


@compiled
def _apart_deg(state: State, point: int, other: int) -> float:
    a, b = slot(point), slot(other)
    return length(state.azimuth[a] - state.azimuth[b], state.elevation[a] - state.elevation[b])


@compiled
def has_drifted(state: State, point: int) -> bool:
    """Slow pursuit is cut into pieces, so that each fixation's position stays near where gaze was."""
    across = state.azimuth[slot(point)] - state.fixation_azimuth / state.fixation_points
    down = state.elevation[slot(point)] - state.fixation_elevation / state.fixation_points
    reach_deg = DRIFT_DEG + DRIFT_NOISES * state.step_noise
    if across * across + down * down < reach_deg * reach_deg or state.moving_ms > time_ms(state, point):
        return False
    # The points that follow must be as far off, or this one was only noise.
    ahead_across, ahead_down = shift(state, point, point + 1, state.added)
    return length(across + ahead_across, down + ahead_down) > reach_deg


@compiled
def measure(state: State, point: int) -> None:
    """The step and the speed between `point` and the point before it."""
    here = slot(point)
    if point == state.first:
        state.step[here] = state.step_score[here] = state.speed[here] = 0.0
        state.window_start = state.window_end = point
        return
    before_ms, after_ms = time_ms(state, point - 1), time_ms(state, point)
    start, end = state.window_start, max(state.window_end, point + 1)
    while before_ms - time_ms(state, start) >= WINDOW_MS:
        start += 1
    # A point that has just jumped may yet turn out to be a spike.
    known = state.added - (_apart_deg(state, state.added - 2, state.added - 1) > SPIKE_DEG)
    while end < known and time_ms(state, end) - after_ms < WINDOW_MS:
        end += 1
    state.window_start, state.window_end = start, end
    across, down = shift(state, start, point, end)
    state.step[here] = length(across, down)
    # Beside a gap a window holds fewer points, and its mean is less sure.
    state.step_score[here] = state.step[here] * math.sqrt((point - start) * (end - point) / (end - start))
    state.speed[here] = speed_into(state, point, SPEED_REACH_MS)
    _follow_noise(state, here, min(after_ms - before_ms, WINDOW_MS))


@compiled
def _follow_noise(state: State, here: int, interval_ms: float) -> None:
    """Running quantiles by stochastic approximation (Robbins and Monro 1951), quick to move at first.

    Steps have their own estimate, as coloured noise does not average out in the way that white noise does.
    """
    if state.noise_age_ms == 0:
        state.speed_noise, state.step_noise = FIRST_SPEED_NOISE, FIRST_STEP_NOISE
    state.noise_age_ms += interval_ms
    rate = interval_ms / min(WINDOW_MS + state.noise_age_ms / 4, NOISE_MEMORY_MS)
    up, down = 1 + rate * NOISE_QUANTILE, 1 / (1 + rate * (1 - NOISE_QUANTILE))
    speed_noise = state.speed_noise * (up if state.speed[here] > state.speed_noise else down)
    step_noise = state.step_noise * (up if state.step_score[here] > state.step_noise else down)
    state.speed_noise = max(speed_noise, LEAST_SPEED_NOISE)
    state.step_noise = max(step_noise, LEAST_STEP_NOISE)


@compiled
def judge(state: State, point: int) -> None:
    """Mark the points around `point` as moving if a saccade, or what follows one, passes there."""
    if point == state.first:
        return
    here = slot(point)
    if state.step[here] > MIN_STEP_DEG and state.step_score[here] > STEP_NOISES * state.step_noise:
        if _is_peak(state, point) and _stands_out(state, point):
            _mark_saccade(state, point)
        if state.speed[here] > RUSHING_DEG_S + RUSHING_NOISES * state.speed_noise and _stands_out(
            state, point
        ):
            _mark_run_up(state, point)
    if _is_moving(state, point) and time_ms(state, point - 1) <= state.moving_ms + TURN_MS:
        _mark_movement(state, point)


@compiled
def _is_moving(state: State, point: int) -> bool:
    return state.speed[slot(point)] > MOVING_DEG_S + MOVING_NOISES * state.speed_noise


@compiled
def _between_ms(state: State, point: int) -> float:
    return (time_ms(state, point - 1) + time_ms(state, point)) / 2


@compiled
def _around(state: State, point: int, reach_ms: float) -> tuple[int, int]:
    """The measured points within reach, and at any rate the two neighbours."""
    start, end = max(point - 1, state.first + 1), min(point + 2, state.measured)
    while start > state.first + 1 and time_ms(state, point) - time_ms(state, start - 1) < reach_ms:
        start -= 1
    while end < state.measured and time_ms(state, end) - time_ms(state, point) < reach_ms:
        end += 1
    return start, end


@compiled
def _is_peak(state: State, point: int) -> bool:
    score = state.step_score[slot(point)]
    if state.step_score[slot(point - 1)] >= score:
        return False
    start, end = _around(state, point, PEAK_MS)
    while start < end and state.step_score[slot(start)] <= score:
        start += 1
    return start == end


@compiled
def _stands_out(state: State, point: int) -> bool:
    """From the median jitter around it. The running estimates are too slow for a burst of noise."""
    start, end = _around(state, point, WINDOW_MS)
    if end - start < FEWEST_FOR_JITTER:
        return True
    limit_deg, larger = state.step_score[slot(point)] / STEP_JITTERS, 0
    for other in range(start, end):
        larger += _apart_deg(state, other - 1, other) > limit_deg
    return 2 * larger <= end - start


@compiled
def _mark_saccade(state: State, peak: int) -> None:
    """Its centre is weighted by a high power of speed, which finds it between two samples too."""
    start, end = _around(state, peak, CENTRE_MS)
    fastest, total, weighted_ms = peak, 0.0, 0.0
    for point in range(start, end):
        speed = state.speed[slot(point)]
        total += speed**4
        weighted_ms += speed**4 * (_between_ms(state, point) - time_ms(state, peak))
        if speed > state.speed[slot(fastest)]:
            fastest = point
    centre_ms = time_ms(state, peak) + (weighted_ms / total if total else 0.0)
    size = math.sqrt(min(state.step[slot(peak)], LARGEST_STEP_DEG))
    # A slow tracker cannot show the oscillation that ends a saccade, so it is given half an interval.
    unseen_ms = (time_ms(state, end - 1) - time_ms(state, start - 1)) / (end - start) / 2
    _mark(state, fastest, centre_ms - LEAD_MS * size, centre_ms + TRAIL_MS * size + unseen_ms)
    _mark_run_up(state, fastest)


@compiled
def _mark_run_up(state: State, point: int) -> None:
    while point > state.settled and _is_moving(state, point):
        _mark_movement(state, point)
        point -= 1


@compiled
def _mark_movement(state: State, point: int) -> None:
    middle_ms = _between_ms(state, point)
    _mark(state, point, middle_ms - BEFORE_MOVING_MS, middle_ms + AFTER_MOVING_MS)


@compiled
def _mark(state: State, point: int, from_ms: float, until_ms: float) -> None:
    """No fixation crosses into `point`, or holds a point in the interval.

    A mark reaches back only so far that the fixation which it ends is still returned on time.
    """
    state.moving_ms = max(state.moving_ms, until_ms)
    earliest = state.settled
    if earliest > state.first and time_ms(state, state.judged) - border_ms(state, earliest) > WINDOW_MS:
        earliest += 1
    point = max(point, earliest)
    state.after_break[slot(point)] = True
    while point > earliest and time_ms(state, point - 1) >= from_ms:
        point -= 1
    while point < state.added and time_ms(state, point) <= until_ms:
        state.moving[slot(point)] |= time_ms(state, point) >= from_ms
        point += 1
