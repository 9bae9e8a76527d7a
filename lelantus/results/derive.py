"""From one recording's raw record to all of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from lelantus.results.columns import DERIVED, STREAM_QUALITY
from lelantus.results.correction import Correction, without_drift
from lelantus.results.events import event_tables
from lelantus.results.exposures import exposure_table
from lelantus.results.gaze import fixation_table, look_table, pupil_changes, tile_measures
from lelantus.results.packed import Packed
from lelantus.results.periods import Floats, Periods
from lelantus.results.views import find_aiming, find_revisits, shown_table, view_table
from lelantus.results.visibility import layout_times_ms, visible_tiles
from lelantus.session.recording import Event, Recording, Run
from lelantus.session.recording.format import explaining_errors
from lelantus.session.timeline import Trial, read_trials
from tracker.layouts import Layout
from tracker.mapping import MappedGaze, map_gaze
from tracker.quality import stream_quality
from tracker.samples import Samples, new_samples


@dataclass(frozen=True)
class _RunTables:
    fixations: pd.DataFrame
    looks: pd.DataFrame
    shown: pd.DataFrame
    exposures: pd.DataFrame


def derive(recording: Recording, correction: Correction) -> Packed:
    """Raises UserError, with the file's name, if the recording is damaged."""
    with explaining_errors(recording.path):
        return Packed.of(_Derivation(recording, correction).tables())


