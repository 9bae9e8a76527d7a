"""Scores of rankings and of yes-or-no decisions."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

Item = TypeVar("Item", bound=Hashable)


def average_precision(ranking: Iterable[Item], judgements: Mapping[Item, float]) -> float:
    """trec_eval's `map` for one topic: the mean, over all relevant items, of the precision at its rank.

    `ranking` is best first; a repeat keeps its first place. A grade of 1 or more (or True) is relevant, and
    an unjudged item is not. A relevant item that is not ranked counts 0, as does a topic with none.
    """
    relevant = {item for item, grade in judgements.items() if grade >= 1}
    ranks = [rank for rank, item in enumerate(dict.fromkeys(ranking), 1) if item in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant) if relevant else 0.0


def unjudged_share(ranking: Iterable[Item], judgements: Mapping[Item, float]) -> float:
    """The share of ranked items with no grade, or one below 0. NaN for an empty ranking."""
    unjudged = [judgements.get(item, -1) < 0 for item in dict.fromkeys(ranking)]
    return float(np.mean(unjudged)) if unjudged else np.nan


def scored_average_precision(relevant: ArrayLike, scores: ArrayLike, weights: ArrayLike = 1.0) -> float:
    """Average precision of items ranked by score, with ties taken together. NaN with nothing relevant."""
    _, found, taken = _counts_by_threshold(relevant, scores, weights)
    if not found.any():
        return np.nan
    return float(np.diff(found, prepend=0) @ (found / taken) / found[-1])


def best_f1_threshold(relevant: ArrayLike, scores: ArrayLike) -> float:
    """The score from which to say yes for the highest F1. Infinite with nothing relevant."""
    thresholds, found, taken = _counts_by_threshold(relevant, scores, 1.0)
    return float(thresholds[np.argmax(found / (taken + found[-1]))]) if found.any() else np.inf


def detection_scores(relevant: ArrayLike, chosen: ArrayLike, weights: ArrayLike = 1.0) -> dict[str, float]:
    """The measures of the gaze paper's Table 4, where false detection is 1 − precision. 0 over 0 is NaN."""
    relevant, chosen = np.asarray(relevant, bool), np.asarray(chosen, bool)
    weights = np.broadcast_to(weights, relevant.shape)
    found, taken, wanted = (weights[rows].sum() for rows in (relevant & chosen, chosen, relevant))
    return {
        "accuracy": _ratio(weights[relevant == chosen].sum(), weights.sum()),
        "precision": _ratio(found, taken),
        "recall": _ratio(found, wanted),
        "false_detection_rate": _ratio(taken - found, taken),
        "f1": _ratio(2 * found, taken + wanted),
    }


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else np.nan


def _counts_by_threshold(
    relevant: ArrayLike, scores: ArrayLike, weights: ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score, highest first, with the weight of the relevant and of all items that reach it."""
    relevant, scores = np.asarray(relevant, bool), np.asarray(scores, float)
    weights = np.broadcast_to(np.asarray(weights, float), scores.shape)
    counted = weights > 0
    negated, level = np.unique(-scores[counted], return_inverse=True)
    found, taken = (
        np.bincount(level, amounts[counted]).cumsum() for amounts in (weights * relevant, weights)
    )
    return -negated, found, taken
