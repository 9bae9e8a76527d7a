"""Search by example over the MPEG-7 descriptors."""

from collections.abc import Mapping

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.collection.spaces import SPACES, TYPICAL_L1
from lelantus.search.index import code_index
from lelantus.search.vectors import best_by_scan

# Median distances between unrelated photos, like TYPICAL_L1.
TYPICAL_L2 = {"colour_layout": 30.8, "colour_structure": 456, "edge_histogram": 23.6}
NEAR_DUPLICATE_DISTANCE = 0.45
CHUNK_ROWS = 16384
CANDIDATES_PER_RESULT = 10


def similarities(example: Mapping[str, np.ndarray], matrices: Mapping[str, np.ndarray]) -> np.ndarray:
    """1 for the same descriptors, falling towards 0 with the mean of their scaled L1 distances."""
    import cv2

    distances = np.zeros(min(len(matrix) for matrix in matrices.values()), np.float32)
    for name, typical in TYPICAL_L1.items():
        for start in range(0, len(distances), CHUNK_ROWS):
            rows = matrices[name][start : min(start + CHUNK_ROWS, len(distances))]
            found, _ = cv2.batchDistance(rows, example[name][None], cv2.CV_32S, normType=cv2.NORM_L1, K=1)
            distances[start : start + len(rows)] += found[:, 0].astype(np.float32) / typical
    return np.exp(-distances / len(TYPICAL_L1))


def near_duplicate_vectors(descriptors: Mapping[str, np.ndarray]) -> np.ndarray:
    """Scaled so that unrelated photos lie about 1 apart."""
    parts = [descriptors[name] / typical for name, typical in TYPICAL_L2.items()]
    return (np.hstack(parts) / np.sqrt(len(parts))).astype(np.float32)


def nearest_by_descriptors(
    collection: Collection,
    snapshot: Snapshot,
    example: Mapping[str, np.ndarray],
    count: int,
    allowed: np.ndarray | None = None,
) -> np.ndarray:
    """Candidate rows, in order: about `count` allowed ones that are most like the example."""

    def likeness(rows: range | np.ndarray) -> np.ndarray:
        matrices = {name: collection.features_at(name, snapshot, rows) for name in TYPICAL_L1}
        return similarities(example, matrices)[:, None]

    space = SPACES["descriptors"]
    if index := code_index(collection, snapshot, space):
        # The index knows only Euclidean distances, which agree loosely with the L1 that decides.
        tables = index.quantiser.closeness_tables(space.vectors(example)[None])
        found = index.best(tables, CANDIDATES_PER_RESULT * count, allowed)
        allowed = np.ones(snapshot.shots, bool) if allowed is None else allowed.copy()
        allowed[: index.rows] = False
        allowed[found] = True
    return best_by_scan(range(snapshot.shots), allowed, count, likeness, CHUNK_ROWS)
