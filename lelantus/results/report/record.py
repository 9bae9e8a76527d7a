"""The report's account of how the results came about: settings, changes, omissions and versions."""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from lelantus import __version__
from lelantus.results.corpus import Problem
from lelantus.results.report.methods import (
    TOPIC_METHODS,
    analysed_entries,
    detector_text,
    either,
    screen_text,
)
from lelantus.results.report.page import Block, Notes, Table, text_table
from lelantus.results.summaries import counted
from lelantus.results.tables import Tables
from lelantus.session.task import Features
from lelantus.study.protocol import Protocol

if TYPE_CHECKING:
    from lelantus.results.findings import Findings

LIBRARIES = ("NumPy", "SciPy", "pandas", "scikit-learn", "Numba", "Matplotlib")
_PROBLEMS = {
    "damaged": "Left out: it is damaged",
    "in use": "Left out: it was still being recorded",
    "duplicate": "Left out: it is a copy of another recording",
    "withdrawn": "Left out: its participant has withdrawn",
    "another study": "Left out: it belongs to another study",
    "unfinished": "Used, but it was not closed, so its end may be missing",
    "collection": "The collection could not be opened, or lacks shots that were shown",
    "judgements": "Left out: the judgements could not be read",
}


def omission_blocks(tables: Tables) -> list[Block]:
    study, problems = tables.study, tables.problems
    amendments = [
        (
            f"{each.time:%Y-%m-%d}",
            "; ".join(each.changes),
            each.reason,
            each.first_participant or "Nobody yet",
        )
        for each in (study.amendments() if study else [])
    ]
    codes = {entry.id: entry.participant for entry in tables.corpus.entries}
    exclusions = [
        (codes[each.recording_id] if each.recording_id else "Everyone", each.topic or "All", each.reason)
        for each in (study.exclusions.read() if study else [])
        if each.recording_id in (None, *codes)
    ]
    withdrawn = len(study.withdrawals.read()) if study else 0
    notes = [
        *(["The protocol has not been amended."] if study and not amendments else []),
        *([] if exclusions else ["No participant or topic was excluded."]),
        *([] if problems else ["No file was left out."]),
        *([f"Withdrawn, with all their data: {counted(withdrawn, 'participant')}."] if withdrawn else []),
    ]
    return [
        Notes(notes),
        text_table("Amendments", ["Date", "Change", "Reason", "First participant"], amendments),
        text_table("Exclusions", ["Participant", "Topic", "Reason"], exclusions),
        text_table("Files left out or incomplete", ["File", "What happened"], list(map(_problem, problems))),
    ]


def setting_blocks(tables: Tables, findings: "Findings | None") -> list[Block]:
    """As the participants met them, which the study's file may no longer say."""
    entries, correction = analysed_entries(tables), tables.correction
    protocols = [entry.place.protocol for entry in entries if entry.place]
    detectors = (correction.detector or entry.recording.header.detector for entry in entries)
    settings = {
        "Gaze source": either(run.source.tracker for entry in entries for run in entry.recording.runs),
        "Screen": either(screen_text(entry.recording.header.screen) for entry in entries),
        "Time for a topic": either(f"{each.time_per_topic_s:g} s" for each in protocols),
        "Limits at validation": either(map(_limits, protocols)),
        "Fixations": either(map(detector_text, detectors)),
        "Shortest look that counts": f"{correction.min_fixation_ms:g} ms",
        "Drift correction": "On" if correction.apply_drift else "Off",
        "Judgements": _judgements(tables),
    }
    if findings:
        count, precision = findings.request.n_clusters, findings.precision
        settings |= {
            "Topics discovered by": TOPIC_METHODS[findings.method],
            "Number of topics": str(count or "Chosen by the method"),
            "Interest model": "From another study" if findings.request.model_key else "Fitted to this study",
            "Keyframes’ content": embeddings.model
            if (embeddings := findings.request.embeddings)
            else "Not weighed",
            "Precision asked of annotations": "The model’s own" if precision is None else f"{precision:.0%}",
        }
    topics = dict.fromkeys((topic.id, topic.text) for each in protocols for topic in each.topics)
    conditions = dict.fromkeys((c.name, _features(c.features)) for each in protocols for c in each.conditions)
    recorded = either(run.software_version for entry in entries for run in entry.recording.runs)
    return [
        text_table("Settings", ["Setting", "Value"], [row for row in settings.items() if row[1]]),
        text_table("Topics", ["Topic", "As participants read it"], list(topics)),
        text_table("Conditions", ["Condition", "What it offered"], list(conditions)),
        version_table(("Lelantus, when recording", recorded or None)),
    ]


def version_table(*more: tuple[str, str | None]) -> Table:
    rows = [("Lelantus", __version__), *more, ("Python", platform.python_version())]
    return text_table(
        "Versions", ["Software", "Version"], rows + [(name, version(name)) for name in LIBRARIES]
    )


def _problem(problem: Problem) -> tuple[str, str]:
    """A report travels, so it gives no folder of this machine, and no withdrawn participant's code."""
    return "A recording" if problem.cause == "withdrawn" else problem.path.name, _PROBLEMS[problem.cause]


def _limits(protocol: Protocol) -> str:
    limits = protocol.calibration.limits
    return (
        f"Mean error {limits.accuracy_deg:g}°, error at any point {limits.point_accuracy_deg:g}°, "
        f"RMS-S2S {limits.rms_s2s_deg:g}°, data loss {limits.data_loss:.0%}"
    )


def _features(features: Features) -> str:
    switches = [name for name, value in features if value is True and name != "gaze_evidence"]
    offered = [str(Features.model_fields[name].description) for name in switches]
    if features.gaze_assistance and not features.gaze_evidence:
        offered.append("Assistance was driven by clicks alone, as a control")
    if features.rsvp:
        offered.append(
            f"RSVP from {features.rsvp_start_ms} ms a frame, down to {features.rsvp_fastest_ms} ms"
        )
    return ". ".join([*offered, f"Tiles {features.tile_px} pixels wide."])


def _judgements(tables: Tables) -> str:
    truth, study = tables.truth, tables.study
    if truth is None or study is None:
        return "None"
    sources = [Path(study.protocol.qrels).name] if study.protocol.qrels else []
    sources += (
        ["the analysis panel"] if study.judged_path.is_file() and study.judged_path.stat().st_size else []
    )
    unlisted = "not relevant" if truth.attrs["complete"] else "unjudged"
    return (
        f"{len(truth):,} from {' and '.join(sources)}, of which {truth['relevant'].sum():,} are relevant. "
        f"Shots that are not listed are {unlisted}."
    )
