import os
import tracemalloc

import pytest

from analysis.errors import AnalysisError
from analysis.parallel import open_pool, parallel_map


def test_values_come_in_order_and_an_error_keeps_its_type():
    results = parallel_map(lambda number: 12 // number, [1, 2, 3, 4, 6], jobs=2)
    assert list(results) == [12, 6, 4, 3, 2]
    with pytest.raises(ZeroDivisionError) as raised:
        list(parallel_map(lambda number: 12 // number, [1, 0], jobs=2))
    assert "in <lambda>" in str(raised.value.__cause__)


def test_a_dying_worker_is_reported():
    with pytest.raises(AnalysisError, match="died"):
        list(parallel_map(os._exit, [1, 1], jobs=2))


def test_a_long_job_does_not_fill_the_memory():
    def keyframes(report):
        import time

        for number in range(200):
            time.sleep(0.005)
            yield bytes([number]) * 200_000

    tracemalloc.start()
    with open_pool(1) as pool:
        firsts = [[value[0] for value in values] for values in pool.run([keyframes], lambda fractions: None)]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert firsts == [list(range(200))]
    assert peak_bytes < 200 * 200_000 / 2
