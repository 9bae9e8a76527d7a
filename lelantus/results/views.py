"""What was shown in each subsession, and what gaze and the hands did with it."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lelantus.results.periods import Floats, Periods
from lelantus.results.visibility import FEATURE_ROLES, Visible

KEY = ["subsession", "shot"]
AIMING_BEFORE_MS, AIMING_AFTER_MS = 1000.0, 500.0
AIMED_ACTIONS = ("click", "query", "play", "submit", "unsubmit")


def shown_table(visible: Visible, times_ms: Floats, periods: Periods) -> pd.DataFrame:
    """For one run: each subsession's shots, with their best rank, time visible and first moment on screen."""
    tiles = visible.tiles.assign(
        subsession=periods.of_queries("subsession", visible.tiles["query_number"]),
        trial_row=periods.of_queries("trial_row", visible.tiles["query_number"]),
    )
    tiles = tiles[tiles["role"].isin(FEATURE_ROLES) & tiles["subsession"].notna()]
    count, areas_px = len(visible.tiles), visible.rects[:, 2] * visible.rects[:, 3]
    visible_ms, area_px_ms, first_ms = np.zeros(count), np.zeros(count), np.full(count, np.inf)
    trial_rows = tiles["trial_row"].reindex(visible.tiles.index).to_numpy(float)[visible.tile]
    for row in tiles["trial_row"].unique():
        chosen = np.flatnonzero(trial_rows == row)
        lasted_ms = np.diff(periods.used_ms(row, times_ms))[visible.layout[chosen]]
        visible_ms += np.bincount(visible.tile[chosen], lasted_ms, count)
        area_px_ms += np.bincount(visible.tile[chosen], lasted_ms * areas_px[chosen], count)
        chosen = chosen[lasted_ms > 0]
        np.minimum.at(first_ms, visible.tile[chosen], times_ms[visible.layout[chosen]])
    measures = pd.DataFrame({"visible_ms": visible_ms, "area_px_ms": area_px_ms, "shown_ms": first_ms})
    return tiles[[*KEY, "rank"]].join(measures[visible_ms > 0], how="inner")


def find_revisits(looks: pd.DataFrame, fixations: pd.DataFrame, min_fixation_ms: float) -> NDArray[np.bool_]:
    """Gaze has left a shot once it has rested anywhere else for the minimum duration."""
    long = looks[looks["duration_ms"] >= min_fixation_ms]
    elsewhere = fixations["shot"].isna() & (fixations["duration_ms"] >= min_fixation_ms)
    interruptions = np.searchsorted(fixations.loc[elsewhere, "onset_ms"], long["onset_ms"])
    marks = long[[*KEY, "counted"]].assign(interruptions=interruptions)
    arrivals = long[(marks != marks.shift()).any(axis=1) & long["counted"]]
    return looks.index.isin(arrivals.index[arrivals.duplicated(KEY)])


def find_aiming(looks: pd.DataFrame, actions: pd.DataFrame) -> NDArray[np.bool_]:
    aimed = actions[actions["kind"].isin(AIMED_ACTIONS) & actions["shot"].notna()]
    times_ms = defaultdict(list)
    for shot, t_ms in zip(aimed["shot"], aimed["t_ms"], strict=True):
        times_ms[shot].append(t_ms)
    return np.array(
        [
            any(onset_ms - AIMING_AFTER_MS < t < offset_ms + AIMING_BEFORE_MS for t in times_ms.get(shot, ()))
            for shot, onset_ms, offset_ms in looks[["shot", "onset_ms", "offset_ms"]].to_numpy(object)
        ],
        bool,
    )


def view_table(
    shown: pd.DataFrame,
    looks: pd.DataFrame,
    actions: pd.DataFrame,
    submissions: pd.DataFrame,
    periods: Periods,
) -> pd.DataFrame:
    on_screen = shown.groupby(KEY).agg(
        {"rank": "min", "visible_ms": "sum", "area_px_ms": "sum", "shown_ms": "min"}
    )
    on_screen["area_px"] = on_screen["area_px_ms"] / on_screen["visible_ms"]
    gaze = _gaze_measures(looks[looks["counted"]])
    clicked, played = (_pairs(actions[actions["kind"] == kind]) for kind in ("query", "play"))
    # One press in RSVP marks several shots as maybes, and most of them are wrong.
    unsure = submissions["maybe"].astype(bool)
    submitted, maybes = _pairs(submissions[~unsure]), _pairs(submissions[unsure])
    index = on_screen.index.append([gaze.index, clicked, played, submitted, maybes]).unique()
    views = pd.concat([on_screen.reindex(index), gaze.reindex(index)], axis=1).astype(float)
    amounts = gaze.columns.drop(["fixated_ms", "pupil_change"]).append(pd.Index(["visible_ms"]))
    views[amounts] = views[amounts].fillna(0)
    views["first_fixation_ms"] = (views["fixated_ms"] - views["shown_ms"]).clip(lower=0)
    views = views.assign(
        clicked=index.isin(clicked),
        played=index.isin(played),
        submitted=index.isin(submitted),
        maybe=index.isin(maybes),
    ).reset_index()
    trial_rows = periods.queries.drop_duplicates("subsession").set_index("subsession")["trial_row"]
    views["trial_row"] = views["subsession"].map(trial_rows)
    order = pd.Index(trial_rows.index).get_indexer(views["subsession"])
    return views.iloc[np.lexsort([views["rank"], order])]


def _pairs(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[KEY].dropna())


def _gaze_measures(looks: pd.DataFrame) -> pd.DataFrame:
    dwell_ms = looks["dwell_ms"]
    parts = looks.assign(
        sure_ms=dwell_ms * looks["inside_chance"],
        aiming_ms=dwell_ms * looks["aiming"],
        pupil_sum=dwell_ms * looks["pupil_change"],
        pupil_ms=dwell_ms * looks["pupil_change"].notna(),
    )
    gaze = parts.groupby(KEY).agg(
        fixation_count=("dwell_ms", "size"),
        dwell_ms=("dwell_ms", "sum"),
        longest_fixation_ms=("dwell_ms", "max"),
        fixated_ms=("onset_ms", "min"),
        revisits=("revisit", "sum"),
        sure_dwell_ms=("sure_ms", "sum"),
        aiming_count=("aiming", "sum"),
        aiming_ms=("aiming_ms", "sum"),
        pupil_change=("pupil_sum", "sum"),
        pupil_ms=("pupil_ms", "sum"),
    )
    gaze["pupil_change"] /= gaze.pop("pupil_ms").replace(0, np.nan)
    return gaze
