"""The estimator that teaching uses: validation picks a method, and its scores are calibrated."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from analysis.concepts.base import Detector, average_precisions
from analysis.concepts.logistic import log_loss, minimise
from analysis.concepts.methods import applicable, fit_methods, make_method, pick, usual_method
from analysis.concepts.modalities import PENALTY
from analysis.concepts.splits import folds
from analysis.errors import AnalysisError

MIN_SLOPE = 0.5
MIXTURE_TRUST, MIXTURE_SHIFT = 0.5, 1.0
"""Real negatives have a longer tail than a Gaussian, so the mixture's own log-odds are too bold."""
FEW_EXAMPLES_PENALTY = 0.1
MIN_POSITIVES = 3
POSITIVES_TO_CHOOSE = 10
"""With fewer, validation cannot tell methods apart, and the usual one is taken."""


class ConceptLearner(Detector):
    """After fitting, `method_` names the choice, and `precisions_` has each method's held-out AP by concept.

    Where examples are few, the rest of a collection stands in for negatives. Mark such labels in `presumed`:
    they train as negatives, but calibration allows that some of them show the concept.
    """

    def __init__(self, methods: Sequence[str] | None = None, random_state: int | None = 0) -> None:
        self.methods = methods
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        presumed: ArrayLike = False,
        progress: Callable[[float, str], None] = lambda fraction, message: None,
    ) -> "ConceptLearner":
        self._presumed = np.broadcast_to(presumed, np.shape(y)).reshape(np.shape(y)[0], -1)
        self._progress = progress
        try:
            return super().fit(X, y, groups)
        finally:
            del self._presumed, self._progress

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        positives = (labels == 1).sum(axis=0)
        if min(positives.min(), (labels == 0).sum(axis=0).min()) < MIN_POSITIVES:
            raise AnalysisError(
                f"Each concept needs {MIN_POSITIVES} shots that show it, and as many that do not."
            )
        names = list(self.methods or applicable(inputs, labels.shape[1]))
        if not self.methods and positives.max() < POSITIVES_TO_CHOOSE:
            names = [usual_method(names)]
        # Left free, a classifier would tell a few examples from their like among the presumed negatives.
        penalty = max(PENALTY, FEW_EXAMPLES_PENALTY / float(np.median(positives)) ** 2)
        settings: dict[str, Any] = {"penalty": penalty, "random_state": self.random_state}
        groups = _splittable(labels, groups)
        parts = list(folds(labels, groups, 5 if labels.shape[1] < 5 else 3, self.random_state))
        outputs = {name: np.zeros(labels.shape) for name in names}
        for fold, held in enumerate(parts):
            fitted = fit_methods(names, inputs[~held], labels[~held], groups[~held], **settings)
            for done, (name, method) in enumerate(fitted):
                self._progress((fold + done / len(names)) / (len(parts) + 0.5), f"Trying {name}")
                outputs[name][held] = method.decision_function(inputs[held])
        by_fold = {
            name: np.concatenate([average_precisions(labels[held], its[held]) for held in parts])
            for name, its in outputs.items()
        }
        self.method_ = pick(by_fold)
        self.precisions_ = {
            name: np.nanmean(its.reshape(len(parts), -1), axis=0) for name, its in by_fold.items()
        }
        self.detector_ = make_method(self.method_, **settings).fit(inputs, labels, groups)
        lines = map(_calibration, outputs[self.method_].T, labels.T, self._presumed.T)
        self.slopes_, self.intercepts_ = np.transpose(list(lines))

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self.detector_.decision_function(inputs) * self.slopes_ + self.intercepts_


def _splittable(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Where all of a concept's examples are from one or two videos, their shots are held out one by one."""
    groups = np.unique(groups, return_inverse=True)[1]
    for truth in labels.T.copy():
        if len(few := np.unique(groups[truth == 1])) < MIN_POSITIVES:
            groups = np.where(np.isin(groups, few), groups.max() + 1 + np.arange(len(groups)), groups)
    return groups


def _calibration(scores: np.ndarray, labels: np.ndarray, presumed: np.ndarray) -> tuple[float, float]:
    """The slope and intercept from held-out scores to log-odds."""
    judged = ~np.isnan(labels)
    scores, labels, presumed = scores[judged], labels[judged], presumed[judged]
    centre, spread = scores.mean(), scores.std() or 1.0
    standard = (scores - centre) / spread
    slope, intercept = _mixture(standard, labels, presumed) if presumed.any() else _platt(standard, labels)
    return slope / spread, intercept - slope * centre / spread


def _platt(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Platt's scaling. His softened targets keep a few well-separated examples from giving certainty."""
    positives, negatives = labels.sum(), (1 - labels).sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    both, weights = np.repeat([[1], [0]], len(scores), axis=1), np.array([targets, 1 - targets])

    def cost(slope: np.ndarray, intercept: np.ndarray) -> tuple[float, list[np.ndarray]]:
        loss, errors = log_loss(slope * scores + intercept, both, weights)
        return loss, [(errors * scores).sum(), errors.sum()]

    slope, intercept = minimise(cost, [np.ones(1), np.zeros(1)], lowest=[MIN_SLOPE, -np.inf])
    return slope.item(), intercept.item()


def _mixture(scores: np.ndarray, labels: np.ndarray, presumed: np.ndarray) -> tuple[float, float]:
    """The presumed negatives are a mix of two Gaussians of one width, the upper centred on the positives."""
    upper, rest = scores[labels == 1].mean(), scores[labels == 0]
    unknown, chance = presumed[labels == 0], np.zeros(len(rest))
    known = (labels == 1).sum()
    scatter = ((scores[labels == 1] - upper) ** 2).sum()
    for _ in range(50):
        lower = np.average(rest, weights=1 - chance + 1e-9)
        variance = (chance @ (rest - upper) ** 2 + (1 - chance) @ (rest - lower) ** 2 + scatter) / len(scores)
        share = min((chance.sum() + known) / len(scores), 0.5)
        slope = max((upper - lower) / max(variance, 0.02), MIN_SLOPE)
        intercept = logit(share) - slope * (upper + lower) / 2
        chance = unknown * expit(slope * rest + intercept)
    return MIXTURE_TRUST * slope, MIXTURE_TRUST * (intercept - MIXTURE_SHIFT)
