"""One recording, moment by moment: what was on the screen, and what the eyes and hands were doing."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lelantus.results.correction import Correction, drift_offsets
from lelantus.results.periods import Floats, Periods
from lelantus.results.selection import KIND_NOTES
from lelantus.results.tables import Tables
from lelantus.session.asking import HEADINGS
from lelantus.session.recording import Event, Recording, Run
from lelantus.session.recording.writer import RUN_SEPARATION_MS
from lelantus.session.timeline import Trial, read_trials
from tracker.layouts import Layout

RECENT_FIXATIONS_MS = 2500.0
RECENT_CLICKS_MS = 700.0
GAZE_HELD_MS = 100.0
"""The marker goes once the last valid sample is older than this, so that lost gaze never looks steady."""
MIN_GAP_MS = 1000.0
"""Shorter losses of gaze are mostly blinks, and would crowd the timeline."""

QUERY_TITLES = {
    "browse": "All shots",
    "similar": "Similar shots",
    "video": "All shots of a video",
    "neighbours": "Shots before and after",
    "image": "An outside image",
    "face": "A face",
    "best": "Best of",
    "automatic": "The automatic run",
    "feedback": "More like the basket",
    "refine": "Other filters",
}
"""The kinds of query that are shown in a grid, other than text."""
ACTION_TITLES = {
    "submit": "Submitted a shot",
    "unsubmit": "Took a shot back",
    "play": "Played a shot",
    "explain": "Asked why a shot ranks there",
    "rerank": "Assistance re-ranked the results",
    "suggest": "The suggestions changed",
    "calibration": "Calibrated",
    "validation": "Accuracy checked",
    "answers": "Answered questions",
}
RAPID_TITLES = {
    "running": "Started the stream",
    "held": "The stream stood still",
    "speed": "Changed to {interval_ms} ms a frame",
    "size": "Changed to pages of {rows} × {columns}",
    "break": "Browsing stopped",
    "correcting": "Began checking the marks",
}

MarkKind = Literal["trial", "query", "submission", "action", "pause", "gap"]


class Mark(NamedTuple):
    start_ms: float
    end_ms: float
    kind: MarkKind
    text: str


class Frame(NamedTuple):
    """Places are fractions of the screen."""

    t_ms: float
    layout: Layout | None
    """None where nothing was painted yet, or the recording was interrupted."""
    gaze: tuple[float, float] | None
    fixations: Floats
    """The recent ones, oldest first, in rows of x, y, duration so far and time since they ended."""
    pointer: tuple[float, float] | None
    clicks: Floats
    """The recent ones, in rows of x, y and age."""
    trial: Trial | None
    used_ms: float
    """The trial's searching time so far."""
    basket: tuple[str, ...]
    maybes: frozenset[str]
    """The shots of the basket that are marked so."""
    reasons: Mapping[str, str]
    """Why each of the latest suggestions was made."""


