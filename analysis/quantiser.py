"""Product quantisation (Jégou, Douze and Schmid, 2011) along principal axes, at four bits a group of axes."""

import io
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

LEVELS = 16
MAX_GROUP_AXES = 16
REFINED_ONE_IN = 16
LIKE_THE_SAMPLE = 0.5
"""The weight of queries that resemble the vectors (pictures), against those that point anywhere (words)."""
KMEANS_ROUNDS = 12
KMEANS_SAMPLE = 4096


@dataclass(frozen=True)
class Quantiser:
    centre: np.ndarray
    axes: np.ndarray
    """A column for each axis that is kept, the widest first."""
    query_axes: np.ndarray
    """Their duals, so that inner products are the same along the axes as before."""
    edges: np.ndarray
    """Group g is the axes from edges[g] up to edges[g + 1]."""
    centroids: np.ndarray
    """LEVELS rows, in which each group's centroids stand side by side."""
    refined: int
    """So many of the first axes come again at the end, to code what their first four bits left over."""

    @classmethod
    def fit(
        cls, sample: np.ndarray, groups: int, products: bool = True, random_state: int = 0
    ) -> "Quantiser":
        """`groups` is even, and no more than the vectors' width. Without `products`, it is for distances."""
        centre, refined = sample.mean(axis=0, dtype=np.float32), groups // REFINED_ONE_IN * products
        stretch, shrink = _stretching(sample, LIKE_THE_SAMPLE * products)
        stretched = (sample - centre) @ stretch
        variances, principal = np.linalg.eigh(stretched.T @ stretched / len(sample))
        edges = _group_edges(variances[::-1], groups - refined)
        principal = principal[:, ::-1][:, [*range(edges[-1]), *range(refined)]]
        edges = np.append(edges, edges[-1] + 1 + np.arange(refined))
        centroids = np.zeros((LEVELS, edges[-1]), np.float32)
        fitted = cls(centre, stretch @ principal, shrink @ principal, edges, centroids, refined)
        fitted._codes(np.random.default_rng(random_state).permutation(sample)[:KMEANS_SAMPLE], learn=True)
        return fitted

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        """A byte for each two groups, the first in its low half."""
        codes = self._codes(vectors)
        return np.ascontiguousarray((codes[::2] | codes[1::2] << 4).T)

    def product_tables(self, queries: np.ndarray) -> np.ndarray:
        """A term for each query, group and code. A vector's sum to its inner product, less a constant."""
        # Not by BLAS, whose threads would go on spinning during the scan that follows.
        return self._tables(np.einsum("qd,da->qa", queries, self.query_axes)[:, None] * self.centroids)

    def closeness_tables(self, queries: np.ndarray) -> np.ndarray:
        """Likewise for minus the squared Euclidean distance."""
        return self._tables(-((((queries - self.centre) @ self.axes)[:, None] - self.centroids) ** 2))

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Quantiser":
        return cls(**np.load(io.BytesIO(content), allow_pickle=False))

    def _codes(self, vectors: np.ndarray, learn: bool = False) -> np.ndarray:
        rotated, codes = self.axes.T @ (vectors - self.centre).T, []
        for start, end in pairwise(self.edges):
            points, centroids = rotated[start:end].T, self.centroids[:, start:end]
            if learn:
                centroids[:] = _kmeans(points)
            codes.append(_nearest(points, centroids))
            for axis in range(start, min(end, self.refined)):
                rotated[axis - self.refined] -= self.centroids[codes[-1], axis]
        return np.array(codes, np.uint8)

    def _tables(self, terms: np.ndarray) -> np.ndarray:
        return np.add.reduceat(terms, self.edges[:-1], axis=2).transpose(0, 2, 1).astype(np.float32)


def _stretching(sample: np.ndarray, weight: float) -> tuple[np.ndarray, np.ndarray]:
    """An error costs most along the directions in which queries point, so those are stretched."""
    energies, directions = np.linalg.eigh(sample.T @ sample)
    gains = np.sqrt(1 + weight * np.maximum(energies, 0) / max(energies.mean(), 1e-12))
    return (directions * gains).astype(np.float32), (directions / gains).astype(np.float32)


def _group_edges(variances: np.ndarray, groups: int) -> np.ndarray:
    """Wide axes get four bits to themselves and narrow ones share, so that all are left with a like error."""

    def edges_at(error: float) -> list[int]:
        bits = np.maximum(np.log2(np.maximum(variances, 1e-12) / error) / 2, 4 / MAX_GROUP_AXES)
        edges = [0]
        while len(edges) <= groups:
            wanted = 1 + int(np.argmin(np.abs(np.cumsum(bits[edges[-1] :]) - 4)))
            edges.append(min(edges[-1] + wanted, len(variances) - (groups - len(edges))))
        return edges

    # The lowest error at which the groups still reach the last axis that varies more than it.
    for error in np.geomspace(1e-6, 1, 200) * max(variances[0], 1e-9):
        if (edges := edges_at(error))[-1] >= np.count_nonzero(variances > error):
            break
    return np.array(edges)


def _nearest(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    closeness = points @ centroids.T
    closeness -= (centroids**2).sum(axis=1) / 2
    return closeness.argmax(axis=1)


def _kmeans(points: np.ndarray) -> np.ndarray:
    """Lloyd's rounds alone: a library's set-up would take longer than these tiny problems."""
    centroids = np.resize(points, (LEVELS, points.shape[1]))
    for _ in range(KMEANS_ROUNDS):
        members = np.eye(LEVELS, dtype=np.float32)[_nearest(points, centroids)]
        counts = members.sum(axis=0)[:, None]
        centroids = np.where(counts > 0, members.T @ points / np.maximum(counts, 1), centroids)
    return centroids
