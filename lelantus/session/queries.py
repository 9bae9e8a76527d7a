"""The kinds of query, as they are asked, logged and read back."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from lelantus.search.request import Request
from lelantus.session.task import Features

QueryType = Literal[
    "browse",
    "text",
    "similar",
    "video",
    "neighbours",
    "image",
    "face",
    "best",
    "automatic",
    "feedback",
    "refine",
    "rapid",
    "pages",
]
"""`refine` asks a query again, narrowed otherwise. `rapid` is an RSVP run, `pages` manual browsing."""
AUTONOMOUS_TYPES = ("browse", "text", "image", "best", "automatic", "rapid")
"""Each of these starts a subsession."""
RAPID_TYPES = ("rapid", "pages")


@dataclass(frozen=True)
class Refinement:
    """How results are narrowed and arranged. It holds from one query to the next."""

    filters: tuple[str, ...] = ()
    hide_seen: bool = False
    group_by: Literal["video", "story"] | None = None

    def within(self, features: Features) -> "Refinement":
        return Refinement(
            self.filters if features.filters else (),
            self.hide_seen and features.hide_seen,
            self.group_by if features.grouping else None,
        )

    def phrases(self) -> list[str]:
        grouping = [f"grouped by {self.group_by}"] if self.group_by else []
        return [*self.filters, *["seen shots hidden"] * self.hide_seen, *grouping]


@dataclass(frozen=True)
class Query:
    number: int
    """Unique within a recording."""
    type: QueryType
    subsession: int
    """The number of the autonomous query that this one follows from."""
    text: str = ""
    shot: str | None = None
    heading: str = ""
    evidence: Request | None = None
    """What is looked for, before refinement. None where shots are listed and not ranked."""
    refinement: Refinement = Refinement()
    hidden: frozenset[str] = field(default=frozenset(), repr=False)
    """The shots that count as seen, if those are hidden. The layouts hold them, so the log does not."""

    def logged(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "query": self.number,
            "type": self.type,
            "subsession": self.subsession,
            "text": self.text,
            "shot": self.shot,
            "heading": self.heading,
        }
        if self.evidence is not None:
            data["evidence"] = logged_evidence(self.evidence)
        return data | {name: value for name, value in asdict(self.refinement).items() if value}

    @classmethod
    def from_log(cls, data: Mapping[str, Any], images: Mapping[str, bytes]) -> "Query":
        return cls(
            data["query"],
            data["type"],
            data["subsession"],
            data["text"],
            data["shot"],
            data.get("heading", ""),
            _read_evidence(data["evidence"], images) if "evidence" in data else None,
            Refinement(tuple(data.get("filters", ())), data.get("hide_seen", False), data.get("group_by")),
        )


def promoted(shot_ids: Sequence[str], start: int, shots: Sequence[str]) -> list[str]:
    moved = set(shots)
    return [*shot_ids[:start], *shots, *(shot for shot in shot_ids[start:] if shot not in moved)]


def image_name(jpeg: bytes) -> str:
    return f"{hashlib.sha256(jpeg).hexdigest()[:16]}.jpg"


def logged_evidence(evidence: Request) -> dict[str, Any]:
    """An outside image is named here, and stored in an event of its own."""
    blank = Request()
    values = {each.name: getattr(evidence, each.name) for each in fields(Request)}
    return {
        name: {
            "images": [
                image_name(each) if isinstance(each, bytes) else str(each) for each in evidence.images
            ],
            "exclude": sorted(evidence.exclude),
            "feedback": dict(evidence.feedback),
        }.get(name, value)
        for name, value in values.items()
        if value != getattr(blank, name)
    }


def _read_evidence(data: Mapping[str, Any], images: Mapping[str, bytes]) -> Request:
    values: dict[str, Any] = {
        name: tuple(each) if isinstance(each, list) else each for name, each in data.items()
    }
    values["images"] = tuple(images.get(name) or Path(name) for name in data.get("images", ()))
    values["exclude"] = frozenset(data.get("exclude", ()))
    return Request(**values)
