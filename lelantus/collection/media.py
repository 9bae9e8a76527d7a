"""What a worker returns for one file. Light to import, as every worker does."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Cue(NamedTuple):
    start_s: float
    end_s: float
    text: str


class Spans(NamedTuple):
    """Where a video's shots start and end, in order of their starts. They may overlap, or leave gaps."""

    limits: list[tuple[float, float]]
    in_frames: bool = False
    """Otherwise in seconds."""


@dataclass(frozen=True)
class Failure:
    cause: str


@dataclass(frozen=True)
class DescribedShot:
    start_s: float
    end_s: float
    keyframe_s: float
    jpeg: bytes
    features: dict[str, np.ndarray]


@dataclass(frozen=True)
class Media:
    video_id: str
    is_image: bool
    shots: Sequence[DescribedShot]
    subtitles: dict[str, list[Cue]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def video_id_of(path: Path, still_working: Callable[[], None] = lambda: None) -> str:
    """From the content alone. The letter keeps a spreadsheet from reading it as a number."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1024**2):
            digest.update(block)
            still_working()
    return f"v{digest.hexdigest()[:16]}"
