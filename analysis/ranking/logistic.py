"""Ranking logistic regression (Hauptmann and others, 2005): weights that put relevant items first."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y

from analysis.errors import AnalysisError


class RankingLogisticRegression(BaseEstimator):
    """Minimises the sum over topics of a ranking loss, plus `penalty` times half the squared weights.

    With loss="pairwise" that is -log σ(s⁺ - s⁻), averaged over all pairs of a relevant and another item.
    "shifted" is the paper's approximation, in time linear in the items: -log σ(y (s - a)) averaged over the
    relevant items and over the others, and the two added. It bounds the pairwise loss for any shift a, and
    each topic gets the shift that makes the bound tightest. Fitting draws no random numbers.
    """

    def __init__(
        self,
        *,
        loss: str = "shifted",
        penalty: float = 0.02,
        random_state: int | None = None,
    ) -> None:
        self.loss = loss
        self.penalty = penalty
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, topics: ArrayLike | None = None, offsets: ArrayLike = 0.0
    ) -> "RankingLogisticRegression":
        """A row for each item of each topic. A topic with only one kind of item is left out.

        `offsets` are scores that the items have already, which the weights then correct.
        """
        outputs, labels = check_X_y(X, y, dtype=float)
        loss = {"shifted": _shifted_loss, "pairwise": _pairwise_loss}.get(self.loss)
        if loss is None:
            raise AnalysisError(f"The loss must be shifted or pairwise, not {self.loss!r}.")
        topics, relevant = np.zeros(len(labels)) if topics is None else np.asarray(topics), labels > 0
        # The offsets are a last column, whose weight stays 1.
        columns = np.column_stack([outputs, np.broadcast_to(offsets, len(labels))])
        own_rows = (topics == topic for topic in np.unique(topics))
        cases = [(columns[own & relevant], columns[own & ~relevant]) for own in own_rows]
        cases = [(good, bad) for good, bad in cases if len(good) and len(bad)]
        if not cases:
            raise AnalysisError("No topic has both a relevant item and one that is not. Judge more of them.")

        def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = self.penalty * weights @ weights / 2, self.penalty * weights
            for good, bad in cases:
                its_value, by_good, by_bad = loss(good @ [*weights, 1], bad @ [*weights, 1])
                value, slope = value + its_value, slope + (by_good @ good + by_bad @ bad)[:-1]
            return value / len(cases), slope / len(cases)

        self.coef_ = minimize(objective, np.zeros(outputs.shape[1]), jac=True, method="L-BFGS-B").x
        self.n_features_in_ = outputs.shape[1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return check_array(X) @ self.coef_


def _pairwise_loss(good: np.ndarray, bad: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The loss, and its slope by each score."""
    gaps = good[:, None] - bad
    wrong = expit(-gaps) / gaps.size
    return -log_expit(gaps).mean(), -wrong.sum(axis=1), wrong.sum(axis=0)


def _shifted_loss(good: np.ndarray, bad: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """At the best shift the slope by the shift is 0, so the slopes by the scores need no further term."""
    low, high = min(good.min(), bad.min()) - 1, max(good.max(), bad.max()) + 1
    shift = brentq(lambda shift: expit(shift - good).mean() - expit(bad - shift).mean(), low, high)
    value = -log_expit(good - shift).mean() - log_expit(shift - bad).mean()
    return value, -expit(shift - good) / len(good), expit(bad - shift) / len(bad)
