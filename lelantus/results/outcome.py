"""How well people searched, how conditions differ, and what was missed."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from analysis.comparison import COMPARISON_COLUMNS, compare_conditions, summarise_conditions
from lelantus.results.columns import ANSWER_PREFIX, Column, Columns, typed
from lelantus.results.missed import MISSED_COLUMNS, NOT_LOOKED_AT, REASONS, missed_shots
from lelantus.results.summaries import counted

if TYPE_CHECKING:
    from lelantus.results.tables import Tables


class Measure(NamedTuple):
    title: str
    decimals: int = 2
    scale: float = 1.0
    """From the unit of its column to that of its title."""


MEASURES = {
    "average_precision": Measure("Average precision"),
    "precision": Measure("Precision"),
    "recall": Measure("Recall"),
    "relevant_submitted": Measure("Relevant shots found", 1),
    "shots_submitted": Measure("Shots submitted", 1),
    "first_submission_ms": Measure("Time to first submission (s)", 1, 0.001),
    "queries": Measure("Queries", 1),
    "shots_fixated": Measure("Shots looked at", 1),
}
GROUPINGS = ("condition", "topic", "participant")
FOUND, NO_GAZE = "found", "shown, with no gaze recorded"
FATES = (FOUND, *reversed(REASONS[2:]), NO_GAZE, *reversed(REASONS[:2]))
"""What can become of a relevant shot in a trial, from nearest the basket to furthest."""

_MEASURE = typed("text", measure="The column of the trials that is summed up")
OUTCOME_TABLES: dict[str, Columns] = {
    "outcomes": _MEASURE
    | typed("text", by="condition, topic or participant", name="Which of those")
    | typed("integer", participants="People with a value", trials="Trials with a value")
    | typed(
        "number",
        mean="Mean of the participants' means",
        sd="Standard deviation of those means",
        low="Lower end of the mean's 95% t interval over participants",
        high="Its upper end",
        unjudged_share="Share of the submitted shots that have no judgement, on topics that have any",
    ),
    "comparisons": _MEASURE
    | {
        name: Column(
            "text" if name in ("first", "second", "design") else "integer" if name[:2] == "n_" else "number",
            meaning,
        )
        for name, meaning in COMPARISON_COLUMNS.items()
    },
    "missed_shots": MISSED_COLUMNS,
}
"""The tables of `Outcome`."""


class Outcome:
    """Sums up the trials' own scores, which `summaries.outcomes` gives them."""

    def __init__(self, tables: "Tables") -> None:
        self._tables, self.kind = tables, tables.kind
        trials = tables.analysed_trials
        # A selection of everything lists trials that must never be pooled.
        pooled = (trials["data_kind"] == tables.kind) & ~trials["excluded"] & ~trials["tutorial"]
        self.trials = trials[pooled & trials["topic"].notna()].reset_index(drop=True)
        self.judged = bool(self.trials["average_precision"].notna().any())
        self.main_measure = "average_precision" if self.judged else "shots_submitted"

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """Those that have a value, by column. Ratings given after each topic are measures too."""
        asked = {
            f"{ANSWER_PREFIX}{question.id}": Measure(question.text)
            for entry in self._tables.corpus.entries
            if entry.place
            for question in entry.place.protocol.questionnaires.after_topic
            if question.kind == "scale"
        }
        return {
            name: measure
            for name, measure in (MEASURES | asked).items()
            if name in self.trials and self.trials[name].dtype.kind in "if" and self.trials[name].count()
        }

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        parts = [self.summary(measure, by) for measure in self.measures for by in GROUPINGS]
        return _joined(parts, "outcomes")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return _joined([self.differences(measure) for measure in self.measures], "comparisons")

    @cached_property
    def missed_shots(self) -> pd.DataFrame:
        return missed_shots(self._tables, self.trials)

    def mean(self, measure: str) -> float:
        """Of the participants' means."""
        return float(self.trials.groupby("participant")[measure].mean().mean())

    def summary(self, measure: str, by: str) -> pd.DataFrame:
        """The rows of `outcomes` for one measure and one of GROUPINGS."""
        groups = self.trials.groupby(by)
        judged = self.trials.dropna(subset="unjudged_submitted").groupby(by)
        table = summarise_conditions(self.trials, measure, by=by).set_index(by)
        table = table.assign(
            measure=measure,
            by=by,
            name=table.index,
            trials=groups[measure].count(),
            unjudged_share=judged["unjudged_submitted"].sum() / judged["shots_submitted"].sum(),
        )
        return table[list(OUTCOME_TABLES["outcomes"])].reset_index(drop=True)

    def differences(self, measure: str) -> pd.DataFrame:
        """The rows of `comparisons` for one measure."""
        table = compare_conditions(self.trials, measure).assign(measure=measure)
        return table[list(OUTCOME_TABLES["comparisons"])]

    @cached_property
    def missed_fates(self) -> pd.Series:
        """Each missed shot's reason, except that a trial without gaze cannot show what was not looked at."""
        missed = self.missed_shots
        return missed["reason"].mask((missed["reason"] == NOT_LOOKED_AT) & ~missed["has_gaze"], NO_GAZE)

    def fates(self, by: str) -> pd.DataFrame:
        """How many relevant shots met each of FATES, over the trials of each condition, topic or person."""
        found = self.trials.groupby(by)["relevant_submitted"].sum()
        counts = self.missed_fates.groupby([self.missed_shots[by], self.missed_fates]).size().unstack()
        table = counts.reindex(index=found.index, columns=list(FATES)).assign(found=found).fillna(0)
        table = table[table.sum(axis=1) > 0].astype(int)
        return table if table[NO_GAZE].any() else table.drop(columns=NO_GAZE)

    @property
    def unjudged_share(self) -> float:
        judged = self.trials.dropna(subset="unjudged_submitted")
        submitted = judged["shots_submitted"].sum()
        return float(judged["unjudged_submitted"].sum() / submitted) if submitted else float("nan")

    @cached_property
    def notes(self) -> list[str]:
        """What cannot be computed, and what limits the rest."""
        trials = self.trials
        if trials.empty:
            return ["There is no trial on a set topic, so there is no search outcome."]
        notes = self._notes_on_judgements()
        if trials["participant"].nunique() == 1:
            notes.append("With one participant there are no intervals or effect sizes.")
        if trials["condition"].nunique() < 2:
            notes.append("There is one condition, so no conditions are compared.")
        elif trials.groupby("condition")["topic"].agg(frozenset).nunique() > 1:
            notes.append("The conditions had different topics, so a difference may be due to the topics.")
        if self.judged and (without_gaze := (trials["fixations"] == 0).sum()):
            notes.append(
                f"No gaze was recorded in {counted(without_gaze, 'trial')}, "
                "so it is not known whether the shots shown there were looked at."
            )
        return notes

    def _notes_on_judgements(self) -> list[str]:
        if not self.judged:
            return [
                "No shot has been judged for these topics, so precision, recall and missed shots cannot be "
                "computed. Judge shots in the analysis panel, or give the study a qrels file."
            ]
        trials, notes = self.trials, []
        unjudged = trials["average_precision"].isna()
        for rows, note in [
            (unjudged, "Without judgements, and so without scores"),
            (~unjudged & trials["recall"].isna(), "With no shot judged relevant, and so scored 0"),
        ]:
            if rows.any():
                notes.append(f"{note}: {', '.join(sorted(set(trials['topic'][rows])))}.")
        if count := int(trials["unjudged_submitted"].sum()):
            notes.append(
                f"Unjudged, and counted as not relevant: {counted(count, 'submission')} "
                f"({self.unjudged_share:.0%})."
            )
        return notes


def _joined(parts: list[pd.DataFrame], name: str) -> pd.DataFrame:
    parts = [part for part in parts if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=list(OUTCOME_TABLES[name]))
    return table.astype({each: float for each, (type, _) in OUTCOME_TABLES[name].items() if type == "number"})
