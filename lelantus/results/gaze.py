"""One run's fixations and looks as tables. docs/methods/gaze-measures.md defines the measures."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from lelantus.results.packed import NO_TRIAL
from lelantus.results.periods import Floats, Periods
from lelantus.results.visibility import FEATURE_ROLES
from lelantus.session.panes import pane_grid
from tracker.layouts import Layout
from tracker.mapping import Fixation, Look
from tracker.samples import Samples
from tracker.screen import Screen

RAYLEIGH_MEAN = math.sqrt(math.pi / 2)
"""The mean distance of a round Gaussian error, in its standard deviations along one axis."""


def fixation_table(
    fixations: Sequence[Fixation], looks: pd.DataFrame, periods: Periods, screen: Screen
) -> pd.DataFrame:
    onset_ms, offset_ms, x, y = np.array(fixations, float).reshape(-1, 4).T
    trial_row, first_ms, _ = periods.clip(onset_ms, offset_ms)
    longest = _longest_overlaps(
        onset_ms, offset_ms, looks["onset_ms"].to_numpy(), looks["offset_ms"].to_numpy()
    )
    under = looks[["shot", "role"]].reindex(longest)
    return pd.DataFrame(
        {
            "trial_row": trial_row,
            "subsession": periods.of_queries("subsession", periods.query_at(first_ms)),
            "onset_ms": onset_ms,
            "offset_ms": offset_ms,
            "duration_ms": (offset_ms - onset_ms).round(6),
            "x": x,
            "y": y,
            "x_px": x * screen.width_px,
            "y_px": y * screen.height_px,
            "shot": under["shot"].to_numpy(),
            "role": under["role"].to_numpy(),
        }
    )


def look_table(looks: Sequence[Look], periods: Periods, min_fixation_ms: float) -> pd.DataFrame:
    """In order of time. A look is cut at the end of searching time, before the minimum is applied."""
    numbers = np.array([(*look[:2], *look[3:], *look.tile[1:3], *look.tile.rect) for look in looks], float)
    onset_ms, offset_ms, x, y, pursuit, rank, query, left, top, width, height = numbers.reshape(-1, 11).T
    trial_row, onset_ms, offset_ms = periods.clip(onset_ms, offset_ms)
    roles = pd.Series([look.tile.role for look in looks], dtype=object)
    on_results = roles.isin(FEATURE_ROLES).to_numpy()
    query = np.where(on_results, query, periods.query_at(onset_ms))
    # Until a trial's first painting, the screen may still show the results of the one before.
    in_trial = (trial_row != NO_TRIAL) & (periods.of_queries("trial_row", query) == trial_row)
    # Six samples at 60 Hz are 100 ms, whatever the rounding of their times.
    duration_ms = (offset_ms - onset_ms).round(6)
    # In RSVP the eyes rest while the pictures change, so a look's length is the stream's choice.
    paced = on_results & in_trial & (periods.of_queries("type", query).astype(object) == "rapid")
    counted = on_results & in_trial & ~paced & (duration_ms >= min_fixation_ms)
    return pd.DataFrame(
        {
            "trial_row": np.where(in_trial | ~on_results, trial_row, NO_TRIAL),
            "subsession": periods.of_queries("subsession", query),
            "query_number": query,
            "shot": pd.Series([look.tile.shot for look in looks], dtype=object),
            "role": roles,
            "rank": rank,
            "onset_ms": onset_ms,
            "offset_ms": offset_ms,
            "duration_ms": duration_ms,
            "counted": counted,
            "paced": paced,
            "dwell_ms": np.where(counted, duration_ms, 0.0),
            "pursuit": pursuit > 0,
            "picture_x": x,
            "picture_y": y,
            "page_x_px": left + x * width,
            "page_y_px": top + y * height,
        }
    )


def tile_measures(
    looks: Sequence[Look], layouts: Sequence[Layout], accuracy_deg: Floats, screen: Screen
) -> dict[str, Floats]:
    """Each look's row, column and inside_chance, from the layout at its onset."""
    times_ms = [layout.t_ms for layout in layouts]
    rows = []
    for look in looks:
        layout, tile = layouts[bisect_right(times_ms, look.onset_ms) - 1], look.tile
        pane = next((pane for pane in reversed(layout.panes) if tile in pane.tiles), None)
        placed = pane.place(tile) if pane else tile.rect
        clipped = (pane and placed.overlap(pane.rect)) or placed
        x, y = placed.x + look.x * placed.width, placed.y + look.y * placed.height
        grid = pane_grid(pane) if pane else None
        columns = grid.columns if grid else math.nan
        edges = (clipped.x - x, clipped.right - x, clipped.y - y, clipped.bottom - y)
        rows.append((tile.rank - 1, columns, layout.placement.screen_width, *edges))
    table = np.array(rows, float).reshape(-1, 7)
    index, column_count, screen_width = table[:, :3].T
    sigma_px = accuracy_deg / RAYLEIGH_MEAN * screen.px_per_degree * screen_width / screen.width_px
    left, right, top, bottom = ndtr(table[:, 3:].T / sigma_px.clip(1e-6))
    return {
        "row": np.floor(index / column_count) + 1,
        "column": np.fmod(index, column_count) + 1,
        "inside_chance": np.where(np.isnan(sigma_px), 1.0, (right - left) * (bottom - top)),
    }


def pupil_changes(looks: pd.DataFrame, samples: Samples, periods: Periods) -> Floats:
    """Each eye is taken against its own median, so that losing one does not look like a change."""
    t_ms = np.fmax.accumulate(samples["t_ms"])
    sums, counts = np.zeros(len(samples) + 1), np.zeros(len(samples) + 1)
    for row in set(looks["trial_row"]) - {NO_TRIAL}:
        inside = np.concatenate([np.arange(*np.searchsorted(t_ms, span)) for span in periods.spans(row)])
        for eye in ("left_pupil", "right_pupil"):
            sizes = samples[eye][inside]
            valid = np.isfinite(sizes) & (sizes > 0)
            if valid.any():
                sums[inside[valid] + 1] += sizes[valid] / np.median(sizes[valid]) - 1
                counts[inside[valid] + 1] += 1
    sums, counts = sums.cumsum(), counts.cumsum()
    first, stop = np.searchsorted(t_ms, looks["onset_ms"]), np.searchsorted(t_ms, looks["offset_ms"])
    count = counts[stop] - counts[first]
    return (sums[stop] - sums[first]) / np.where(count > 0, count, np.nan)


def _longest_overlaps(start_ms: Floats, end_ms: Floats, onsets_ms: Floats, offsets_ms: Floats) -> np.ndarray:
    """For each interval, the look that shares most of it, or -1. Looks are in order and never overlap."""
    first, stop = np.searchsorted(offsets_ms, start_ms, "right"), np.searchsorted(onsets_ms, end_ms)
    longest = np.where(stop > first, first, -1)
    for row in np.flatnonzero(stop > first + 1):
        some = slice(first[row], stop[row])
        shared_ms = np.minimum(offsets_ms[some], end_ms[row]) - np.maximum(onsets_ms[some], start_ms[row])
        longest[row] += shared_ms.argmax()
    return longest
