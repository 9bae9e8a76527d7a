"""What the estimators share."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from analysis.errors import AnalysisError
from analysis.metrics import scored_average_precision

Self = TypeVar("Self", bound="Detector")


class Detector(BaseEstimator):
    """Scores shots for several concepts at once. Outputs have a column for each, or none if `y` had none."""

    def fit(self: Self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Shots of one group, such as a video, are never on both sides of a split."""
        inputs, labels = np.asarray(X), as_labels(y)
        if len(labels) != len(inputs):
            raise AnalysisError(f"There are {len(inputs)} shots, but labels for {len(labels)}.")
        self.one_concept_ = np.ndim(y) == 1
        self._fit(inputs, labels, np.arange(len(labels)) if groups is None else np.asarray(groups))
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Log-odds."""
        check_is_fitted(self)
        log_odds = self._log_odds(np.asarray(X))
        return log_odds[:, 0] if self.one_concept_ else log_odds

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """As in scikit-learn: for a single concept, the columns are absent and present."""
        present = expit(self.decision_function(X))
        return np.column_stack([1 - present, present]) if self.one_concept_ else present

    def predict(self, X: ArrayLike) -> np.ndarray:
        return (self.decision_function(X) > 0).astype(int)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Mean average precision."""
        return float(np.nanmean(average_precisions(as_labels(y), self._log_odds(np.asarray(X)))))

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        raise NotImplementedError

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def as_labels(y: ArrayLike) -> np.ndarray:
    labels = np.asarray(y, float)
    if not np.isin(labels[~np.isnan(labels)], (0, 1)).all():
        raise AnalysisError("A concept's labels must be 1, 0, or NaN for a shot that nobody judged.")
    return labels[:, None] if labels.ndim == 1 else labels


def balanced_weights(labels: np.ndarray) -> np.ndarray:
    """Each concept's positives weigh a half in all, and so do its negatives. Unjudged shots weigh nothing."""
    positive, negative = labels == 1, labels == 0
    return (positive / positive.sum(axis=0).clip(1) + negative / negative.sum(axis=0).clip(1)) / 2


def average_precisions(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each concept, among the shots that were judged for it. NaN where it has no positive."""
    pairs = zip(labels.T, scores.T, strict=True)
    return np.array([scored_average_precision(truth == 1, its, ~np.isnan(truth)) for truth, its in pairs])
