"""What a searcher is asked to do, and what they may do it with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from lelantus.search.request import SearchSettings
from lelantus.session.geometry import DEFAULT_TILE_PX, MAX_TILE_PX, MIN_TILE_PX

Preset = Literal["standard", "lelantus", "informedia", "everything"]
_TOOLS = ("filters", "hide_seen", "grouping", "best_of", "automatic", "rsvp", "manual_browsing")


class Features(SearchSettings):
    """The switches that a study's conditions set. Those that are not given come from the preset."""

    preset: Preset = "standard"
    text_search: bool = Field(True, description="Text search")
    similar: bool = Field(True, description="Click a keyframe for similar shots")
    image_search: bool = Field(False, description="Search by an image file, dropped or pasted")
    face_search: bool = Field(False, description="Search for a face")
    feedback: bool = Field(False, description="More shots like those in the basket")
    best_of: bool = Field(False, description="Best-of sets for concepts and people")
    automatic: bool = Field(False, description="The topic's automatic run")
    filters: bool = Field(False, description="Filters for concepts, camera motion and qualities")
    hide_seen: bool = Field(False, description="Hiding shots already seen")
    grouping: bool = Field(False, description="Grouping by video or story")
    explain: bool = Field(False, description="Why a result ranks where it does")
    video: bool = Field(True, description="All shots of a video")
    neighbours: bool = Field(True, description="Neighbouring shots with their transcript")
    playback: bool = Field(True, description="Playback")
    rsvp: bool = Field(False, description="Rapid serial presentation (RSVP)")
    manual_browsing: bool = Field(False, description="Manual browsing in pages, with a key for each tile")
    maybe: bool = Field(False, description="Submitting a shot as “maybe”")
    gaze_rerank: bool = Field(False, description="Gaze re-ranks the results not yet shown")
    gaze_strip: bool = Field(False, description="A strip of shots that gaze suggests")
    gaze_evidence: bool = Field(
        True, description="Assistance uses gaze; off, clicks alone drive it, as a control"
    )
    show_gaze: bool = Field(False, description="The participant sees their own gaze")
    resize_tiles: bool = Field(True, description="The participant may change the tile size")
    tile_px: int = Field(DEFAULT_TILE_PX, ge=MIN_TILE_PX, le=MAX_TILE_PX, description="Tile width (px)")
    rsvp_start_ms: int = Field(400, ge=100, le=2000, description="RSVP: time a frame at the start (ms)")
    rsvp_fastest_ms: int = Field(
        100,
        ge=100,
        le=2000,
        description="RSVP: shortest frame (ms)",
    )
    rsvp_reaction_ms: int = Field(600, ge=0, le=2000, description="RSVP: how far a mark reaches back (ms)")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, values: Any) -> Any:
        return PRESETS.get(str(values.get("preset")), {}) | values if isinstance(values, dict) else values

    @property
    def search_settings(self) -> SearchSettings:
        return SearchSettings(**self.model_dump(include=set(SearchSettings.model_fields)))

    @property
    def gaze_assistance(self) -> bool:
        return self.gaze_rerank or self.gaze_strip

    @property
    def rapid_browsing(self) -> bool:
        return self.rsvp or self.manual_browsing

    @property
    def has_tools(self) -> bool:
        """Whether the window needs its second bar."""
        return any(getattr(self, name) for name in _TOOLS)

    def departures(self) -> dict[str, Any]:
        """The switches that differ from the preset's."""
        preset = Features.model_validate({"preset": self.preset})
        return {name: value for name, value in self if value != getattr(preset, name)}


def _on(names: str) -> dict[str, bool]:
    return dict.fromkeys(names.split(), True)


_INFORMEDIA = _on(
    "image_search face_search best_of automatic filters hide_seen grouping rsvp manual_browsing maybe"
)
PRESETS: dict[str, dict[str, bool]] = {
    "standard": {},
    "lelantus": {name: False for name, field in SearchSettings.model_fields.items() if field.default is True},
    "informedia": _INFORMEDIA | {"embeddings": False, "temporal": False, "context_analysis": True},
    "everything": _INFORMEDIA | _on("feedback explain gaze_rerank gaze_strip"),
}
PRESET_TITLES = {
    "standard": "Standard",
    "lelantus": "LELANTUS, as in the gaze paper",
    "informedia": "Informedia",
    "everything": "Everything",
}
GROUPS = {
    "Asking": ("text_search", "similar", "image_search", "face_search", "feedback", "best_of", "automatic"),
    "Narrowing": ("filters", "hide_seen", "grouping", "explain"),
    "Browsing": ("video", "neighbours", "playback", "rsvp", "manual_browsing", "maybe", "resize_tiles"),
    "Gaze": ("gaze_rerank", "gaze_strip", "gaze_evidence", "show_gaze"),
    "Ranking": tuple(name for name, field in SearchSettings.model_fields.items() if field.annotation is bool),
}
"""Every switch, as menus and the designer list them."""


@dataclass(frozen=True)
class Task:
    """The default is free search: no topic and no time limit."""

    trial: int = 1
    topic: str | None = None
    text: str = ""
    examples: tuple[Path, ...] = ()
    duration_s: float | None = None
    condition: str | None = None
    tutorial: bool = False
    features: Features = field(default_factory=Features)
