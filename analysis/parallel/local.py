"""Worker processes that survive each other's crashes, report progress, and end with their parent.

The standard pools lose every running job when one process dies, and cannot say which job was to blame.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

import cloudpickle

from analysis.parallel.pool import TICK_S, Event, Pool

# Each worker has its share of the cores already.
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")


class LocalPool(Pool):
    def __init__(self, size: int, silence_limit_s: float | None = None) -> None:
        super().__init__(size)
        self.silence_limit_s = silence_limit_s
        self._workers: list[_Worker] = []

    def start(self, index: int, pickled_job: bytes) -> None:
        if all(worker.job is not None for worker in self._workers):
            self._workers.append(_Worker(self._messages))
        next(worker for worker in self._workers if worker.job is None).start(index, pickled_job)

    def events(self) -> Iterator[Event]:
        for worker in self._workers:
            silent_s = time.monotonic() - worker.heard_s
            if worker.job is not None and self.silence_limit_s and silent_s > self.silence_limit_s:
                worker.process.kill()
        try:
            worker, kind, content = self._messages.get(timeout=TICK_S)
        except queue.Empty:
            return
        job = worker.job
        if kind not in ("progress", "value"):
            worker.job = None
        if kind == "died":
            worker.stop()
            self._workers.remove(worker)
        if job is not None:
            yield job, kind, content

    def require_files(self, sizes: Mapping[Path, int]) -> None:
        """They see what their parent sees."""

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()


class _Worker:
    def __init__(self, messages: queue.SimpleQueue) -> None:
        self.job: int | None = None
        self.heard_s = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"import sys; del sys.path[0]; from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        threading.Thread(target=self._listen, args=[self.process.stdout, messages], daemon=True).start()

    def start(self, index: int, pickled_job: bytes) -> None:
        self.job, self.heard_s = index, time.monotonic()
        assert self.process.stdin is not None
        with suppress(OSError):  # The listener reports a death.
            _send(self.process.stdin, pickled_job)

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
        messages.put((self, "died", None))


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
        pickled_job = pickle.load(sys.stdin.buffer)
        try:
            for value in pickle.loads(pickled_job)(report):
                _send(output, ("value", cloudpickle.dumps(value)))
        except Exception as error:
            _send(output, ("raised", cloudpickle.dumps((error, traceback.format_exc()))))
        else:
            _send(output, ("done", None))


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
