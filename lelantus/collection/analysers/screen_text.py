"""What is written in each keyframe: titles, captions, slides and signs."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lelantus.collection.analysers.base import keyframes
from lelantus.collection.analysers.video_text import Found, Read, VideoTextAnalyser
from lelantus.collection.model import Shot
from lelantus.collection.reader import Collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError

if TYPE_CHECKING:
    from lelantus.collection.models.ocr import TextReader

PACKAGED_MODEL = "PP-OCRv6"
SETTING = "LELANTUS_OCR_MODELS"
"""Further recognition models, for scripts that the packaged one lacks."""
SOURCE = "ocr"
SHARP_SIDE_PX = 1280
SMALL_LINE_PX = 20
MAX_DIFFERENCE = 12
"""In levels of 255, between a keyframe and the same picture read again from its file."""


class ScreenText(VideoTextAnalyser):
    name = "screen-text"
    gain = "Words find the titles, captions, slides and signs that are written in the picture."
    packages = ("rapidocr",)
    cost = 1.5

    def model(self, collection: Collection) -> str:
        if (setting := os.environ.get(SETTING)) is None:
            return self.recorded_model(collection) or PACKAGED_MODEL
        further = [str(Path(name).resolve()) for name in setting.split(os.pathsep) if name]
        return " + ".join([PACKAGED_MODEL, *further])

    def effort(self, last_shot: Shot, shots: int) -> float:
        return shots

    def reader(self, model: str) -> Read:
        from lelantus.collection.models.ocr import TextReader

        return partial(_read_shots, TextReader([Path(name) for name in model.split(" + ")[1:]]))

    def store(self, writer: Writer, video: int, found: Found) -> None:
        writer.set_screen_text(video, SOURCE, found)


def _read_shots(
    reader: "TextReader",
    collection: Collection,
    shots: list[Shot],
    found: Found,
    report: Callable[[float], None],
) -> None:
    """Adds each shot's lines. Most have none, and cost one look at their keyframe."""
    for shot in shots[len(found) :]:
        (picture,) = keyframes(collection, collection.rows([shot.id]))
        boxes = reader.find(picture)
        heights_px = np.linalg.norm(boxes[:, 3] - boxes[:, 0], axis=1)
        if (heights_px < SMALL_LINE_PX).any() and (
            sharp := _sharper(shot, picture, shots[-1].end_s)
        ) is not None:
            picture, boxes = sharp, reader.find(sharp)
        found.append(reader.read(picture, boxes))
        report(len(found) / len(shots))


def _sharper(shot: Shot, keyframe: np.ndarray, length_s: float) -> np.ndarray | None:
    """The keyframe from its file, if that is larger, and is still there and the same."""
    import av
    import cv2

    from lelantus.collection.matching import difference
    from lelantus.collection.pictures import KEYFRAME_SIDE_PX, read_picture
    from lelantus.collection.seeking import picture_at

    if max(keyframe.shape) < KEYFRAME_SIDE_PX:
        return None
    try:
        if shot.is_image:
            sharp: np.ndarray | None = read_picture(shot.video, SHARP_SIDE_PX)
        else:
            sharp = picture_at(shot.video, shot.keyframe_s, length_s, SHARP_SIDE_PX)
    except (UserError, OSError, av.FFmpegError):
        return None
    if sharp is None or sharp.size <= keyframe.size:
        return None
    shrunk = cv2.resize(sharp, keyframe.shape[1::-1], interpolation=cv2.INTER_AREA)
    return sharp if difference(shrunk, keyframe) < MAX_DIFFERENCE else None


ANALYSER = ScreenText()
