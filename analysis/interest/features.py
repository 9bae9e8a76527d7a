"""What one person's look at one tile is like, against their page and their own habits."""

import numpy as np
import pandas as pd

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
_PERSONAL = ["dwell", "fixations", "longest_fixation", "revisits", "pupil_change", "sureness"]
# A person's baseline counts the training mean as this many looks, so that one short page gives a sound one.
_BASELINE_LOOKS = 10
_OUTLIER_SDS = 5


def measure_gaze(views: pd.DataFrame) -> pd.DataFrame:
    """GAZE_FEATURES of the fixated views, unscaled. A subsession is a page. NaN is unknown."""
    views = views[views["fixation_count"] > 0]
    dwell_ms = views["dwell_ms"].clip(lower=1)
    page = pd.factorize(views["subsession"])[0]
    area_px = views["area_px"].clip(lower=1)
    area_px = area_px.fillna(area_px.groupby(page).transform("mean")).fillna(1)

    def log_share(amounts: pd.Series) -> pd.Series:
        return np.log(amounts / np.bincount(page, amounts)[page])

    return pd.DataFrame(
        {
            "dwell_share": log_share(dwell_ms),
            "fixation_share": log_share(views["fixation_count"]),
            "density_share": log_share(dwell_ms / area_px),
            "dwell": np.log(dwell_ms),
            "fixations": np.log(views["fixation_count"]),
            "longest_fixation": np.log(views["longest_fixation_ms"].clip(lower=1)),
            "revisits": np.log1p(views["revisits"]),
            "first_fixation": np.log1p(views["first_fixation_ms"].clip(lower=0) / 1000),
            "pupil_change": views["pupil_change"],
            "sureness": views["sure_dwell_ms"] / dwell_ms,
            "visible": np.log1p(views["visible_ms"].clip(lower=0) / 1000),
            "rank": np.log1p(views["rank"].clip(lower=0)),
            "page_size": np.log(np.bincount(page)[page]),
        }
    )


def centre_gaze(gaze: pd.DataFrame, participants: pd.Series, means: np.ndarray) -> np.ndarray:
    """Less the training means and each person's own baseline. What is unknown becomes 0."""
    centred = gaze - means
    by_person = centred[_PERSONAL].groupby(pd.factorize(participants.loc[gaze.index])[0])
    centred[_PERSONAL] -= by_person.transform("sum") / (by_person.transform("count") + _BASELINE_LOOKS)
    return centred.fillna(0.0).to_numpy()


def standard_features(views: pd.DataFrame, means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """FEATURES of every view. Gaze is in standard deviations, and 0 where there was no fixation."""
    gaze = measure_gaze(views)
    features = np.zeros((len(views), len(GAZE_FEATURES)))
    features[gaze.index] = centre_gaze(gaze, views["participant"], means) / scales
    features = features.clip(-_OUTLIER_SDS, _OUTLIER_SDS)
    return np.c_[features[:, _ATTENTION].mean(axis=1), features, views[ACTION_FEATURES].to_numpy(float)]


def fit_scaling(views: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Means and scales for `standard_features`. A feature that does not vary is scaled away."""
    gaze = measure_gaze(views)
    means = gaze.mean().fillna(0.0).to_numpy()
    squares = centre_gaze(gaze, views["participant"], means) ** 2
    scales = np.sqrt(squares.sum(axis=0) / max(len(gaze), 1))
    return means, np.where(scales > 1e-6, scales, 1e12)
