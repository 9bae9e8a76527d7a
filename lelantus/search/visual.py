"""Search by example over the MPEG-7 descriptors."""

from collections.abc import Mapping

import numpy as np

# Fixed, so that a score never depends on what else the collection holds. See docs/methods/search.md.
WEIGHTS = {
    "colour_layout": 0.2 / 90,
    "scalable_colour": 0.2 / 400,
    "colour_structure": 0.2 / 2500,
    "edge_histogram": 0.2 / 160,
    "homogeneous_texture": 0.2 / 1500,
}
NEAR_DUPLICATE_DISTANCE = 0.5
CHUNK_ROWS = 65536


def similarities(example: Mapping[str, np.ndarray], matrices: Mapping[str, np.ndarray]) -> np.ndarray:
    """1 for the same descriptors, falling towards 0 with the weighted sum of their L1 distances."""
    import cv2

    distances = np.zeros(min(len(matrix) for matrix in matrices.values()))
    for name, weight in WEIGHTS.items():
        for start in range(0, len(distances), CHUNK_ROWS):
            rows = matrices[name][start : min(start + CHUNK_ROWS, len(distances))]
            found, _ = cv2.batchDistance(rows, example[name][None], cv2.CV_32S, normType=cv2.NORM_L1, K=1)
            distances[start : start + len(rows)] += weight * found[:, 0]
    return np.exp(-distances)


def near_duplicate_vectors(descriptors: Mapping[str, np.ndarray]) -> np.ndarray:
    scales = {"colour_layout": 30, "colour_structure": 700, "edge_histogram": 40}
    return np.hstack([descriptors[name] / scale for name, scale in scales.items()]).astype(np.float32)
