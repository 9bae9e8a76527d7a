"""Logistic regression that leans on prior weights, which scikit-learn's cannot."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

_PENALTIES = (1e6, 100.0, 3.0)
_FOLDS = 6
_MAX_STEPS = 50


@dataclass(frozen=True)
class Examples:
    design: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.design[rows], self.labels[rows], self.weights[rows])

    def chance(self, coefficients: np.ndarray) -> np.ndarray:
        return expit(self.design @ coefficients).clip(1e-12, 1 - 1e-12)

    def loss(self, coefficients: np.ndarray) -> float:
        chance = self.chance(coefficients)
        return -float(self.weights @ np.log(np.where(self.labels, chance, 1 - chance)))


def fit_logistic(
    examples: Examples, prior: np.ndarray, penalties: np.ndarray, start: np.ndarray | None = None
) -> np.ndarray:
    """The most probable coefficients under a normal prior of precision `penalties`, by Fisher scoring."""

    def cost(coefficients: np.ndarray) -> float:
        return examples.loss(coefficients) + penalties @ (coefficients - prior) ** 2 / 2

    coefficients = prior if start is None else start
    reached = cost(coefficients)
    for _ in range(_MAX_STEPS):
        chance = examples.chance(coefficients)
        errors = examples.weights * (chance - examples.labels)
        gradient = errors @ examples.design + penalties * (coefficients - prior)
        information = (examples.design.T * (examples.weights * chance * (1 - chance))) @ examples.design
        step = np.linalg.solve(information + np.diag(penalties), gradient)
        if step @ gradient < 1e-3:
            break
        while (stepped := cost(coefficients - step)) > reached:
            step /= 2
        coefficients, reached = coefficients - step, stepped
    return coefficients


def fit_cautiously(
    examples: Examples, prior: np.ndarray, penalties: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """As `fit_logistic`; penalties that are NaN are chosen by holding out whole `blocks` of rows.

    The strongest penalty holds those coefficients at the prior. Others must win by three standard errors.
    """
    choices = [np.nan_to_num(penalties, nan=penalty) for penalty in _PENALTIES]
    fits = [fit_logistic(examples, prior, choice) for choice in choices]
    folds = np.unique(blocks, return_inverse=True)[1] % _FOLDS
    if len(np.unique(folds)) < 3:
        return fits[0]
    losses = np.empty((len(choices), folds.max() + 1))
    for fold in range(folds.max() + 1):
        train, test = examples[folds != fold], examples[folds == fold]
        losses[:, fold] = [
            test.loss(fit_logistic(train, prior, choice, fit))
            for choice, fit in zip(choices, fits, strict=True)
        ]
    excess = losses - losses[losses.sum(axis=1).argmin()]
    close = excess.mean(axis=1) <= 3 * excess.std(axis=1, ddof=1) / np.sqrt(losses.shape[1])
    return fits[int(close.argmax())]
