"""When each RSVP frame was really on the screen, as a recording's layouts tell it."""

from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from lelantus.session.recording import Recording
from tracker.layouts import Layout, Tile


class ShownFrame(NamedTuple):
    onset_ms: float
    duration_ms: float
    """Until the next frame was painted, or the run stopped."""
    interval_ms: int
    """What it was meant to last."""
    tiles: tuple[Tile, ...]


def shown_frames(recording: Recording) -> list[ShownFrame]:
    """Those of a moving stream. Held frames, and the last before a crash, are left out."""
    layouts = recording.layouts()
    return [
        frame
        for run in recording.runs
        for frame in _frames(each for each in layouts if run.start_ms <= each.t_ms <= run.end_ms)
    ]


def _frames(layouts: Iterable[Layout]) -> list[ShownFrame]:
    changes = [(next(group).t_ms, shown) for shown, group in groupby(layouts, _moving_frame)]
    return [
        ShownFrame(onset_ms, end_ms - onset_ms, *shown)
        for (onset_ms, shown), (end_ms, _) in pairwise(changes)
        if shown
    ]


def _moving_frame(layout: Layout) -> tuple[int, tuple[Tile, ...]] | None:
    panes = (pane for pane in layout.panes if pane.name == "rapid" and "interval_ms" in pane.details)
    return next(((pane.details["interval_ms"], pane.tiles) for pane in panes), None)
