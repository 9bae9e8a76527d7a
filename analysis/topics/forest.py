"""The unsupervised random forest of sections 3.3 and 7, plain or driven by gaze."""

import ctypes
import math

import joblib
import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClusterMixin

from analysis.interest.paper import pooled_features
from analysis.topics import scaling, trees
from analysis.topics.homogeneity import Classifier, Gaze, Pool, Table, new_pool, tabulate

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_int64, ctypes.c_int64, ctypes.c_double)
_NO_TABLE = Table(np.zeros((0, 0, 0), np.float32), np.zeros(3, np.int32))
_NO_ROWS = np.zeros(0, np.uint32)
_NO_GAZE = Gaze(_NO_ROWS, _NO_ROWS, np.zeros(0, np.int64), _NO_ROWS, np.zeros(0), 0)


class GazeForest(BaseEstimator):
    """Without an `svm` or gaze, h is 1 and this is the plain forest.

    `a` and `b` shape h = sigmoid(a·mean|d| − b). `exact` asks the SVM for every d instead of a table,
    which is far slower. The first t trees are the same whatever `n_trees` and `n_jobs` are.
    """

    def __init__(
        self,
        *,
        svm: Classifier | None = None,
        n_trees: int = 500,
        a: float = 40.0,
        b: float = 40.0,
        exact: bool = False,
        n_jobs: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.svm = svm
        self.n_trees = n_trees
        self.a = a
        self.b = b
        self.exact = exact
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, affinity: np.ndarray, y: None = None, *, gaze: Gaze | None = None) -> "GazeForest":
        """Sets `leaves_`, by subsession and tree. `gaze` is from `gaze_of`, for the same subsessions."""
        n = len(affinity)
        if np.shape(affinity) != (n, n) or not np.isfinite(affinity).all():
            raise ValueError("The affinity matrix must be square and finite.")
        if gaze is not None and len(gaze.participants) != n:
            raise ValueError(f"The gaze is of {len(gaze.participants)} subsessions, and the affinity of {n}.")
        self.leaves_ = np.zeros((n, self.n_trees), np.int16)
        if n > 1:
            features = with_synthetic_rows(affinity, np.random.default_rng(self.random_state))
            criterion = self.criterion(gaze)
            shares = np.array_split(np.arange(self.n_trees), joblib.effective_n_jobs(self.n_jobs))
            joblib.Parallel(self.n_jobs, require="sharedmem")(
                joblib.delayed(self._grow)(share, features, criterion) for share in shares
            )
        return self

    def proximities(self, n_trees: int | None = None) -> np.ndarray:
        """The share of the first `n_trees` trees in which each two subsessions end in one leaf."""
        return trees.shared_leaves(np.ascontiguousarray(self.leaves_[:, :n_trees]))

    def criterion(self, gaze: Gaze | None) -> trees.Criterion:
        table = _NO_TABLE
        if self.svm is None or gaze is None:
            gaze = _NO_GAZE
        elif gaze.n_shots and not self.exact:
            table = tabulate(self.svm, gaze)
        keys = np.random.default_rng(0).integers(1, 2**64, len(gaze.participants), np.uint64)
        return trees.Criterion(gaze, table, float(self.a), float(self.b), keys)

    def _grow(self, numbers: np.ndarray, features: trees.Features, criterion: trees.Criterion) -> None:
        n = len(features.ranks)
        scratch = trees.new_scratch(n, new_pool(criterion.gaze))
        exact = exact_distance(self.svm, scratch.pool)
        for number in numbers:
            rng = np.random.default_rng([self.random_state, number, 1])
            draws = np.bincount(rng.integers(2 * n, size=2 * n), minlength=2 * n)
            leaves = trees.grow(features, draws, math.isqrt(n), rng, criterion, scratch, exact)
            self.leaves_[:, number] = leaves


class ForestTopics(ClusterMixin, BaseEstimator):
    """The paper's clustering of an affinity matrix: a forest's proximities, scaling and K-means."""

    def __init__(self, forest: GazeForest, *, n_clusters: int | None = None, random_state: int = 0) -> None:
        self.forest = forest
        self.n_clusters = n_clusters
        self.random_state = random_state

    def fit(self, affinity: np.ndarray, y: None = None, *, gaze: Gaze | None = None) -> "ForestTopics":
        self.proximities_ = GazeForest(**self.forest.get_params(False)).fit(affinity, gaze=gaze).proximities()
        counts = [self.n_clusters] if self.n_clusters else scaling.counts_to_try(len(affinity))
        candidates = scaling.clusters_from_proximities(self.proximities_, counts, self.random_state)
        self.labels_ = scaling.best_separated(candidates.values(), affinity)
        return self


def with_synthetic_rows(affinity: np.ndarray, rng: np.random.Generator) -> trees.Features:
    """Each subsession's row of affinities, and as many synthetic rows, each column permuted on its own."""
    columns = np.ascontiguousarray(np.transpose(affinity), np.float32)
    ranks = (rankdata(columns, "min", axis=1) - 1).astype(np.uint16)
    return trees.Features(np.hstack([ranks, rng.permuted(ranks, axis=1)]), np.sort(columns, axis=1))


def exact_distance(svm: Classifier | None, pool: Pool) -> trees.ExactDistance:
    def mean_distance(n_shots: int, n_participants: int, search_ms: float) -> float:
        assert svm is not None
        features = pooled_features(pool.counts[:n_shots], pool.dwells_ms[:n_shots], n_participants, search_ms)
        return float(np.abs(svm.decision_function(features)).mean())

    return _CALLBACK(mean_distance)
