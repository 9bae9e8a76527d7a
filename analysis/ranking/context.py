"""Context analysis (Hauptmann and others, 2005): weights for one query, from its first results alone."""

import numpy as np
from numpy.typing import ArrayLike

MAX_ROUNDS = 50


class ContextAnalysis:
    """Maximises P(v) ∏ σ(y (initial + v · outputs)) by turns over the unknown labels y and the weights v.

    `relevant_share` of the results start out as relevant. The prior on v is Gaussian, and only the `kept`
    largest weights are kept. It needs NumPy alone, as it runs within a query.
    """

    def __init__(self, *, prior_variance: float = 0.5, relevant_share: float = 0.15, kept: int = 3) -> None:
        self.prior_variance = prior_variance
        self.relevant_share = relevant_share
        self.kept = kept

    def fit(self, outputs: ArrayLike, initial_scores: ArrayLike) -> "ContextAnalysis":
        outputs, initial = np.asarray(outputs, float), np.asarray(initial_scores, float)
        # Ranks put the scores of any query on one scale, whatever their gaps.
        shares = (initial[:, None] > initial).mean(axis=1) + (initial[:, None] == initial).mean(axis=1) / 2
        offsets = np.log(shares / (1 - shares)) + np.log(self.relevant_share / (1 - self.relevant_share))
        outputs = outputs - outputs.mean(axis=0)
        weights, labels = np.zeros(outputs.shape[1]), offsets > 0
        for _ in range(MAX_ROUNDS):
            chances = 1 / (1 + np.exp(-offsets - outputs @ weights))
            slope = outputs.T @ (labels - chances) - weights / self.prior_variance
            curvature = (outputs.T * (chances * (1 - chances))) @ outputs
            step = np.linalg.solve(curvature + np.eye(len(weights)) / self.prior_variance, slope)
            weights += step
            labels = offsets + outputs @ weights > 0
            if np.abs(step).max(initial=0) < 1e-6:
                break
        weights[np.argsort(-np.abs(weights), kind="stable")[self.kept :]] = 0
        self.coef_, self.labels_ = weights, labels
        return self
