"""Which concepts occur together, or shun each other, more than chance allows."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

CHI_SQUARED_THRESHOLD = 10.83
"""p = 0.001, since there are many pairs."""


def pair_counts(labels: np.ndarray) -> np.ndarray:
    """[a, b, i, j] counts the shots in which concept i has the label a, and concept j the label b."""
    sides = np.array([labels == 0, labels == 1], float)
    return np.array([[first.T @ second for second in sides] for first in sides])


def chi_squared(labels: np.ndarray) -> np.ndarray:
    """For each pair of concepts, with Yates's correction, over the shots judged for both."""
    (neither, second), (first, both) = pair_counts(labels)
    total = neither + second + first + both
    excess = (np.abs(neither * both - first * second) - total / 2).clip(0)
    margins = (neither + second) * (first + both) * (neither + first) * (second + both)
    scores = total * excess**2 / margins.clip(1)
    np.fill_diagonal(scores, 0)
    return scores


def associated_sets(scores: np.ndarray, threshold: float, max_size: int) -> list[list[int]]:
    """The concepts that survive pruning, joined strongest pair first into sets of at most `max_size`."""
    sets = DisjointSet(range(len(scores)))
    pairs = np.argwhere(np.triu(scores > threshold, 1))
    for first, second in pairs[np.argsort(-scores[tuple(pairs.T)], kind="stable")].tolist():
        if sets.subset_size(first) + sets.subset_size(second) <= max_size:
            sets.merge(first, second)
    return sorted(sorted(members) for members in sets.subsets() if len(members) > 1)
