"""Evidence from the MPEG-7 descriptors: colour, texture and edges."""

from collections.abc import Mapping

import numpy as np

from analysis.ranking.feedback import feedback_shares
from lelantus.collection.spaces import TYPICAL_L1
from lelantus.search.evidence import Evidence, Find, Scope
from lelantus.search.visual import near_duplicate_vectors, nearest_by_descriptors, similarities

Descriptors = Mapping[str, np.ndarray]
"""By name, a row for each picture."""

GROUPS = {
    "colour": ("colour_layout", "scalable_colour", "colour_structure"),
    "texture": ("homogeneous_texture",),
    "edges": ("edge_histogram",),
}
WITHOUT_EMBEDDINGS = 6
"""Where the descriptors alone speak for an example, they count as much as its embedding would."""
_SEARCHED_EXAMPLES = 3
_KERNEL_SHARPNESS = 3


def descriptors_at(scope: Scope, rows: np.ndarray) -> Descriptors:
    return {name: scope.features(name, rows) for name in TYPICAL_L1}


def of_examples(scope: Scope, examples: Descriptors, finding: bool, alone: bool) -> list[Evidence]:
    """As in Informedia: L1 distances, and their harmonic mean over the examples."""

    def evidence(group: str) -> Evidence:
        def score(rows: np.ndarray) -> np.ndarray:
            distances = np.mean(
                [_distances(name, scope.features(name, rows), examples[name]) for name in GROUPS[group]],
                axis=0,
            )
            closeness = 1 - 1 / np.mean(1 / np.maximum(distances, 1e-9), axis=0)
            return closeness * (WITHOUT_EMBEDDINGS if alone else 1)

        find = _near(scope, examples) if finding and group == "colour" else None
        return Evidence(group, f"{group.capitalize()} like the example's", score, find)

    return [evidence(group) for group in GROUPS]


def unfused(scope: Scope, examples: Descriptors) -> Evidence:
    """As in the gaze paper: one similarity from all five descriptors."""

    def score(rows: np.ndarray) -> np.ndarray:
        found = descriptors_at(scope, rows)
        return np.max([similarities(example, found) for example in _each(examples)], axis=0)

    return Evidence("look", "Looks like the example", score, _near(scope, examples))


def of_feedback(scope: Scope, rows: np.ndarray, weights: np.ndarray) -> Evidence:
    marked = near_duplicate_vectors(descriptors_at(scope, rows))
    shares = feedback_shares(_kernel(marked, marked), weights)

    def score(wanted: np.ndarray) -> np.ndarray:
        return _kernel(near_duplicate_vectors(descriptors_at(scope, wanted)), marked) @ shares

    best = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights > 0)]
    find = _near(scope, descriptors_at(scope, rows[best])) if len(best) else None
    return Evidence("feedback look", "Looks like the marked shots", score, find)


def _kernel(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    some, others = some.astype(float), others.astype(float)
    squares = (some**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * some @ others.T
    return np.exp(-_KERNEL_SHARPNESS * squares)


def _distances(name: str, matrix: np.ndarray, examples: np.ndarray) -> np.ndarray:
    return (
        np.array([np.abs(matrix - example.astype(np.int16)).sum(axis=1) for example in examples])
        / TYPICAL_L1[name]
    )


def _each(examples: Descriptors) -> list[Descriptors]:
    return [dict(zip(examples, values, strict=True)) for values in zip(*examples.values(), strict=True)]


def _near(scope: Scope, examples: Descriptors) -> Find:
    def find(count: int, allowed: np.ndarray | None) -> np.ndarray:
        searched = _each(examples)[:_SEARCHED_EXAMPLES]
        return np.concatenate(
            [
                nearest_by_descriptors(scope.collection, scope.snapshot, one, count, allowed)
                for one in searched
            ]
        )

    return find
