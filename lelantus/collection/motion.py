"""Following the camera through a video's frames, by optical flow and by the codec's motion vectors."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.frame import PictureType

from analysis.motion import DIRECTIONS, FIT, fit_camera, shot_probabilities
from lelantus.collection.flow import SIDE_PX, FlowPicture, texture_weights
from lelantus.collection.frames import FrameScaler
from lelantus.collection.matching import difference
from lelantus.collection.qualities import to_row

FLOW_STEPS = ((0.03, 0.35), (0.075, 0.2), (0.39, 0.05), (0.79, 0))
"""After so many seconds, flow is due if the picture has changed by this share of its contrast."""
FLOW_NOISE_PX = 0.06
VECTOR_STEP_S = 0.15
FLAT_BLOCK_WEIGHT = 0.3
EXPOSURE_STEP = 0.4
POINTS = 112
BATCH = 48
TRANSITION_S = 0.2

_SPREAD = (np.arange(POINTS) + np.arange(POINTS) * 0.618034 % 1) / POINTS
"""Picks from a raster that, unlike a stride, never line up in one column."""

Vectors = tuple[np.ndarray, np.ndarray, np.ndarray, float]
"""For a batch, rows of points, moves and weights, and the noise, in a flow picture's pixels."""


class _Blocks(NamedTuple):
    vectors: np.ndarray
    texture: np.ndarray
    brightening: float


class _Track:
    """One method's fits. They are made in batches, as one takes NumPy nearly as long as many."""

    def __init__(self, gather: Callable[[list], Vectors], fit: Callable[[Vectors], np.ndarray]) -> None:
        self._gather, self._fit = gather, fit
        self._samples: list[object] = []
        self._spans_s: list[tuple[float, float]] = []
        self._fits = np.zeros(0, FIT)

    def add(self, begin_s: float, end_s: float, sample: object) -> None:
        self._samples.append(sample)
        self._spans_s.append((begin_s, end_s))
        if len(self._samples) == BATCH:
            self._fit_batch()

    def take(self, start_s: float, end_s: float) -> np.ndarray:
        """The fits within a shot, without its ends, where a dissolve shows its neighbours too."""
        if self._samples and self._spans_s[0][1] < end_s:
            self._fit_batch()
        fits = self._fits = self._fits[self._fits["begin_s"] >= start_s - 0.001]
        fits = fits[fits["end_s"] < end_s - 0.001]
        inner = (fits["end_s"] > start_s + TRANSITION_S) & (fits["begin_s"] < end_s - TRANSITION_S)
        return fits[inner] if inner.any() else fits

    def _fit_batch(self) -> None:
        fits = self._fit(self._gather(self._samples))
        fits["begin_s"], fits["end_s"] = np.transpose(self._spans_s)
        self._fits, self._samples, self._spans_s = np.concatenate([self._fits, fits]), [], []


