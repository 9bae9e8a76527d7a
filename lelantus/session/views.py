"""The results that each kind of query gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lelantus.collection import Collection
from lelantus.search import Request, Searcher
from lelantus.session.queries import RAPID_TYPES, Query

NEIGHBOUR_RADIUS = 6
RAPID_DEPTH = 5000
"""How far down a ranking RSVP and manual browsing can go, as in the Informedia paper."""
ALL_SEEN = "You have seen every shot that matches. Stop hiding seen shots to have them back."


@dataclass(eq=False)
class View:
    """A query's results, and the searcher's place in them, which back and forward return to."""

    query: Query
    shot_ids: Sequence[str]
    note: str = ""
    """Why there is nothing to show."""
    moments_s: Mapping[str, float] = field(default_factory=dict)
    groups: Mapping[str, str] = field(default_factory=dict)
    why: Callable[[str], list[tuple[str, float]]] | None = None
    scroll_px: int = 0
    current: int = 0

    @property
    def heading(self) -> str:
        return self.query.heading

    @property
    def role(self) -> str:
        return "neighbour" if self.query.type == "neighbours" else "result"

    @property
    def request(self) -> Request | None:
        """All that the searcher was asked. None where shots are listed and not ranked."""
        return _request(self.query)


def run_query(query: Query, before: View | None, collection: Collection, searcher: Searcher) -> View:
    """Changes nothing, so a window can call it on another thread. `before` was on view when it was asked."""
    request = _request(query)
    if query.type in RAPID_TYPES and before:
        return _deepened(query, before, searcher)
    if request is not None:
        ranking = searcher.search(request)
        return View(query, ranking.shot_ids, ranking.note, ranking.moments_s, ranking.groups, ranking.why)
    if query.shot is None:
        note = "This collection is empty. Add videos or images to it."
        shots = _AllBut(collection, query.hidden) if query.hidden else collection.shot_ids()
        return View(query, shots, "" if shots else ALL_SEEN if query.hidden else note)
    if query.type == "video":
        shot_ids = list(collection.video_shot_ids(query.shot))
    else:
        shot_ids = list(collection.neighbour_ids(query.shot, NEIGHBOUR_RADIUS))
    return View(query, shot_ids, current=shot_ids.index(query.shot))


class _AllBut(Sequence[str]):
    """The collection less some shots, without ever listing it."""

    def __init__(self, collection: Collection, hidden: frozenset[str]) -> None:
        self._collection = collection
        rows = np.sort(collection.rows(hidden))
        self._kept_before = rows - np.arange(len(rows))
        self._places = range(len(collection) - len(rows))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        places = np.array(self._places[index], np.int64, ndmin=1)
        shots = self._collection.ids_at(places + np.searchsorted(self._kept_before, places, "right"))
        return shots if isinstance(index, slice) else shots[0]


def _request(query: Query) -> Request | None:
    evidence, refinement = query.evidence, query.refinement
    if evidence is None:
        return None
    return replace(
        evidence,
        filters=tuple(dict.fromkeys(evidence.filters + refinement.filters)),
        exclude=evidence.exclude | query.hidden,
        group_by=refinement.group_by,
    )


def _deepened(query: Query, before: View, searcher: Searcher) -> View:
    """The results in the order that they had, and then more of the same ranking."""
    start = before.current if before.query.type == "browse" else 0
    shots, request = list(before.shot_ids[start : start + RAPID_DEPTH]), _request(query)
    if request is not None and len(shots) >= request.limit:
        shots += searcher.search(replace(request, limit=RAPID_DEPTH)).shot_ids
    unseen = [shot for shot in dict.fromkeys(shots) if shot not in query.hidden]
    return View(query, unseen[:RAPID_DEPTH], "" if unseen else ALL_SEEN, before.moments_s)
