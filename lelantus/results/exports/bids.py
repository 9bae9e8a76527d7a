"""A raw dataset in the Brain Imaging Data Structure 1.11, where eye tracking is a `physio` recording."""

import csv
import gzip
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lelantus import __version__
from lelantus.progress import Progress
from lelantus.results.columns import TABLES
from lelantus.results.corpus import Entry
from lelantus.results.exports.delimited import number_lines, safe_rows
from lelantus.results.exports.folder import Folder
from lelantus.results.exports.tidy import about, exported_entries, title
from lelantus.results.periods import Floats
from lelantus.results.results import Results
from lelantus.results.selection import Selection
from lelantus.session.recording import Run
from tracker.samples import Samples
from tracker.screen import Screen

BIDS_VERSION = "1.11.0"
TASK = "search"
MISSING = "n/a"
EYES = {"left": "left_", "right": "right_", "cyclopean": ""}
EVENT_COLUMNS = ["trial", "topic", "condition", "query", "shot", "action", "scroll_px", "details"]
PARTICIPANT_COLUMNS = ["participant", "recording", "data_kind", "tracker"]


def export_bids(results: Results, folder: Folder, progress: Progress) -> None:
    entries = exported_entries(results)
    labels = _subject_labels(entries)
    description = {
        "Name": title(results),
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "Lelantus", "Version": __version__}],
    }
    folder.write_json("dataset_description.json", description)
    folder.write_text("README", about(results) + _GUIDE)
    people = results.participants.set_index("recording", drop=False).loc[[entry.id for entry in entries]]
    people = people.assign(participant_id=labels)[["participant_id", *PARTICIPANT_COLUMNS]]
    folder.write_text("participants.tsv", _tsv(people))
    folder.write_json("participants.json", _descriptions("participants", PARTICIPANT_COLUMNS))
    analysed = set(results.analysed_trials["trial"])
    for done, (entry, label) in enumerate(zip(entries, labels, strict=True)):
        whole, runs = results.select(Selection([entry.id], everything=True)), entry.recording.runs
        for run in runs:
            progress(done / len(entries), f"Writing {label}")
            stem = f"{label}/beh/{label}_task-{TASK}" + (f"_run-{run.number}" if len(runs) > 1 else "")
            screen = entry.recording.header.screen
            folder.write_text(f"{stem}_events.tsv", _tsv(_events(whole, run, analysed)))
            folder.write_json(f"{stem}_events.json", _events_sidecar(screen))
            _write_eyes(folder, stem, entry.recording.samples(run.number), run, screen)


_GUIDE = """
Participants searched video by keyframes. Each run is one unbroken stretch of recording, with its calibration
and practice. In the events, trial_type `trial` marks a topic, and `analysed` says whether it counts.
Gaze is as the tracker gave it, with no drift correction. Fixations are derived, with the settings above.
"""


def _subject_labels(entries: Sequence[Entry]) -> list[str]:
    """BIDS allows only letters and digits, so codes that differ may need the recording's id to stay apart."""
    codes = [_alphanumeric(entry.recording.header.participant) for entry in entries]
    uses = Counter(code.lower() for code in codes)
    return [
        f"sub-{code}" if code and uses[code.lower()] == 1 else f"sub-{code}{_alphanumeric(entry.id)}"
        for code, entry in zip(codes, entries, strict=True)
    ]


