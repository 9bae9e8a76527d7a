"""How long each place of each query's grid was on screen, and the looks that it drew."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lelantus.results.periods import Floats, Periods
from lelantus.results.visibility import FEATURE_ROLES, Visible
from lelantus.session.panes import pane_grid
from tracker.layouts import Layout

PLACE = ["query_number", "shot", "rank", "columns"]


def exposure_table(
    layouts: Sequence[Layout], visible: Visible, times_ms: Floats, looks: pd.DataFrame, periods: Periods
) -> pd.DataFrame:
    """For one run. Resizing the tiles moves a rank, so each number of columns has its own rows."""
    columns, trial_rows = (
        _column_counts(layouts),
        periods.of_queries("trial_row", visible.tiles["query_number"]),
    )
    trial_rows = np.where(visible.tiles["role"].isin(FEATURE_ROLES), trial_rows, np.nan).astype(float)
    lasted_ms, rows_shown = np.zeros(len(visible.tile)), trial_rows[visible.tile]
    for row in np.unique(trial_rows[~np.isnan(trial_rows)]):
        chosen = rows_shown == row
        lasted_ms[chosen] = np.diff(periods.used_ms(int(row), times_ms))[visible.layout[chosen]]
    shown = pd.DataFrame({"tile": visible.tile, "columns": columns[visible.layout], "visible_ms": lasted_ms})
    # Otherwise the row that the window's edge cuts would seem to be passed over.
    shown["visible_ms"] *= visible.share
    shown = shown[lasted_ms > 0].groupby(["tile", "columns"], as_index=False).sum()
    shown = shown.join(visible.tiles.assign(trial_row=trial_rows), on="tile")
    table = shown.groupby(["trial_row", *PLACE], as_index=False)["visible_ms"].sum()
    looks = looks[looks["counted"]]
    looks = looks.assign(columns=columns[np.searchsorted(times_ms[:-1], looks["onset_ms"], "right") - 1])
    dwell_ms = looks.groupby(PLACE)["dwell_ms"].sum().to_dict()
    return table.assign(dwell_ms=[dwell_ms.get(tuple(place), 0.0) for place in table[PLACE].to_numpy(object)])


def _column_counts(layouts: Sequence[Layout]) -> Floats:
    counts: dict[int, float] = {}
    panes = [next((pane for pane in each.panes if pane.name == "results"), None) for each in layouts]
    for pane in panes:
        if pane and id(pane.details) not in counts:
            grid = pane_grid(pane)
            counts[id(pane.details)] = grid.columns if grid else math.nan
    return np.array([counts[id(pane.details)] if pane else math.nan for pane in panes], float)
