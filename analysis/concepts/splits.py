"""Dividing shots into parts, so that each has its share of the rare concepts."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.utils import check_random_state


def split(
    labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], random_state: int | None
) -> np.ndarray:
    """Each shot's part. A group stays whole.

    As in iterative stratification, groups go rarest concept first, where that concept is most lacking.
    """
    random = check_random_state(random_state)
    group_of = np.unique(groups, return_inverse=True)[1]
    # The last column counts shots, and places the groups that show no concept.
    counts = np.zeros((group_of.max() + 1, labels.shape[1] + 1))
    np.add.at(counts, group_of, np.column_stack([labels == 1, np.ones(len(labels))]))
    totals = counts.sum(axis=0)
    rarest = np.where(counts > 0, totals, np.inf).argmin(axis=1)
    wanted = np.outer(np.divide(shares, sum(shares)), totals).clip(1e-9)
    placed, parts = np.zeros_like(wanted), np.empty(len(counts), int)
    for group in np.lexsort((random.random_sample(len(counts)), totals[rarest])):
        filled = placed / wanted
        part = parts[group] = np.lexsort((filled[:, -1], filled[:, rarest[group]]))[0]
        placed[part] += counts[group]
    return parts[group_of]


def folds(
    labels: np.ndarray, groups: np.ndarray, count: int, random_state: int | None
) -> Iterator[np.ndarray]:
    """For each fold, which shots are held out. With fewer groups than folds, shots are split one by one."""
    if len(np.unique(groups)) < count:
        groups = np.arange(len(labels))
    parts = split(labels, groups, [1] * count, random_state)
    return (parts == part for part in np.unique(parts))
