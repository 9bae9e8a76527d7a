"""Handing out jobs and taking their values in order, whatever the workers are."""

import pickle
import queue
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import cloudpickle

TICK_S = 0.1
MAX_WAITING_JOBS = 64
MAX_BYTES_IN_MEMORY = 1024**2

Report = Callable[[float], None]
Job = Callable[[Report], Iterable[Any]]
"""It is given a function to call with the fraction done, and yields values."""
Event = tuple[int, Literal["progress", "value", "done", "raised", "died"], Any]
"""A job's number, what happened, and the fraction done, or the pickled value or exception."""


class Values(Sequence):
    """What one job yielded. Beyond a megabyte it waits on disk, so a long job needs no more memory."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        self._offsets: list[int] = []

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: Any) -> Any:
        self._file.seek(self._offsets[index])
        return pickle.load(self._file)

    def pop(self) -> Any:
        value = self[-1]
        del self._offsets[-1]
        return value

    def add(self, pickled: bytes) -> None:
        self._offsets.append(self._file.tell())
        self._file.write(pickled)

    def close(self) -> None:
        self._file.close()


class Pool(ABC):
    """Use within `with`."""

    def __init__(self, size: int) -> None:
        self.size = size
        """How many jobs run at once."""
        self._messages: queue.SimpleQueue = queue.SimpleQueue()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def run(
        self, jobs: Sequence[Job], tick: Callable[[dict[int, float]], None]
    ) -> Generator[Values | None, None, None]:
        """Each job's values, in order and good until the next; or None if its process died.

        A job's exception is raised here. `tick` gets the fraction done of the jobs under way.
        """
        results: dict[int, Values] = {}
        fractions: dict[int, float] = {}
        endings: dict[int, str] = {}
        started = 0
        try:
            for due in range(len(jobs)):
                while due not in endings:
                    while started < min(len(jobs), due + len(endings) + self.size, due + MAX_WAITING_JOBS):
                        results[started] = Values()
                        self.start(started, cloudpickle.dumps(jobs[started]))
                        started += 1
                    for index, kind, content in self.events():
                        if kind == "value":
                            results[index].add(content)
                        elif kind == "raised":
                            raise _with_traceback(*pickle.loads(content))
                        elif kind != "progress":
                            endings[index], fractions[index] = kind, 1.0
                        elif index >= due and index not in endings:
                            fractions[index] = content
                    if due not in endings:
                        tick(fractions)
                del fractions[due]
                yield results[due] if endings.pop(due) == "done" else None
                results.pop(due).close()
        finally:
            for values in results.values():
                values.close()

    @abstractmethod
    def start(self, index: int, pickled_job: bytes) -> None: ...

    @abstractmethod
    def events(self) -> Iterator[Event]:
        """What happens next, if anything does within a tick."""

    @abstractmethod
    def require_files(self, sizes: Mapping[Path, int]) -> None:
        """Refuse to go on unless every worker finds these files, with these sizes."""

    @abstractmethod
    def close(self) -> None:
        """End the jobs under way."""


def _with_traceback(error: Exception, its_traceback: str) -> Exception:
    error.__cause__ = RuntimeError(f"In the worker:\n{its_traceback}")
    return error
