"""A Dask cluster as a pool. Each thread of a Dask worker passes its jobs to a local pool of one.

So a job runs just as it does on one machine, and one that crashes takes no Dask worker with it.
"""

import asyncio
import logging
import queue
import secrets
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from distributed import Client, Future, KilledWorker, get_worker

from analysis.errors import AnalysisError
from analysis.parallel.local import LocalPool
from analysis.parallel.pool import TICK_S, Event, Pool

CONNECT_WAIT_S = 10
WORKER_WAIT_S = 30
TRANSFER_WAIT_S = 300
NEWS_EVERY_S = 1
IDLE_S = 20


class ClusterPool(Pool):
    def __init__(self, address: str, silence_limit_s: float | None = None) -> None:
        super().__init__(0)
        self._address, self._silence_limit_s = address, silence_limit_s
        self._name = f"lelantus-{secrets.token_hex(8)}"
        self._futures: dict[int, Future] = {}
        self._counted_s = self._staffed_s = time.monotonic()
        if not address.strip():
            raise AnalysisError("The scheduler's address is empty. Give one such as tcp://10.0.0.5:8786.")
        try:
            self._client = Client(address, timeout=CONNECT_WAIT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise AnalysisError(
                f"No Dask scheduler answers at {address}. Check the address, which `dask scheduler` prints."
            ) from error
        try:
            with self._in_contact():
                while not self._count_workers():
                    time.sleep(TICK_S)
                self._require_same_version()
                self._client.subscribe_topic(self._name, lambda event: self._messages.put(event[1]))
        except BaseException:
            self.close()
            raise

    def start(self, index: int, pickled_job: bytes) -> None:
        with self._in_contact(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # Scattered data dies with its worker.
            future = self._futures[index] = self._client.submit(
                _work, self._name, index, pickled_job, self._silence_limit_s, key=f"{self._name}-{index}"
            )
        future.add_done_callback(lambda _: self._messages.put((index, None)))

    def events(self) -> Iterator[Event]:
        with self._in_contact(), suppress(queue.Empty):
            if time.monotonic() - self._counted_s > NEWS_EVERY_S:
                self._count_workers()
            index, fraction = self._messages.get(timeout=TICK_S)
            if fraction is not None:
                yield index, "progress", fraction
                return
            try:
                yield from self._futures.pop(index).result(TRANSFER_WAIT_S)
            except KilledWorker:  # Dask has tried it on several, and each died.
                yield index, "died", None

    def require_files(self, sizes: Mapping[Path, int]) -> None:
        with self._in_contact():
            files = [(str(path), size) for path, size in sizes.items()]
            unseen = self._client.run(_first_unseen, files, on_error="ignore")
        for worker, path in sorted(unseen.items()):
            if path:
                raise AnalysisError(
                    f"The worker at {worker} cannot see {path}. "
                    "Mount the media at the same path on every worker."
                )

    def close(self) -> None:
        self._futures.clear()
        # Closing a client that is trying to reconnect logs a traceback, which would bury the message.
        logger = logging.getLogger("distributed.client")
        logger.disabled, was_disabled = True, logger.disabled
        try:
            self._client.close()
        finally:
            logger.disabled = was_disabled

    @contextmanager
    def _in_contact(self) -> Iterator[None]:
        lost = AnalysisError(
            f"Contact with the cluster at {self._address} was lost. Start it, and try again."
        )
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, CancelledError, asyncio.TimeoutError) as error:
            raise lost from error

    def _count_workers(self) -> int:
        """They may come and go. The scheduler gives a lost worker's jobs to the others."""
        threads, self._counted_s = sum(self._client.nthreads().values()), time.monotonic()
        if threads:
            self.size, self._staffed_s = threads, self._counted_s
        elif self._counted_s - self._staffed_s > WORKER_WAIT_S:
            raise AnalysisError(
                f"The scheduler at {self._address} has no workers. Start some: dask worker {self._address}"
            )
        return threads

    def _require_same_version(self) -> None:
        found: dict[str, Any] = self._client.run(_edition, on_error="return")
        try:
            found[self._address] = self._client.run_on_scheduler(_edition)
        except ImportError as error:
            found[self._address] = error
        for machine, theirs in sorted(found.items()):
            if theirs != _edition() and not isinstance(theirs, OSError):  # Such a worker has just gone.
                raise AnalysisError(f"Dask at {machine} lacks {_edition()}. Install that, and restart Dask.")


# The rest runs in the Dask workers.

_idle: list[LocalPool] = []


def _work(topic: str, index: int, pickled_job: bytes, silence_limit_s: float | None) -> list[Event]:
    try:
        pool = _idle.pop()
    except IndexError:
        pool = LocalPool(1)
    pool.silence_limit_s = silence_limit_s
    worker, told_s = get_worker(), time.monotonic()
    task = worker.state.tasks[worker.get_current_task()]
    events: list[Event] = []
    try:
        pool.start(index, pickled_job)
        while not events or events[-1][1] == "value":
            if task.state == "cancelled":
                pool.close()
                return [(index, "died", None)]
            for event in pool.events():
                if event[1] != "progress":
                    events.append(event)
                elif time.monotonic() - told_s > NEWS_EVERY_S:
                    told_s = time.monotonic()
                    worker.log_event(topic, (index, event[2]))
    except BaseException:
        pool.close()
        raise
    # Kept for the next job, since starting takes longer than many a job does.
    _idle.append(pool)
    timer = threading.Timer(IDLE_S, _retire, [pool])
    timer.daemon = True
    timer.start()
    return events


def _retire(pool: LocalPool) -> None:
    with suppress(ValueError):  # It is at work again.
        _idle.remove(pool)
        pool.close()


def _edition() -> str:
    try:
        ours = version("lelantus")
    except PackageNotFoundError:
        ours = "from source"
    return f"Lelantus {ours} on Python {sys.version_info.major}.{sys.version_info.minor}"


def _first_unseen(files: list[tuple[str, int]]) -> str | None:
    for path, size in files:
        with suppress(OSError):
            if Path(path).stat().st_size == size:
                continue
        return path
    return None
