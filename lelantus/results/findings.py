"""An analysis with the researcher's decisions laid over it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.pipeline import Analysis
from analysis.tables import check_truth
from analysis.topics import find_topics
from lelantus.errors import UserError
from lelantus.results import analyses, comparison, curation
from lelantus.results.curation import CLUSTER, TOPIC, Clusters
from lelantus.results.decisions import Decisions, Grouping, Members, Naming, recording_of
from lelantus.results.packed import TEXT
from lelantus.results.tables import Tables

_AFTER_VERDICTS = ("annotations", "all_annotations", "summary")
_AFTER_NAMES = (*_AFTER_VERDICTS, "labels", "topics", "subsessions")
_AFTER_GROUPINGS = (*_AFTER_NAMES, "_clusters", "analysis")
_VERDICTS = {True: "accepted", False: "rejected"}


class Evidence(NamedTuple):
    people: pd.DataFrame
    """participant, recording, fixation_count, dwell_ms, clicked, played and submitted, by dwell."""
    queries: pd.DataFrame
    """The views behind it, each with its recording, query and start_ms."""
    fixations: pd.DataFrame
    """The looks that count, each with its recording and onset_ms, for replay."""


class Findings:
    """A group is `topic:ID` for one of the study's topics, or `cluster:NUMBER` for a discovered one.

    Each change is saved at once, and shows in the tables when they are next read.
    """

    def __init__(
        self, tables: Tables, request: analyses.Request, found: Analysis, known_topics: bool = True
    ) -> None:
        self.tables, self.request, self.known_topics = tables, request, known_topics
        self.method, self.kind, self.model = request.method, request.kind, found.model
        self.evaluation = found.evaluation
        self._found = found
        self._stored = Decisions(tables.path) if tables.study else None

    def under_discovered_topics(self) -> "Findings":
        """The same analysis, annotated by cluster even where the study set the topics."""
        return Findings(self.tables, self.request, self._found, known_topics=False)

    def within(self, tables: Tables) -> "Findings":
        """The same analysis under another selection, with the decisions as they are now."""
        return Findings(tables, self.request, self._found, self.known_topics)

    @cached_property
    def analysed(self) -> Tables:
        """The tables, as they are now, of the selection that was analysed."""
        same = replace(self.tables.selection, kind=self.tables.kind) == self.request.selection
        return self.tables if same else Tables(self.tables.corpus, self.request.selection)

    @property
    def data_changed(self) -> bool:
        """Recordings, exclusions or the correction differ from those analysed."""
        return analyses.data_key(Tables(self.tables.corpus, self.request.selection)) != self.request.data_key

    @property
    def stale(self) -> bool:
        """A new analysis would differ: the data have changed, or the judgements."""
        return self.data_changed or analyses.truth_key(self.tables.truth) != self.request.truth_key

    @property
    def notes(self) -> list[str]:
        request = self.request
        only = ", ".join([*request.participants, *request.topics, *request.conditions])
        return [
            *(["The study has changed since this analysis. Analyse it again."] if self.stale else []),
            *([f"This analysis covers only {only}."] if only else []),
            *self.analysed.notes,
            *self._found.notes,
        ]

    @cached_property
    def analysis(self) -> Analysis:
        """After merges, splits and new judgements, but before renaming and verdicts."""
        found, clusters = self._found, self._clusters
        if analyses.truth_key(truth := self.tables.truth) != self.request.truth_key:
            found = replace(found, truth=None if truth is None else check_truth(truth))
        elif self.known_topics and clusters.numbers is found.topics.clusters:
            return found
        return found.regrouped(clusters.numbers, clusters.labels, known_topics=self.known_topics)

    @cached_property
    def labels(self) -> dict[str, str]:
        """By group, for the study's topics and the discovered ones."""
        texts = dict(self.tables.corpus.trials[["topic", "topic_text"]].itertuples(index=False))
        labels = {
            f"{TOPIC}{topic}": curation.topic_label(str(topic), texts.get(topic, ""), queries.tolist())
            for topic, queries in self._found.searches.subsessions.groupby("topic")["query"]
        }
        labels |= {f"{CLUSTER}{number}": label for number, label in sorted(self._clusters.labels.items())}
        for naming in self._stored.names.read() if self._stored else ():
            if (group := curation.named_group(naming, self._clusters)) in labels:
                labels[str(group)] = naming.name
        return labels

    @cached_property
    def subsessions(self) -> pd.DataFrame:
        """Those in the selection, with `cluster` (-1 is unassigned), its `label`, and x and y on the map."""
        table, positions = self.analysis.searches.subsessions, self._found.topics.positions
        table = table.assign(
            recording=table["subsession"].map(recording_of),
            label=self._cluster_labels(table["cluster"]),
            x=positions[:, 0],
            y=positions[:, 1],
        )
        return table[self._selected].reset_index(drop=True)

    @cached_property
    def topics(self) -> pd.DataFrame:
        """The discovered topics, largest first, with their queries and their commonest known topic."""
        rows = [
            (
                *(f"{CLUSTER}{number}", number, self.labels[f"{CLUSTER}{number}"]),
                *(len(members), members["participant"].nunique()),
                [query for query in members["query"].value_counts().index if query],
                next(iter(members["topic"].value_counts().index), None),
            )
            for number, members in self.subsessions[self.subsessions["cluster"] >= 0].groupby("cluster")
        ]
        columns = ["group", "cluster", "label", "subsessions", "participants", "queries", "topic"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def agreement(self) -> dict[str, float]:
        """nmi and ami between the discovered topics and the study's."""
        return comparison.topic_agreement(self.analysis)

    @property
    def precision(self) -> float | None:
        """The precision wanted. With None, the model's own threshold decides."""
        return self._stored.settings().precision if self._stored else None

    @cached_property
    def all_annotations(self) -> pd.DataFrame:
        """Every candidate, by group and best first, with its `verdict`. The `chosen` ones are published."""
        table, precision = self.analysis.annotations, self.precision
        decisions = self._stored.verdicts.read() if self._stored else []
        verdicts = curation.verdicts_by_annotation(decisions, self._clusters)
        verdict = pd.Series(
            [_VERDICTS[verdicts[key]] if key in verdicts else np.nan for key in _keys(table)], dtype=TEXT
        )
        proposed = table["passes"] if precision is None else table["expected_precision"] >= precision
        return table.assign(
            label=table["group"].map(self.labels),
            cluster_label=self._cluster_labels(table["cluster"]),
            verdict=verdict,
            chosen=(proposed & (verdict != "rejected")) | (verdict == "accepted"),
        )

    @cached_property
    def annotations(self) -> pd.DataFrame:
        """The rows of `all_annotations` that have evidence within the selection."""
        table, searches = self.all_annotations, self.analysis.searches
        if self._selected.all():
            return table
        inside = searches.views["subsession"].isin(searches.subsessions["subsession"][self._selected])
        seen = set(_keys(searches.views[inside & searches.noticed]))
        return table[np.array([key in seen for key in _keys(table)], bool)].reset_index(drop=True)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each group: its chosen annotations, those that nobody submitted, and the precision of each."""
        rows = [
            {"group": group, "label": self.labels[str(group)]}
            | comparison.annotation_scores(each[each["chosen"]])
            for group, each in self.annotations.groupby("group", sort=False)
        ]
        scores = comparison.annotation_scores(self.annotations[:0])
        return pd.DataFrame(rows, columns=["group", "label", *scores])

    def evidence(self, group: str, shot: str) -> Evidence:
        views = self.analysis.evidence(group, shot)
        views.insert(0, "recording", views["subsession"].map(recording_of))
        sums = dict.fromkeys(["fixation_count", "dwell_ms"], "sum")
        people = views.groupby(["participant", "recording"], as_index=False).agg(
            sums | dict.fromkeys(["clicked", "played", "submitted"], "any")
        )
        looks = self.analysed.looks
        looks = looks[looks["shot"] == shot]
        looks = looks[looks["counted"] & looks["subsession"].isin(views["subsession"])]
        queries = dict(zip(views["subsession"], views["query"], strict=True))
        return Evidence(
            people.sort_values("dwell_ms", ascending=False, ignore_index=True),
            views,
            looks.assign(query=looks["subsession"].map(queries)).reset_index(drop=True),
        )

    def set_precision(self, precision: float | None) -> None:
        if precision is not None and not 0 <= precision <= 1:
            raise UserError(f"A precision lies between 0 and 1, and {precision} does not.")
        self._decisions.change_settings(precision=precision)
        self._forget(_AFTER_VERDICTS)

    def judge(self, group: str, shot: str, accepted: bool | None) -> None:
        """None takes the verdict back."""
        topic = self._topic(group)
        with self._decisions.verdicts.edit() as decisions:
            decisions[:] = curation.with_verdict(decisions, self._clusters, group, topic, shot, accepted)
        self._forget(_AFTER_VERDICTS)

    def rename(self, group: str, name: str) -> None:
        """An empty name brings back the automatic one."""
        topic, name = self._topic(group), " ".join(name.split())
        with self._decisions.names.edit() as namings:
            namings[:] = [each for each in namings if curation.named_group(each, self._clusters) != group]
            if name:
                namings.append(Naming(topic=topic, name=name))
        self._forget(_AFTER_NAMES)

    def merge(self, groups: Iterable[str]) -> None:
        parts = [self._rows(group) for group in set(groups)]
        if len(parts) < 2:
            raise UserError("Choose at least two discovered topics to merge.")
        self._fix([np.any(parts, axis=0)])

    def split(self, group: str, subsessions: Iterable[str] | None = None) -> None:
        """Makes a new topic of these subsessions. Without any, the default method divides it in two."""
        rows, searches = self._rows(group), self._found.searches
        if subsessions is None:
            own = searches.select(rows)
            leaving = np.zeros(len(rows), bool)
            leaving[rows] = (
                find_topics(own.subsessions, own.views, n_clusters=2, download=False).clusters == 1
            )
        else:
            leaving = rows & searches.subsessions["subsession"].isin(set(subsessions)).to_numpy()
        if not 0 < leaving.sum() < rows.sum():
            raise UserError(f"To split {self.labels[group]}, choose some of its subsessions, but not all.")
        self._fix([rows & ~leaving, leaving])

    @property
    def regrouped(self) -> bool:
        """Whether there are merges or splits to undo."""
        return bool(self._stored and self._stored.groupings.read())

    def undo_regrouping(self) -> None:
        """Back to the method's own clusters. Names and verdicts stay."""
        self._decisions.groupings.remove(lambda grouping: True)
        self._forget(_AFTER_GROUPINGS)

    @property
    def _decisions(self) -> Decisions:
        if self._stored is None:
            raise UserError(
                f"Only a study keeps decisions. Copy {self.tables.path.name} into its recordings folder."
            )
        return self._stored

    @cached_property
    def _clusters(self) -> Clusters:
        topics, groupings = self._found.topics, self._stored.groupings.read() if self._stored else []
        return Clusters(self._found.searches.subsessions, topics.clusters, topics.labels, groupings)

    @cached_property
    def _selected(self) -> np.ndarray:
        trials, selection = self._found.searches.subsessions["trial"], self.tables.selection
        if not (selection.participants or selection.topics or selection.conditions):
            return np.ones(len(trials), bool)
        return trials.isin(self.tables.trials["trial"]).to_numpy()

    def _cluster_labels(self, clusters: pd.Series) -> pd.Series:
        return pd.Series([self.labels.get(f"{CLUSTER}{n}", "") for n in clusters], clusters.index, dtype=TEXT)

    def _rows(self, group: str) -> np.ndarray:
        if group not in self.labels or not group.startswith(CLUSTER):
            raise UserError(f"{group} is not one of this analysis's discovered topics.")
        return self._clusters.numbers == int(group.removeprefix(CLUSTER))

    def _topic(self, group: str) -> str | Members:
        if group in self.labels and group.startswith(TOPIC):
            return group.removeprefix(TOPIC)
        return self._clusters.members(self._rows(group))

    def _fix(self, topics: list[np.ndarray]) -> None:
        """Later groupings take their subsessions from earlier ones."""
        with self._decisions.groupings.edit() as groupings:
            groupings += [Grouping(topic=self._clusters.members(rows)) for rows in topics]
        self._forget(_AFTER_GROUPINGS)

    def _forget(self, names: Iterable[str]) -> None:
        for name in names:
            self.__dict__.pop(name, None)


def _keys(table: pd.DataFrame) -> Iterable[tuple[str, str]]:
    return zip(table["group"].tolist(), table["shot"].tolist(), strict=True)
