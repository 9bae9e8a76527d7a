"""The shots whose embeddings lie nearest a query."""

from collections.abc import Callable

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.collection.spaces import SPACES
from lelantus.search.index import code_index

CHUNK_ROWS = 512
"""So many vectors stay in the processor's cache between being read and being scored."""
CANDIDATES_PER_RESULT = 7
MAX_SPARE_CANDIDATES = 2000


def nearest(
    collection: Collection,
    snapshot: Snapshot,
    queries: np.ndarray,
    count: int,
    allowed: np.ndarray | None = None,
    name: str = "embedding",
) -> np.ndarray:
    """Candidate rows, in order: for each query, about `count` allowed ones with the largest inner product.

    Where there is an index, they are the best by its estimate, so ask for more than will be shown.
    """
    queries, space = np.atleast_2d(queries).astype(np.float32), SPACES[name]
    index = code_index(collection, snapshot, space)
    indexed = index.best(index.quantiser.product_tables(queries), count, allowed) if index else np.empty(0)
    rest = range(index.rows if index else 0, space.rows(snapshot))

    def products(rows: range | np.ndarray) -> np.ndarray:
        return collection.features_at(name, snapshot, rows) @ queries.T

    return np.concatenate([indexed, best_by_scan(rest, allowed, count, products)]).astype(np.int64)


def top(
    collection: Collection, snapshot: Snapshot, query: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the embeddings with the largest inner product, best first, and those products."""
    rows = nearest(
        collection, snapshot, query, min(count * CANDIDATES_PER_RESULT, count + MAX_SPARE_CANDIDATES)
    )
    products = np.vecdot(collection.features_at("embedding", snapshot, rows), query)
    order = np.argsort(-products, kind="stable")[:count]
    return rows[order], products[order]


def best_by_scan(
    rows: range,
    allowed: np.ndarray | None,
    count: int,
    score: Callable[[range | np.ndarray], np.ndarray],
    chunk_rows: int = CHUNK_ROWS,
) -> np.ndarray:
    """The allowed rows, in order, that are among the best `count` in any column of their scores."""
    wanted = rows if allowed is None else rows.start + np.flatnonzero(allowed[rows.start : rows.stop])
    if len(wanted) <= count:
        return np.asarray(wanted, np.int64)
    scores = np.vstack(
        [score(wanted[start : start + chunk_rows]) for start in range(0, len(wanted), chunk_rows)]
    )
    best = np.unique(np.argpartition(-scores, count, axis=0)[:count])
    return rows.start + best if allowed is None else np.asarray(wanted)[best]
