"""Section 6 of Vrochidis, Patras and Kompatsiaris: five pooled gaze features and an RBF SVM."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from analysis.errors import AnalysisError
from analysis.interest.logistic import Examples, fit_logistic
from analysis.interest.searches import Searches
from analysis.metrics import detection_scores

_COSTS = (1.0, 8.0, 64.0)
_GAMMAS = (0.02, 0.2, 1.0)
_FOLDS = 3
_ROWS_PER_KERNEL_BLOCK = 2048


def pooled_features(
    fixation_count: ArrayLike, dwell_ms: ArrayLike, sessions: ArrayLike, search_ms: ArrayLike
) -> np.ndarray:
    """Table 1's F, T, A, V and M, shape (n, 5), from each shot's totals over the pooled sessions.

    `sessions` is L·K and `search_ms` their total time. The arguments broadcast. 0 over 0 is 0.
    """
    count, dwell, sessions, search = np.broadcast_arrays(
        *(np.asarray(values, float) for values in (fixation_count, dwell_ms, sessions, search_ms))
    )
    above = np.stack([count, dwell, dwell, count, dwell], axis=-1).reshape(-1, 5)
    below = np.stack([sessions, sessions, count, search, search], axis=-1).reshape(-1, 5)
    return np.divide(above, below, out=np.zeros_like(above), where=below > 0)


class GazeSVM(ClassifierMixin, BaseEstimator):
    """C-SVC with an RBF kernel on standardised features. `fit` picks C and gamma by F1.

    An SVM's cost grows with the square of its examples, so the grid search sees at most `search_examples`
    and the last fit `max_examples`. The rarer class is kept first, and weights restore the proportions.
    The paper names no class weights; with `weigh_classes` the grid also tries equal weight for both classes.
    """

    def __init__(
        self,
        *,
        weigh_classes: bool = True,
        max_examples: int = 2000,
        search_examples: int = 600,
        random_state: int = 0,
    ) -> None:
        self.weigh_classes = weigh_classes
        self.max_examples = max_examples
        self.search_examples = search_examples
        self.random_state = random_state

    def fit(self, features: ArrayLike, relevant: ArrayLike) -> "GazeSVM":
        features, relevant = np.asarray(features, float), np.asarray(relevant, bool)
        if relevant.all() or not relevant.any():
            raise AnalysisError("The SVM needs fixated shots that were submitted, and others that were not.")
        self.classes_ = np.array([False, True])
        self.mean_ = features.mean(axis=0)
        self.scale_ = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1.0)
        scaled = (features - self.mean_) / self.scale_
        rng = np.random.default_rng(self.random_state)
        rows, stands_for = _sample(relevant, self.search_examples, rng)
        (self.cost_, self.gamma_, self.balanced_), unseen = _grid_search(
            scaled[rows], relevant[rows], stands_for, self.weigh_classes, self.random_state
        )
        self.platt_ = _fit_platt(unseen, relevant[rows], stands_for)
        rows, stands_for = _sample(relevant, self.max_examples, rng)
        weights = _weights(relevant[rows], stands_for, self.balanced_)
        svc = SVC(C=self.cost_, gamma=self.gamma_).fit(scaled[rows], relevant[rows], weights)
        self.support_vectors_, self.dual_coef_ = svc.support_vectors_, svc.dual_coef_[0]
        self.intercept_ = float(svc.intercept_[0])
        return self

    def decision_function(self, features: ArrayLike) -> np.ndarray:
        """The paper's distance d from the hyperplane, as LIBSVM gives it. Above 0 is interest."""
        scaled = (np.asarray(features, float) - self.mean_) / self.scale_
        decisions = np.empty(len(scaled))
        for start in range(0, len(scaled), _ROWS_PER_KERNEL_BLOCK):
            block = slice(start, start + _ROWS_PER_KERNEL_BLOCK)
            decisions[block] = _kernel(scaled[block], self.support_vectors_, self.gamma_) @ self.dual_coef_
        return decisions + self.intercept_

    def predict(self, features: ArrayLike) -> np.ndarray:
        return self.decision_function(features) > 0

    def probability_of(self, decisions: np.ndarray) -> np.ndarray:
        """Platt's scaling, fitted on the grid search's held-out decisions."""
        return expit(self.platt_[0] + self.platt_[1] * decisions)

    def predict_proba(self, features: ArrayLike) -> np.ndarray:
        probability = self.probability_of(self.decision_function(features))
        return np.c_[1 - probability, probability]


