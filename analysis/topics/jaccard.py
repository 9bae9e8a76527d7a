"""The visually enhanced Jaccard similarity (section 7.1.2): near duplicates count as one image."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.neighbors import radius_neighbors_graph
from sklearn.preprocessing import MultiLabelBinarizer


@dataclass(frozen=True)
class KeyframeVectors:
    """A vector for each shot. Near duplicates lie within the Euclidean distance `threshold`."""

    vectors: Mapping[str, np.ndarray]
    threshold: float


def enhanced_jaccard(sets: Sequence[Collection[str]], keyframes: KeyframeVectors | None = None) -> np.ndarray:
    """Between each two sets of shots. A shot with no vector matches only itself; empty sets score 0."""
    shots = sorted(set().union(*sets))
    if not shots:
        return np.zeros((len(sets), len(sets)))
    duplicates = _near_duplicates(shots, keyframes)
    members = MultiLabelBinarizer(classes=shots).fit_transform(sets).astype(bool)
    for row in members:
        for shot in np.flatnonzero(row):  # Table 2, step 1: of duplicates within a set, the first stays.
            row[shot] = not (row[:shot] & duplicates[shot, :shot]).any()
    incidence = sparse.csr_matrix(members, dtype=float)
    matches = (incidence @ sparse.csr_matrix(duplicates) @ incidence.T).toarray()
    kept = incidence.tolil().rows
    # With one edge or none, the count of edges is already the largest matching.
    for first, second in np.argwhere(np.triu(matches > 1)):
        edges = duplicates[np.ix_(kept[first], kept[second])]
        matched = edges[linear_sum_assignment(edges, maximize=True)].sum()
        matches[first, second] = matches[second, first] = matched
    sizes = members.sum(axis=1)
    return matches / np.maximum(sizes[:, None] + sizes - matches, 1)


def _near_duplicates(shots: list[str], keyframes: KeyframeVectors | None) -> np.ndarray:
    duplicates = np.eye(len(shots), dtype=bool)
    if keyframes and (known := [row for row, shot in enumerate(shots) if shot in keyframes.vectors]):
        vectors = np.array([keyframes.vectors[shots[row]] for row in known], float)
        first, second = radius_neighbors_graph(vectors, keyframes.threshold).nonzero()
        duplicates[np.take(known, first), np.take(known, second)] = True
    return duplicates
