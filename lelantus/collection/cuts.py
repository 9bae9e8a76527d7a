"""Shot boundaries from a stream of thumbnails. docs/methods/shots.md gives the method.

A cheap test proposes a boundary, and block matching then asks whether the scene really changed.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

import cv2
import numpy as np

from lelantus.collection.matching import changed_share, detail, difference, mismatch, mixture_error

THUMBNAIL_SIZE = (64, 36)
MIN_SHOT_S = 0.4
LOOK_S = 2.0

MIN_JUMP = 3.0
JUMP_RATIO = 1.5
LARGE_JUMP = 20.0
MISMATCH_MARGIN = 0.2
FLASH_S = 0.3
MIN_CUT_STRENGTH = 0.4

BLEND_SPANS_S = (0.2, 0.4, 0.8, 1.6)
BLEND_STEP_S = 0.1
MIN_BLEND_CHANGE = 12.0
MAX_BLEND_ERROR = 0.5
MAX_MOVING_BLEND_ERROR = 0.8
MAX_MIXTURE_ERROR = 0.6
MAX_MOVING_MIXTURE_ERROR = 1.1
MAX_DETAIL_SHARE = 0.7
MIN_CHANGED_SHARE = 0.45
BLEND_MISMATCH = 0.25
MAX_DISSOLVE_S = 4.0

BLANK_CONTRAST = 2.5
FADED_SHARE = 0.2
DARK, BRIGHT = 30, 215


class _Sign(NamedTuple):
    """Evidence of a transition. Its strength is above 1 for a cut, and below for a gradual one."""

    time_s: float
    strength: float


class CutDetector:
    def __init__(self) -> None:
        self.settled_s = 0.0
        """No cut is still to come before this time."""
        self._times_s: list[float] = []
        self._frames: list[np.ndarray] = []
        self._jumps: list[float] = []
        self._contrasts: list[float] = []
        self._brightness: list[float] = []
        self._next = 0
        self._blend_due_s = 0.0
        self._blends: list[_Sign] = []
        self._faded_since_s: float | None = None
        self._scene_seen = False
        self._signs: list[_Sign] = []

    def add(self, time_s: float, thumbnail: np.ndarray) -> list[float]:
        """Take a frame, and give the cuts that are now final."""
        self._jumps.append(difference(self._frames[-1], thumbnail) if self._frames else 0.0)
        means, deviations = cv2.meanStdDev(thumbnail)
        self._brightness.append(sum(means.ravel().tolist()) / 3)
        self._contrasts.append(sum(deviations.ravel().tolist()) / 3)
        self._times_s.append(time_s)
        self._frames.append(thumbnail)
        while self._times_s[self._next] < time_s - LOOK_S:
            self._examine(self._next)
            self._next += 1
        self._forget()
        pending_s = self._blends[0].time_s if self._blends else self._times_s[max(self._next - 1, 0)]
        return self._settle(pending_s - LOOK_S)

    def finish(self) -> list[float]:
        for index in range(self._next, len(self._frames)):
            self._examine(index)
        self._end_dissolve()
        return self._settle(math.inf)

    def _forget(self) -> None:
        stale = self._at(self._times_s[self._next] - LOOK_S) - 4
        if stale > 64:
            for series in (self._times_s, self._frames, self._jumps, self._contrasts, self._brightness):
                del series[:stale]
            self._next -= stale

    def _at(self, time_s: float) -> int:
        return min(bisect_left(self._times_s, time_s), len(self._frames) - 1)

    def _examine(self, index: int) -> None:
        time_s = self._times_s[index]
        if strength := self._cut_strength(index):
            self._signs.append(_Sign(time_s, 1 + strength))
        self._follow_fade(index)
        if self._blends:
            since_first_s, since_last_s = time_s - self._blends[0].time_s, time_s - self._blends[-1].time_s
            if since_last_s > 1.5 * MIN_SHOT_S or since_first_s > MAX_DISSOLVE_S:
                self._end_dissolve()
        if time_s >= self._blend_due_s:
            self._blend_due_s = time_s + BLEND_STEP_S
            if strength := self._blend_strength(index):
                self._blends.append(_Sign(time_s, strength))

    def _settle(self, until_s: float) -> list[float]:
        """Of signs that lie close together the strongest stands, and a cut beats any gradual transition."""
        cuts_s = []
        self._signs.sort()
        while self._signs and self._signs[0].time_s < until_s - 2 * MIN_SHOT_S:
            first, *others = self._signs
            gradual = bool(others) and min(first.strength, others[0].strength) < 1
            if others and others[0].time_s - first.time_s < (2 if gradual else 1) * MIN_SHOT_S - 1e-6:
                del self._signs[int(first.strength >= others[0].strength)]
            elif self._signs.pop(0).time_s >= MIN_SHOT_S:
                cuts_s.append(first.time_s)
        self.settled_s = min([until_s, *(sign.time_s for sign in self._signs)])
        return cuts_s

    def _cut_strength(self, index: int) -> float:
        """A jump that stands out from its neighbours, lasts, and is not explained by motion or light."""
        jump = self._jumps[index]
        if jump < MIN_JUMP:
            return 0
        time_s = self._times_s[index]
        first = max(min(self._at(time_s - 0.13), index - 2), 0)
        last = max(self._at(time_s + 0.11), index + 2)
        # The second largest, as one of them may be a flash or another cut.
        usual = sorted([0.0, 0.0, *self._jumps[first:index], *self._jumps[index + 1 : last + 1]])[-2]
        if jump < JUMP_RATIO * usual + 2 and not (
            jump > max(usual, LARGE_JUMP) and self._breaks_motion(index)
        ):
            return 0
        before, after = self._frames[index - 1], self._frames[index]
        earlier = self._frames[self._at(time_s - FLASH_S) : index - 1]
        later = self._frames[index + 1 : self._at(time_s + FLASH_S) + 1]
        pairs = [
            (before, after),
            *((before, frame) for frame in later),
            *((frame, after) for frame in earlier),
        ]
        nearest = min(pairs, key=lambda pair: difference(*pair))
        if difference(*nearest) < jump / 2:
            return 0
        strength = min(mismatch(before, after), mismatch(*nearest)) * math.sqrt(min(jump / (usual + 1), 16))
        return strength if strength > MIN_CUT_STRENGTH else 0

    def _breaks_motion(self, index: int) -> bool:
        """In violent action all frames differ, but only those across a cut cannot be matched."""
        frames = self._frames[max(index - 2, 0) : index + 2]
        if len(frames) < 4:
            return False
        across = mismatch(frames[1], frames[2])
        return across > 2 * MISMATCH_MARGIN and all(
            across > mismatch(frames[first], frames[first + 1]) + MISMATCH_MARGIN for first in (0, 2)
        )

    def _is_faded(self, index: int) -> bool:
        """Black or white, or nearly so beside what comes before and after."""
        if DARK < self._brightness[index] < BRIGHT or self._contrasts[index] > 20:
            return False
        time_s = self._times_s[index]
        before = self._contrasts[self._at(time_s - 1) : index + 1]
        after = self._contrasts[index : self._at(time_s + 1) + 1]
        return self._contrasts[index] < max(BLANK_CONTRAST, FADED_SHARE * min(max(before), max(after)))

    def _follow_fade(self, index: int) -> None:
        """A fade out and in is one boundary. One that opens or closes the video is none."""
        time_s = self._times_s[index]
        if self._is_faded(index):
            if self._faded_since_s is None:
                self._faded_since_s = time_s
            return
        since_s = self._faded_since_s
        if since_s is not None and self._scene_seen and not self._was_flash(since_s, index):
            middle_s = (since_s + self._times_s[index - 1]) / 2
            self._signs.append(_Sign(self._times_s[self._at(max(middle_s, time_s - 0.7))], 0.9))
        self._faded_since_s, self._scene_seen = None, True

    def _was_flash(self, since_s: float, index: int) -> bool:
        """Brief, and entered within two frames."""
        if self._times_s[index] - since_s > FLASH_S:
            return False
        first, earlier = self._at(since_s), self._at(since_s - FLASH_S)
        steepest = max(self._jumps[min(earlier + 1, first) : first + 1])
        return steepest > 0.45 * difference(self._frames[earlier], self._frames[first])

    def _blend_strength(self, index: int) -> float:
        """In a dissolve, a frame is the mean of an earlier and a later one that show different scenes."""
        time_s, middle = self._times_s[index], self._frames[index]
        for span_s in BLEND_SPANS_S:
            first, last = self._at(time_s - span_s), self._at(time_s + span_s)
            before, after = self._frames[first], self._frames[last]
            change = difference(before, after)
            if change < MIN_BLEND_CHANGE or min(index - first, last - index) < 2:
                continue
            if max(self._jumps[first + 1 : last + 1]) > change / 2:
                break
            error = 2 * difference(middle, cv2.addWeighted(before, 0.5, after, 0.5, 0)) / change
            if error <= MAX_MOVING_BLEND_ERROR and _is_dissolve(before, middle, after, error):
                return 0 if any(map(self._is_faded, range(first, last + 1))) else 1 - error
        return 0

    def _end_dissolve(self) -> None:
        blends, self._blends = self._blends, []
        if sum(blend.strength for blend in blends) >= 1 - MAX_BLEND_ERROR:
            times_s, strengths = zip(*blends, strict=True)
            self._signs.append(_Sign(float(np.average(times_s, weights=strengths)), 0.8 * max(strengths)))


def _is_dissolve(before: np.ndarray, middle: np.ndarray, after: np.ndarray, error: float) -> bool:
    # Motion spoils the mean, but two pictures at half strength still have half the detail. A change of light
    # during a pan can pass for a mean, but not for a mixture.
    details = [detail(picture) for picture in (before, middle, after)]
    thinned = 2 * details[1] <= MAX_DETAIL_SHARE * (details[0] + details[2])
    return (
        (thinned or error <= MAX_BLEND_ERROR)
        and mixture_error(before, middle, after)
        <= (MAX_MOVING_MIXTURE_ERROR if thinned else MAX_MIXTURE_ERROR)
        and changed_share(before, after) >= MIN_CHANGED_SHARE
        and mismatch(before, after, BLEND_MISMATCH) > BLEND_MISMATCH
    )
