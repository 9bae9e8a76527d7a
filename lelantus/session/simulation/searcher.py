"""How a simulated searcher scans, judges and acts. docs/methods/simulation.md gives the figures' sources."""

import zlib
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lelantus.session.queries import QueryType
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.desk import Desk
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.simulation.vocabulary import Vocabulary
from tracker.layouts import Rect, Tile
from tracker.screen import Screen
from tracker.sources.base import Point


@dataclass(frozen=True)
class Viewing:
    """Per fixated item: the mean count of fixations, and the mean and deviation of ln(duration in ms)."""

    fixations: float
    log_mean: float
    log_deviation: float


TARGET, OTHER = Viewing(1.67, 5.62, 0.51), Viewing(1.15, 5.21, 0.38)
REVISIT_CHANCE = 0.14
MISS_CHANCE = 0.2
STRIKING_SHARE = 0.1
"""Of irrelevant shots. The same ones strike everybody, so pooling people does not average them away."""
LINGER_CHANCE = 0.6
MISTAKEN_SUBMISSION_CHANCE = 0.06
SCAN_CHANCE_TOP, SCAN_CHANCE_BOTTOM, SCAN_CHANCE_TARGET = 0.8, 0.4, 0.85
FOLLOW_UPS: dict[QueryType, float] = {"similar": 0.3, "video": 0.08, "neighbours": 0.08}
KEYSTROKE_MS, RESULTS_DELAY_MS, SCROLL_STEP_MS, SCROLL_STEP_PX = 170, 60, 45, 110


@dataclass(frozen=True)
class Habits:
    """What differs between people."""

    pace: float
    submit_chance: float
    patience: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Habits":
        return cls(random.lognormal(0, 0.15), random.uniform(0.3, 0.6), random.uniform(0.15, 0.45))


def _trait(shot: str) -> float:
    """Between 0 and 1, and the same for every searcher."""
    return zlib.crc32(shot.encode()) / 2**32


class _TimeIsUp(Exception):
    pass


