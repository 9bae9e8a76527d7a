"""Following the camera through a video's frames, by optical flow and by the codec's motion vectors."""

from typing import NamedTuple

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.frame import PictureType

from analysis.motion import DIRECTIONS, FIT, fit_camera, shot_probabilities
from lelantus.collection.frames import FrameScaler
from lelantus.collection.matching import difference
from lelantus.collection.pictures import inside_bars
from lelantus.collection.qualities import to_row

SIDE_PX = 120
"""Flow is found in grey pictures with the area of a square of this side."""
CELL_PX = 12
WINDOW_PX = 7
LEVELS = 2
CONTRAST_PX = 11
FLAT_BLOCK_WEIGHT = 0.3
FLOW_NOISE_PX = 0.06
FLAT_CORNER, FULL_CORNER = 2e-6, 3e-5
MIN_STEP_S, MAX_STEP_S = 0.075, 0.39
CHANGE_PER_STEP = 0.2
"""Of the picture's contrast."""
VECTOR_STEP_S = 0.11
EXPOSURE_STEP = 1
POINTS = 128
BATCH = 64
TRANSITION_S = 0.2


class _Vectors(NamedTuple):
    begin_s: float
    end_s: float
    points: np.ndarray
    moves: np.ndarray
    weights: np.ndarray
    noise: float


class _Picture(NamedTuple):
    time_s: float
    detail: np.ndarray
    thumbnail: np.ndarray
    contrast: float


class _Track:
    """One method's fits. They are made in batches, as one takes NumPy nearly as long as many."""

    def __init__(self) -> None:
        self._waiting: list[_Vectors] = []
        self._fits = np.zeros(0, FIT)

    def add(self, vectors: _Vectors) -> None:
        self._waiting.append(vectors)
        if len(self._waiting) == BATCH:
            self._fit()

    def take(self, start_s: float, end_s: float) -> np.ndarray:
        """The fits within a shot, without its ends, where a dissolve shows its neighbours too."""
        if self._waiting and self._waiting[0].end_s < end_s:
            self._fit()
        fits = self._fits = self._fits[self._fits["begin_s"] >= start_s - 0.001]
        fits = fits[fits["end_s"] < end_s - 0.001]
        inner = (fits["end_s"] > start_s + TRANSITION_S) & (fits["begin_s"] < end_s - TRANSITION_S)
        return fits[inner] if inner.any() else fits

    def _fit(self) -> None:
        batch, self._waiting = self._waiting, []
        points, moves = np.zeros((2, len(batch), POINTS), np.complex64)
        weights = np.zeros((len(batch), POINTS), np.float32)
        for row, each in enumerate(batch):
            filled = np.s_[row, : len(each.points)]
            points[filled], moves[filled], weights[filled] = each.points, each.moves, each.weights
        fits = fit_camera(points, moves, weights, np.array([each.noise for each in batch]))
        fits["begin_s"], fits["end_s"] = zip(*(each[:2] for each in batch), strict=True)
        self._fits = np.concatenate([self._fits, fits])