def _alphanumeric(text: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", text)


def _events(whole: Results, run: Run, analysed: set[str]) -> pd.DataFrame:
    actions = whole.actions.assign(length_ms=0.0).rename(columns={"kind": "trial_type"})
    trials = whole.trials
    begun = trials.assign(t_ms=trials["start_ms"].clip(lower=run.start_ms), trial_type="trial")
    begun["length_ms"] = trials["end_ms"].clip(upper=run.end_ms) - begun["t_ms"]
    fixations = whole.fixations.rename(columns={"onset_ms": "t_ms", "duration_ms": "length_ms"})
    parts = [begun[begun["length_ms"] > 0], actions, fixations.assign(trial_type="fixation")]
    names = ["t_ms", "length_ms", "trial_type", *EVENT_COLUMNS, "x", "y"]
    events = pd.concat([part.filter(names).astype(object) for part in parts]).reindex(columns=names)
    # Samples, and so fixations, may have been captured a moment before the run began.
    events = events[(events["t_ms"] + events["length_ms"] >= run.start_ms) & (events["t_ms"] <= run.end_ms)]
    events = events.sort_values("t_ms", kind="stable")
    onsets_s = (events.pop("t_ms").astype(float) - run.start_ms) / 1000
    events.insert(0, "duration", (events.pop("length_ms").astype(float) / 1000).round(6))
    events.insert(0, "onset", onsets_s.round(6))
    return events.assign(analysed=events["trial"].isin(analysed))


def _events_sidecar(screen: Screen) -> dict[str, Any]:
    return {
        "TaskName": TASK,
        "StimulusPresentation": {
            "ScreenDistance": screen.distance_mm / 1000,
            "ScreenOrigin": ["top", "left"],
            "ScreenResolution": [screen.width_px, screen.height_px],
            "ScreenSize": [screen.width_mm / 1000, screen.height_mm / 1000],
            "SoftwareName": "Lelantus",
        },
        "trial_type": {"Description": "trial, fixation, or an action such as query, click or submit"},
        **_descriptions("actions", [*EVENT_COLUMNS, "x", "y"]),
        "analysed": {"Description": "It lies in a trial that counts: no tutorial, and not excluded"},
    }


def _descriptions(table: str, columns: Sequence[str]) -> dict[str, Any]:
    return {name: {"Description": TABLES[table][name].meaning} for name in columns}


def _write_eyes(folder: Folder, stem: str, samples: Samples, run: Run, screen: Screen) -> None:
    """Each eye that was seen, and then the combined gaze that Lelantus maps to tiles."""
    if not len(samples):
        return
    t_ms = samples["t_ms"] - run.start_ms
    seen = [eye for eye, prefix in EYES.items() if not prefix or np.isfinite(samples[f"{prefix}x"]).any()]
    for number, eye in enumerate(seen, 1):
        prefix, name = EYES[eye], f"{stem}_recording-eye{number}_physio"
        columns = {
            "timestamp": (t_ms, "ms", "Capture time since the run began, which is onset 0 of the events"),
            "x_coordinate": (samples[f"{prefix}x"] * screen.width_px, "pixel", "Gaze, from the left"),
            "y_coordinate": (samples[f"{prefix}y"] * screen.height_px, "pixel", "Gaze, from the top"),
        }
        if prefix and np.isfinite(pupils := samples[f"{prefix}pupil"]).any():
            unit = run.source.pupil_unit or "arbitrary"
            what = "Pupil diameter" if unit == "mm" else "Pupil diameter or area, as the tracker gave it"
            columns["pupil_size"] = (pupils, unit, what)
        with folder.file(f"{name}.tsv.gz").open("wb") as raw, gzip.GzipFile("", "wb", 1, raw, 0) as file:
            for chunk in number_lines(
                [values.round(4) for values, _, _ in columns.values()], MISSING.encode()
            ):
                file.write(chunk.replace(b",", b"\t") + b"\n")
        sidecar = {
            "TaskName": TASK,
            "SamplingFrequency": run.source.rate_hz or _mean_rate_hz(t_ms),
            "StartTime": round(float(t_ms[0]) / 1000, 7),
            "Columns": list(columns),
            "PhysioType": "eyetrack",
            "RecordedEye": eye,
            "SampleCoordinateSystem": "gaze-on-screen",
            **_device(run),
            **{key: {"Description": text, "Units": unit} for key, (_, unit, text) in columns.items()},
        }
        folder.write_json(f"{name}.json", sidecar)


def _mean_rate_hz(t_ms: Floats) -> float:
    span_ms = float(np.nanmax(t_ms) - np.nanmin(t_ms))
    return round(1000 * (len(t_ms) - 1) / span_ms, 3) if span_ms > 0 else 1.0


def _device(run: Run) -> dict[str, str]:
    keys = {"Manufacturer": "manufacturer", "ManufacturersModelName": "model", "SoftwareVersions": "firmware"}
    return {key: str(value) for key, name in keys.items() if (value := run.source.details.get(name))}


def _tsv(table: pd.DataFrame) -> str:
    text = io.StringIO()
    rows = ([" ".join(cell.split()) or MISSING for cell in row] for row in safe_rows(table))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
