"""Two ways through a ranking: pages that the searcher turns, and frames that follow by themselves."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from lelantus.session.rapid.keys import PageSize

PAGE_SIZES = tuple(PageSize(*size) for size in ((1, 2), (2, 2), (2, 3), (3, 3), (3, 4), (4, 4)))
PAGES_AHEAD, FRAMES_AHEAD = 2, 12
SPEED_STEP_MS, SLOWEST_MS = 100, 2000
CATCH_UP_MS = 4.0
"""The most by which a frame is cut short, to make up for a late one."""
MAX_DEBT_MS = 100.0
"""A longer delay is not made up for."""


class Browser:
    def __init__(self, shot_ids: Sequence[str], size: PageSize, position: int = 0) -> None:
        self.shot_ids, self.size, self.position = shot_ids, size, position

    @property
    def shots(self) -> Sequence[str]:
        return self._span(0, 1)

    @property
    def following(self) -> Sequence[str]:
        return self._span(1, 2)

    def to_load(self) -> list[str]:
        """The most urgent first."""
        return [*self._span(0, 1 + PAGES_AHEAD), *self._span(-1, 0)]

    def turn(self, steps: int) -> None:
        position = self.position + steps * self.size.tiles
        if position < len(self.shot_ids):
            self.position = max(position, 0)

    def _span(self, first: int, stop: int) -> Sequence[str]:
        start, end = (max(self.position + step * self.size.tiles, 0) for step in (first, stop))
        return self.shot_ids[start:end]


class Pages(Browser):
    def resize(self, steps: int) -> None:
        """The first shot stays first, so that none is passed over."""
        self.size = PAGE_SIZES[min(max(PAGE_SIZES.index(self.size) + steps, 0), len(PAGE_SIZES) - 1)]


class _Showing(NamedTuple):
    position: int
    shots: Sequence[str]
    until_ms: float


class Stream(Browser):
    """A frame's time counts from when it is painted, so a delay makes one frame longer and skips none."""

    def __init__(
        self,
        shot_ids: Sequence[str],
        size: PageSize,
        position: int,
        interval_ms: int,
        fastest_ms: int,
        reaction_ms: int,
    ) -> None:
        super().__init__(shot_ids, size, position)
        self.interval_ms = max(interval_ms, fastest_ms)
        self.frame_ms = self.interval_ms
        """The interval of the present frame."""
        self.due_ms = math.inf
        """When the next frame is to come."""
        self._fastest_ms, self._reaction_ms = fastest_ms, reaction_ms
        self._beat_ms: float | None = None
        self._recent: deque[_Showing] = deque(maxlen=SLOWEST_MS // SPEED_STEP_MS + 2)

    @property
    def reach(self) -> int:
        """The most shots that one mark takes at this speed."""
        return self.size.tiles * (math.ceil(self._reaction_ms / self.interval_ms) + 1)

    def to_load(self) -> list[str]:
        return [*self._span(0, 1 + FRAMES_AHEAD), *self._span(-1, 0)]

    def change_speed(self, steps: int) -> None:
        """From the next frame on. More steps are faster."""
        self.interval_ms = max(min(self.interval_ms - steps * SPEED_STEP_MS, SLOWEST_MS), self._fastest_ms)

    def show(self, shots: Sequence[str], t_ms: float) -> None:
        """These pictures of the present frame are on the screen now."""
        showing = _Showing(self.position, shots, math.inf)
        if not self._recent or self._recent[-1] != showing:
            self.hide(t_ms)
            self._recent.append(showing)

    def hide(self, t_ms: float) -> None:
        if self._recent and self._recent[-1].until_ms == math.inf:
            self._recent[-1] = self._recent[-1]._replace(until_ms=t_ms)

    def time_frame(self, t_ms: float) -> None:
        """Frames keep to a beat, so that small delays do not add up."""
        if self.due_ms == math.inf:
            beat_ms = t_ms if self._beat_ms is None or t_ms - self._beat_ms > MAX_DEBT_MS else self._beat_ms
            self._beat_ms = beat_ms + self.frame_ms
            self.due_ms = max(self._beat_ms, t_ms + self.frame_ms - CATCH_UP_MS)

    def turn(self, steps: int) -> None:
        super().turn(steps)
        self.due_ms, self.frame_ms = math.inf, self.interval_ms

    def halt(self) -> None:
        self.due_ms, self.frame_ms, self._beat_ms = math.inf, self.interval_ms, None

    def within_reach(self, t_ms: float) -> list[str]:
        """What was on the screen at any time within the reaction time, oldest first."""
        return list(dict.fromkeys(shot for showing in self._reached(t_ms) for shot in showing.shots))

    def rewind(self, t_ms: float) -> None:
        """To the first frame that the searcher has had no time to answer."""
        self.position = min([self.position, *(showing.position for showing in self._reached(t_ms))])
        self.forget()

    def forget(self) -> None:
        self._recent.clear()

    def _reached(self, t_ms: float) -> list[_Showing]:
        return [showing for showing in self._recent if showing.until_ms > t_ms - self._reaction_ms]
