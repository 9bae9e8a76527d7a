"""Timing, memory and data for the benchmarks."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

DATA = Path(os.environ.get("LELANTUS_DATA", Path(__file__).parents[2] / "shared" / "data"))


def data_path(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"This benchmark needs {DATA / name}. Set LELANTUS_DATA to the folder of public data.")
    return DATA / name


def best_time_s(work: Callable[[], object], repeats: int = 3) -> float:
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - start_s)
    return min(times_s)


def installed_python(bytecode: Path, *arguments: str) -> bytes:
    """A new Python's output. An installed program has bytecode, which a first launch leaves here."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bytecode.resolve())}
    return subprocess.check_output([sys.executable, *arguments], env=environment)


def resident_mb() -> float:
    """Of this process and all that it started."""
    total_bytes = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error):
            total_bytes += process.memory_info().rss
    return total_bytes / 1024**2


class PeakMemory:
    """Within `with`, watches `resident_mb` and keeps the highest in `peak_mb`."""

    def __enter__(self) -> "PeakMemory":
        self.peak_mb = resident_mb()
        self._done = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._watcher.join()

    def _watch(self) -> None:
        while not self._done.wait(0.05):
            self.peak_mb = max(self.peak_mb, resident_mb())
