"""Relevance feedback as kernel ridge regression on the marks. It needs NumPy alone, as it runs in a query."""

import numpy as np

NOISE = 1.0
REJECTED_TARGET = -0.3
"""A shot that was passed over is much like any other, while a relevant one is a rarity."""


def feedback_shares(kernel: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """What likeness to each marked item counts. A weight of ±1 is a sure mark; a weaker one is noisier."""
    targets = np.where(weights > 0, 1, REJECTED_TARGET)
    return np.linalg.solve(kernel + np.diag(NOISE / np.abs(weights)), targets)


def feedback_direction(marked: np.ndarray, weights: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """For a linear kernel: the vector whose inner product with an item's is the regression's value."""
    weighted = marked @ metric
    return feedback_shares(weighted @ marked.T, weights).astype(marked.dtype) @ weighted