class CameraFollower:
    def __init__(self, scaler: FrameScaler, first: av.VideoFrame) -> None:
        self._scaler = scaler
        self._aspect = min(max(first.width * scaler.pixel_aspect / first.height, 1 / 8), 8)
        self._size = round(SIDE_PX * self._aspect**0.5), round(SIDE_PX / self._aspect**0.5)
        self._upright = (-1j) ** round(first.rotation / 90) / SIDE_PX
        self._centre = complex(*self._size) / 2
        self._flow, self._vectors = _Track(), _Track()
        self._last: _Picture | None = None
        self._corners = np.zeros((0, 2), np.float32), np.zeros(0, np.float32)
        self._texture = np.zeros(self._size[::-1], np.float32)
        self._reference = scaler.thumbnail(first)
        self._reference_s = self._vectors_due_s = 0.0

    def add(self, frame: av.VideoFrame, time_s: float, thumbnail: np.ndarray) -> None:
        if self._flow_is_due(time_s, thumbnail):
            self._add_flow(frame, time_s, thumbnail)
        # Only a P-frame says how far away its reference is: the last frame that was not a B-frame.
        kind = frame.pict_type
        if kind == PictureType.P and time_s >= self._vectors_due_s and time_s > self._reference_s:
            self._vectors_due_s = time_s + VECTOR_STEP_S
            self._add_vectors(frame, time_s, cv2.mean(thumbnail)[1] - cv2.mean(self._reference)[1])
        if kind != PictureType.B:
            self._reference_s, self._reference = time_s, thumbnail

    def describe(self, start_s: float, end_s: float) -> np.ndarray:
        """A shot's row of the feature set `motion`. Shots come in order of their starts."""
        flow, vectors = self._flow.take(start_s, end_s), self._vectors.take(start_s, end_s)
        values = shot_probabilities(flow, fallback=vectors)
        for method, found in (("flow", shot_probabilities(flow)), ("vectors", shot_probabilities(vectors))):
            values |= {f"{name}-by-{method}": found.get(name, 0.0) for name in DIRECTIONS}
        return to_row("motion", values)

    def _flow_is_due(self, time_s: float, thumbnail: np.ndarray) -> bool:
        """Slow moves are measured best over long steps, and quick ones can only be followed in short ones."""
        if self._last is None or (step_s := time_s - self._last.time_s) >= MAX_STEP_S:
            return True
        limit = 1 + CHANGE_PER_STEP * self._last.contrast
        return step_s >= MIN_STEP_S and difference(self._last.thumbnail, thumbnail) > limit

    def _add_flow(self, frame: av.VideoFrame, time_s: float, thumbnail: np.ndarray) -> None:
        grey = self._scaler.grey(frame, *self._size)
        picture = _Picture(time_s, _even_contrast(grey), thumbnail, cv2.meanStdDev(grey)[1].item())
        last, self._last = self._last, picture
        if last is not None:
            corners, weights = self._corners
            moved, found = corners, np.ones(len(corners))
            unchanged = np.array_equal(last.detail, picture.detail)
            if len(corners) and not unchanged:
                moved, found, _ = cv2.calcOpticalFlowPyrLK(
                    last.detail,
                    picture.detail,
                    corners,
                    corners.copy(),
                    winSize=(WINDOW_PX, WINDOW_PX),
                    maxLevel=LEVELS,
                    criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
                    minEigThreshold=1e-6,
                )
            before, after = (each.view(np.complex64).ravel() for each in (corners, moved))
            points, moves = (before - self._centre) * self._upright, (after - before) * self._upright
            noise = FLOW_NOISE_PX / SIDE_PX
            self._flow.add(_Vectors(last.time_s, time_s, points, moves, weights * found.ravel(), noise))
            if unchanged:
                return
        self._find_corners(grey)

    def _find_corners(self, grey: np.ndarray) -> None:
        """The best point to follow in each cell, so that a region's say is its area and not its contrast."""
        rows, columns = inside_bars(grey)
        margin = WINDOW_PX // 2
        top, left = rows.start + margin, columns.start + margin
        down, across = (rows.stop - margin - top) // CELL_PX, (columns.stop - margin - left) // CELL_PX
        top += (rows.stop - margin - top) % CELL_PX // 2
        left += (columns.stop - margin - left) % CELL_PX // 2
        inside = np.s_[top : top + down * CELL_PX, left : left + across * CELL_PX]
        strengths = cv2.cornerMinEigenVal(grey, 5)[inside]
        cells = strengths.reshape(down, CELL_PX, across, CELL_PX).swapaxes(1, 2).reshape(-1, CELL_PX**2)
        index, best = np.arange(len(cells)), cells.argmax(axis=1)
        weights = _texture_weights(cells[index, best])
        x, y = (
            left + index % across * CELL_PX + best % CELL_PX,
            top + index // across * CELL_PX + best // CELL_PX,
        )
        self._corners = np.column_stack([x, y]).astype(np.float32)[weights > 0], weights[weights > 0]
        self._texture[:] = 0
        self._texture[inside] = strengths + 1e-7  # Zero stands for the bars.

    def _add_vectors(self, frame: av.VideoFrame, time_s: float, brightening: float) -> None:
        # `frame.side_data` would tie the frame into a cycle, and keep its pixels until the next collection.
        found = SideDataContainer(frame).get("MOTION_VECTORS")
        if found is None:
            return
        blocks = found.to_ndarray()
        blocks = blocks[(_SPREAD * len(blocks)).astype(int)] if len(blocks) > POINTS else blocks
        width, height = self._size
        across, down = width / frame.width, height / frame.height
        x, y = blocks["dst_x"] * across, blocks["dst_y"] * down
        # A vector points from a block to where it came from. In a flat block it is arbitrary.
        steps_per_px = int(blocks["motion_scale"][0])
        moves = (blocks["motion_x"] * across + blocks["motion_y"] * (1j * down)) / -steps_per_px
        texture = self._texture[np.minimum(y, height - 1).astype(int), np.minimum(x, width - 1).astype(int)]
        # When the exposure changes, an encoder looks for a plain block's new brightness, wherever that is.
        calm = 1 / (1 + (brightening / EXPOSURE_STEP) ** 2)
        plain = FLAT_BLOCK_WEIGHT * (texture > 0) * np.where(moves == 0, 1, calm)
        weights = np.maximum(_texture_weights(3 * calm * texture), plain)
        weights *= (blocks["w"] / 16) * (blocks["h"] / 16)
        points = (x + 1j * y - self._centre) * self._upright
        noise = 0.6 * down / steps_per_px / SIDE_PX
        self._vectors.add(_Vectors(self._reference_s, time_s, points, moves * self._upright, weights, noise))


_SPREAD = (np.arange(POINTS) + np.arange(POINTS) * 0.618034 % 1) / POINTS
"""Picks from a raster that, unlike a stride, never line up in one column."""


def _even_contrast(grey: np.ndarray) -> np.ndarray:
    """So that exposure does not matter, and a bold subject does not drag a faint background along."""
    around = CONTRAST_PX, CONTRAST_PX
    detail = cv2.subtract(grey, cv2.blur(grey, around), dtype=cv2.CV_32F)
    return cv2.convertScaleAbs(detail / (cv2.blur(np.abs(detail), around) + 2), alpha=32, beta=128)


def _texture_weights(corner_strengths: np.ndarray) -> np.ndarray:
    return np.sqrt(np.minimum(np.maximum(corner_strengths - FLAT_CORNER, 0) / FULL_CORNER, 1))
