"""The one place where work is spread over cores."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from joblib import Parallel, delayed

Task = TypeVar("Task")
Result = TypeVar("Result")


def parallel_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], *, jobs: int = -1
) -> Iterator[Result]:
    """Yields `work(task)` in the tasks' order. `jobs` counts workers: -1 for one a core, 1 for none.

    Workers return values and write nothing, and any seed travels in the task, so results do not depend on
    `jobs`. Under `joblib.parallel_config(backend="dask")` the same calls run on a cluster.
    Abandoning the iterator drops the tasks not yet begun.
    """
    yield from Parallel(n_jobs=jobs, return_as="generator")(delayed(work)(task) for task in tasks)
