"""A methods text, with the items of the reporting guideline of Dunn et al. (2023)."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

from lelantus.results.corpus import Entry
from lelantus.results.report.page import Blank, Format, Paragraph, decimals, share
from lelantus.results.selection import KIND_NOTES
from lelantus.results.summaries import counted
from lelantus.results.tables import Tables
from lelantus.study.protocol import Condition
from tracker.fixations import DetectorSettings
from tracker.quality import Validation
from tracker.screen import Screen

if TYPE_CHECKING:
    from lelantus.results.findings import Findings

TOPIC_METHODS = {
    "auto": "Lelantus’s default method",
    "gaze-forest": "the gaze-driven random forest of Vrochidis, Patras and Kompatsiaris",
    "forest": "an unsupervised random forest",
    "kmeans": "K-means",
}
_STAND_INS = {
    "simulated": "Gaze was simulated; no eye tracker was used",
    "mouse": "The mouse pointer stood in for gaze; no eye tracker was used",
    "replay": "Gaze was replayed from a file; these participants’ eyes were not tracked",
}
Parts = list[str]


def analysed_entries(tables: Tables) -> list[Entry]:
    return [
        tables.corpus.entry(recording_id) for recording_id in tables.analysed_trials["recording"].unique()
    ]


def methods_text(tables: Tables, findings: "Findings | None") -> list[Paragraph]:
    """Everything is read from the recordings. Where they differ, each value is given."""
    entries = analysed_entries(tables)
    if not entries:
        return [Paragraph(["There is no trial to describe."])]
    paragraphs = [
        _procedure(tables, entries),
        [*_apparatus(tables, entries), *_calibration(tables, entries), *_quality(tables)],
        _processing(tables, entries, findings),
    ]
    return [Paragraph(parts) for parts in paragraphs]


def either(values: Iterable[object]) -> str:
    return " or ".join(dict.fromkeys(str(value) for value in values if value))


def screen_text(screen: Screen) -> str:
    return (
        f"{screen.width_px} × {screen.height_px} pixels ({screen.width_mm:g} × {screen.height_mm:g} mm) "
        f"at {screen.distance_mm:g} mm"
    )


def detector_text(settings: DetectorSettings) -> str:
    method = {
        "adaptive": "Lelantus’s adaptive detector",
        "ivt": f"a velocity threshold (I-VT) of {settings.velocity_deg_s:g}°/s",
        "idt": f"a dispersion threshold (I-DT) of {settings.dispersion_deg:g}°",
    }[settings.method]
    return (
        f"{method} (shortest fixation {settings.min_duration_ms:g} ms, gaps of up to "
        f"{settings.max_gap_ms:g} ms bridged, {settings.blink_padding_ms:g} ms dropped around blinks)"
    )


def _procedure(tables: Tables, entries: list[Entry]) -> Parts:
    trials, places = tables.analysed_trials, [entry.place for entry in entries if entry.place]
    simulated = tables.kind == "simulated"
    parts = [f"{KIND_NOTES[tables.kind]} "] if tables.kind in KIND_NOTES else []
    parts += [f"We analysed {counted(len(trials), 'trial')} of "]
    parts += [counted(len(entries), "simulated participant" if simulated else "participant")]
    if not simulated:
        parts += [" ", Blank("recruitment, age, gender, vision and its correction, ethical approval")]
    versions = either(run.software_version for entry in entries for run in entry.recording.runs)
    if not places:
        parts += [f". They searched video freely by its keyframes, in Lelantus {versions}."]
    else:
        protocols, conditions = [place.protocol for place in places], trials["condition"].nunique()
        parts += [
            f". They searched {either(f'{place.snapshot.shots:,}' for place in places)} shots by their "
            f"keyframes in Lelantus {versions}, on {counted(trials['topic'].nunique(), 'topic')}, with up to "
            f"{either(f'{each.time_per_topic_s:g}' for each in protocols)} s for each. "
            "The order of topics followed a balanced Latin square."
        ]
        if conditions > 1:
            design = either(each.design for each in protocols)
            parts += [f" The {conditions} conditions varied {design} participants."]
        used = set(trials["condition"])
        parts += dict.fromkeys(
            f" {_condition(each)}"
            for protocol in protocols
            for each in protocol.conditions
            if each.name in used
        )
    excluded = tables.trials["excluded"] & ~tables.trials["tutorial"] & ~tables.trials["analysed"]
    if count := (excluded & (tables.trials["data_kind"] == tables.kind)).sum():
        parts += [f" We excluded {counted(count, 'further trial')}."]
    return parts


def _condition(condition: Condition) -> str:
    features = condition.features
    changes = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in features.departures().items()
    ]
    text = f"The condition “{condition.name}” used the preset “{features.preset}”"
    text += f", with {', '.join(changes)}." if changes else "."
    if features.gaze_assistance:
        effects = ["re-ranked the results not yet shown"] * features.gaze_rerank
        effects += ["chose a strip of suggestions"] * features.gaze_strip
        text += (
            f" There, {'gaze and clicks' if features.gaze_evidence else 'clicks'} {' and '.join(effects)}."
        )
    if features.rsvp:
        text += (
            f" Its RSVP began at {features.rsvp_start_ms} ms a frame, and could be sped up to "
            f"{features.rsvp_fastest_ms} ms."
        )
    return text


def _apparatus(tables: Tables, entries: list[Entry]) -> Parts:
    sources = [run.source for entry in entries for run in entry.recording.runs]
    screens = either(screen_text(entry.recording.header.screen) for entry in entries)
    rate = either(source.rate_hz and f"{source.rate_hz:g}" for source in sources)
    if tables.kind != "real":
        return [f"{_STAND_INS[tables.kind]}. The screen was taken to be {screens}."]

    def known(name: str, what: str) -> str:
        values = [source.details.get(name) for source in sources]
        return either(values) if all(values) else Blank(what)

    pupil = either(source.pupil_unit for source in sources)
    parts = [
        *("Gaze was recorded with an eye tracker by ", known("manufacturer", "manufacturer")),
        *(", model ", known("model", "model"), " (", Blank("tracking technology"), "; firmware "),
        *(known("firmware", "firmware version"), "; ", known("software", "the tracker’s software"), "), at "),
        *(rate or Blank("sampling rate"), " Hz, from ", _eyes(entries)),
        f". We recorded gaze position{f' and pupil size ({pupil})' if pupil else ''}, and averaged the "
        f"positions where both eyes were valid. The screen was {screens}, with ",
        *(Blank("head restraint, if any"), " and ", Blank("lighting"), "."),
    ]
    conditions = [each for entry in entries if entry.place for each in entry.place.protocol.conditions]
    if any(condition.features.show_gaze for condition in conditions):
        parts += [
            " Where participants saw their own gaze, its latency was ",
            Blank("end-to-end latency"),
            ".",
        ]
    return parts


def _eyes(entries: list[Entry]) -> str:
    """As each person's last validation saw them."""
    names = {(True, True): "both eyes", (True, False): "the left eye", (False, True): "the right eye"}
    found = []
    for entry in entries:
        events = entry.recording.events(["validation"])
        eyes = Validation.model_validate(events[-1].data["result"]).eyes if events else {}
        found.append(names.get(("left" in eyes, "right" in eyes)))
    return either(found) if all(found) else Blank("one eye or both")


