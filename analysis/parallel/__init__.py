"""The one place where work is spread over processes: on this machine, or on a Dask cluster.

Workers return values and write nothing, and any seed travels in the job, so results do not depend on where
they were made.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from analysis.errors import AnalysisError
from analysis.parallel.local import LocalPool
from analysis.parallel.pool import Job, Pool, Report

__all__ = ["Job", "Pool", "Report", "open_pool", "parallel_map", "usable_cores"]

Task = TypeVar("Task")
Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_pool(workers: int, scheduler: str | None = None, silence_limit_s: float | None = None) -> Pool:
    """That many processes here, or a Dask scheduler's workers. A job that is silent too long is ended."""
    if scheduler is None:
        return LocalPool(workers, silence_limit_s)
    try:
        from analysis.parallel.cluster import ClusterPool
    except ModuleNotFoundError as error:
        raise AnalysisError("A scheduler needs Dask. Install it: pip install 'lelantus[cluster]'") from error
    return ClusterPool(scheduler, silence_limit_s)


def parallel_map(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    jobs: int = -1,
    scheduler: str | None = None,
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Yields `work(task)` in the tasks' order. `jobs` counts local workers: -1 for one a core, 1 for none.

    Abandoning the iterator ends the workers, as does an exception from `waiting`, which is called often.
    """
    tasks = list(tasks)
    workers = min(jobs if jobs > 0 else usable_cores() + 1 + jobs, len(tasks))
    if workers <= 1 and scheduler is None:
        yield from map(work, tasks)
        return
    with open_pool(workers, scheduler) as pool:
        for values in pool.run([partial(_as_job, work, task) for task in tasks], lambda _: waiting()):
            if values is None:
                raise AnalysisError("A worker process died, perhaps for lack of memory. Try again.")
            yield values[0]


def _as_job(work: Callable[[Task], Result], task: Task, report: Report) -> list[Result]:
    return [work(task)]
