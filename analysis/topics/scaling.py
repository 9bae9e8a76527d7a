"""From proximities or affinities to clusters: classical scaling, then K-means."""

from collections.abc import Collection, Iterable

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.utils.extmath import randomized_svd

from analysis.topics.rows import largest_first

_RESTARTS = 10
_WORK_FOR_RESTARTS = 10**9


def classical_scaling(proximities: np.ndarray, dimensions: int) -> np.ndarray:
    """Points whose distances are nearest to equation 4's √(1 − proximity), by Torgerson's method."""
    n = len(proximities)
    points = np.zeros((n, dimensions))
    if n > 1:
        centred = proximities - proximities.mean(axis=0)
        centred -= centred.mean(axis=1, keepdims=True)
        values, axes = eigh(centred / 2, subset_by_index=(max(n - dimensions, 0), n - 1))
        # Rounding keeps identical subsessions at one point.
        points[:, : len(values)] = (axes * np.sqrt(np.where(values > 1e-9, values, 0)))[:, ::-1].round(9)
    return points


def map_positions(vectors: np.ndarray) -> np.ndarray:
    """The first two principal components."""
    axes, lengths, _ = randomized_svd(vectors - vectors.mean(axis=0), 2, random_state=0)
    return np.pad(axes * lengths, ((0, 0), (0, 2 - len(lengths)))).astype(float)


def k_means(points: np.ndarray, n_clusters: int, random_state: int = 0) -> np.ndarray:
    """At most one cluster for each distinct point."""
    n_clusters = min(n_clusters, len({row.tobytes() for row in points + 0.0}))
    if n_clusters < 2:
        return np.zeros(len(points), int)
    restarts = max(1, min(_RESTARTS, _WORK_FOR_RESTARTS // (points.size * n_clusters)))
    return largest_first(KMeans(n_clusters, n_init=restarts, random_state=random_state).fit_predict(points))


def clusters_from_proximities(
    proximities: np.ndarray, counts: Iterable[int], random_state: int = 0
) -> dict[int, np.ndarray]:
    """For each count K, K-means in K − 1 dimensions of one scaling."""
    counts = list(counts)
    points = classical_scaling(proximities, max(min(max(counts), len(proximities)) - 1, 1))
    return {count: k_means(points[:, : max(count - 1, 1)], count, random_state) for count in counts}


def counts_to_try(n_subsessions: int) -> list[int]:
    """From half the root of the number of rows to twice that root, or to the paper's 10 if that is more.

    With no lower bound the silhouette settles on two or three, whatever the log holds.
    """
    most = min(n_subsessions - 1, max(10, 2 * n_subsessions**0.5))
    counts = [*range(2, 11), *(round(10 * 1.25**step) for step in range(1, 13))]
    return [count for count in counts if n_subsessions**0.5 / 2 <= count <= most] or [1]


def best_separated(candidates: Collection[np.ndarray], affinity: np.ndarray) -> np.ndarray:
    """The clustering of the affinity matrix's rows with the highest silhouette (Rousseeuw 1987).

    A repeated query counts once, or the best would be a cluster for each wording.
    """
    rows = np.flatnonzero(~np.tril(affinity > 0.999, -1).any(axis=1))
    scorable = [clusters for clusters in candidates if 1 < len(set(clusters[rows])) < len(rows)]
    if len(scorable) < 2:
        return next(iter(scorable or candidates))
    distances = pairwise_distances(affinity[rows])
    return max(scorable, key=lambda found: silhouette_score(distances, found[rows], metric="precomputed"))


class KMeansTopics(ClusterMixin, BaseEstimator):
    """The paper's baseline: K-means on the rows of the affinity matrix."""

    def __init__(self, *, n_clusters: int | None = None, random_state: int = 0) -> None:
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, affinity: np.ndarray, y: None = None) -> "KMeansTopics":
        counts = [self.n_clusters] if self.n_clusters else counts_to_try(len(affinity))
        candidates = [k_means(affinity, count, self.random_state) for count in counts]
        self.labels_ = best_separated(candidates, affinity)
        return self