class Replay:
    """Reads the recording once. After that, any frame is a few bisections away."""

    def __init__(self, results: Tables, recording_id: str) -> None:
        entry = results.corpus.entry(recording_id)
        recording, events = entry.recording, entry.recording.events()
        self.id, self.participant, self.screen = entry.id, entry.participant, recording.header.screen
        self.end_ms, self.trials = recording.end_ms, read_trials(recording)
        people = results.corpus.whole("participants")
        self.kind = people.loc[people["recording"] == entry.id, "data_kind"].item()
        self.note = KIND_NOTES.get(self.kind, "")
        """What a viewer must know about this kind of data."""
        topics = entry.place.protocol.topics if entry.place and results.study else ()
        self._examples = [results.path / example for topic in topics for example in topic.examples]
        self._runs, self._periods = recording.runs, Periods(entry.id, self.trials)
        self._layouts = recording.layouts()
        self._layout_times_ms = np.maximum.accumulate([-np.inf, *(each.t_ms for each in self._layouts)])[1:]
        self._gaze = np.hstack(
            [np.empty((3, 0)), *(_gaze(recording, run, events, results.correction) for run in self._runs)]
        )
        self._pointer = np.ascontiguousarray(recording.pointer().T)
        fixations = entry.packed.tables["fixations"]
        self._fixations = np.array([fixations[name] for name in ("onset_ms", "offset_ms", "x", "y")])
        clicks = [(each.t_ms, each.data["x"], each.data["y"]) for each in events if each.kind == "click"]
        self._clicks = np.array(clicks, float).reshape(-1, 3).T.copy()
        shown, counts = np.unique(entry.packed.tables["views"]["shot"], return_counts=True)
        self.shots_by_showings: list[str] = entry.packed.texts[shown[np.argsort(-counts)]].tolist()
        """The commonest first."""
        self._baskets = [(-np.inf, (), frozenset[str]()), *_baskets(events)]
        self._reasons = [(-np.inf, dict[str, str]())] + [
            (t_ms, dict(zip(data["shots"], data["reasons"], strict=True)))
            for t_ms, kind, data, _ in events
            if kind == "suggest"
        ]
        marks = [*self._trial_marks(), *_action_marks(events, self.trials), *self._gap_marks()]
        self.marks = sorted(marks, key=lambda mark: mark.start_ms)

    def frame(self, t_ms: float) -> Frame:
        row = self.trial_row(t_ms)
        trial = self.trials[row] if row is not None and t_ms <= self.trials[row].end_ms else None
        onsets_ms, offsets_ms, x, y = _between(self._fixations, t_ms - RECENT_FIXATIONS_MS, t_ms, end_row=1)
        clicks = _between(self._clicks, t_ms - RECENT_CLICKS_MS, t_ms)
        _, basket, maybes = self._baskets[bisect_right(self._baskets, t_ms, key=itemgetter(0)) - 1]
        _, reasons = self._reasons[bisect_right(self._reasons, t_ms, key=itemgetter(0)) - 1]
        since_ms = self._run_start_ms(t_ms)
        return Frame(
            t_ms,
            self.layout_at(t_ms),
            _latest_place(self._gaze, t_ms - GAZE_HELD_MS, t_ms),
            np.column_stack([x, y, offsets_ms.clip(max=t_ms) - onsets_ms, (t_ms - offsets_ms).clip(0)]),
            _latest_place(self._pointer, since_ms, t_ms),
            np.column_stack([clicks[1], clicks[2], t_ms - clicks[0]]),
            trial,
            float(self._periods.used_ms(row, t_ms)) if trial and row is not None else 0.0,
            basket,
            maybes,
            reasons,
        )

    def layout_at(self, t_ms: float) -> Layout | None:
        index = int(np.searchsorted(self._layout_times_ms, t_ms, "right")) - 1
        known = index >= 0 and self._layout_times_ms[index] >= self._run_start_ms(t_ms)
        return self._layouts[index] if known else None

    def trial_row(self, t_ms: float) -> int | None:
        """The place in `trials` of the latest that had begun."""
        row = bisect_right(self.trials, t_ms, key=lambda trial: trial.start_ms) - 1
        return row if row >= 0 else None

    def example_file(self, recorded_path: str) -> Path | None:
        """A topic's picture in the study's folder as it is now. A path in a recording is never opened."""
        parts = recorded_path.replace("\\", "/").split("/")
        named = [path for path in self._examples if path.name == parts[-1]]
        return max(named, key=lambda path: path.parent.name in parts[-2:-1], default=None)

    def _run_start_ms(self, t_ms: float) -> float:
        """Nothing from before this belongs to the run that holds this moment. Infinite between runs."""
        run = next((run for run in self._runs if run.start_ms <= t_ms <= run.end_ms), None)
        return run.start_ms - RUN_SEPARATION_MS / 2 if run else np.inf

    def _trial_marks(self) -> Iterator[Mark]:
        for row, trial in enumerate(self.trials):
            yield Mark(trial.start_ms, trial.end_ms, "trial", trial_title(trial))
            edges_ms = [trial.start_ms, *self._periods.spans(row).ravel().tolist(), trial.end_ms]
            for start_ms, end_ms in zip(edges_ms[::2], edges_ms[1::2], strict=True):
                if end_ms > start_ms:
                    yield Mark(start_ms, end_ms, "pause", "Paused")

    def _gap_marks(self) -> Iterator[Mark]:
        for run, following in zip(self._runs, self._runs[1:], strict=False):
            yield Mark(run.end_ms, following.start_ms, "gap", "Recording interrupted")
        for run in self._runs:
            times_ms = np.r_[run.start_ms, _between(self._gaze, run.start_ms, run.end_ms)[0], run.end_ms]
            for index in np.flatnonzero(np.diff(times_ms) >= MIN_GAP_MS):
                yield Mark(float(times_ms[index]), float(times_ms[index + 1]), "gap", "No gaze")


