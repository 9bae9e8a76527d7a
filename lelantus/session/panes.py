"""A session's state as the panes of a layout. The window and simulated searchers log the same ones."""

import io
import statistics
from collections.abc import Callable, Sequence
from dataclasses import astuple

from PIL import Image

from lelantus.collection import Collection
from lelantus.session.geometry import Grid, window_regions
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Task
from tracker.layouts import Pane, Rect, Tile

SAMPLED_KEYFRAMES = 15


def picture_aspect(file: str | io.BytesIO) -> float:
    with Image.open(file) as image:
        return image.width / image.height


def keyframe_aspect(collection: Collection, shot: str) -> float:
    return picture_aspect(io.BytesIO(collection.keyframe_jpeg(shot)))


def card_aspect(collection: Collection) -> float:
    """The shape of picture that wastes least room on this collection's keyframes."""
    shots = collection.shot_ids()
    spread = range(0, len(shots), max(1, len(shots) // SAMPLED_KEYFRAMES))
    aspects = [keyframe_aspect(collection, shots[index]) for index in spread] or [16 / 9]
    return min(max(statistics.median(aspects), 1.0), 16 / 9)


def task_regions(width_px: int, height_px: int, task: Task) -> dict[str, Rect]:
    features = task.features
    return window_regions(
        width_px, height_px, task.text, len(task.examples), features.has_tools, features.gaze_strip
    )


def text_panes(regions: dict[str, Rect], session: SearchSession, typed: str) -> list[Pane]:
    """The parts of the window that hold no pictures, each with what it says."""
    texts = {
        "sidebar": "",
        "search": typed,
        "topic": session.task.text,
        "basket_heading": f"Basket ({len(session.saved_basket())})",
        "toolbar": session.view.heading,
        "tools": "  ·  ".join(session.refinement.phrases()),
    }
    return [
        Pane(name, regions[name], details={"text": text})
        for name, text in texts.items()
        if regions[name].height
    ]


def grid_pane(
    name: str,
    region: Rect,
    grid: Grid,
    scroll_px: int,
    shots: Sequence[str],
    query: int,
    role: str,
    aspect_of: Callable[[str], float | None],
) -> Pane:
    """Only pictures that were painted become tiles: `aspect_of` gives None for one that has not loaded."""
    visible = grid.visible(scroll_px)
    tiles = tuple(
        Tile(shot, index + 1, query, role, grid.picture(index, aspect))
        for index, shot in zip(visible, shots[visible.start : visible.stop], strict=True)
        if (aspect := aspect_of(shot))
    )
    return Pane(name, region, tiles, scroll_px, {"grid": list(astuple(grid))})


def pane_grid(pane: Pane) -> Grid | None:
    """The grid that a logged pane was laid out by."""
    return Grid(*pane.details["grid"]) if "grid" in pane.details else None
