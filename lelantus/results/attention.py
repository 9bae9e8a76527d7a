"""Where attention went: over a page of results, within a keyframe, and by rank and grid position.

A look is kept as a point of its picture, so scrolling and tile sizes drop out before people are pooled.
"""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lelantus.errors import EXPECTED_ERRORS
from lelantus.results.periods import Floats
from lelantus.results.replay import query_title
from lelantus.results.tables import Tables
from lelantus.session.panes import keyframe_aspect
from lelantus.session.queries import Refinement

VISIT = ["recording", "query_number"]
"""One person's time with one query's results."""
DEFAULT_SPREAD = 0.1
"""The heat's standard deviation, as a share of a picture's longer side: about 0.6° on a default tile."""
UNKNOWN_ASPECT = 16 / 9
RARELY_SHOWN = 0.05
"""Places shown less often than this, against the first, have rates too noisy to draw."""

Measure = Literal["dwell", "looked"]
MEASURES: dict[Measure, tuple[str, str]] = {
    "dwell": ("dwell_ms", "visible_ms"),
    "looked": ("looked", "shown"),
}


@dataclass(frozen=True)
class Page:
    """Pictures in a grid, and the looks at them. One keyframe is a page of one."""

    title: str
    shots: dict[int, str]
    """By place in the grid, from 0. A place that nobody saw is missing."""
    aspects: dict[str, float]
    columns: int
    looks: pd.DataFrame
    """In order of time within each visit. `place` says which picture each is on."""
    looks_elsewhere: int = 0
    """On shots that only people with other results for the same query were shown."""

    def of_participant(self, recording_id: str) -> "Page":
        return replace(self, looks=self.looks[self.looks["recording"] == recording_id])

    def heat(self, spread: float = DEFAULT_SPREAD, side_px: int = 64) -> dict[int, Floats]:
        """For each picture looked at, an image of dwell in ms. A look adds its duration at its centre."""
        points = self.looks[["picture_x", "picture_y", "dwell_ms"]].to_numpy(float)
        return {
            int(place): _heat(points[rows], self.aspects[self.shots[place]], spread, side_px)
            for place, rows in self.looks.groupby("place").indices.items()
        }

    def scanpaths(self, most: int | None = None) -> list[pd.DataFrame]:
        """The looks of each visit. Everyone's first visit comes before anyone's second."""
        visits = self.looks.drop_duplicates(VISIT)
        turns = visits.groupby("recording").cumcount().to_numpy()
        return [
            self.looks[self.looks["visit"] == visit]
            for visit in visits["visit"].iloc[turns.argsort(kind="stable")][:most]
        ]


class _Asked(NamedTuple):
    """All that a searcher chose about a page of results, as the table of queries has it."""

    type: str
    query: str
    shot: str
    evidence: str
    filters: str
    group_by: Any
    hide_seen: bool

    def plain(self) -> "_Asked":
        """Equal for two that differ only in spacing, letter case or the order of their filters."""
        return self._replace(
            query=" ".join(self.query.casefold().split()),
            evidence="" if self.type == "text" else " ".join(self.evidence.casefold().split()),
            filters="; ".join(sorted(self.filters.split("; "))),
        )

    def title(self) -> str:
        words = "" if self.query else json.loads(self.evidence or "{}").get("text")
        # A best-of set of filters is already named after them.
        filters = tuple(
            name
            for name in self.filters.split("; ")
            if name and (self.type != "best" or name not in self.query)
        )
        narrowing = Refinement(filters, self.hide_seen, self.group_by).phrases()
        return " · ".join(
            [query_title(self.type, self.query), *([f"“{words}”"] if words else []), *narrowing]
        )


