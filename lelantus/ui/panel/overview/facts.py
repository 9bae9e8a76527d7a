"""The overview's tables, in a researcher's words. Nothing here needs Qt."""

from typing import NamedTuple

import pandas as pd

from lelantus.results import Problem, Results
from tracker.quality import QualityLimits

QUALITY = ["accuracy_deg", "rms_s2s_deg", "data_loss"]
_OVER_LIMIT = dict(zip(QUALITY, ["inaccurate", "noisy", "much gaze lost"], strict=True))


class Facts(NamedTuple):
    """A row that can be excluded has the `recording` and `topic` of that exclusion."""

    people: pd.DataFrame
    trials: pd.DataFrame
    topics: pd.DataFrame
    exclusions: pd.DataFrame
    amendments: pd.DataFrame
    problems: list[Problem]


def gather(results: Results) -> Facts:
    study = results.study
    limits = study.protocol.calibration.limits if study else QualityLimits()
    people, trials = results.participants.assign(topic=None), results.trials
    done, planned = people["trials_finished"], people["trials_planned"]
    people["progress"] = [
        f"{count} of {total:.0f}" if pd.notna(total) else str(count)
        for count, total in zip(done, planned, strict=True)
    ]
    people["finished"] = ~(done < planned).fillna(False).astype(bool)
    people["started"] = people["started"].str[:16].str.replace("T", " ")
    return Facts(
        _with_status(people, results.kind, limits),
        _with_status(
            trials.assign(finished=trials["finished"] | trials["topic"].isna()), results.kind, limits
        ),
        _with_status(_by_topic(trials, results), results.kind, limits),
        _exclusions(results),
        _amendments(results),
        results.problems,
    )


def _with_status(table: pd.DataFrame, kind: str, limits: QualityLimits) -> pd.DataFrame:
    statuses = [_status(row, kind, limits) for row in table.to_dict("records")]
    tones = pd.Series([tone for _, tone in statuses], table.index, dtype=object)
    plain = tones.replace("warning", "")
    over = {f"{name}_tone": tones.where(table[name] > getattr(limits, name), plain) for name in QUALITY}
    return table.assign(status=[text for text, _ in statuses], status_tone=tones, tone=plain, **over)


def _status(row: dict, kind: str, limits: QualityLimits) -> tuple[str, str]:
    if pd.notna(row["exclusion_reason"]):
        return f"Excluded: {row['exclusion_reason']}", "muted"
    if row.get("tutorial"):
        return "Practice, not counted", "muted"
    if row.get("data_kind", kind) != kind and not row["analysed"]:
        return f"Not counted: {row['data_kind']} data", "muted"
    flaws = [
        text
        for name, text in _OVER_LIMIT.items()
        if pd.notna(row[name]) and row[name] > getattr(limits, name)
    ]
    flaws += [] if row.get("finished", True) else ["not finished"]
    return (f"Counted, but {', '.join(flaws)}", "warning") if flaws else ("Counted", "")


def _by_topic(trials: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Means over the trials that count."""
    proper, counted = trials[~trials["tutorial"]], trials[trials["analysed"]].groupby("topic")
    table = proper.groupby("topic")[["topic_text"]].last()
    table = table.join(counted[[*QUALITY, "shots_submitted"]].mean())
    table["people"] = counted.size().reindex(table.index, fill_value=0)
    study = results.study
    reasons = [study.exclusions.reason_for(None, topic) if study else None for topic in table.index]
    return table.assign(recording=None, exclusion_reason=reasons).reset_index()


def _exclusions(results: Results) -> pd.DataFrame:
    names = {entry.id: entry.participant for entry in results.corpus.entries}
    rows = [
        (
            *(each.recording_id, each.topic),
            names.get(each.recording_id, each.recording_id) if each.recording_id else "Everyone",
            *(each.topic or "All topics", each.reason, f"{each.time:%Y-%m-%d %H:%M}"),
        )
        for each in (results.study.exclusions.read() if results.study else ())
    ]
    return pd.DataFrame(rows, columns=["recording", "topic", "participant", "scope", "reason", "time"])


def _amendments(results: Results) -> pd.DataFrame:
    rows = [
        (f"{each.time:%Y-%m-%d %H:%M}", each.first_participant or "The next participant", each.reason, change)
        for each in (results.study.amendments(results.corpus.inventory) if results.study else ())
        for change in each.changes
    ]
    return pd.DataFrame(rows, columns=["time", "since", "reason", "change"])
