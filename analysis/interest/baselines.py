"""What an interest model has to beat."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from analysis.interest.searches import Searches
from analysis.metrics import best_f1_threshold

# With no submissions to fit to: about twice an ordinary fixation.
_UNFITTED_DWELL_MS = 500.0


class DwellThreshold(BaseEstimator):
    """Dwell for each searcher of the group, against the threshold with the best F1 in training."""

    def fit(self, searches: Searches) -> "DwellThreshold":
        fixated = searches.shots[searches.shots["fixation_count"] > 0]
        best_ms = best_f1_threshold(fixated["submitted_by"] > 0, fixated["dwell_ms"] / fixated["searchers"])
        self.threshold_ms_ = best_ms if np.isfinite(best_ms) else _UNFITTED_DWELL_MS
        return self

    def score_shots(self, searches: Searches) -> pd.DataFrame:
        dwell_ms = searches.shots["dwell_ms"] / searches.shots["searchers"]
        return pd.DataFrame({"score": dwell_ms, "passes": dwell_ms >= self.threshold_ms_})

    predict_submissions = score_shots


class ClicksOnly(BaseEstimator):
    """What a log gives with no tracker: how many people used the shot as an example or played it."""

    def fit(self, searches: Searches) -> "ClicksOnly":
        return self

    def score_shots(self, searches: Searches) -> pd.DataFrame:
        clicks = searches.shots["clicked_by"] + searches.shots["played_by"]
        return pd.DataFrame({"score": clicks, "passes": clicks > 0})

    predict_submissions = score_shots
