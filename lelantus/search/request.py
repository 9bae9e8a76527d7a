"""What a searcher asks for, and the switches that say how it is answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class SearchSettings(BaseModel):
    """A source of evidence that a collection lacks is left out, whatever its switch says."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    all_text: bool = Field(True, description="Search every transcript, translation and on-screen text")
    embeddings: bool = Field(True, description="Match pictures by meaning; off, examples use MPEG-7 alone")
    fusion: bool = Field(True, description="Fuse all evidence, with weights for the query's class")
    matched_concepts: bool = Field(True, description="Use the concepts and objects that the query names")
    context_analysis: bool = Field(False, description="Add the concepts that the first results share")
    pseudo_feedback: bool = Field(False, description="Add words from the first results")
    person_x: bool = Field(True, description="For a named person, favour faces over anchors and graphics")
    stacking: bool = Field(False, description="For a named person, also weigh the neighbouring shots")
    temporal: bool = Field(True, description="Queries such as “a horse, then a map”")
    translation_models: tuple[str, ...] = Field(
        (), description="Models that translate keywords, each as MODEL or, for T5, MODEL:LANGUAGE"
    )


@dataclass(frozen=True)
class Request:
    """Any mix of evidence. With filters alone, the shots that pass them come best first."""

    text: str = ""
    keywords: tuple[str, ...] = ()
    """Further words, in any language, that are matched against text only."""
    shots: tuple[str, ...] = ()
    """Examples from the collection."""
    images: tuple[Path | bytes, ...] = ()
    """Examples from outside: files, or the content of one."""
    faces: tuple[str, ...] = ()
    """Shots whose largest face shows the wanted person."""
    feedback: Mapping[str, float] = field(default_factory=dict)
    """Shots known to be relevant (up to 1) or not (down to -1)."""
    filters: tuple[str, ...] = ()
    exclude: frozenset[str] = frozenset()
    group_by: Literal["video", "story"] | None = None
    limit: int = 1000
