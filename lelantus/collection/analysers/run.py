"""Running the analysers in order, and telling how far each has come."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lelantus.errors import EXPECTED_ERRORS, UserError, describe_error
from lelantus.progress import Cancelled, Progress, no_progress, part_of

if TYPE_CHECKING:
    from lelantus.collection.analysers.base import Analyser
    from lelantus.collection.reader import Collection

ANALYSERS = (
    "embedding",
    "concepts",
    "speech",
    "screen-text",
    "objects",
    "faces",
    "endings",
    "regions",
    "index",
)
"""In running order, the most useful first. Each is the ANALYSER of this package's module of that name."""
SETTING = "LELANTUS_ANALYSERS"


class Status(NamedTuple):
    name: str
    gain: str
    done: int
    total: int
    model: str | None
    """What has analysed the collection so far."""
    missing: str | None
    """Why it cannot run here, and the fix."""


@dataclass
class Report:
    analysed: dict[str, int] = field(default_factory=dict)
    """How many shots each analyser went through."""
    failures: dict[str, str] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    """Those that are not installed, with the fix."""

    def problems(self) -> list[str]:
        """A line for each thing that the user should know."""
        return [
            *(
                f"Analysing {', '.join(names)} stopped: {cause}"
                for cause, names in _by_cause(self.failures).items()
            ),
            *(
                f"Not run: {', '.join(names)}. {analyser(names[0]).gain} {fix}"
                for fix, names in _by_cause(self.unavailable).items()
            ),
        ]


def _by_cause(causes: dict[str, str]) -> dict[str, list[str]]:
    return {cause: [name for name in causes if causes[name] == cause] for cause in causes.values()}


def analyser(name: str) -> "Analyser":
    return import_module(f"{__package__}.{name.replace('-', '_')}").ANALYSER


def chosen(names: Sequence[str] | str | None) -> list[str]:
    """In running order. A name may be "all", "none", or several with commas. None takes the setting."""
    names = os.environ.get(SETTING) or "all" if names is None else names
    wanted = set((names if isinstance(names, str) else ",".join(names)).lower().replace(",", " ").split())
    if unknown := wanted - {*ANALYSERS, "all", "none"}:
        raise UserError(f"There is no analyser {min(unknown)}. Choose all, none or {', '.join(ANALYSERS)}.")
    return [name for name in ANALYSERS if wanted & {name, "all"}]


def status(collection: "Collection") -> list[Status]:
    total, states = len(collection), []
    for step in map(analyser, ANALYSERS):
        model = step.recorded_model(collection)
        # A step that waits for another's results has nothing pending, but has done nothing either.
        done = max(0, total - step.pending(collection)) if model or step.name == "index" else 0
        states.append(Status(step.name, step.gain, done, total, model, step.missing()))
    return states


def understand(
    collection_path: Path, names: Sequence[str] | str | None = None, progress: Progress = no_progress
) -> Report:
    """Analyse what is left. One that fails is reported and the rest go on; cancelling keeps what is done."""
    from lelantus.collection.reader import Collection

    wanted, report = chosen(names), Report()
    with Collection(collection_path) as collection:
        # These two build on the others' results, so they catch up after each.
        uses_concepts = wanted and ("concepts" in wanted or analyser("concepts").recorded_model(collection))
        followers = [analyser(name) for name in (["concepts", "index"] if uses_concepts else ["index"])]
        steps = [step for step in map(analyser, wanted) if step not in followers]
        costs = [0 if step.missing() else step.cost * step.pending(collection) for step in steps]
        total, start = sum(costs) or 1, 0.0
        for step, cost in zip(steps, costs, strict=True):
            end = start + 0.99 * cost / total
            if _run(step, collection, part_of(progress, start, end), report):
                for follower in followers:
                    _run(follower, collection, part_of(progress, end, end), report)
            start = end
        for follower in followers:
            _run(follower, collection, part_of(progress, start, 1), report)
    progress(1, "Done")
    return report


def _run(step: "Analyser", collection: "Collection", progress: Progress, report: Report) -> bool:
    """True if it had work to do."""
    if step.name in report.failures or not (pending := step.pending(collection)):
        return False
    if fix := step.missing():
        report.unavailable[step.name] = fix
        return False
    try:
        step.run(collection.path, _with_time_left(step.name, progress))
        report.analysed[step.name] = max(pending, report.analysed.get(step.name, 0))
    except Cancelled:
        raise
    except EXPECTED_ERRORS as error:
        report.failures[step.name] = describe_error(error)
    except Exception as error:  # A model's library can raise anything, such as for lack of GPU memory.
        report.failures[step.name] = f"{type(error).__name__}: {' '.join(str(error).split())}"
    return True


def _with_time_left(name: str, progress: Progress) -> Progress:
    """The pace is measured from the first work done, so that loading the model does not count."""
    reached, first, first_s = 0.0, 0.0, 0.0

    def report(fraction: float, message: str) -> None:
        nonlocal reached, first, first_s
        if fraction and not first:
            first, first_s = fraction, time.monotonic()
        elif max(first, reached) < fraction < 1:
            left_s = (time.monotonic() - first_s) * (1 - fraction) / (fraction - first)
            message = f"{message}, {_duration(left_s)} left"
        reached = max(reached, fraction)
        progress(reached, f"{name.capitalize().replace('-', ' ')}: {message}")

    return report


def _duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
