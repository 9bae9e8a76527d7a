"""What one person's look at one tile is like, against their page and their own habits."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

Views: TypeAlias = pd.DataFrame | Mapping[str, np.ndarray]
"""A checked table of views, or its columns."""

GAZE_FEATURES = [
    "dwell_share",
    "fixation_share",
    "density_share",
    "dwell",
    "fixations",
    "longest_fixation",
    "revisits",
    "first_fixation",
    "pupil_change",
    "sureness",
    "visible",
    "rank",
    "page_size",
]
ACTION_FEATURES = ["clicked", "played"]
FEATURES = ["attention", *GAZE_FEATURES, *ACTION_FEATURES]

# Four noisy measures of one thing. With few topics to learn from, their plain mean carries over to new
# topics better than fitted weights do (Dawes, 1979).
_ATTENTION = np.isin(GAZE_FEATURES, ["dwell_share", "fixation_share", "density_share", "longest_fixation"])
_PERSONAL = np.isin(
    GAZE_FEATURES, ["dwell", "fixations", "longest_fixation", "revisits", "pupil_change", "sureness"]
)
# A person's baseline counts the training mean as this many looks, so that one short page gives a sound one.
_BASELINE_LOOKS = 10
_OUTLIER_SDS = 5


def standard_features(views: Views, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """FEATURES of every view. Gaze is in standard deviations, and 0 where there was no fixation."""
    fixated, gaze = _measure_gaze(views)
    features = np.zeros((len(fixated), len(GAZE_FEATURES)))
    features[fixated] = _centre_gaze(gaze, _codes(views["participant"], fixated), means) / scales
    features = features.clip(-_OUTLIER_SDS, _OUTLIER_SDS)
    actions = [np.asarray(views[name], float) for name in ACTION_FEATURES]
    return np.column_stack([features[:, _ATTENTION].mean(axis=1), features, *actions])


def fit_scaling(views: Views) -> tuple[np.ndarray, np.ndarray]:
    """Means and scales for `standard_features`. A feature that does not vary is scaled away."""
    fixated, gaze = _measure_gaze(views)
    means = np.nansum(gaze, axis=0) / (~np.isnan(gaze)).sum(axis=0).clip(1)
    squares = _centre_gaze(gaze, _codes(views["participant"], fixated), means) ** 2
    scales = np.sqrt(squares.sum(axis=0) / max(len(gaze), 1))
    return means, np.where(scales > 1e-6, scales, 1e12)


def _measure_gaze(views: Views) -> tuple[np.ndarray, np.ndarray]:
    """Which views were fixated, and their GAZE_FEATURES, unscaled. A subsession is a page. NaN is unknown."""
    fixated = np.asarray(views["fixation_count"]) > 0
    page = _codes(views["subsession"], fixated)

    def column(name: str, lowest: float = -np.inf) -> np.ndarray:
        return np.maximum(np.asarray(views[name], float)[fixated], lowest)

    def log_share(amounts: np.ndarray) -> np.ndarray:
        return np.log(amounts / np.bincount(page, amounts)[page])

    dwell_ms, count, area_px = column("dwell_ms", 1), column("fixation_count"), column("area_px", 1)
    area_px = np.where(np.isnan(area_px), _known_mean(area_px, page, 1e-12).clip(1), area_px)
    gaze = {
        "dwell_share": log_share(dwell_ms),
        "fixation_share": log_share(count),
        "density_share": log_share(dwell_ms / area_px),
        "dwell": np.log(dwell_ms),
        "fixations": np.log(count),
        "longest_fixation": np.log(column("longest_fixation_ms", 1)),
        "revisits": np.log1p(column("revisits")),
        "first_fixation": np.log1p(column("first_fixation_ms", 0) / 1000),
        "pupil_change": column("pupil_change"),
        "sureness": column("sure_dwell_ms") / dwell_ms,
        "visible": np.log1p(column("visible_ms", 0) / 1000),
        "rank": np.log1p(column("rank", 0)),
        "page_size": np.log(np.bincount(page)[page]),
    }
    return fixated, np.column_stack([gaze[name] for name in GAZE_FEATURES])


def _centre_gaze(gaze: np.ndarray, people: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Less the training means and each person's own baseline. What is unknown becomes 0."""
    centred = gaze - means
    for feature in np.flatnonzero(_PERSONAL):
        centred[:, feature] -= _known_mean(centred[:, feature], people, _BASELINE_LOOKS)
    return np.nan_to_num(centred, copy=False)


def _known_mean(values: np.ndarray, sets: np.ndarray, imagined_zeros: float) -> np.ndarray:
    """For each value, the mean of those in its set that are not NaN."""
    known = ~np.isnan(values)
    return (np.bincount(sets, np.where(known, values, 0)) / (np.bincount(sets, known) + imagined_zeros))[sets]


def _codes(names: pd.Series | np.ndarray, rows: np.ndarray) -> np.ndarray:
    return pd.factorize(getattr(names, "array", names)[rows])[0]
