"""Fewer columns with nearly the same dot products: the count sketch of Charikar, Chen and Farach-Colton."""

import numpy as np
from scipy import sparse


def sketch(vectors: sparse.csr_matrix, width: int) -> sparse.csr_matrix:
    """At most `width` columns. Exact where no more than that are in use."""
    used = np.flatnonzero(vectors.getnnz(axis=0))
    # Columns are dealt out by weight, so the heaviest never share a place.
    used = used[np.argsort(-vectors.getnnz(axis=0)[used], kind="stable")]
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), len(used))
    shape = (vectors.shape[1], min(width, max(len(used), 1)))
    return vectors @ sparse.csr_matrix((signs, (used, np.arange(len(used)) % width)), shape=shape)