def _calibration(tables: Tables, entries: list[Entry]) -> Parts:
    validations, actions = tables.validations, tables.actions
    if validations.empty:
        return [" Accuracy was not validated in Lelantus ", Blank("calibration"), "."] * (
            tables.kind == "real"
        )
    settings = [entry.place.protocol.calibration for entry in entries if entry.place]
    calibrated = set(actions["recording"][actions["kind"] == "calibration"])
    parts: Parts = []
    if settings and calibrated >= {entry.id for entry in entries}:
        parts += [f" The tracker was calibrated on {either(each.points for each in settings)} points."]
    elif tables.kind == "real":
        parts += [" The tracker was calibrated with ", Blank("software and number of points"), "."]
    full = validations[validations["purpose"] == "calibration"]
    if len(full):
        parts += [f" Accuracy was validated on {either(full['points'])} points"]
        if settings:
            parts += [f", against a limit of {either(f'{s.limits.accuracy_deg:g}°' for s in settings)}"]
        parts += ["."]
    if (validations["purpose"] == "drift").any():
        parts += [" Drift was checked between topics."]
    if overrides := (actions["kind"] == "override").sum():
        parts += [f" The experimenter went on despite {counted(overrides, 'failed validation')}."]
    return parts


def _quality(tables: Tables) -> Parts:
    trials, validations = tables.analysed_trials, tables.validations
    if not trials["samples"].any():
        return [" No gaze was recorded."]
    # The validation that each trial relied on, and not the attempts that were repeated.
    relied_on = pd.merge_asof(
        trials[["participant", "start_ms"]].sort_values("start_ms"),
        validations[["participant", "t_ms", "std_deg"]].sort_values("t_ms"),
        left_on="start_ms",
        right_on="t_ms",
        by="participant",
    )
    degrees = decimals(2)
    figures = [
        _spread("accuracy at validation was", trials, "accuracy_deg", degrees, "°"),
        _spread("the spread of gaze on a target (STD) was", relied_on, "std_deg", degrees, "°"),
        _spread("precision while searching (RMS-S2S) was", trials, "rms_s2s_deg", degrees, "°"),
        _spread("data loss was", trials, "data_loss", share(1), ""),
        _spread("the effective sampling rate was", trials, "effective_rate_hz", decimals(1), " Hz"),
    ]
    return [f" On average over participants, {'; '.join(filter(None, figures))}."]


