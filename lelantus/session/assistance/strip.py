"""The strip of suggestions: its names and its geometry."""

from dataclasses import replace

from lelantus.session.geometry import CARD_PADDING_PX, FOOTER_PX, SCROLLBAR_PX, Grid
from tracker.layouts import Layout, Rect

PANE, ROLE = "suggestions", "suggestion"
NOTICED, GLANCED, LIKELY = "noticed", "glanced", "likely"
REASONS = {NOTICED: "Caught your eye", GLANCED: "Only glanced at", LIKELY: "Likely match"}
EMPTY_NOTE = "Suggestions will appear here as you search."
TILE_PX, GAP_PX, MARGIN_PX = 186, 10, 10
SLACK_PX = 40
"""About a degree."""


def strip_grid(region: Rect, count: int) -> Grid:
    """One row that fills the region, and never scrolls."""
    grid = Grid(
        int(region.width) - SCROLLBAR_PX, int(region.height), 0, TILE_PX, 1, FOOTER_PX, GAP_PX, MARGIN_PX
    )
    picture_px = max(1, int(region.height) - 2 * (MARGIN_PX + CARD_PADDING_PX) - FOOTER_PX)
    return replace(grid, count=min(count, grid.columns), aspect=grid.picture_size_px[0] / picture_px)


def is_near_strip(layout: Layout, x: float, y: float) -> bool:
    """For a point in screen fractions. Gaze that is measured just outside may really be on it."""
    x_px, y_px = layout.placement.to_window(x, y)
    rects = (pane.rect for pane in layout.panes if pane.name == PANE)
    return any(
        Rect(left - SLACK_PX, top - SLACK_PX, width + 2 * SLACK_PX, height + 2 * SLACK_PX).contains(
            x_px, y_px
        )
        for left, top, width, height in rects
    )
