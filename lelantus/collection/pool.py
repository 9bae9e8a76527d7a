"""Worker processes that survive a crashing decoder, report progress, and end with their parent.

The standard pools lose every running job when one process dies, and cannot say which job was to blame.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from lelantus.errors import EXPECTED_ERRORS

SILENCE_LIMIT_S = 300
TICK_S = 0.1
MAX_WAITING_RESULTS = 64

Job = Callable[[Callable[[float], None]], Any]
"""Picklable. It is given a function to call with the fraction done, and returns a value."""


@dataclass(frozen=True)
class Failure:
    cause: str


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, messages: queue.SimpleQueue) -> None:
        self.job: int | None = None
        self.heard_s = time.monotonic()
        # Each worker has its share of the cores already.
        settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"import sys; del sys.path[0]; from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._listen, args=[self.process.stdout, messages], daemon=True).start()

    def start(self, index: int, job: Job) -> None:
        self.job, self.heard_s = index, time.monotonic()
        assert self.process.stdin is not None
        with suppress(OSError):  # The listener reports a death.
            _send(self.process.stdin, job)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.close()

    def _listen(self, output: IO[bytes], messages: queue.SimpleQueue) -> None:
        with output, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                message = pickle.load(output)
                self.heard_s = time.monotonic()
                messages.put((self, *message))
        messages.put((self, "died", Failure("the decoder crashed or hung on it")))


def run_jobs(
    jobs: Sequence[Job], workers: int, tick: Callable[[dict[int, float]], None]
) -> Generator[Any, None, None]:
    """Each job's value or Failure, in order. `tick` gets the fraction done of the jobs under way."""
    messages: queue.SimpleQueue = queue.SimpleQueue()
    pool: list[_Worker] = []
    results: dict[int, Any] = {}
    fractions: dict[int, float] = {}
    started = 0
    try:
        for due in range(len(jobs)):
            while due not in results:
                while len(pool) < min(workers, len(jobs) - due) and started < len(jobs):
                    pool.append(_Worker(messages))
                for worker in pool:
                    if worker.job is None and started < min(len(jobs), due + MAX_WAITING_RESULTS):
                        worker.start(started, jobs[started])
                        started += 1
                    elif worker.job is not None and time.monotonic() - worker.heard_s > SILENCE_LIMIT_S:
                        worker.process.kill()
                with suppress(queue.Empty):
                    worker, kind, value = messages.get(timeout=TICK_S)
                    if worker.job is not None and kind == "progress":
                        fractions[worker.job] = value
                    elif worker.job is not None:
                        results[worker.job], fractions[worker.job], worker.job = value, 1.0, None
                    if kind == "died":
                        worker.stop()
                        pool.remove(worker)
                if due not in results:
                    tick(fractions)
            del fractions[due]
            yield results.pop(due)
    finally:
        for worker in pool:
            worker.stop()


def attempt(work: Callable[[], Any]) -> Any:
    """The value, or a Failure. Decoders raise all sorts on bad files, and one file must not stop the rest."""
    try:
        return work()
    except EXPECTED_ERRORS as error:
        return Failure(getattr(error, "strerror", None) or str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")


def serve() -> None:
    """A worker's life. Reading or writing fails once the parent is gone, which ends it."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the replies.
    reported_s = 0.0

    def report(fraction: float) -> None:
        nonlocal reported_s
        if time.monotonic() - reported_s > TICK_S:
            reported_s = time.monotonic()
            _send(output, ("progress", fraction))

    while True:
        job = pickle.load(sys.stdin.buffer)
        _send(output, ("done", attempt(partial(job, report))))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
