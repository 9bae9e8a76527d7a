"""The shots whose embeddings lie nearest a query."""

import numpy as np

from lelantus.collection import Collection, Snapshot

CHUNK_ROWS = 4096


def nearest(collection: Collection, snapshot: Snapshot, queries: np.ndarray, count: int) -> np.ndarray:
    """Candidate rows, in order: for each of the query vectors, the `count` with the largest inner product."""
    matrix, queries = collection.features("embedding", snapshot), np.atleast_2d(queries).astype(np.float32)
    if len(matrix) <= count:
        return np.arange(len(matrix))
    chunks = (matrix[start : start + CHUNK_ROWS] for start in range(0, len(matrix), CHUNK_ROWS))
    scores = np.hstack([queries @ chunk.astype(np.float32).T for chunk in chunks])
    return np.unique(np.argpartition(-scores, count, axis=1)[:, :count])
