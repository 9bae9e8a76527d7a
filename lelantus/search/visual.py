"""Search by example over the MPEG-7 descriptors."""

from collections.abc import Mapping

import numpy as np

from lelantus.collection import Collection, Snapshot

# Median distances between unrelated photos. They are fixed, so that a score never depends on what else
# the collection holds. docs/methods/search.md says how they and the threshold were fitted.
TYPICAL_L1 = {
    "colour_layout": 111,
    "scalable_colour": 564,
    "colour_structure": 2578,
    "edge_histogram": 169,
    "homogeneous_texture": 1586,
}
TYPICAL_L2 = {"colour_layout": 30.8, "colour_structure": 456, "edge_histogram": 23.6}
NEAR_DUPLICATE_DISTANCE = 0.45
CHUNK_ROWS = 65536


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
    collection: Collection, snapshot: Snapshot, example: Mapping[str, np.ndarray], count: int
) -> np.ndarray:
    """Candidate rows, in order, among which are the `count` most similar to the example."""
    if snapshot.shots <= count:
        return np.arange(snapshot.shots)
    scores = similarities(example, {name: collection.features(name, snapshot) for name in TYPICAL_L1})
    return np.sort(np.argpartition(-scores, count)[:count])
