"""One source of evidence about shots, and the state of the collection that a query sees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.search.request import SearchSettings

Score = Callable[[np.ndarray], np.ndarray]
"""From rows to a value for each, which must not depend on the other rows. 0 says nothing either way."""
Find = Callable[[int, np.ndarray | None], np.ndarray]
"""From a count and the shots allowed (None for all) to the rows worth scoring."""

FIRST = "first"
"""The name of evidence that puts a shot ahead of all that lack it. Its weight is not learnt."""
NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Evidence:
    name: str
    """Of its weight."""
    label: str
    score: Score
    find: Find | None = None
    """None for evidence that only reorders what other evidence found."""


@dataclass
class Scope:
    """Lasts for one query, on one thread."""

    collection: Collection
    snapshot: Snapshot
    settings: SearchSettings
    notes: list[str] = field(default_factory=list)
    _read: dict[str, list[tuple[np.ndarray, np.ndarray]]] = field(default_factory=dict)

    def reach(self, feature_set: str) -> int:
        """How many of the first shots the set describes."""
        pin = self.snapshot.features.get(feature_set)
        return pin.rows if pin else 0

    @property
    def has_embeddings(self) -> bool:
        return self.settings.embeddings and self.reach("embedding") > 0

    def features(self, feature_set: str, rows: np.ndarray) -> np.ndarray:
        return self.collection.features_at(feature_set, self.snapshot, rows)

    def around(self, rows: np.ndarray, steps: Sequence[int]) -> np.ndarray:
        """For each row, the rows these steps away, or -1 where that leaves its video."""
        spans, around = self.collection.video_spans(rows), rows[:, None] + np.array(steps)
        return np.where((around >= spans[:, :1]) & (around < spans[:, 1:]), around, -1)

    def over(self, feature_set: str, score: Callable[[np.ndarray], np.ndarray]) -> Score:
        """Scores rows by their features, and gives 0 to those that the set has not reached.

        Reading a wide row costs more than scoring it many times, so each is read once for the whole query.
        """

        def of_rows(rows: np.ndarray) -> np.ndarray:
            values, left = np.zeros(len(rows)), rows < self.reach(feature_set)
            blocks = self._read.setdefault(feature_set, [])
            unread = np.setdiff1d(rows[left], np.concatenate([NO_ROWS, *(read for read, _ in blocks)]))
            if len(unread):
                blocks.append((unread, self.features(feature_set, unread)))
            for read, matrix in blocks:
                at = np.minimum(np.searchsorted(read, rows), len(read) - 1)
                if (here := read[at] == rows).any():
                    values[here] = score(matrix)[at[here]]
            return values

        return of_rows


def listed(rows: Sequence[int] | np.ndarray, values: float | np.ndarray = 1.0) -> Score:
    """These values for these rows, the highest where a row is repeated, and 0 for any other."""
    known, slots = np.unique(np.asarray(rows, np.int64), return_inverse=True)
    highest = np.full(len(known) + 1, -np.inf)
    np.maximum.at(highest, slots, values)

    def of_rows(wanted: np.ndarray) -> np.ndarray:
        at = np.searchsorted(known, wanted)
        return np.where(np.append(known, -1)[at] == wanted, highest[at], 0.0)

    return of_rows


def just(rows: Sequence[int] | np.ndarray) -> Find:
    return lambda count, allowed: np.asarray(rows, np.int64)


def highest(values: np.ndarray, count: int, allowed: np.ndarray | None) -> np.ndarray:
    """The allowed rows with the highest values, which may be few and distinct, or many and tied."""
    rows = np.arange(len(values)) if allowed is None else np.flatnonzero(allowed[: len(values)])
    if len(rows) <= count:
        return rows
    values = values if allowed is None else values[rows]
    lowest = np.partition(values, -count)[-count]
    return rows[
        np.concatenate([np.flatnonzero(values > lowest), np.flatnonzero(values == lowest)[:count]])[:count]
    ]
