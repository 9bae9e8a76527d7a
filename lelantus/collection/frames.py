"""Decoded frames as thumbnails for the cut detector, and as pictures to show."""

from collections.abc import Callable
from functools import partial

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from lelantus.collection.cuts import THUMBNAIL_SIZE
from lelantus.collection.pictures import keyframe_size

MAX_HELD_PIXELS = 1280 * 720
_PLANAR = {f"yuv{full}{layout}p" for full in ("", "j") for layout in (420, 422, 444)}


def _to_rgb(luma_gain: float, chroma_gain: float, black: int) -> np.ndarray:
    matrix = np.array([[1, 0, 1.402], [1, -0.344, -0.714], [1, 1.772, 0]])
    matrix *= (luma_gain, chroma_gain, chroma_gain)
    return np.column_stack([matrix, -matrix @ (black, 128, 128)])


_FULL_RANGE, _VIDEO_RANGE = _to_rgb(1, 1, 0), _to_rgb(255 / 219, 255 / 224, 16)


class FrameScaler:
    def __init__(self, pixel_aspect: float) -> None:
        self.pixel_aspect = pixel_aspect
        self._sampler = VideoReformatter()
        self._grey_sampler = VideoReformatter()
        self._scaler = VideoReformatter()

    def thumbnail(self, frame: av.VideoFrame) -> np.ndarray:
        """Samples the decoder's own planes, so it costs about the same whatever the frame's size."""
        width, height = THUMBNAIL_SIZE
        if not (planes := _planes(frame)):
            grid = self._sampler.reformat(
                frame, 3 * width, 3 * height, "rgb24", interpolation="POINT", threads=1
            )
            return cv2.resize(grid.to_ndarray(), THUMBNAIL_SIZE, interpolation=cv2.INTER_AREA)
        planes[0] = cv2.resize(planes[0], (2 * width, 2 * height))
        small = cv2.merge([cv2.resize(plane, THUMBNAIL_SIZE) for plane in planes])
        return cv2.transform(small, _FULL_RANGE if frame.color_range == ColorRange.JPEG else _VIDEO_RANGE)

    def grey(self, frame: av.VideoFrame, width: int, height: int) -> np.ndarray:
        """Averages more samples than a thumbnail does, since aliasing would look like motion."""
        if not (planes := _planes(frame)):
            return self._grey_sampler.reformat(
                frame, width, height, "gray", interpolation="AREA", threads=1
            ).to_ndarray()
        luma = planes[0]
        for factor in (4, 2, 1) if frame.width > 6 * width else (2, 1):
            luma = cv2.resize(luma, (factor * width, factor * height))
        return luma

    def hold(self, frame: av.VideoFrame) -> Callable[[], np.ndarray]:
        """Keep a frame that may become a keyframe. Few do, so only those too large to keep are scaled now."""
        if frame.width * frame.height <= MAX_HELD_PIXELS:
            return partial(self._keyframe, frame)
        return self._keyframe(frame).view

    def _keyframe(self, frame: av.VideoFrame) -> np.ndarray:
        width, height = keyframe_size(frame.width * self.pixel_aspect, frame.height)
        return upright_picture(frame, width, height, self._scaler)


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    """Luma and chroma without a copy, or nothing if the frame is laid out otherwise."""
    planes = frame.planes
    if frame.format.name not in _PLANAR or planes[0].line_size < 0:
        return []
    return [
        np.ndarray((plane.height, plane.width), np.uint8, plane, strides=(plane.line_size, 1))  # type: ignore[arg-type]
        for plane in planes
    ]


def upright_picture(frame: av.VideoFrame, width: int, height: int, scaler: VideoReformatter) -> np.ndarray:
    """In RGB, scaled to this size and then turned as the file asks."""
    rows = frame.height if frame.interlaced_frame else height
    picture: np.ndarray = scaler.reformat(
        frame, width, rows, "rgb24", interpolation="AREA", threads=1
    ).to_ndarray()
    if frame.interlaced_frame:  # One field is one instant; both together show combs or ghosts.
        picture = cv2.resize(picture[::2], (width, height), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))
