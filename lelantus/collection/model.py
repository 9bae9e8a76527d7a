"""The values that pass in and out of a collection."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Shot:
    id: str
    video: Path
    video_id: str
    start_s: float
    end_s: float
    keyframe_s: float
    is_image: bool


class FeaturePin(BaseModel):
    """A version of a feature set, and how many shots it had described."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: int
    rows: int


class Snapshot(BaseModel):
    """What is searchable at one moment. Later changes to the collection do not show through it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    revision: int
    token: str
    """Drawn at random for the revision, so it tells apart collections, and copies that have diverged."""
    shots: int
    features: dict[str, FeaturePin] = {}
    annotations: dict[str, int] = {}
    """The published version of each source."""
