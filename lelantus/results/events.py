"""The tables that come from a recording's events alone."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lelantus.results.columns import DERIVED
from lelantus.results.gaps import find_gaps
from lelantus.results.packed import NO_TRIAL
from lelantus.results.periods import Periods, name_of
from lelantus.session.queries import Query, logged_evidence
from lelantus.session.recording import Event, Recording
from lelantus.session.timeline import Trial
from tracker.quality import Validation

_IN_OWN_TABLES = {"results": "shots", "image": "jpeg", "validation": "result", "answers": "answers"}


def event_tables(
    recording: Recording, events: Sequence[Event], trials: Sequence[Trial], periods: Periods
) -> dict[str, pd.DataFrame]:
    trial_rows = {trial.number: row for row, trial in enumerate(trials)}
    placed = list(zip(_event_trials(events, trial_rows), events, strict=True))
    # A note is about the person, so one made during practice must not be left out with the practice.
    placed = [
        (NO_TRIAL if event.kind == "note" and row != NO_TRIAL and trials[row].tutorial else row, event)
        for row, event in placed
    ]
    queries = _queries(recording.header.id, events, trials)
    return {
        "gaps": _table("gaps", find_gaps(placed, recording.runs)),
        "actions": _actions(placed, periods),
        "queries": queries,
        "rankings": _rankings(trials),
        "subsessions": _subsessions(queries),
        "submissions": _submissions(trials, periods),
        "validations": _validations(placed),
        "answers": _answers(placed),
    }


def _table(name: str, rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=["trial_row", *DERIVED[name]])


def _event_trials(events: Sequence[Event], trial_rows: dict[int, int]) -> Iterable[int]:
    """The trial that each event names, or else the one that was open."""
    current, run = NO_TRIAL, 0
    for event in events:
        if event.kind == "trial_start":
            current = trial_rows[event.data["trial"]]
        elif event.run != run:
            current = NO_TRIAL
        run = event.run
        yield trial_rows.get(event.data["trial"], NO_TRIAL) if "trial" in event.data else current
        if event.kind == "trial_end":
            current = NO_TRIAL


def _actions(placed: Sequence[tuple[int, Event]], periods: Periods) -> pd.DataFrame:
    rows = []
    for trial_row, (t_ms, kind, data, _) in placed:
        rest = dict(data)
        rest.pop(_IN_OWN_TABLES.get(kind, ""), None)
        if kind == "query":
            rest = {name: rest[name] for name in ("query", "shot", "type")}
        names = ("query", "shot", "type" if kind == "query" else "action", "x", "y", "scroll_px")
        number, *values = (rest.pop(name, None) for name in names)
        details = json.dumps(rest, ensure_ascii=False) if rest else None
        rows.append((trial_row, t_ms, kind, None, number, None, *values, details))
    actions = _table("actions", rows)
    numbers = actions["query_number"].to_numpy(float)
    on_view = periods.query_at(actions["t_ms"].to_numpy(float))
    on_view[periods.of_queries("trial_row", on_view) != actions["trial_row"].to_numpy()] = np.nan
    numbers = np.where(np.isnan(numbers), on_view, numbers)
    return actions.assign(
        query_number=numbers,
        subsession=periods.of_queries("subsession", numbers),
        query=periods.of_queries("query", numbers),
    )


def _queries(recording_id: str, events: Sequence[Event], trials: Sequence[Trial]) -> pd.DataFrame:
    counts = {event.data["query"]: event.data["count"] for event in events if event.kind == "results"}
    durations_ms: Counter[int | None] = Counter()
    for trial in trials:
        for start_ms, end_ms, number in trial.stretches:
            durations_ms[number] += end_ms - start_ms  # type: ignore[assignment]
    return _table(
        "queries",
        (
            (
                *(row, name_of(recording_id, query.subsession), number, trial.query_times_ms[number]),
                *(
                    query.type,
                    query.text,
                    query.shot,
                    *_asked(query),
                    counts.get(number),
                    durations_ms[number],
                ),
            )
            for row, trial in enumerate(trials)
            for number, query in trial.queries.items()
        ),
    )


def _asked(query: Query) -> tuple[str | None, str | None, str | None, bool]:
    evidence, refinement = query.evidence, query.refinement
    if evidence is None:
        return None, None, None, refinement.hide_seen and query.type == "browse"
    logged = json.dumps(logged_evidence(evidence), ensure_ascii=False)
    return logged, "; ".join(refinement.filters) or None, refinement.group_by, refinement.hide_seen


def _rankings(trials: Sequence[Trial]) -> pd.DataFrame:
    lists = [(row, *ranking) for row, trial in enumerate(trials) for ranking in trial.results.items()]
    lengths = np.array([len(shots) for _, _, shots in lists], int)
    return pd.DataFrame(
        {
            "trial_row": np.repeat([row for row, _, _ in lists], lengths),
            "query_number": np.repeat([number for _, number, _ in lists], lengths),
            "rank": np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths) + 1,
            "shot": pd.Series([shot for _, _, shots in lists for shot in shots], dtype=object),
        }
    )


def _subsessions(queries: pd.DataFrame) -> pd.DataFrame:
    subsessions = queries.groupby("subsession", sort=False).agg(
        trial_row=("trial_row", "first"),
        query=("query", "first"),
        start_ms=("t_ms", "first"),
        duration_ms=("duration_ms", "sum"),
    )
    return subsessions.reset_index()


def _submissions(trials: Sequence[Trial], periods: Periods) -> pd.DataFrame:
    table = _table(
        "submissions",
        (
            (
                *(row, None, event.data["query"], event.data["shot"], event.t_ms),
                *(float(periods.used_ms(row, event.t_ms)), place, event.data["maybe"]),
            )
            for row, trial in enumerate(trials)
            for place, event in enumerate(trial.ranked_basket, 1)
        ),
    )
    return table.assign(subsession=periods.of_queries("subsession", table["query_number"]))


def _validations(placed: Sequence[tuple[int, Event]]) -> pd.DataFrame:
    rows = []
    for trial_row, (t_ms, kind, data, _) in placed:
        if kind == "validation":
            result = Validation.model_validate(data["result"])
            errors_deg = [point.eyes["both"].accuracy_deg for point in result.points]
            worst_deg = max((error for error in errors_deg if error is not None), default=None)
            figures = (result.accuracy_deg, worst_deg, result.rms_s2s_deg, result.std_deg, result.data_loss)
            offset = result.offset or (None, None)
            rows.append(
                (trial_row, t_ms, data["purpose"], data["passed"], len(errors_deg), *figures, *offset)
            )
    return _table("validations", rows)


def _answers(placed: Sequence[tuple[int, Event]]) -> pd.DataFrame:
    return _table(
        "answers",
        (
            (trial_row, t_ms, data["questionnaire"], question, *_answer(answer))
            for trial_row, (t_ms, kind, data, _) in placed
            if kind == "answers"
            for question, answer in data["answers"].items()
        ),
    )


def _answer(answer: Any) -> tuple[str | None, float | None]:
    """As text, and as a number if it is one."""
    if answer is None:
        return None, None
    if isinstance(answer, list):
        return "; ".join(map(str, answer)), None
    return str(answer), answer if type(answer) in (int, float) else None