class CameraFollower:
    def __init__(self, scaler: FrameScaler, first: av.VideoFrame) -> None:
        self._scaler = scaler
        aspect = min(max(first.width * scaler.pixel_aspect / first.height, 1 / 8), 8)
        self._size = width, height = round(SIDE_PX * aspect**0.5), round(SIDE_PX / aspect**0.5)
        fit = partial(_fit_upright, complex(width, height) / 2, round(first.rotation / 90))
        self._flow = _Track(_gather_flow, fit)
        self._vectors = _Track(partial(_gather_blocks, width / first.width, height / first.height), fit)
        self._picture = FlowPicture(scaler.grey(first, width, height))
        self._thumbnail = self._reference = scaler.thumbnail(first)
        self._picture_s = self._reference_s = self._vectors_due_s = 0.0
        self._block_type: np.dtype | None = None

    def add(self, frame: av.VideoFrame, time_s: float, thumbnail: np.ndarray) -> None:
        if self._flow_is_due(time_s - self._picture_s, thumbnail):
            picture, corners = self._picture.follow(self._scaler.grey(frame, *self._size))
            self._flow.add(self._picture_s, time_s, corners)
            self._picture, self._picture_s, self._thumbnail = picture, time_s, thumbnail
        # Only a P-frame says how far away its reference is: the last frame that was not a B-frame.
        kind = frame.pict_type
        if kind == PictureType.P and time_s >= self._vectors_due_s and time_s > self._reference_s:
            self._vectors_due_s = time_s + VECTOR_STEP_S
            if (vectors := self._some_vectors(frame)) is not None:
                brightening = _brightening(self._reference, thumbnail)
                self._vectors.add(
                    self._reference_s, time_s, _Blocks(vectors, self._picture.texture, brightening)
                )
        if kind != PictureType.B:
            self._reference_s, self._reference = time_s, thumbnail

    def describe(self, start_s: float, end_s: float) -> np.ndarray:
        """A shot's row of the feature set `motion`. Shots come in order of their starts."""
        flow, vectors = self._flow.take(start_s, end_s), self._vectors.take(start_s, end_s)
        values = shot_probabilities(flow, fallback=vectors)
        by_flow = shot_probabilities(flow) if len(vectors) else dict(values)
        for method, found in (("flow", by_flow), ("vectors", shot_probabilities(vectors))):
            values |= {f"{name}-by-{method}": found.get(name, 0.0) for name in DIRECTIONS}
        return to_row("motion", values)

    def _flow_is_due(self, step_s: float, thumbnail: np.ndarray) -> bool:
        """Slow moves are measured best over long steps, and quick ones can only be followed in short ones."""
        change = difference(self._thumbnail, thumbnail) / (5 + self._picture.contrast)
        return any(step_s >= after_s and change >= least for after_s, least in FLOW_STEPS)

    def _some_vectors(self, frame: av.VideoFrame) -> np.ndarray | None:
        # `frame.side_data` would tie the frame into a cycle, and keep its pixels until the next collection.
        found: Any = SideDataContainer(frame).get("MOTION_VECTORS")  # type: ignore[call-arg]
        if found is None:
            return None
        if self._block_type is None:
            self._block_type = found.to_ndarray().dtype
        vectors = np.frombuffer(found, self._block_type)
        return vectors.take((_SPREAD * len(vectors)).astype(int))


def _brightening(before: np.ndarray, after: np.ndarray) -> float:
    """The mean of the middle half of the changes, which a passing subject leaves alone."""
    changes = np.sort(np.subtract(after[::3, ::3, 1], before[::3, ::3, 1], dtype=np.int16), axis=None)
    return float(changes[len(changes) // 4 : -len(changes) // 4].mean())


def _gather_flow(samples: list[tuple[np.ndarray, ...]]) -> Vectors:
    before, after = np.zeros((2, len(samples), POINTS), np.complex64)
    weights = np.zeros((len(samples), POINTS), np.float32)
    for row, sample in enumerate(samples):
        filled = np.s_[row, : len(sample[0])]
        before[filled], after[filled], weights[filled] = sample
    return before, after - before, weights, FLOW_NOISE_PX


def _gather_blocks(across: float, down: float, samples: list[_Blocks]) -> Vectors:
    data = b"".join(sample.vectors.tobytes() for sample in samples)  # Stacking records is slow.
    blocks = np.frombuffer(data, samples[0].vectors.dtype).reshape(len(samples), -1)
    x, y = blocks["dst_x"] * across, blocks["dst_y"] * down
    # A vector points from a block to where it came from.
    steps_per_px = int(blocks["motion_scale"][0, 0])
    moves = (blocks["motion_x"] * across + blocks["motion_y"] * (1j * down)) / -steps_per_px
    height, width = samples[0].texture.shape
    pixels = y.clip(0, height - 1).astype(int) * width + x.clip(0, width - 1).astype(int)
    texture = np.array([sample.texture.take(own) for sample, own in zip(samples, pixels, strict=True)])
    # When the exposure changes, an encoder looks for a plain block's new brightness, wherever that is.
    calm = 1 / (1 + np.array([[sample.brightening / EXPOSURE_STEP] for sample in samples]) ** 2)
    plain = FLAT_BLOCK_WEIGHT * (texture >= 0) * np.where(moves == 0, 1, calm)
    areas = blocks["w"] * blocks["h"].astype(float)
    weights = np.maximum(texture_weights(calm * texture), plain) * areas / areas.mean(axis=1, keepdims=True)
    return x + 1j * y, moves, weights, 0.6 * down / steps_per_px


def _fit_upright(centre: complex, quarter_turns: int, vectors: Vectors) -> np.ndarray:
    points, moves, weights, noise_px = vectors
    upright = (-1j) ** quarter_turns / SIDE_PX
    return fit_camera((points - centre) * upright, moves * upright, weights, noise_px / SIDE_PX)
