"""Samples and layouts in, looks at pictures out. The live view and later analysis both use this."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.fixations import DetectorSettings, FixationDetector
from tracker.layouts import Hit, Layout, Tile
from tracker.pursuit import MIN_FRAMES, Piece, followed_tiles
from tracker.samples import Samples
from tracker.screen import Screen

GAP_STEP_MS = 2000.0
"""Time between fixations is settled in steps of this length, so that memory stays flat without any."""
MAX_PURSUIT_JOIN_MS = 50.0


class Fixation(NamedTuple):
    onset_ms: float
    offset_ms: float
    x: float
    y: float


class Look(NamedTuple):
    """A fixation's time on one picture, or the time that gaze followed it."""

    onset_ms: float
    offset_ms: float
    tile: Tile
    x: float
    y: float
    """With x, where gaze first rested, as fractions of the picture."""
    pursuit: bool

    @property
    def duration_ms(self) -> float:
        return self.offset_ms - self.onset_ms


class MappedGaze(NamedTuple):
    fixations: list[Fixation]
    looks: list[Look]


class GazeMapper:
    """Maps gaze onto the layout at its capture time. The result does not depend on how input is batched."""

    def __init__(self, screen: Screen, settings: DetectorSettings) -> None:
        self._detector = FixationDetector(screen, settings)
        self._layouts: list[Layout] = []
        self._layout_times_ms: list[float] = []
        self._gaze_chunks: list[NDArray[np.float64]] = []
        self._waiting: deque[Fixation] = deque()
        self._settled_ms = math.nan
        self._latest_ms = -math.inf
        self._open_look: Look | None = None
        self._ends_in_pursuit = False
        self._final = MappedGaze([], [])

    def add_layout(self, layout: Layout) -> None:
        """Layouts come in the order of painting."""
        self._layouts.append(layout)
        self._layout_times_ms.append(layout.t_ms)

    def add_samples(self, samples: Samples) -> None:
        if not len(samples):
            return
        self._queue(self._detector.push(samples))
        highest_ms = np.fmax.accumulate(np.concatenate([[self._latest_ms], samples["t_ms"]]))
        gaze = np.column_stack([samples["t_ms"], samples["x"], samples["y"]])[
            highest_ms[1:] > highest_ms[:-1]
        ]
        if len(gaze):
            self._gaze_chunks.append(gaze)
            self._latest_ms = float(gaze[-1, 0])
            if math.isnan(self._settled_ms):
                self._settled_ms = float(gaze[0, 0])

    def hit(self, t_ms: float, x: float, y: float) -> Hit | None:
        """The picture under one recent sample. Provisional, until layouts are known past `t_ms`."""
        index = bisect_right(self._layout_times_ms, t_ms) - 1
        return self._layouts[index].hit(x, y) if index >= 0 else None

    def advance(self, layouts_known_until_ms: float) -> MappedGaze:
        """What has become final, given that every layout before this time has been added."""
        known_ms = min(layouts_known_until_ms, self._latest_ms)
        while self._waiting and self._waiting[0].offset_ms <= known_ms:
            self._settle_fixation(self._waiting.popleft())
        next_onset_ms = self._waiting[0].onset_ms if self._waiting else self._detector.settled_ms
        self._settle_whole_steps(min(next_onset_ms, known_ms))
        return self._take_final()

    def finish(self) -> MappedGaze:
        self._queue(self._detector.finish())
        while self._waiting:
            self._settle_fixation(self._waiting.popleft())
        self._settle_gap(self._latest_ms)
        self._close_look()
        return self._take_final()

    def _queue(self, fixations: NDArray[np.void]) -> None:
        if len(fixations):
            self._waiting += map(Fixation._make, fixations[list(Fixation._fields)].tolist())

    def _take_final(self) -> MappedGaze:
        final, self._final = self._final, MappedGaze([], [])
        if math.isfinite(self._settled_ms):
            stale = bisect_right(self._layout_times_ms, self._settled_ms) - 1
            if stale > 0:
                del self._layouts[:stale], self._layout_times_ms[:stale]
        return final

    def _settle_fixation(self, fixation: Fixation) -> None:
        self._settle_gap(fixation.onset_ms)
        self._final.fixations.append(fixation)
        self._settle(fixation.onset_ms, fixation.offset_ms, fixation)

    def _settle_gap(self, until_ms: float) -> None:
        self._settle_whole_steps(until_ms)
        if until_ms > self._settled_ms:
            self._settle(self._settled_ms, until_ms, None)

    def _settle_whole_steps(self, until_ms: float) -> None:
        while self._settled_ms + GAP_STEP_MS < until_ms:
            self._settle(self._settled_ms, self._settled_ms + GAP_STEP_MS, None)
            gaze = self._gaze_chunks[0]
            if len(gaze) and gaze[0, 0] > self._settled_ms + GAP_STEP_MS:
                # A hole in time may be years long, if a clock is wrong.
                hole_ms = min(float(gaze[0, 0]), until_ms) - self._settled_ms
                self._settled_ms += max(0, hole_ms // GAP_STEP_MS - 1) * GAP_STEP_MS

    def _settle(self, start_ms: float, end_ms: float, fixation: Fixation | None) -> None:
        pieces = self._pieces(start_ms, end_ms)
        gaze = self._take_gaze(start_ms, end_ms)
        followed = followed_tiles(pieces, gaze) if len(pieces) >= MIN_FRAMES else {}
        for index, piece in enumerate(pieces):
            hit = followed.get(index) or (fixation and piece.layout.hit(fixation.x, fixation.y))
            if hit:
                look = Look(piece.start_ms, piece.end_ms, *hit, pursuit=index in followed)
                self._add_look(look, continues=index > 0)
        self._settled_ms = end_ms
        # A pursuit may yet continue a look that has only just ended.
        if self._open_look and end_ms - self._open_look.offset_ms > MAX_PURSUIT_JOIN_MS:
            self._close_look()

    def _pieces(self, start_ms: float, end_ms: float) -> list[Piece]:
        times_ms = self._layout_times_ms
        first, stop = max(bisect_right(times_ms, start_ms) - 1, 0), bisect_left(times_ms, end_ms)
        bounds_ms = [max(t_ms, start_ms) for t_ms in times_ms[first:stop]] + [end_ms]
        pieces = map(Piece, bounds_ms, bounds_ms[1:], self._layouts[first:stop])
        return [piece for piece in pieces if piece.end_ms > piece.start_ms]

    def _take_gaze(self, start_ms: float, end_ms: float) -> NDArray[np.float64]:
        chunks = self._gaze_chunks
        gaze = chunks[0] if len(chunks) == 1 else np.concatenate(chunks)
        t_ms = gaze[:, 0]
        # Bisection reads the strided column in place, where searchsorted would copy it.
        first, stop = bisect_left(t_ms, start_ms), bisect_left(t_ms, end_ms)  # type: ignore[call-overload]
        self._gaze_chunks = [gaze[stop:]]
        return gaze[first:stop]

    def _add_look(self, look: Look, continues: bool) -> None:
        last, by_pursuit = self._open_look, self._ends_in_pursuit or look.pursuit
        self._ends_in_pursuit = look.pursuit
        if last and (last.tile.shot, last.tile.role) == (look.tile.shot, look.tile.role):
            pause_ms = look.onset_ms - last.offset_ms
            if (continues and pause_ms == 0) or (by_pursuit and pause_ms <= MAX_PURSUIT_JOIN_MS):
                self._open_look = last._replace(
                    offset_ms=look.offset_ms, pursuit=last.pursuit or look.pursuit
                )
                return
        self._close_look()
        self._open_look = look

    def _close_look(self) -> None:
        if self._open_look:
            self._final.looks.append(self._open_look)
        self._open_look = None


def map_gaze(
    samples: Samples, layouts: Iterable[Layout], screen: Screen, settings: DetectorSettings
) -> MappedGaze:
    mapper = GazeMapper(screen, settings)
    for layout in layouts:
        mapper.add_layout(layout)
    mapper.add_samples(samples)
    return mapper.finish()
