"""The search window without Qt: the same geometry, logged the same way."""

from functools import cache, partial

from lelantus.session.geometry import Grid, results_grid, sidebar_grid, window_regions
from lelantus.session.panes import card_aspect, grid_pane, keyframe_aspect, picture_aspect, text_panes
from lelantus.session.search_session import SearchSession
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.screen import Screen


class Desk:
    """A session shown fullscreen."""

    def __init__(self, session: SearchSession, screen: Screen) -> None:
        self._session = session
        size_px = screen.width_px, screen.height_px
        self.placement = Placement(Rect(0, 0, *size_px), *size_px)
        self.regions = window_regions(*size_px, session.task.text, len(session.task.examples))
        self._card_aspect = card_aspect(session.collection)
        self._aspect_of = cache(partial(keyframe_aspect, session.collection))
        self._examples = [self._example_pane()] if session.task.examples else []
        self.results = self.paint()

    @property
    def grid(self) -> Grid:
        session, view = self._session, self._session.view
        spoken = view.role == "neighbour"
        return results_grid(
            self.regions["results"], len(view.shot_ids), session.tile_px, self._card_aspect, spoken
        )

    def paint(self) -> Pane:
        session, view, regions = self._session, self._session.view, self.regions
        saved = session.saved_basket()
        basket_grid = sidebar_grid(regions["basket"], len(saved))
        basket = grid_pane("basket", regions["basket"], basket_grid, 0, saved, 0, "basket", self._aspect_of)
        self.results = grid_pane(
            "results",
            regions["results"],
            self.grid,
            view.scroll_px,
            view.shot_ids,
            view.query.number,
            view.role,
            self._aspect_of,
        )
        panes = (
            *text_panes(regions, session, session.subsession_text),
            *self._examples,
            basket,
            self.results,
        )
        session.painted(Layout(session.log.now_ms(), self.placement, panes))
        return self.results

    def _example_pane(self) -> Pane:
        region, files = self.regions["examples"], [str(path) for path in self._session.task.examples]
        return grid_pane(
            "examples", region, sidebar_grid(region, len(files)), 0, files, 0, "example", picture_aspect
        )

    def clear(self) -> None:
        curtain = Pane("curtain", self.placement.window, details={"text": ""})
        self._session.painted(Layout(self._session.log.now_ms(), self.placement, (curtain,)))

    def readable_tiles(self) -> list[tuple[Tile, Rect]]:
        """Those with at least half of their picture on view, and that part of it."""
        pane = self.results
        clipped = [(tile, pane.place(tile).overlap(pane.rect)) for tile in pane.tiles]
        return [(tile, rect) for tile, rect in clipped if rect and rect.height >= tile.rect.height / 2]
