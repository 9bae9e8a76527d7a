"""Clock alignment on simulated clocks, where the true capture times are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.samples import new_samples
from tracker.sources.alignment import ClockAligner

TRUE_MS = 1e6 + np.arange(600) * 10.0


def align(given_ms, arrival_ms, batch=1):
    samples = new_samples(len(given_ms))
    samples["t_ms"] = samples["raw_ms"] = given_ms
    samples["arrival_ms"] = np.maximum.accumulate(arrival_ms)
    aligner = ClockAligner()
    notices = [n for at in range(0, len(samples), batch) for n in aligner.align(samples[at : at + batch])]
    return samples["t_ms"], [notice.values["jump_ms"] for notice in notices]


def delays(count, least_ms):
    return least_ms + np.random.default_rng(0).exponential(1, count)


@given(st.floats(0, 20_000), st.integers(1, 50))
def test_late_gaze_keeps_its_capture_time(delay_ms, batch):
    times_ms, jumps = align(TRUE_MS, TRUE_MS + delays(600, delay_ms), batch)
    assert (times_ms == TRUE_MS).all() and not jumps


def test_pauses_and_backlogs_are_not_jumps():
    true_ms = np.delete(TRUE_MS, slice(100, 200))
    times_ms, jumps = align(true_ms, np.where(true_ms < 1e6 + 500, true_ms, np.maximum(true_ms, 1e6 + 5000)))
    assert (times_ms == true_ms).all() and not jumps


@given(st.floats(200, 1e9), st.sampled_from([-1, 1]), st.floats(0, 100), st.integers(1, 50))
def test_a_jump_is_measured_and_the_usual_delay_carried_over(size_ms, sign, delay_ms, batch):
    given_ms = TRUE_MS + (np.arange(600) >= 300) * sign * size_ms
    times_ms, jumps = align(given_ms, TRUE_MS + delays(600, delay_ms), batch)
    assert times_ms == pytest.approx(TRUE_MS, abs=3)
    assert jumps == [pytest.approx(sign * size_ms, abs=3)]


def test_a_correction_survives_a_pause_and_ends_when_the_clock_is_right_again():
    kept = np.delete(np.arange(600), slice(200, 350))
    given_ms = TRUE_MS - ((np.arange(600) >= 100) & (np.arange(600) < 500)) * 1000
    times_ms, jumps = align(given_ms[kept], TRUE_MS[kept] + 5)
    assert times_ms == pytest.approx(TRUE_MS[kept], abs=1)
    assert jumps == pytest.approx([-1000, 1000], abs=1) and times_ms[-1] == TRUE_MS[-1]


@pytest.mark.parametrize("start_ms", [0, 1.8e12])
@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_a_foreign_clock_that_drifts_is_followed_for_an_hour(start_ms, drift):
    true_ms = 1e6 + np.arange(216_000) * 1000 / 60
    times_ms, jumps = align(start_ms + (true_ms - 1e6) * (1 + drift), true_ms + delays(216_000, 0), 60)
    assert np.abs(times_ms - true_ms).max() < 1 and not jumps


def test_jitter_never_turns_time_back():
    times_ms, jumps = align(TRUE_MS + np.random.default_rng(0).uniform(-15, 15, 600), TRUE_MS + 20, 7)
    assert (np.diff(times_ms) >= 0).all() and np.abs(times_ms - TRUE_MS).max() <= 15 and not jumps