def trial_title(trial: Trial) -> str:
    return "Practice" if trial.tutorial else trial.topic or "Free search"


def query_title(type: str, text: str) -> str:
    title = QUERY_TITLES.get(type) or HEADINGS.get(type, type.capitalize())
    return {"text": f"“{text}”", "best": f"{title} {text}"}.get(type, title)


def _gaze(recording: Recording, run: Run, events: Sequence[Event], correction: Correction) -> Floats:
    """One run's valid samples under the present correction: a row each of time, x and y."""
    samples = recording.samples(run.number)
    gaze = np.array([np.fmax.accumulate(samples["t_ms"]), samples["x"], samples["y"]])
    if correction.apply_drift:
        own_events = [event for event in events if event.run == run.number]
        gaze[1:] -= drift_offsets(gaze[0], own_events, recording.header.screen).T
    return gaze.compress(np.isfinite(gaze).all(axis=0), axis=1)


def _between(series: Floats, start_ms: float, end_ms: float, end_row: int = 0) -> Floats:
    """The columns that began by `end_ms`, and whose time in `end_row` is `start_ms` or later."""
    return series[:, np.searchsorted(series[end_row], start_ms) : np.searchsorted(series[0], end_ms, "right")]


def _latest_place(series: Floats, since_ms: float, t_ms: float) -> tuple[float, float] | None:
    latest = _between(series, since_ms, t_ms)[1:, -1:].ravel()
    return (float(latest[0]), float(latest[1])) if len(latest) and np.isfinite(latest).all() else None


def _baskets(events: Sequence[Event]) -> Iterator[tuple[float, tuple[str, ...], frozenset[str]]]:
    """Each change of the basket on view, and its maybes. A resumed trial has the one it was left with."""
    by_trial: dict[int, tuple[dict[str, None], frozenset[str]]] = {}
    trial, nothing = 0, frozenset[str]()
    for t_ms, kind, data, _ in events:
        if kind not in ("trial_start", "submit", "unsubmit"):
            continue
        trial = data["trial"] if kind == "trial_start" else trial
        basket, maybes = by_trial.get(trial, ({}, nothing))
        if kind == "submit":
            basket[data["shot"]] = None
        elif kind == "unsubmit":
            basket.pop(data["shot"], None)
        if kind != "trial_start" and bool(data.get("maybe")) != (data["shot"] in maybes):
            maybes ^= {data["shot"]}
        by_trial[trial] = basket, maybes
        yield t_ms, tuple(basket), maybes


def _action_marks(events: Sequence[Event], trials: Sequence[Trial]) -> Iterator[Mark]:
    """A query's mark lasts while its results were on view, and comes again on a return to them."""
    for trial in trials:
        for start_ms, end_ms, number in trial.stretches:
            if query := trial.queries.get(number or 0):
                yield Mark(start_ms, end_ms, "query", query_title(query.type, query.text))
    for t_ms, kind, data, _ in events:
        if kind == "rapid" and data["action"] in RAPID_TITLES:
            yield Mark(t_ms, t_ms, "action", RAPID_TITLES[data["action"]].format_map(data))
        elif kind == "submit" and data.get("maybe"):
            yield Mark(t_ms, t_ms, "submission", "Submitted a shot as “maybe”")
        elif kind in ACTION_TITLES:
            yield Mark(t_ms, t_ms, "submission" if kind == "submit" else "action", ACTION_TITLES[kind])