class PaperModel(BaseEstimator):
    """The paper's annotator: the SVM on each group's pooled gaze, with submissions as its labels."""

    def __init__(self, *, weigh_classes: bool = True, random_state: int = 0) -> None:
        self.weigh_classes = weigh_classes
        self.random_state = random_state

    def fit(self, searches: Searches) -> "PaperModel":
        shots = searches.shots[searches.shots["fixation_count"] > 0]
        svm = GazeSVM(weigh_classes=self.weigh_classes, random_state=self.random_state)
        self.svm_ = svm.fit(_features_of(shots), shots["submitted_by"] > 0)
        return self

    def score_shots(self, searches: Searches) -> pd.DataFrame:
        """`score`, `probability` and `passes` for `searches.shots`. Only fixated shots have a score."""
        decisions = self.svm_.decision_function(_features_of(searches.shots))
        decisions[searches.shots["fixation_count"] == 0] = np.nan
        probability = self.svm_.probability_of(decisions)
        return pd.DataFrame({"score": decisions, "probability": probability, "passes": decisions > 0})

    def predict_submissions(self, searches: Searches) -> pd.DataFrame:
        return self.score_shots(searches)


def _features_of(shots: pd.DataFrame) -> np.ndarray:
    return pooled_features(shots["fixation_count"], shots["dwell_ms"], shots["searchers"], shots["search_ms"])


def _kernel(first: np.ndarray, second: np.ndarray, gamma: float) -> np.ndarray:
    return np.exp(-gamma * cdist(first, second, "sqeuclidean"))


def _sample(relevant: np.ndarray, limit: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` rows, and how many rows each stands for."""
    rare, common = sorted([np.flatnonzero(relevant), np.flatnonzero(~relevant)], key=len)
    kept_rare = rng.permutation(rare)[: limit // 2]
    kept_common = rng.permutation(common)[: limit - len(kept_rare)]
    kept = [len(kept_rare), len(kept_common)]
    return np.r_[kept_rare, kept_common], np.repeat([len(rare) / kept[0], len(common) / kept[1]], kept)


def _weights(relevant: np.ndarray, stands_for: np.ndarray, balanced: bool) -> np.ndarray:
    weights = 1 / np.where(relevant, relevant.sum(), (~relevant).sum()) if balanced else stands_for
    return weights / weights.mean()


def _grid_search(
    scaled: np.ndarray, relevant: np.ndarray, stands_for: np.ndarray, weigh_classes: bool, seed: int
) -> tuple[tuple[float, float, bool], np.ndarray]:
    """The best (C, gamma, balanced), and its decision on each row while that row was held out."""
    if min(relevant.sum(), (~relevant).sum()) < _FOLDS:
        return (_COSTS[0], _GAMMAS[1], weigh_classes), np.zeros(len(relevant))
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(scaled, relevant))
    unseen = {}
    for gamma in _GAMMAS:
        kernel = _kernel(scaled, scaled, gamma)
        blocks = [(kernel[np.ix_(train, train)], kernel[np.ix_(test, train)]) for train, test in folds]
        for cost, balanced in product(_COSTS, sorted({False, weigh_classes})):
            weights = _weights(relevant, stands_for, balanced)
            decisions = unseen[cost, gamma, balanced] = np.empty(len(relevant))
            for (train, test), (within, across) in zip(folds, blocks, strict=True):
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    svc = SVC(C=cost, kernel="precomputed").fit(within, relevant[train], weights[train])
                decisions[test] = across[:, svc.support_] @ svc.dual_coef_[0] + svc.intercept_[0]
    return max(unseen.items(), key=lambda entry: detection_scores(relevant, entry[1] > 0, stands_for)["f1"])


def _fit_platt(decisions: np.ndarray, relevant: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    design = np.c_[np.ones(len(decisions)), decisions]
    examples = Examples(design, relevant, stands_for / stands_for.mean())
    intercept, slope = fit_logistic(examples, np.array([0.0, 1.0]), np.array([0.1, 1.0]))
    # Where gaze says nothing the slope may come out below 0, which would turn the ranking over.
    return np.array([intercept, max(slope, 1e-3)])
