"""The kinds of query, and the results that each gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from lelantus.collection import Collection
from lelantus.search import Searcher

QueryType = Literal["browse", "text", "similar", "video", "neighbours"]
AUTONOMOUS_TYPES = ("browse", "text")
"""These depend on no earlier result, so each starts a subsession."""
NEIGHBOUR_RADIUS = 6


@dataclass(frozen=True)
class Query:
    number: int
    """Unique within a recording."""
    type: QueryType
    subsession: int
    """The number of the autonomous query that this one follows from."""
    text: str = ""
    shot: str | None = None


@dataclass
class View:
    """A query's results, and the searcher's place in them, which back and forward return to."""

    query: Query
    shot_ids: Sequence[str]
    heading: str
    note: str = ""
    """Why there is nothing to show."""
    moments_s: Mapping[str, float] = field(default_factory=dict)
    scroll_px: int = 0
    current: int = 0

    @property
    def role(self) -> str:
        return "neighbour" if self.query.type == "neighbours" else "result"


def run_query(query: Query, collection: Collection, searcher: Searcher) -> View:
    """Changes nothing, so a window can call it on another thread."""
    if query.type == "text":
        ranking = searcher.text(query.text)
        quoted = query.text if set(query.text) & set('"“”„') else f"“{query.text}”"
        return View(query, ranking.shot_ids, f"Results for {quoted}", ranking.note, ranking.moments_s)
    if query.shot is None:
        note = "This collection is empty. Add videos or images to it."
        return View(query, collection.shot_ids(), "All shots", "" if len(collection) else note)
    video_name = collection.shot(query.shot).video.name
    if query.type == "similar":
        ranking = searcher.similar(query.shot)
        return View(query, ranking.shot_ids, f"Similar to a shot of {video_name}", ranking.note)
    if query.type == "video":
        shot_ids, heading = list(collection.video_shot_ids(query.shot)), f"All shots of {video_name}"
    else:
        shot_ids = list(collection.neighbour_ids(query.shot, NEIGHBOUR_RADIUS))
        heading = f"Before and after, in {video_name}"
    return View(query, shot_ids, heading, current=shot_ids.index(query.shot))
