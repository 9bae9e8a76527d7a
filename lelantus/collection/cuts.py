"""Shot boundaries from a stream of thumbnails."""

import cv2
import numpy as np

THUMBNAIL_SIZE = (64, 36)
MIN_SHOT_S = 0.4


class CutDetector:
    def __init__(self) -> None:
        self.settled_s = 0.0
        self._previous: np.ndarray | None = None
        self._cut_s = self._level = 0.0

    def add(self, time_s: float, thumbnail: np.ndarray) -> list[float]:
        previous, self._previous, self.settled_s = self._previous, thumbnail, time_s
        if previous is None:
            return []
        level, self._level = self._level, cv2.norm(previous, thumbnail, cv2.NORM_L1) / thumbnail.size
        if self._level > 12 + 2 * level and time_s - self._cut_s >= MIN_SHOT_S:
            self._cut_s = time_s
            return [time_s]
        return []

    def finish(self) -> list[float]:
        return []