def _spread(what: str, table: pd.DataFrame, column: str, number: Format, unit: str) -> str:
    means = table.groupby("participant")[column].mean().dropna()
    if means.empty:
        return ""
    spread = f" (SD {number(means.std())}, range {number(means.min())} to {number(means.max())})"
    return f"{what} {number(means.mean())}{unit}{spread if len(means) > 1 else ''}"


def _processing(tables: Tables, entries: list[Entry], findings: "Findings | None") -> Parts:
    correction, outcome = tables.correction, tables.outcome
    detectors = either(
        detector_text(correction.detector or each.recording.header.detector) for each in entries
    )
    drift = "The offset measured at each validation was" if correction.apply_drift else "No drift offset was"
    sentences = [
        f"{drift} subtracted from gaze. Fixations were detected with {detectors}. Each was assigned to the "
        "keyframe under it in the layout that was on screen at the time, following the keyframes through "
        f"scrolling. Looks of under {correction.min_fixation_ms:g} ms on a keyframe were not counted."
    ]
    if (tables.queries["type"] == "rapid").any():
        sentences.append("Nor were looks at the frames of RSVP, whose length the stream set.")
    if tables.submissions["maybe"].any():
        sentences.append(
            "Shots left as “maybe”, with any unchecked RSVP marks, were ranked after the other submissions, "
            "and were not taken as submitted in the analysis of gaze."
        )
    if outcome.judged:
        sentences.append(
            "A trial’s submissions, in their order, were scored by average precision as in trec_eval, with "
            f"unjudged shots ({share()(outcome.unjudged_share)} of submissions) counted as not relevant."
        )
    if len(outcome.comparisons):
        tests = {"paired": "paired", "independent": "Welch’s", "partly paired": "partially overlapping"}
        sentences.append(
            "Conditions were compared on participants’ means, with "
            f"{either(tests[design] for design in outcome.comparisons['design'])} t-tests, Hedges’ g and 95% "
            "intervals, and with Holm’s correction over the pairs of conditions."
        )
    if findings:
        sentences.append(f"Queries were grouped into topics by {TOPIC_METHODS[findings.method]}.")
    source = [" Relevance was judged by ", Blank("who judged, and how"), "."]
    return [" ".join(sentences), *(source if outcome.judged and tables.kind != "simulated" else [])]
