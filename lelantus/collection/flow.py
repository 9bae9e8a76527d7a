"""Sparse optical flow between small grey pictures (Lucas and Kanade, on a pyramid)."""

import cv2
import numpy as np

from lelantus.collection.pictures import inside_bars

SIDE_PX = 120
"""The pictures have the area of a square of this side."""
CELL_PX = 12
WINDOW_PX = 5
LEVELS = 3
CONTRAST_PX = 9
FLAT_CORNER, HALF_WEIGHT_CORNER = 2e-6, 6e-6


class FlowPicture:
    """It has one corner to follow in each cell, so that a region's say is its area and not its contrast."""

    def __init__(self, grey: np.ndarray) -> None:
        self.contrast = cv2.meanStdDev(grey)[1].item()
        self._grey, self._detail = grey, _even_contrast(grey)
        rows, columns = map(_whole_cells, inside_bars(grey))
        strengths = cv2.cornerMinEigenVal(grey, 5)[rows, columns]
        self.texture = np.full(grey.shape, -1, np.float32)
        """The strongest corner near each pixel. It is negative in black bars and at the edge."""
        self.texture[rows, columns] = (
            cv2.dilate(np.maximum(strengths, 0), np.ones((5, 5), np.uint8)) if strengths.size else 0
        )
        down, across = (side // CELL_PX for side in strengths.shape)
        cells = strengths.reshape(down, CELL_PX, across, CELL_PX).swapaxes(1, 2).reshape(-1, CELL_PX**2)
        best = cells.argmax(axis=1)
        weights = texture_weights(cells[np.arange(len(cells)), best])
        (used,) = weights.nonzero()
        (row, column), (y, x) = np.divmod(used, max(across, 1)), np.divmod(best[used], CELL_PX)
        corners = columns.start + column * CELL_PX + x + 1j * (rows.start + row * CELL_PX + y)
        self._corners, self._weights = corners.astype(np.complex64), weights[used]

    def follow(self, grey: np.ndarray) -> tuple["FlowPicture", tuple[np.ndarray, ...]]:
        """The next picture; and the corners' places, as x + iy, before and after, and their weights."""
        following = self if cv2.norm(self._grey, grey, cv2.NORM_INF) <= 1 else FlowPicture(grey)
        if following is self or not len(self._corners):
            return following, (self._corners, self._corners, self._weights)
        corners = self._corners.view(np.float32).reshape(-1, 2)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self._detail,
            following._detail,
            corners,
            corners.copy(),
            winSize=(WINDOW_PX, WINDOW_PX),
            maxLevel=LEVELS,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
            flags=cv2.OPTFLOW_LK_GET_MIN_EIGENVALS,  # Which, unlike the usual errors, cost nothing.
            minEigThreshold=1e-6,
        )
        return following, (self._corners, moved.view(np.complex64).ravel(), self._weights * found.ravel())


def texture_weights(corner_strengths: np.ndarray) -> np.ndarray:
    strengths = np.maximum(corner_strengths - FLAT_CORNER, 0)
    return strengths / (strengths + HALF_WEIGHT_CORNER)


def _whole_cells(span: slice) -> slice:
    length = max(span.stop - span.start - WINDOW_PX, 0) // CELL_PX * CELL_PX
    start = (span.start + span.stop - length) // 2
    return slice(start, start + length)


def _even_contrast(grey: np.ndarray) -> np.ndarray:
    """So that exposure does not matter, and a bold subject does not drag a faint background along."""
    around = CONTRAST_PX, CONTRAST_PX
    mean = cv2.blur(grey, around)
    # Four times the deviation, to keep some of its fraction in a byte.
    deviation = cv2.blur(cv2.convertScaleAbs(cv2.absdiff(grey, mean), alpha=4, beta=8), around)
    return cv2.convertScaleAbs(np.subtract(grey, mean, dtype=np.float32) / deviation, alpha=128, beta=128)
