"""Logistic regression for all concepts at once, each with its own example weights.

scikit-learn would fit them one by one, and so pass over the features once for each concept.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

Cost = Callable[..., tuple[float, Sequence[np.ndarray]]]


def minimise(
    cost: Cost, starts: Sequence[np.ndarray], lowest: Sequence[float] | None = None, steps: int = 200
) -> list[np.ndarray]:
    """L-BFGS over several arrays. `cost` gives its value and a gradient for each; `lowest` bounds each."""
    ends = np.cumsum([start.size for start in starts])[:-1]

    def unflatten(flat: np.ndarray) -> list[np.ndarray]:
        return [part.reshape(start.shape) for part, start in zip(np.split(flat, ends), starts, strict=True)]

    def flat_cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradients = cost(*unflatten(flat))
        return float(value), np.concatenate(gradients, axis=None, dtype=float)

    bounds = Bounds(np.repeat(lowest, [start.size for start in starts])) if lowest else None
    first = np.concatenate(starts, axis=None, dtype=float)
    found = minimize(flat_cost, first, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps})
    return unflatten(found.x)


def log_loss(log_odds: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The weighted sum, and its gradient. Unjudged shots must have no weight."""
    shown = labels == 1
    losses = np.logaddexp(0, np.where(shown, -log_odds, log_odds))
    return float((weights * losses).sum()), weights * (expit(log_odds) - shown)


def fit_linear(
    design: Any, labels: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients [feature, concept] and intercepts, under an L2 penalty. `design` may be sparse.

    Newton steps, each solved by conjugate gradients, which treat every concept's column on its own.
    """
    shown, weights = (labels == 1).astype(np.float32), weights.astype(np.float32)
    fitted = np.zeros((design.shape[1] + 1, labels.shape[1]), np.float32)
    # The intercept's slight penalty keeps it finite for a concept that has no positives here.
    penalties = np.append(np.full(design.shape[1], penalty), 1e-5).astype(np.float32)[:, None]

    def forward(values: np.ndarray) -> np.ndarray:
        return design @ values[:-1] + values[-1]

    def backward(errors: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.vstack([design.T @ errors, errors.sum(axis=0)]) + penalties * values

    for _ in range(15):
        chance = expit(forward(fitted))
        residual = -backward(weights * (chance - shown), fitted)
        size = (residual**2).sum(axis=0)
        if size.max() < (0.01 * penalty) ** 2:
            break
        curvature, direction, enough = weights * chance * (1 - chance), residual.copy(), 0.02 * size
        for _ in range(20):
            bent = backward(curvature * forward(direction), direction)
            length = size / (direction * bent).sum(axis=0).clip(1e-30)
            fitted += length * direction
            residual -= length * bent
            before, size = size, (residual**2).sum(axis=0)
            if (size <= enough).all():
                break
            direction = residual + size / before.clip(1e-30) * direction
    return fitted[:-1], fitted[-1]
