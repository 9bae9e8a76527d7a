"""Average linkage on unit vectors, in bounded memory, and the level at which to cut it."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import MiniBatchKMeans

LEVELS = np.arange(0.02, 0.51, 0.02)
"""The mean cosines at which to try a cut."""
MAX_LEAVES = 6000
_SMALL_CELL = 2000
_TIGHT = 0.55
_PASSES = 2


class Hierarchy:
    """Exact up to MAX_LEAVES points. Beyond that, tight groups are joined first, cell by cell."""

    def __init__(self, points: np.ndarray, random_state: int = 0) -> None:
        self._points = points
        self._leaves = np.arange(len(points))
        means = points
        for seed in range(random_state, random_state + _PASSES):
            if len(means) > MAX_LEAVES:
                self._leaves = _cut(_trees(means, _SMALL_CELL, seed), _TIGHT)[self._leaves]
                means = group_sums(points, self._leaves)
                means /= np.bincount(self._leaves)[:, None]
        self._trees = _trees(means, MAX_LEAVES, random_state)

    def cut(self, level: float) -> np.ndarray:
        """Clusters that were joined at a mean cosine of `level` or more."""
        return _cut(self._trees, level)[self._leaves]

    def natural_level(self) -> float:
        """At the knee, where a finer cut stops making clusters tighter; higher if they are tight there."""
        lengths = np.einsum("ij,ij->i", self._points, self._points)
        tightness = []
        for level in LEVELS:
            clusters = self.cut(level)
            sums, sizes = group_sums(self._points, clusters), np.bincount(clusters)
            between_members = np.einsum("ij,ij->i", sums, sums) - np.bincount(clusters, lengths)
            tightness.append((between_members / np.maximum(sizes - 1, 1)).sum() / len(clusters))
        knee = np.argmax(tightness - LEVELS)
        return float(max(LEVELS[knee], min(tightness[knee] ** 2, LEVELS[-1])))


def group_sums(points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return sparse.csr_matrix((np.ones(len(groups), points.dtype), (groups, np.arange(len(groups))))) @ points


_Trees = list[tuple[np.ndarray, np.ndarray]]


def _trees(points: np.ndarray, cell_size: int, seed: int) -> _Trees:
    trees = []
    for rows in _cells(points, np.arange(len(points)), cell_size, seed):
        cell = points[rows]
        distances = (1 - squareform(cell @ cell.T, checks=False)).clip(0)
        trees.append((rows, linkage(distances, "average") if len(rows) > 1 else np.zeros((0, 4))))
    return trees


def _cut(trees: _Trees, level: float) -> np.ndarray:
    clusters, found = np.empty(sum(len(rows) for rows, _ in trees), int), 0
    for rows, tree in trees:
        clusters[rows] = found + (fcluster(tree, 1 - level, "distance") - 1 if len(tree) else 0)
        found = clusters[rows].max() + 1
    return clusters


def _cells(points: np.ndarray, rows: np.ndarray, size: int, seed: int) -> Iterator[np.ndarray]:
    """Groups of at most `size` rows that lie together."""
    if len(rows) <= size:
        yield rows
        return
    splitter = MiniBatchKMeans(len(rows) // size + 1, init="random", n_init=1, max_iter=3, random_state=seed)
    blocks = np.array_split(rows, splitter.n_clusters)  # So that the points are never all copied.
    splitter.fit(points[rows[:: len(rows) // MAX_LEAVES + 1]])
    parts = np.concatenate([splitter.predict(points[block]) for block in blocks])
    if np.bincount(parts).max() > 0.95 * len(rows):  # Nearly all are alike, so any split will do.
        parts = np.arange(len(rows)) % 2
    for part in np.unique(parts):
        yield from _cells(points, rows[parts == part], size, seed)
