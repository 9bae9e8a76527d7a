"""Recognises gaze that follows a scrolling tile, which no fixation detector would call still."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.layouts import Hit, Layout

MAX_FRAME_MS = 100.0
"""A layout that lasts longer than this is no part of a movement."""
MIN_FRAMES = 3
MIN_PURSUIT_MS = 60.0
"""Longer than a saccade across one tile."""
MAX_SLIP = 0.5
"""Gaze follows a tile if it moves on the tile less than this share of how it moves on the screen."""


class Piece(NamedTuple):
    """A stretch of time with one layout."""

    start_ms: float
    end_ms: float
    layout: Layout


def followed_tiles(pieces: Sequence[Piece], gaze: NDArray[np.float64]) -> dict[int, Hit]:
    """By index, the pieces in which gaze (rows of t_ms, x, y) followed a tile."""
    frames = [index for index, piece in enumerate(pieces) if piece.end_ms - piece.start_ms <= MAX_FRAME_MS]
    if len(frames) < MIN_FRAMES or len(gaze) < 2:
        return {}
    t_ms = gaze[:, 0]
    middles_ms = np.array([(piece.start_ms + piece.end_ms) / 2 for piece in pieces])
    x, y = np.interp(middles_ms, t_ms, gaze[:, 1]), np.interp(middles_ms, t_ms, gaze[:, 2])
    after = np.searchsorted(t_ms, middles_ms).clip(1, len(t_ms) - 1)
    near_samples = (
        np.maximum(abs(t_ms[after] - middles_ms), abs(middles_ms - t_ms[after - 1])) <= MAX_FRAME_MS
    )
    hits: list[Hit | None] = [None] * len(pieces)
    for index in frames:
        if near_samples[index]:
            hits[index] = pieces[index].layout.hit(float(x[index]), float(y[index]))

    followed: dict[int, Hit] = {}
    for tile, group in groupby(enumerate(hits), key=lambda item: item[1] and item[1].tile):
        run = {index: hit for index, hit in group if hit}
        if not tile or len(run) < MIN_FRAMES:
            continue
        first, last = pieces[min(run)], pieces[max(run)]
        on_tile_px = np.std([hit.y * tile.rect.height for hit in run.values()])
        on_screen_px = np.std(y[list(run)]) * first.layout.placement.screen_height
        if last.end_ms - first.start_ms >= MIN_PURSUIT_MS and on_tile_px < MAX_SLIP * on_screen_px:
            followed |= run
    return followed
