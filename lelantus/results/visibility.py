"""Every visible tile of every layout. Scrolling makes a layout a frame, so this works on arrays."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracker.layouts import Layout, Placement, Rect, Tile

FEATURE_ROLES = ("result", "neighbour")
"""Gaze on the basket, an example or the player would give the label away."""


class Visible(NamedTuple):
    tiles: pd.DataFrame
    """pane, shot, rank, query_number and role, once for each different tile."""
    tile: NDArray[np.intp]
    """This and the rest have a row for each tile of each layout. This is the row in `tiles`."""
    layout: NDArray[np.intp]
    rects: NDArray[np.float64]
    """Clipped, in the window: x, y, width and height."""
    share: NDArray[np.float64]
    scroll_px: NDArray[np.float64]


def visible_tiles(layouts: Sequence[Layout]) -> Visible:
    """The same as `Layout.visible_tiles` gives for each."""
    tile_rows: dict[tuple[str, Tile], int] = {}
    members: dict[int, NDArray[np.intp]] = {}
    uses: list[tuple[float, ...]] = []
    used_members, covered = [np.empty(0, np.intp)], {}
    clips = cache(_clips)
    for index, layout in enumerate(layouts):
        shape = tuple((pane.rect, bool(pane.tiles)) for pane in layout.panes)
        for depth, clip, covers in clips(layout.placement, shape):
            pane = layout.panes[depth]
            if id(pane.tiles) not in members:
                found = [tile_rows.setdefault((pane.name, tile), len(tile_rows)) for tile in pane.tiles]
                members[id(pane.tiles)] = np.array(found)
            if covers:
                covered[len(uses)] = covers
            used_members.append(members[id(pane.tiles)])
            uses.append((index, pane.rect.x, pane.rect.y - pane.scroll_px, pane.scroll_px, *clip))
    counts = [len(each) for each in used_members[1:]]
    use = np.repeat(np.arange(len(uses)), counts)
    tile, panes = np.concatenate(used_members), np.array(uses, float).reshape(-1, 8)
    whole = np.array([each.rect for _, each in tile_rows], float).reshape(-1, 4)[tile]
    corners = whole[:, :2] + panes[use, 1:3]
    near = np.maximum(corners, panes[use, 4:6])
    sizes = (np.minimum(corners + whole[:, 2:], (panes[:, 4:6] + panes[:, 6:])[use]) - near).clip(0)
    rects, areas = np.hstack([near, sizes]), sizes[:, 0] * sizes[:, 1]
    starts = np.cumsum([0, *counts])
    for number, covers in covered.items():
        for row in range(starts[number], starts[number + 1]):
            areas[row] = _uncovered_area(Rect(*rects[row].tolist()), covers)
    seen = np.flatnonzero(areas > 0)
    tiles = pd.DataFrame(
        [(pane, *each[:4]) for pane, each in tile_rows],
        columns=["pane", "shot", "rank", "query_number", "role"],
    )
    share, use = areas[seen] / (whole[seen, 2] * whole[seen, 3]), use[seen]
    return Visible(tiles, tile[seen], panes[use, 0].astype(np.intp), rects[seen], share, panes[use, 3])


def layout_times_ms(layouts: Sequence[Layout], end_ms: float) -> NDArray[np.float64]:
    """When each of a run's layouts was painted, and then the run's end."""
    return np.maximum.accumulate(np.array([*(layout.t_ms for layout in layouts), end_ms]))


def _clips(placement: Placement, panes: tuple[tuple[Rect, bool], ...]) -> list[tuple[int, Rect, list[Rect]]]:
    """For each pane with tiles: its depth, its part on the screen, and what covers that."""
    screen = Rect(-placement.window.x, -placement.window.y, placement.screen_width, placement.screen_height)
    return [
        (depth, clip, [cover for cover, _ in panes[depth + 1 :] if cover.overlap(clip)])
        for depth, (rect, has_tiles) in enumerate(panes)
        if has_tiles and (clip := rect.overlap(screen))
    ]


def _uncovered_area(rect: Rect, covers: list[Rect]) -> float:
    parts = [rect]
    for cover in covers:
        parts = [rest for part in parts for rest in part.minus(cover)]
    return sum(part.width * part.height for part in parts)
