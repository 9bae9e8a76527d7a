"""The tidy tables of one selection. Each is built when it is first asked for."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lelantus.collection import Collection
from lelantus.results import raw, summaries
from lelantus.results.columns import CONTEXT, TABLES
from lelantus.results.corpus import Corpus, Problem, texts
from lelantus.results.packed import NO_TRIAL, unpack
from lelantus.results.selection import KIND_NOTES, KINDS, Selection
from lelantus.session.recording import Recording
from tracker.sources.base import DataKind

if TYPE_CHECKING:
    from lelantus.results.outcome import Outcome

_ALSO_OUTSIDE_TRIALS = ("actions", "validations", "gaps", "answers")


class Tables:
    """columns.py describes every column. Treat the tables as read-only: they are shared."""

    def __init__(self, corpus: Corpus, selection: Selection) -> None:
        self.corpus, self.selection = corpus, selection
        self.path, self.study, self.correction = corpus.path, corpus.study, corpus.correction
        trials = corpus.trials
        trials = self._with_exclusions(trials, trials["topic"])
        self._trials = trials.assign(analysed=selection.counts(trials))
        self.kind: DataKind = selection.kind_among(trials)
        """The kind of data in the tables, unless the selection is of everything."""
        self.kinds: list[DataKind] = [kind for kind in KINDS if (trials["data_kind"] == kind).any()]

    @cached_property
    def participants(self) -> pd.DataFrame:
        """Everyone whom the selection names. `analysed` says whose rows are in the other tables."""
        people = self.corpus.whole("participants")
        people = self._with_exclusions(people, [None] * len(people))
        people = summaries.participant_table(people, self._trials, self.corpus.entries)
        people["analysed"] = people["recording"].isin(self._recordings)
        listed = self.selection.has_person(people)
        if self.selection.topics or self.selection.conditions:
            listed &= people["recording"].isin(
                self._trials["recording"][self.selection.matches(self._trials)]
            )
        answers = self._all_answers[self._all_answers["trial"].isna()]
        return summaries.with_answers(people.loc[listed, list(TABLES["participants"])], answers)

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every trial that the selection names, with excluded ones, tutorials and other kinds of data.

        Pool only `analysed_trials`.
        """
        baskets = self._rows("submissions", np.ones(len(self._trials), bool), ())
        trials = self._trials.join(summaries.outcomes(self._trials, baskets, self.truth))
        listed = trials.loc[self.selection.matches(trials), list(TABLES["trials"])]
        return summaries.with_answers(listed, self._all_answers)

    @cached_property
    def analysed_trials(self) -> pd.DataFrame:
        return self.trials[self.trials["analysed"]].reset_index(drop=True)

    @property
    def analysed_names(self) -> list[str]:
        """The `trial` column of `analysed_trials`, without working out the others."""
        return self._trials.loc[self._trials["analysed"], "trial"].tolist()

    @cached_property
    def queries(self) -> pd.DataFrame:
        return self._table("queries")

    @cached_property
    def rankings(self) -> pd.DataFrame:
        """Every query's results. This is large: `ranking` gives one query's."""
        return self._table("rankings")

    @cached_property
    def subsessions(self) -> pd.DataFrame:
        return self._table("subsessions")

    @cached_property
    def views(self) -> pd.DataFrame:
        return self._table("views")

    @cached_property
    def fixations(self) -> pd.DataFrame:
        return self._table("fixations")

    @cached_property
    def looks(self) -> pd.DataFrame:
        return self._table("looks")

    @cached_property
    def exposures(self) -> pd.DataFrame:
        """Each place of each query's grid that was on screen, for attention by rank and position."""
        return self._table("exposures")

    @cached_property
    def submissions(self) -> pd.DataFrame:
        """Those that stand. The ones taken back are in `actions`."""
        return self._table("submissions")

    @cached_property
    def actions(self) -> pd.DataFrame:
        return self._table("actions")

    @cached_property
    def validations(self) -> pd.DataFrame:
        return self._table("validations")

    @cached_property
    def gaps(self) -> pd.DataFrame:
        return self._table("gaps")

    @cached_property
    def answers(self) -> pd.DataFrame:
        return self._table("answers")

    @cached_property
    def shots(self) -> pd.DataFrame:
        """Attention to each shot over the whole selection, longest dwell first."""
        return summaries.shot_table(self.views, self.corpus.footage)

    @cached_property
    def outcome(self) -> "Outcome":
        """How well people searched: `outcomes`, `comparisons` and `missed_shots`."""
        from lelantus.results.outcome import Outcome

        return Outcome(self)

    def ranking(self, recording_id: str, query_number: int) -> list[str]:
        """Best first. Empty for browsing, which lists the whole collection."""
        packed = self.corpus.entry(recording_id).packed
        rows = packed.tables["rankings"]
        return packed.texts[rows["shot"][rows["query_number"] == query_number]].tolist()

    def recording(self, recording_id: str) -> Recording:
        """The raw record, with its `Layout` objects, events and pointer."""
        return self.corpus.entry(recording_id).recording

    def samples(self, recording_id: str) -> pd.DataFrame:
        """All of a recording's samples, whatever the selection. Read anew at each call."""
        return raw.joined(raw.sample_parts(self.corpus.entry(recording_id), self.correction))

    def layouts(self, recording_id: str) -> pd.DataFrame:
        """A row for each visible tile of each of a recording's layouts. Read anew at each call."""
        return raw.joined(raw.layout_parts(self.corpus.entry(recording_id)))

    @property
    def collection(self) -> Collection | None:
        """None if it cannot be opened; `problems` says why."""
        return self.corpus.collection[0]

    @property
    def truth(self) -> pd.DataFrame | None:
        return self.corpus.truth()[0]

    @property
    def problems(self) -> list[Problem]:
        corpus = self.corpus
        found = [*corpus.left_out, *corpus.collection[1], *corpus.truth()[1]]
        for entry in corpus.entries:
            if not entry.recording.closed:
                message = (
                    f"{entry.recording.path} was not closed, so its end may be missing. "
                    "What it holds is used. If it was copied, copy it again with its -wal file."
                )
                found.append(Problem(entry.recording.path, "unfinished", message))
        if self.collection is not None and (missing := corpus.missing_shots):
            message = (
                f"{corpus.collection_path} lacks {len(missing)} of the shots that were shown, such as one of "
                f"{corpus.footage['video_file'][missing[0]]}. Use the collection that was searched."
            )
            found.append(Problem(corpus.collection_path, "collection", message))
        return found

    @property
    def notes(self) -> list[str]:
        """What a reader of these tables must know: their kind of data, and what was left out."""
        listed = self._trials[self.selection.matches(self._trials)]
        kinds = set(listed.loc[listed["analysed"], "data_kind"])
        notes = [note for kind, note in KIND_NOTES.items() if kind in kinds]
        return notes + summaries.notes_on_trials(listed, self.corpus.entries)

    @cached_property
    def _recordings(self) -> set[str]:
        """Those whose rows outside trials are in the tables."""
        selection = self.selection
        if selection.everything and not (selection.topics or selection.conditions or selection.kind):
            people = self.corpus.whole("participants")
            return set(people.loc[selection.has_person(people), "recording"])
        return set(self._trials.loc[self._trials["analysed"], "recording"])

    @cached_property
    def _all_answers(self) -> pd.DataFrame:
        everyone = [entry.id for entry in self.corpus.entries]
        return self._rows("answers", np.ones(len(self._trials), bool), everyone)

    def _with_exclusions(self, table: pd.DataFrame, topics: Iterable[object]) -> pd.DataFrame:
        exclusions = self.study.exclusions if self.study and self.study.exclusions.read() else None
        reasons = [
            exclusions.reason_for(recording_id, topic if isinstance(topic, str) else None)
            if exclusions
            else None
            for recording_id, topic in zip(table["recording"], topics, strict=True)
        ]
        return table.assign(exclusion_reason=texts(reasons), excluded=texts(reasons).notna())

    def _table(self, name: str) -> pd.DataFrame:
        outside = self._recordings if self.selection.everything or name in _ALSO_OUTSIDE_TRIALS else ()
        return self._rows(name, self._trials["analysed"].to_numpy(), outside)

    def _rows(self, name: str, wanted: np.ndarray, with_outside: Iterable[str]) -> pd.DataFrame:
        """The rows of the wanted trials, and for some recordings those that lie in no trial."""
        parts, contexts, first = [], [np.empty(0, int)], 0
        for number, entry in enumerate(self.corpus.entries):
            rows, count = entry.packed.tables[name], len(entry.packed.tables["trials"])
            kept = np.append(wanted[first : first + count], entry.id in with_outside)[rows["trial_row"]]
            parts.append((entry.packed, rows if kept.all() else rows[kept]))
            trial_rows = parts[-1][1]["trial_row"]
            contexts.append(np.where(trial_rows == NO_TRIAL, len(wanted) + number, first + trial_rows))
            first += count
        context = self._contexts.take(np.concatenate(contexts)).reset_index(drop=True)
        return pd.concat([context, unpack(name, parts)], axis=1)

    @cached_property
    def _contexts(self) -> pd.DataFrame:
        """A row for each trial, and then one for each recording's time outside trials."""
        people = self.corpus.whole("participants")
        outside = people.assign(**dict.fromkeys(["trial", "topic", "condition"], texts([None] * len(people))))
        return pd.concat([self._trials[list(CONTEXT)], outside[list(CONTEXT)]], ignore_index=True)
