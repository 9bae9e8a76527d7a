"""A stream of frames to shots with keyframes, holding only a bounded stretch of it."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lelantus.collection.cuts import MIN_SHOT_S, CutDetector
from lelantus.collection.media import Spans
from lelantus.errors import UserError

MAX_CANDIDATES = 24

Held = Callable[[], np.ndarray]
"""A frame that was kept; calling it gives the keyframe."""


class Piece(NamedTuple):
    start_s: float
    end_s: float
    keyframe_s: float
    picture: np.ndarray


class _Candidate(NamedTuple):
    time_s: float
    thumbnail: np.ndarray
    held: Held


class Segmenter:
    def __init__(self, max_shot_s: float) -> None:
        self._max_shot_s = max_shot_s
        self._detector = CutDetector()
        self._candidates: list[_Candidate] = []
        self._start_s = 0.0
        self._end_s = 0.0
        self._last: tuple[float, np.ndarray, Callable[[], Held]] | None = None

    def add(
        self, start_s: float, end_s: float, thumbnail: np.ndarray, hold: Callable[[], Held]
    ) -> Iterator[Piece]:
        """Take a frame, and give the shots that are now final. `hold` is called only for a few frames."""
        self._end_s, self._last = end_s, (start_s, thumbnail, hold)
        # The frame on show at each tick of this clock is a candidate, so that every shot has one.
        if not self._candidates or start_s // MIN_SHOT_S != end_s // MIN_SHOT_S:
            self._candidates.append(_Candidate(start_s, thumbnail, hold()))
        for cut_s in self._detector.add(start_s, thumbnail):
            yield from self._close(cut_s)
        yield from self._split_until(self._detector.settled_s)
        settled = sum(candidate.time_s < self._detector.settled_s for candidate in self._candidates)
        if settled > MAX_CANDIDATES:
            times_s = [candidate.time_s for candidate in self._candidates[:settled]]
            del self._candidates[1 + int(np.argmin(np.subtract(times_s[2:], times_s[:-2])))]

    def finish(self) -> Iterator[Piece]:
        assert self._last is not None
        time_s, thumbnail, hold = self._last
        if self._candidates[-1].time_s < time_s:
            self._candidates.append(_Candidate(time_s, thumbnail, hold()))
        for cut_s in [*self._detector.finish(), self._end_s]:
            yield from self._close(cut_s)

    def _split_until(self, time_s: float) -> Iterator[Piece]:
        """The last two pieces of a long shot wait for its end, so that neither is a sliver."""
        while time_s - self._start_s > 2 * self._max_shot_s:
            yield self._take(self._start_s + self._max_shot_s)

    def _close(self, end_s: float) -> Iterator[Piece]:
        yield from self._split_until(end_s)
        if end_s - self._start_s > self._max_shot_s + 0.0005:
            yield self._take((self._start_s + end_s) / 2)
        yield self._take(end_s)

    def _take(self, end_s: float) -> Piece:
        start_s, self._start_s = self._start_s, end_s
        before = [candidate for candidate in self._candidates if candidate.time_s < end_s]
        # One frame can stay on show through a whole piece.
        inside = [c for c in before if c.time_s >= start_s] or before[-1:] or self._candidates[:1]
        self._candidates = self._candidates[max(len(before) - 1, 0) :]
        return _piece(start_s, end_s, inside)


class GivenShots:
    """As Segmenter, for the shots of a reference: it only chooses their keyframes."""

    def __init__(self, spans: Spans, frame_rate: float) -> None:
        per_s = frame_rate if spans.in_frames else 1
        self._coming = deque((start / per_s, end / per_s) for start, end in spans.limits)
        self._count, self._last_end_s = len(self._coming), max(end_s for _, end_s in self._coming)
        self._open: deque[tuple[float, float, list[float], list[_Candidate]]] = deque()
        self._last: tuple[float, np.ndarray, Callable[[], Held]] | None = None
        self._end_s = 0.0

    def add(
        self, start_s: float, end_s: float, thumbnail: np.ndarray, hold: Callable[[], Held]
    ) -> Iterator[Piece]:
        self._end_s, self._last = end_s, (start_s, thumbnail, hold)
        while self._coming and self._coming[0][0] < end_s:
            from_s, to_s = self._coming.popleft()
            # Not at the very ends, where a reference may be a frame out.
            count = min(int((to_s - from_s) / MIN_SHOT_S) + 1, MAX_CANDIDATES)
            self._open.append((from_s, to_s, np.linspace(to_s, from_s, count + 2)[1:-1].tolist(), []))
        for _, _, due_s, candidates in self._open:
            if due_s and due_s[-1] < end_s:
                candidates.append(_Candidate(start_s, thumbnail, hold()))
                due_s[:] = [time_s for time_s in due_s if time_s >= end_s]
        while self._open and self._open[0][1] <= end_s:
            yield self._take()

    def finish(self) -> Iterator[Piece]:
        if len(self._coming) == self._count:
            raise UserError(f"it ends at {self._end_s:.1f} s, before its first shot in the reference")
        while self._open:
            yield self._take()

    def warnings(self) -> list[str]:
        if not self._coming and self._last_end_s < self._end_s + 1:
            return []
        return [
            f"it ends at {self._end_s:.1f} s and its reference at {self._last_end_s:.1f} s, "
            f"so it has {self._count - len(self._coming)} of the {self._count} shots."
        ]

    def _take(self) -> Piece:
        assert self._last is not None
        start_s, end_s, _, candidates = self._open.popleft()
        time_s, thumbnail, hold = self._last
        return _piece(start_s, end_s, candidates or [_Candidate(time_s, thumbnail, hold())])


def _piece(start_s: float, end_s: float, candidates: list[_Candidate]) -> Piece:
    best = _most_typical(candidates, (start_s + end_s) / 2)
    return Piece(start_s, end_s, min(max(best.time_s, start_s), end_s), best.held())


def _most_typical(candidates: list[_Candidate], middle_s: float) -> _Candidate:
    """Nearest the shot's mean picture, which avoids flashes and transitions; then nearest its middle."""
    thumbnails = np.array([candidate.thumbnail for candidate in candidates], dtype=np.float32)
    oddness = np.abs(thumbnails - thumbnails.mean(axis=0)).mean(axis=(1, 2, 3))
    contrast = thumbnails.std(axis=(1, 2)).mean(axis=1)
    offsets_s = np.array([abs(candidate.time_s - middle_s) for candidate in candidates])
    cost = (oddness + 1) * (1 + offsets_s / (offsets_s.max() + 0.001) / 2)
    cost[contrast < contrast.max() / 3] = math.inf
    return candidates[int(np.argmin(cost))]