class _Derivation:
    def __init__(self, recording: Recording, correction: Correction) -> None:
        self._recording, self._correction = recording, correction
        self._screen = recording.header.screen
        self._events, self._trials = recording.events(), read_trials(recording)
        self._periods = Periods(recording.header.id, self._trials)
        self._streams: list[list[tuple[Run, float, dict[str, Any]]]] = [[] for _ in self._trials]
        """For each trial, the run, length and gaze quality of each of its spans."""

    def tables(self) -> dict[str, pd.DataFrame]:
        recording, trials = self._recording, self._trials
        tables = event_tables(recording, self._events, trials, self._periods)
        runs = [self._run(run) for run in recording.runs]
        runs = runs or [self._gaze(new_samples(0), [], MappedGaze([], []), [], 0.0)]
        fixations, looks, shown = (
            _joined([getattr(run, name) for run in runs]) for name in ("fixations", "looks", "shown")
        )
        tables["exposures"] = _joined([run.exposures for run in runs])
        looks["revisit"] = find_revisits(looks, fixations, self._correction.min_fixation_ms)
        looks["aiming"] = find_aiming(looks, tables["actions"])
        views = view_table(shown, looks, tables["actions"], tables["submissions"], self._periods)
        footage = pd.DataFrame(
            recording.shots().values(), columns=["shot", "video_file", "video", "start_s", "end_s"]
        )
        views["video"] = views["shot"].map(footage.set_index("shot")["video"])
        # Every trial opens on the whole collection. Where that was passed over, it is no subsession.
        subsessions = tables["subsessions"]
        tables["subsessions"] = subsessions[
            (subsessions["query"] != "") | subsessions["subsession"].isin(views["subsession"])
        ]
        tables |= {"fixations": fixations, "looks": looks, "views": views, "footage": footage}
        rows = [self._trial(row, trial, tables) for row, trial in enumerate(trials)]
        return tables | {"trials": pd.DataFrame(rows), "participants": pd.DataFrame([self._participant()])}

    def _run(self, run: Run) -> _RunTables:
        recording = self._recording
        samples, layouts = recording.samples(run.number), recording.layouts(run.number)
        events = [event for event in self._events if event.run == run.number]
        self._measure_streams(run, samples)
        if self._correction.apply_drift:
            samples = without_drift(samples, events, self._screen)
        settings = self._correction.detector or recording.header.detector
        mapped = map_gaze(samples, layouts, self._screen, settings)
        return self._gaze(samples, layouts, mapped, events, run.end_ms)

    def _gaze(
        self, samples: Samples, layouts: list[Layout], mapped: MappedGaze, events: list[Event], end_ms: float
    ) -> _RunTables:
        periods = self._periods
        looks = look_table(mapped.looks, periods, self._correction.min_fixation_ms)
        accuracy_deg = _accuracy_at(looks["onset_ms"].to_numpy(), events)
        looks = looks.assign(
            **tile_measures(mapped.looks, layouts, accuracy_deg, self._screen),
            pupil_change=pupil_changes(looks, samples, periods),
        )
        visible, times_ms = visible_tiles(layouts), layout_times_ms(layouts, end_ms)
        return _RunTables(
            fixation_table(mapped.fixations, looks, periods, self._screen),
            looks,
            shown_table(visible, times_ms, periods),
            exposure_table(layouts, visible, times_ms, looks, periods),
        )

    def _measure_streams(self, run: Run, samples: Samples) -> None:
        t_ms = np.fmax.accumulate(samples["t_ms"])
        for row, streams in enumerate(self._streams):
            for start_ms, end_ms in self._periods.spans(row):
                if self._run_at(start_ms) is run:
                    inside = samples[slice(*np.searchsorted(t_ms, [start_ms, end_ms]))]
                    quality = stream_quality(inside, self._screen, run.source.rate_hz, end_ms - start_ms)
                    streams.append((run, end_ms - start_ms, quality.model_dump()))

    def _run_at(self, t_ms: float) -> Run:
        runs = self._recording.runs
        return next((run for run in runs if t_ms <= run.end_ms), runs[-1])

    def _trial(self, row: int, trial: Trial, tables: dict[str, pd.DataFrame]) -> dict[str, Any]:
        views, queries, submissions, fixations = (
            tables[name][tables[name]["trial_row"] == row]
            for name in ("views", "queries", "submissions", "fixations")
        )
        runs = [self._run_at(trial.start_ms), *(run for run, _, _ in self._streams[row])]
        first_events = [event for event in self._events if event.run == runs[0].number]
        return {
            "trial_row": row,
            "topic": trial.topic,
            "condition": trial.condition,
            "data_kind": next((run.source.kind for run in runs if run.source.kind != "real"), "real"),
            "topic_text": trial.text,
            "trial_number": trial.number,
            "order": None if trial.tutorial else sum(not each.tutorial for each in self._trials[: row + 1]),
            "tutorial": trial.tutorial,
            "finished": trial.end_reason == "time" or bool(trial.end_reason and not trial.duration_s),
            "override_reason": _override_before(trial.start_ms, first_events),
            "end_reason": trial.end_reason,
            "start_ms": trial.start_ms,
            "end_ms": trial.end_ms,
            "duration_ms": trial.used_ms,
            "first_submission_ms": submissions["search_ms"].min(),
            "queries": (queries["type"] != "browse").sum(),
            "text_queries": (queries["type"] == "text").sum(),
            "shots_shown": views.loc[views["visible_ms"] > 0, "shot"].nunique(),
            "shots_fixated": views.loc[views["fixation_count"] > 0, "shot"].nunique(),
            "shots_submitted": len(trial.basket),
            "fixations": len(fixations),
            "dwell_ms": views["dwell_ms"].sum(),
            **_pooled_quality(self._streams[row]),
            "accuracy_deg": _accuracy_at(np.array([trial.start_ms]), first_events)[0],
        }

    def _participant(self) -> dict[str, Any]:
        recording, runs = self._recording, self._recording.runs
        return dict.fromkeys(DERIVED["participants"]) | {
            "started": recording.header.created.isoformat(timespec="seconds"),
            "data_kind": recording.kind,
            "ending": next(
                (each.data["reason"] for each in self._events if each.kind == "session_end"), None
            ),
            "tracker": ", ".join(dict.fromkeys(run.source.tracker for run in runs)),
            "software_version": ", ".join(dict.fromkeys(run.software_version for run in runs)),
            "rate_hz": runs[0].source.rate_hz if runs else None,
            "duration_ms": sum(run.end_ms - run.start_ms for run in runs),
            "runs": len(runs),
            "closed": recording.closed,
        }


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def _accuracy_at(t_ms: Floats, events: Sequence[Event]) -> Floats:
    """The error at one run's latest validation; NaN if there was none since the last calibration.

    A drift check's one central dot can show that accuracy has worsened, but not that it has improved.
    """
    marks = [event for event in events if event.kind in ("validation", "calibration")]
    errors_deg, full_deg = [np.nan], np.nan
    for mark in marks:
        measured_deg = np.array(
            mark.data["result"]["accuracy_deg"] if mark.kind == "validation" else None, float
        )
        full_deg = full_deg if mark.data.get("purpose") == "drift" else float(measured_deg)
        errors_deg.append(np.fmax(full_deg, measured_deg))
    return np.array(errors_deg)[np.searchsorted([mark.t_ms for mark in marks], t_ms, "right")]


def _override_before(t_ms: float, events: Sequence[Event]) -> str | None:
    """An override stands until the next full validation."""
    reason = None
    for event in takewhile(lambda event: event.t_ms <= t_ms, events):
        if event.kind == "override":
            reason = event.data["reason"]
        elif event.kind == "validation" and event.data["purpose"] != "drift":
            reason = None
    return reason


def _pooled_quality(streams: Sequence[tuple[Run, float, dict[str, Any]]]) -> dict[str, float | None]:
    """Means over a trial's spans, weighted by their lengths."""
    pooled: dict[str, float | None] = {}
    for name in STREAM_QUALITY:
        known = [(quality[name], length_ms) for _, length_ms, quality in streams if quality[name] is not None]
        values, lengths_ms = np.array(known).reshape(-1, 2).T
        pooled[name] = float(np.average(values, weights=lengths_ms)) if known else None
    return pooled | {"samples": sum(quality["samples"] for _, _, quality in streams)}
