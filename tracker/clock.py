"""The one clock for samples, layouts and actions."""

import time


def now_ms() -> float:
    """Monotonic, and the same in every process on this machine.

    `time.monotonic` would not do: before Python 3.13 it ticks only every 15.6 ms on Windows.
    """
    return time.perf_counter_ns() / 1e6