class Attention:
    """Of one selection. Only the looks that count enter, as in every other measure."""

    def __init__(self, results: Tables) -> None:
        self.results = results
        wanted = [*VISIT, "participant", "topic", "shot", "onset_ms", "dwell_ms", "picture_x", "picture_y"]
        queries = results.queries
        asked = queries[list(_Asked._fields)].fillna("")
        pages = [_Asked(*row) for row in asked.to_numpy(object)]
        numbers: dict[_Asked, int] = {}
        self._visits = queries.assign(
            page=np.array([numbers.setdefault(page.plain(), len(numbers)) for page in pages], int),
            title=[page.title() for page in pages],
        )
        self._looks = self._with_visit(results.looks.loc[results.looks["counted"], wanted])
        self._looks["middle_ms"] = self._looks["onset_ms"] + self._looks["dwell_ms"] / 2
        self._exposures = self._with_visit(results.exposures)

    @cached_property
    def pages(self) -> pd.DataFrame:
        """A row for each different query whose results were on screen, those of most people first."""
        seen = self._visits.take(self._exposures["visit"].unique()).groupby("page")
        pages = seen.agg(
            title=("title", "first"), example=("shot", "first"), participants=("recording", "nunique")
        )
        pages["dwell_ms"] = self._looks.groupby("page")["dwell_ms"].sum().reindex(pages.index, fill_value=0)
        return pages.sort_values(["participants", "dwell_ms"], ascending=False).reset_index()

    def page(self, number: int) -> Page:
        """Everyone who made this query, on the commonest order of results and number of columns."""
        seen = self._exposures[self._exposures["page"] == number]
        visits = self._visits.take(seen["visit"].unique())
        orders = [tuple(self.results.ranking(*visit)) for visit in visits[VISIT].to_numpy(object)]
        usual = Counter(orders).most_common(1)[0][0]
        alike = seen[seen["visit"].isin(visits.index[[order == usual for order in orders]])]
        tiles = alike.drop_duplicates("rank").drop_duplicates("shot")
        shots = dict(zip((tiles["rank"] - 1).tolist(), tiles["shot"], strict=True))
        looks = self._looks[self._looks["page"] == number]
        places = looks["shot"].map({shot: place for place, shot in shots.items()})
        return Page(
            visits["title"].iloc[0],
            shots,
            {shot: self._aspect(shot) for shot in shots.values()},
            int(seen.groupby("columns")["visible_ms"].sum().idxmax()),
            looks[places.notna()].assign(place=places.dropna().astype(int)),
            int(places.isna().sum()),
        )

    def keyframe(self, shot: str) -> Page:
        """Every look at a shot, whichever query had brought it up."""
        looks = self._looks[self._looks["shot"] == shot]
        return Page("", {0: shot}, {shot: self._aspect(shot)}, 1, looks.assign(place=0))

    def moments(self, shot: str) -> pd.DataFrame:
        """A row for each visit in which the shot was looked at, longest dwell first.

        `t_ms` is the middle of the visit's first look at it.
        """
        looks = self._looks[self._looks["shot"] == shot]
        by_visit = looks.groupby("visit")
        moments = by_visit.agg(
            t_ms=("middle_ms", "min"), looks=("shot", "size"), dwell_ms=("dwell_ms", "sum")
        )
        moments = moments.join(self._visits[["recording", "participant", "topic", "title"]])
        return moments.sort_values("dwell_ms", ascending=False, ignore_index=True)

    @cached_property
    def column_counts(self) -> list[int]:
        """The widths of grid that people had, the commonest first."""
        times_ms = self._exposures.groupby("columns")["visible_ms"].sum()
        return [int(count) for count in times_ms.sort_values(ascending=False).index]

    def by_rank(self, measure: Measure = "dwell", query_type: str = "") -> pd.DataFrame:
        """Indexed by rank. See `_rates`."""
        return _rates(self._of_type(query_type), ["rank"], measure)

    def by_position(self, columns: int, measure: Measure = "dwell", query_type: str = "") -> pd.DataFrame:
        """Indexed by row and column. Grids of another width are left out: their places lie elsewhere."""
        seen = self._of_type(query_type)
        seen = seen[seen["columns"] == columns]
        row, column = np.divmod(seen["rank"] - 1, columns)
        return _rates(seen.assign(row=row + 1, column=column + 1), ["row", "column"], measure)

    def _of_type(self, query_type: str) -> pd.DataFrame:
        """Without the trials that have no gaze, in which everything would seem to be ignored."""
        trials, visits = self.results.analysed_trials, self._visits
        wanted = visits["trial"].isin(trials.loc[trials["fixations"] > 0, "trial"])
        wanted &= visits["type"] == query_type if query_type else True
        seen = self._exposures[["visit", "person", "rank", "columns", "visible_ms", "dwell_ms"]]
        return seen[wanted.to_numpy()[seen["visit"]]]

    def _with_visit(self, table: pd.DataFrame) -> pd.DataFrame:
        """Numbers are much quicker to group by than ids."""
        visits = pd.MultiIndex.from_frame(self._visits[VISIT]).get_indexer(
            pd.MultiIndex.from_frame(table[VISIT])
        )
        table, visits = table[visits >= 0], visits[visits >= 0]
        people = pd.factorize(self._visits["recording"])[0]
        return table.assign(visit=visits, page=self._visits["page"].to_numpy()[visits], person=people[visits])

    def _aspect(self, shot: str) -> float:
        collection = self.results.collection
        try:
            return UNKNOWN_ASPECT if collection is None else keyframe_aspect(collection, shot)
        except (*EXPECTED_ERRORS, KeyError):
            return UNKNOWN_ASPECT


def _rates(seen: pd.DataFrame, place: list[str], measure: Measure) -> pd.DataFrame:
    """`rate` is the mean of the participants' own rates, and `low` to `high` its 95% t interval.

    `dwell` is dwell over time visible. `looked` is the share of showings with a look.
    """
    showings = seen.groupby(["person", "visit", *place])[["visible_ms", "dwell_ms"]].sum()
    own = showings.assign(shown=1, looked=showings["dwell_ms"] > 0).groupby(["person", *place]).sum()
    part, whole = MEASURES[measure]
    rates = (own[part] / own[whole]).groupby(place).agg(rate="mean", error="sem", participants="size")
    rates = rates.join(own.groupby(place)[["shown", "visible_ms"]].sum())
    margin = rates.pop("error") * stdtrit(rates["participants"].to_numpy(float) - 1, 0.975)
    rates = rates.assign(low=(rates["rate"] - margin).clip(0), high=(rates["rate"] + margin).clip(upper=1))
    return rates[rates["shown"] >= RARELY_SHOWN * rates["shown"].max()]


def _heat(points: Floats, aspect: float, spread: float, side_px: int) -> Floats:
    def along(centres: Floats, extent: float) -> Floats:
        count = max(1, round(side_px * extent))
        return np.exp(-0.5 * (((np.arange(count)[:, None] + 0.5) / count - centres) * extent / spread) ** 2)

    x, y, dwell_ms = points.T
    return (along(y, min(1, 1 / aspect)) * dwell_ms) @ along(x, min(1, aspect)).T
