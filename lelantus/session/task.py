"""What a searcher is asked to do, and what they may do it with."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from lelantus.session.geometry import DEFAULT_TILE_PX, MAX_TILE_PX, MIN_TILE_PX


class Features(BaseModel):
    """The switches that a study's conditions set."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text_search: bool = Field(True, description="Text search")
    similar: bool = Field(True, description="Click a keyframe for similar shots")
    video: bool = Field(True, description="All shots of a video")
    neighbours: bool = Field(True, description="Neighbouring shots with their transcript")
    playback: bool = Field(True, description="Playback")
    resize_tiles: bool = Field(True, description="The participant may change the tile size")
    tile_px: int = Field(DEFAULT_TILE_PX, ge=MIN_TILE_PX, le=MAX_TILE_PX, description="Tile width (px)")
    show_gaze: bool = Field(False, description="The participant sees their own gaze")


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
