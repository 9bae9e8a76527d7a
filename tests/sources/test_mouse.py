import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.clock import now_ms
from tracker.sources.mouse import MouseSource


def opened():
    source = MouseSource()
    source.open()
    source.advance(now_ms())
    first = source.read()
    assert np.isnan(first["x"]).all()
    return source, first["t_ms"][-1]


def test_samples_wait_for_a_stalled_window_and_are_then_placed_by_time():
    source, start_ms = opened()
    source.move(start_ms + 1, 0.0, 1.0)
    source.move(start_ms + 501, math.nan, math.nan)
    assert len(source.read()) == 0
    source.advance(start_ms + 2001)
    samples = source.read()
    assert np.diff(samples["t_ms"], prepend=start_ms) == pytest.approx([1000 / 120] * 240)
    assert samples[["x", "y"]][:60].tolist() == [(0, 1)] * 60 and np.isnan(samples["x"][60:]).all()


@given(st.lists(st.tuples(st.integers(1, 100), st.floats(0, 1), st.booleans()), min_size=1))
def test_each_sample_holds_the_last_position_however_reads_fall(steps):
    source, t_ms = opened()
    moves, batches = [(-math.inf, math.nan)], []
    for wait_ms, x, reads in steps:
        t_ms += wait_ms
        source.move(t_ms, x, 1 - x)
        moves.append((t_ms, x))
        if reads:
            source.advance(t_ms - 0.5)
            batches.append(source.read())
    source.advance(t_ms + 10)
    samples = np.concatenate([*batches, source.read()])
    held = [[x for moved_ms, x in moves if moved_ms <= at_ms][-1] for at_ms in samples["t_ms"]]
    np.testing.assert_array_equal(samples["x"], held)
    np.testing.assert_array_equal(samples["y"], 1 - samples["x"])
