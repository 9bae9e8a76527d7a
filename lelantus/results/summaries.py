"""The columns and tables that sum up others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.metrics import average_precision
from lelantus.results.columns import ANSWER_PREFIX, TABLES
from lelantus.results.corpus import Entry, texts

_OUTCOMES = ["relevant_submitted", "unjudged_submitted", "precision", "recall", "average_precision"]


def participant_table(people: pd.DataFrame, trials: pd.DataFrame, entries: Sequence[Entry]) -> pd.DataFrame:
    proper = trials[~trials["tutorial"]].groupby("recording")
    begun, finished = (
        people["recording"].map(counts).fillna(0).astype(int)
        for counts in (proper.size(), proper["finished"].sum())
    )
    planned = [len(entry.place.order) if entry.place else n for entry, n in zip(entries, begun, strict=True)]
    return people.assign(
        file=texts([str(entry.recording.path) for entry in entries]),
        trials_planned=np.array(planned, int),
        trials_finished=finished,
        **{
            name: people["recording"].map(proper[name].mean()).astype(float)
            for name in ("accuracy_deg", "data_loss", "rms_s2s_deg")
        },
    )


def outcomes(trials: pd.DataFrame, submissions: pd.DataFrame, truth: pd.DataFrame | None) -> pd.DataFrame:
    """For each trial on a judged topic. As in trec_eval, an unjudged shot is not relevant."""
    rows = {}
    if truth is not None:
        judgements = {
            topic: dict(zip(judged["shot"], judged["relevant"], strict=True))
            for topic, judged in truth.groupby("topic")
        }
        baskets = submissions.groupby("trial")["shot"].agg(list)
        for row, trial, topic in trials[["trial", "topic"]].itertuples():
            if judged := judgements.get(topic):
                basket, wanted = baskets.get(trial, []), sum(judged.values())
                found = sum(judged.get(shot, False) for shot in basket)
                complete = topic in truth.attrs.get("complete", ())
                rows[row] = (
                    found,
                    0 if complete else sum(shot not in judged for shot in basket),
                    found / len(basket) if basket else np.nan,
                    found / wanted if wanted else np.nan,
                    average_precision(basket, judged),
                )
    table = pd.DataFrame(list(rows.values()), list(rows), _OUTCOMES, float).reindex(trials.index)
    return table.assign(unjudged_share=table["unjudged_submitted"] / trials["shots_submitted"])


def with_answers(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """A column for each question. An answer that belongs to no trial stands in each of the person's rows."""
    columns = {}
    for question, given in answers.groupby("question", sort=False):
        key = "trial" if given["trial"].notna().any() else "recording"
        numeric = (given["value"].notna() == given["answer"].notna()).all()
        latest = given.drop_duplicates(key, keep="last").set_index(key)["value" if numeric else "answer"]
        columns[f"{ANSWER_PREFIX}{question}"] = table[key].map(latest)
    return pd.concat([table, pd.DataFrame(columns, table.index)], axis=1).reset_index(drop=True)


def shot_table(views: pd.DataFrame, footage: pd.DataFrame) -> pd.DataFrame:
    totals = ["visible_ms", "fixation_count", "dwell_ms", "revisits"]
    by_shot = views.groupby("shot")
    shots = by_shot[totals].sum()
    shots = shots.assign(rank=by_shot["rank"].min(), first_fixation_ms=by_shot["first_fixation_ms"].median())
    counted = {
        "participants": (views["visible_ms"] > 0, "recording"),
        "participants_fixated": (views["fixation_count"] > 0, "recording"),
        **{action: (views[action], "trial") for action in ("clicked", "played", "submitted")},
    }
    for name, (rows, unit) in counted.items():
        pairs = views.loc[rows, ["shot", unit]].drop_duplicates()
        shots[name] = pairs["shot"].value_counts().reindex(shots.index, fill_value=0)
    shots = shots.join(footage).reset_index()[list(TABLES["shots"])]
    return shots.sort_values("dwell_ms", ascending=False, kind="stable", ignore_index=True)


def notes_on_trials(trials: pd.DataFrame, entries: Sequence[Entry]) -> list[str]:
    analysed = trials[trials["analysed"]]
    left_out = trials[~trials["analysed"] & ~trials["tutorial"]]
    notes = [] if len(analysed) else ["There is no trial to analyse."]
    if excluded := left_out["excluded"].sum():
        notes.append(f"Left out: {counted(excluded, 'excluded trial')}.")
    for kind, count in left_out.loc[~left_out["excluded"], "data_kind"].value_counts().items():
        notes.append(
            f"Left out: {counted(count, 'trial')} of {kind} data, as kinds of data are never pooled."
        )
    if cut_short := (~analysed["finished"] & analysed["topic"].notna()).sum():
        notes.append(f"Cut short, and used as far as they go: {counted(cut_short, 'trial')}.")
    if without_gaze := (analysed["fixations"] == 0).sum():
        notes.append(f"No fixation was found in {counted(without_gaze, 'trial')}.")
    if analysed["amendment"].nunique() > 1:
        notes.append("The protocol was amended between participants. Each trial names its amendment.")
    if shared := [
        entry.participant for entry in entries if entry.participant != entry.recording.header.participant
    ]:
        notes.append(f"Recordings that share a code count as different people: {', '.join(shared)}.")
    return notes


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
