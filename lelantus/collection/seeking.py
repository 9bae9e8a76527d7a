"""A video's frames from a given moment, on the same clock as its shots."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from lelantus.collection.frames import upright_picture
from lelantus.collection.video import Decoder, open_video

SEEK_MARGINS_S = (0, 3, 30)
"""Files with no index land after the moment asked for, so seeking is tried from further back."""
MAX_LENGTH_ERROR_S = 2
"""A file that misstates its length by more was joined from parts, whose time stamps repeat."""

Frames = Iterator[tuple[av.VideoFrame, float, float]]


def from_beginning(container: Any) -> Frames:
    return _decoder(container).frames()


def seek(container: Any, start_s: float, length_s: float) -> Frames | None:
    """The frames from a little before `start_s`, or None where only decoding from the beginning finds it."""
    decoder = _decoder(container)
    if decoder.clock_may_restart and abs(decoder.stated_length_s - length_s) > MAX_LENGTH_ERROR_S:
        return None
    next(decoder.frames(), None)  # The first frame names the encoder, whose quirks the decoder must know.
    for from_s in (start_s - margin_s for margin_s in SEEK_MARGINS_S if margin_s < start_s):
        with suppress(av.FFmpegError):
            container.seek((container.start_time or 0) + int(from_s * av.time_base))
            frames = decoder.frames()
            first = next(frames, None)
            if first and (first[0].pts, first[0].dts) != (None, None) and first[1] <= start_s + 0.001:
                return chain([first], frames)
    return None


def picture_at(path: Path, time_s: float, length_s: float, side_px: int) -> np.ndarray | None:
    """In RGB, no larger than `side_px`. None if it would take a long decode to reach."""
    with open_video(path) as sought, open_video(path) as whole:
        frames = seek(sought, time_s, length_s) if time_s else None
        if frames is None and time_s > SEEK_MARGINS_S[-1]:
            return None
        decoder = _decoder(whole)
        for frame, _, end_s in frames or decoder.frames():
            if end_s > time_s + 0.001:
                width = frame.width * float(decoder.stream.sample_aspect_ratio or 1)
                scale = min(1, side_px / max(width, frame.height))
                width, height = (max(1, round(side * scale)) for side in (width, frame.height))
                return upright_picture(frame, int(width), height, VideoReformatter())
    return None


def _decoder(container: Any) -> Decoder:
    return Decoder(container, 2, lambda _: None)
