"""The search window without Qt: the same geometry, logged the same way."""

from weakref import WeakKeyDictionary

from lelantus.collection import Collection
from lelantus.session.assistance import strip
from lelantus.session.geometry import Grid, results_grid, sidebar_grid
from lelantus.session.panes import (
    card_aspect,
    grid_pane,
    keyframe_aspect,
    picture_aspect,
    task_regions,
    text_panes,
)
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.live_gaze import LiveGaze
from lelantus.session.simulation.log import SimulatedLog
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.screen import Screen
from tracker.sources.base import Point

_ASPECTS: WeakKeyDictionary[Collection, dict[str, float]] = WeakKeyDictionary()
"""Of each keyframe, kept from one trial to the next."""


class Desk:
    """A session shown fullscreen."""

    def __init__(self, session: SearchSession, screen: Screen) -> None:
        self._session = session
        size_px = screen.width_px, screen.height_px
        self.placement = Placement(Rect(0, 0, *size_px), *size_px)
        self.regions = task_regions(*size_px, session.task)
        self._card_aspect = card_aspect(session.collection)
        self._aspects = _ASPECTS.setdefault(session.collection, {})
        self._examples = [self._example_pane()] if session.task.examples else []
        self._live_gaze: LiveGaze | None = None
        if isinstance(log := session.log, SimulatedLog) and session.task.features.gaze_assistance:
            self._live_gaze = LiveGaze(session, log, screen)
            log.on_fixation = self._follow_gaze
        self.paint()

    @property
    def grid(self) -> Grid:
        session, view = self._session, self._session.view
        spoken = view.role == "neighbour"
        return results_grid(
            self.regions["results"], len(view.shot_ids), session.tile_px, self._card_aspect, spoken
        )

    def paint(self) -> None:
        session, view, regions = self._session, self._session.view, self.regions
        saved = session.saved_basket()
        basket_grid = sidebar_grid(regions["basket"], len(saved))
        basket = grid_pane("basket", regions["basket"], basket_grid, 0, saved, 0, "basket", self._aspect_of)
        self.results = results = grid_pane(
            "results",
            regions["results"],
            self.grid,
            view.scroll_px,
            view.shot_ids,
            view.query.number,
            view.role,
            self._aspect_of,
        )
        suggested = session.suggestions
        self._searched_panes = [self._strip_pane(), results] if regions[strip.PANE].height else [results]
        texts = text_panes(regions, session, session.subsession_text)
        panes = (*texts, *self._examples, basket, *self._searched_panes)
        self._layout = Layout(session.log.now_ms(), self.placement, panes)
        session.painted(self._layout)
        if self._live_gaze:
            self._live_gaze.painted(self._layout)
            if session.suggestions is not suggested:
                self.paint()

    def _follow_gaze(self, point: Point) -> None:
        assert self._live_gaze
        self._live_gaze.assistant.held = strip.is_near_strip(self._layout, *point)

    def _aspect_of(self, shot: str) -> float:
        if shot not in self._aspects:
            self._aspects[shot] = keyframe_aspect(self._session.collection, shot)
        return self._aspects[shot]

    def _strip_pane(self) -> Pane:
        region, shots = self.regions[strip.PANE], [shot for shot, _ in self._session.suggestions]
        grid = strip.strip_grid(region, len(shots))
        return grid_pane(strip.PANE, region, grid, 0, shots, 0, strip.ROLE, self._aspect_of)

    def _example_pane(self) -> Pane:
        region, files = self.regions["examples"], [str(path) for path in self._session.task.examples]
        return grid_pane(
            "examples", region, sidebar_grid(region, len(files)), 0, files, 0, "example", picture_aspect
        )

    def clear(self) -> None:
        if isinstance(self._session.log, SimulatedLog):
            self._session.log.on_fixation = self._session.log.on_wait = None
        curtain = Pane("curtain", self.placement.window, details={"text": ""})
        self._session.painted(Layout(self._session.log.now_ms(), self.placement, (curtain,)))

    def readable_tiles(self) -> list[tuple[Tile, Rect]]:
        """Those with at least half of their picture on view, and that part of it, in reading order."""
        clipped = [
            (tile, pane.place(tile).overlap(pane.rect))
            for pane in self._searched_panes
            for tile in pane.tiles
        ]
        return [(tile, rect) for tile, rect in clipped if rect and rect.height >= tile.rect.height / 2]
