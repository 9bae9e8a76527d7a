"""Trials, as a recording's events tell them. Resuming and analysis both read them here."""

import base64
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from lelantus.session.queries import Query, promoted
from lelantus.session.recording import Event, Recording
from tracker.layouts import Layout

TIMELINE_EVENTS = (
    "trial_start",
    "trial_end",
    "pause",
    "resume",
    "image",
    "query",
    "results",
    "rerank",
    "navigate",
    "submit",
    "unsubmit",
)


class Stretch(NamedTuple):
    """Time in which the countdown ran, with one query's results on view (None before the first)."""

    start_ms: float
    end_ms: float
    query: int | None


@dataclass
class Trial:
    number: int
    topic: str | None
    text: str
    condition: str | None
    tutorial: bool
    duration_s: float | None
    start_ms: float
    end_ms: float
    end_reason: str | None = None
    """None if it was cut short, and can be resumed."""
    stretches: list[Stretch] = field(default_factory=list)
    queries: dict[int, Query] = field(default_factory=dict)
    query_times_ms: dict[int, float] = field(default_factory=dict)
    results: dict[int, list[str]] = field(default_factory=dict)
    """Empty for browsing, which lists the whole collection."""
    basket: dict[str, Event] = field(default_factory=dict)
    """The submissions that stand, in their order."""
    history: list[int] = field(default_factory=list)
    """The queries that Back led through when it ended, and last the one on view."""
    images: dict[str, bytes] = field(default_factory=dict)
    """The outside images that were searched by, as JPEG, under the names that the queries give."""
    layouts: list[Layout] = field(default_factory=list)
    """Read only for resuming."""

    @property
    def maybes(self) -> set[str]:
        return {shot for shot, event in self.basket.items() if event.data.get("maybe")}

    @property
    def ranked_basket(self) -> list[Event]:
        """With the maybes after the rest."""
        return sorted(self.basket.values(), key=lambda event: bool(event.data.get("maybe")))

    @property
    def used_ms(self) -> float:
        return sum(stretch.end_ms - stretch.start_ms for stretch in self.stretches)


class _OpenTrial:
    def __init__(self, trial: Trial, t_ms: float) -> None:
        self.trial = trial
        self._since_ms = t_ms
        self._query: int | None = None
        self._pauses: set[str] = set()

    def advance(self, t_ms: float) -> None:
        stretches = self.trial.stretches
        if not self._pauses and t_ms > self._since_ms:
            continues = stretches and stretches[-1][1:] == (self._since_ms, self._query)
            stretches.append(
                Stretch(stretches.pop().start_ms if continues else self._since_ms, t_ms, self._query)
            )
        self._since_ms = self.trial.end_ms = max(t_ms, self._since_ms)

    def apply(self, event: Event) -> None:
        self.advance(event.t_ms)
        trial, data = self.trial, event.data
        if event.kind == "pause":
            self._pauses.add(data["reason"])
        elif event.kind == "resume":
            self._pauses.discard(data["reason"])
        elif event.kind == "image":
            trial.images[data["name"]] = base64.b64decode(data["jpeg"])
        elif event.kind == "query":
            number = data["query"]
            trial.queries[number] = Query.from_log(data, trial.images)
            trial.query_times_ms[number] = event.t_ms
        elif event.kind in ("results", "navigate"):
            self._query = data["query"]
            trial.results.setdefault(data["query"], data.get("shots", []))
            if data["query"] in trial.history:
                del trial.history[trial.history.index(data["query"]) :]
            trial.history.append(data["query"])
        elif event.kind == "rerank":
            trial.results[data["query"]] = promoted(
                trial.results[data["query"]], data["start"], data["shots"]
            )
        elif event.kind == "submit":
            # A change of mind about being sure does not change when, or where, the shot was found.
            first = trial.basket.get(data["shot"], event)
            trial.basket[data["shot"]] = first._replace(data=first.data | {"maybe": data.get("maybe", False)})
        elif event.kind == "unsubmit":
            trial.basket.pop(data["shot"], None)
        elif event.kind == "trial_end":
            trial.end_reason = data["reason"]


def read_trials(recording: Recording) -> list[Trial]:
    trials: dict[int, Trial] = {}
    run_ends_ms = {run.number: run.end_ms for run in recording.runs}
    for run, events in groupby(recording.events(TIMELINE_EVENTS), key=lambda event: event.run):
        current: _OpenTrial | None = None
        for event in events:
            if event.kind == "trial_start":
                if current:
                    current.advance(event.t_ms)
                current = _OpenTrial(trials.setdefault(event.data["trial"], _new_trial(event)), event.t_ms)
            elif current:
                current.apply(event)
                if event.kind == "trial_end":
                    current = None
        if current:
            current.advance(run_ends_ms[run])
    return list(trials.values())


def _new_trial(event: Event) -> Trial:
    fields = (event.data[name] for name in ("trial", "topic", "text", "condition", "tutorial", "duration_s"))
    return Trial(*fields, start_ms=event.t_ms, end_ms=event.t_ms)  # type: ignore[misc]