class SimulatedSearcher:
    """Works through one task. It acts only through the session, and only on what is on the screen."""

    def __init__(
        self,
        session: SearchSession,
        log: SimulatedLog,
        screen: Screen,
        relevant: Container[str],
        vocabulary: Vocabulary,
        habits: Habits,
        random: np.random.Generator,
    ) -> None:
        self._session, self._log, self._desk = session, log, Desk(session, screen)
        self._relevant, self._vocabulary, self._habits, self._random = relevant, vocabulary, habits, random
        self._passed_over: set[str] = set()

    def search(self) -> None:
        try:
            for _ in range(max(2, len(self._session.task.text) // 8)):
                self._look(self._desk.regions["topic"], OTHER)
            while True:
                self._type_query()
                self._follow_up(self._scan_results())
        except _TimeIsUp:
            self._session.end("time")
            self._desk.clear()

    def _type_query(self) -> None:
        if not self._session.task.features.text_search:
            self._ask("browse")
            self._scroll(int(self._random.integers(self._desk.grid.max_scroll_px + 1)), steps=1)
            return
        text = self._vocabulary.next_query()
        self._fixate(self._desk.regions["search"], 700 + KEYSTROKE_MS * len(text))
        self._ask("text", text)

    def _follow_up(self, noticed: list[Tile]) -> None:
        features = self._session.task.features
        for type, chance in FOLLOW_UPS.items():
            on_view = [(tile, rect) for tile, rect in self._desk.readable_tiles() if tile in noticed]
            if on_view and getattr(features, type) and self._random.random() < chance:
                tile, rect = on_view[int(self._random.integers(len(on_view)))]
                self._click(tile, rect, type)
                self._ask(type, shot=tile.shot)
                self._scan_results()
                self._fixate(self._desk.regions["toolbar"], 350)
                self._session.go(-1)
                self._desk.paint()

    def _scan_results(self) -> list[Tile]:
        """Goes on scrolling while pages are fruitful. Returns the tiles that caught the eye."""
        noticed: list[Tile] = []
        self._look(self._desk.regions["results"], OTHER)
        while True:
            found = self._scan_page()
            noticed += found
            view, grid = self._session.view, self._desk.grid
            keen = self._habits.patience + 0.06 * min(len(found), 5)
            if view.scroll_px >= grid.max_scroll_px or self._random.random() > keen:
                return noticed
            self._scroll(
                view.scroll_px + grid.height_px - grid.row_px // 2, steps=grid.height_px // SCROLL_STEP_PX
            )

    def _scan_page(self) -> list[Tile]:
        random, tiles = self._random, self._desk.readable_tiles()
        # Roughly the order of reading.
        order = np.argsort(np.arange(len(tiles)) + random.normal(0, 2, len(tiles)))
        noticed: list[Tile] = []
        revisits: list[Rect] = []
        for index in order:
            tile, rect = tiles[index]
            appeal = self._appeal(tile.shot)
            by_position = np.interp(index, [0, len(tiles)], [SCAN_CHANCE_TOP, SCAN_CHANCE_BOTTOM])
            if random.random() > (SCAN_CHANCE_TARGET if appeal else by_position):
                continue
            self._look(rect, TARGET if appeal else OTHER)
            if appeal:
                noticed.append(tile)
                self._judge(tile, rect, appeal)
            if revisits and random.random() < 0.5:
                self._look(revisits.pop(0), OTHER)
            if random.random() < REVISIT_CHANCE:
                revisits.append(rect)
        return noticed

    def _appeal(self, shot: str) -> Literal["relevant", "striking"] | None:
        if shot in self._session.basket:
            return None
        if shot in self._relevant:
            return "relevant" if self._random.random() > MISS_CHANCE else None
        striking = _trait(shot) < STRIKING_SHARE
        return "striking" if striking and self._random.random() < LINGER_CHANCE else None

    def _judge(self, tile: Tile, rect: Rect, appeal: str) -> None:
        # Some relevant shots are plain to everybody, and some leave everybody in doubt.
        chance = self._habits.submit_chance * 2 * _trait(tile.shot)
        chance = chance if appeal == "relevant" else MISTAKEN_SUBMISSION_CHANCE
        # Having decided against a shot, a person seldom changes their mind.
        if self._random.random() > chance * (0.15 if tile.shot in self._passed_over else 1):
            self._passed_over.add(tile.shot)
            return
        self._click(tile, rect, "submit")
        self._session.submit(tile.shot)
        self._vocabulary.learn_from(tile.shot)
        self._desk.paint()
        if self._random.random() < 0.15:
            self._look(self._desk.regions["basket"]._replace(height=90), OTHER)

    def _click(self, tile: Tile, rect: Rect, action: str) -> None:
        """The eye leads the hand, to the picture or to the button below its corner."""
        target = rect if action == "similar" else Rect(rect.right - 28, rect.bottom + 3, 28, 28)
        x, y = self._fixate(target, self._random.uniform(250, 450))
        self._log.point_at((x, y))
        self._log.event("click", x=x, y=y, shot=tile.shot, action=action)

    def _ask(self, type: QueryType, text: str = "", shot: str | None = None) -> None:
        view = self._session.run(self._session.ask(type, text, shot))
        self._log.wait(RESULTS_DELAY_MS)
        self._session.show(view)
        self._desk.paint()

    def _scroll(self, to_px: int, steps: int) -> None:
        to_px = min(to_px, self._desk.grid.max_scroll_px)
        for scroll_px in np.linspace(self._session.view.scroll_px, to_px, max(steps, 1) + 1)[1:]:
            self._log.wait(SCROLL_STEP_MS)
            self._session.scroll_to(int(scroll_px))
            self._desk.paint()

    def _look(self, rect: Rect, viewing: Viewing) -> None:
        for _ in range(1 + self._random.poisson(viewing.fixations - 1)):
            self._fixate(
                rect, self._habits.pace * self._random.lognormal(viewing.log_mean, viewing.log_deviation)
            )

    def _fixate(self, rect: Rect, duration_ms: float) -> Point:
        left_ms = self._session.time_left_ms
        if left_ms is not None and left_ms <= duration_ms:
            self._log.wait(left_ms)
            raise _TimeIsUp
        across, down = self._random.normal(0.5, 0.18, 2).clip(0.05, 0.95).tolist()
        point = self._desk.placement.to_screen(rect.x + across * rect.width, rect.y + down * rect.height)
        self._log.fixate(point, duration_ms)
        return point
