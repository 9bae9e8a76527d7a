"""A study's tables with each subsession put in a group, and the totals that interest models start from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from analysis.errors import AnalysisError
from analysis.tables import ACTIONS, check_tables

Groups: TypeAlias = pd.Series | np.ndarray | Sequence[object]


@dataclass(frozen=True, eq=False)
class Searches:
    """Checked tables. Both have `group`: the topic or cluster within which gaze is pooled, or missing.

    `views` also has its subsession's `participant`.
    """

    subsessions: pd.DataFrame
    views: pd.DataFrame

    @classmethod
    def of(cls, subsessions: pd.DataFrame, views: pd.DataFrame) -> "Searches":
        """Grouped by topic. Where there is none, each trial is a group."""
        subsessions, views = check_tables(subsessions, views)
        views["participant"] = views["subsession"].map(subsessions.set_index("subsession")["participant"])
        return cls(subsessions, views).regroup(subsessions["topic"].fillna(subsessions["trial"]))

    def regroup(self, groups: Groups) -> "Searches":
        """`groups` has a value for each subsession, in the table's order."""
        if len(groups) != len(self.subsessions):
            raise AnalysisError(f"There are {len(self.subsessions)} subsessions, but {len(groups)} groups.")
        subsessions = self.subsessions.assign(group=np.asarray(groups, object))
        group = self.views["subsession"].map(subsessions.set_index("subsession")["group"])
        return Searches(subsessions, self.views.assign(group=group))

    def select(self, wanted: pd.Series | np.ndarray) -> "Searches":
        """The subsessions where `wanted` is true, with their views."""
        if np.all(wanted):
            return self
        subsessions = self.subsessions[np.asarray(wanted, bool)].reset_index(drop=True)
        views = self.views[self.views["subsession"].isin(subsessions["subsession"])]
        return Searches(subsessions, views.reset_index(drop=True))

    def without_submissions(self) -> "Searches":
        """With nothing that says which shots were submitted, though all the gaze is still there."""
        return Searches(self.subsessions, self.views.assign(submitted=False, aiming_count=0.0, aiming_ms=0.0))

    def without_aiming(self) -> "Searches":
        """As if the fixations that aimed a click or submission had not been made."""
        views = self.views
        count = (views["fixation_count"] - views["aiming_count"]).clip(lower=0)
        dwell_ms = (views["dwell_ms"] - views["aiming_ms"]).clip(lower=0).where(count > 0, 0.0)
        aimed = views["aiming_count"] > 0
        # Which fixation was longest is not known here, so every view falls back on its mean. Doing so for
        # aimed views alone would mark them.
        mean_ms = dwell_ms / count.clip(lower=1)
        left = views.assign(
            fixation_count=count,
            dwell_ms=dwell_ms,
            sure_dwell_ms=(views["sure_dwell_ms"] * dwell_ms / views["dwell_ms"]).fillna(0.0),
            longest_fixation_ms=mean_ms,
            revisits=(views["revisits"] - aimed).clip(upper=count - 1).clip(lower=0),
            pupil_change=np.nan,
            aiming_count=0.0,
            aiming_ms=0.0,
        )
        return Searches(self.subsessions, left)

    def lookup(self, table: pd.DataFrame, column: str) -> np.ndarray:
        """For each of `shots`, the number in the row of `table` with its group and shot, or NaN."""
        values = dict(zip(_pairs(table, "group"), table[column].tolist(), strict=True))
        return np.array([values.get(pair, np.nan) for pair in _pairs(self.shots, "group")], float)

    def relevance(self, truth: pd.DataFrame | None) -> np.ndarray:
        """For each of `shots`: 1 or 0 under its group's topic, or NaN where that topic has no judgements.

        As in trec_eval, an unjudged shot of a judged topic is not relevant.
        """
        if truth is None:
            return np.full(len(self.shots), np.nan)
        relevant = set(_pairs(truth[truth["relevant"]], "topic"))
        found = [pair in relevant for pair in _pairs(self.shots, "topic")]
        return np.where(self.shots["topic"].isin(truth["topic"].unique()), found, np.nan)

    @cached_property
    def noticed(self) -> np.ndarray:
        """For each view: it was fixated or acted on."""
        return np.any([self.views[name].to_numpy() > 0 for name in ("fixation_count", *ACTIONS)], axis=0)

    @cached_property
    def shot_of_view(self) -> np.ndarray:
        """For each view, its row in `shots`, or -1."""
        group, _ = pd.factorize(self.views["group"])
        shot, names = pd.factorize(self.views["shot"])
        pairs = group * len(names) + shot
        return pd.Index(np.unique(pairs[self.noticed & (group >= 0)])).get_indexer(pairs)

    @cached_property
    def look_of_view(self) -> np.ndarray:
        """For each view, its row in `looks`, or -1."""
        keys = self._person_on_shot
        return pd.Index(np.unique(keys[self.noticed & (keys >= 0)])).get_indexer(keys)

    @cached_property
    def _person_on_shot(self) -> np.ndarray:
        person, people = pd.factorize(self.views["participant"])
        return self.shot_of_view * len(people) + person

    @cached_property
    def looks(self) -> pd.DataFrame:
        """A row for each person who noticed a shot in a group.

        `shot_row` is its row in `shots`; `submits` says that the person submitted anything in the study.
        """
        kept = np.flatnonzero(self.look_of_view >= 0)
        looks = self.look_of_view[kept]
        first = kept[np.unique(looks, return_index=True)[1]]
        person = pd.factorize(self.views["participant"])[0]
        return pd.DataFrame(
            {
                **{name: np.bincount(looks, self.views[name].to_numpy()[kept]) > 0 for name in ACTIONS},
                "shot_row": self.shot_of_view[first],
                "submits": np.bincount(person, self.views["submitted"])[person[first]] > 0,
            }
        )

    @cached_property
    def shots(self) -> pd.DataFrame:
        """The candidates: a row for each group and shot that somebody noticed, with its totals.

        `people`, `shown_to`, `clicked_by`, `played_by` and `submitted_by` count participants. `searchers` and
        `search_ms` are the whole group's participants and time, and `topic` its commonest known topic.
        """
        kept = np.flatnonzero(self.shot_of_view >= 0)
        rows, of_look = self.shot_of_view[kept], self.looks["shot_row"].to_numpy()
        first = kept[np.unique(rows, return_index=True)[1]]
        names = {name: self.views[name].array[first] for name in ("group", "shot", "video")}
        groups, topics = names["group"].tolist(), commonest_topics(self.subsessions)
        by_group = self.subsessions.groupby("group")
        searchers, search_ms = by_group["participant"].nunique(), by_group["duration_ms"].sum()
        of_group = searchers.index.get_indexer(groups)
        return pd.DataFrame(
            {
                **names,
                "fixation_count": np.bincount(rows, self.views["fixation_count"].to_numpy()[kept]),
                "dwell_ms": np.bincount(rows, self.views["dwell_ms"].to_numpy()[kept]),
                "people": np.bincount(of_look),
                "shown_to": np.bincount(rows[np.unique(self._person_on_shot[kept], return_index=True)[1]]),
                **{f"{name}_by": np.bincount(of_look, self.looks[name]).astype(int) for name in ACTIONS},
                "topic": pd.Series([topics.get(group, np.nan) for group in groups], dtype=object),
                "searchers": searchers.to_numpy(int)[of_group],
                "search_ms": search_ms.to_numpy(float)[of_group],
            }
        )


def _pairs(table: pd.DataFrame, column: str) -> Iterator[tuple[object, str]]:
    return zip(table[column].tolist(), table["shot"].tolist(), strict=True)


def commonest_topics(subsessions: pd.DataFrame) -> dict[object, str]:
    """For each group, the known topic that most of its subsessions were on."""
    counts = subsessions.groupby(["group", "topic"]).size().sort_values(kind="stable")
    return dict(list(counts.index))
