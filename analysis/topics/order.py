"""What the order of a person's queries says about their topics: a sticky hidden Markov model.

Rows are in time order within each person. `linked[i]` says that row i + 1 directly follows row i.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax
from sklearn.preprocessing import normalize

from analysis.topics.linkage import LEVELS, Hierarchy, group_sums

MIN_GAIN = 3.0
"""The log-likelihood ratio over independent queries that order needs before it is used."""
TEMPER = 0.7
"""Reformulations repeat each other, so each query counts as less than one piece of evidence."""
JOIN_SCORE = 0.5
"""Two clusters join when their cosine and the share of one's runs that lie inside the other's add to this."""
_SHARPNESS = (7, 10, 14, 20)  # Any lower, and a path would run straight through short topics.
_STAY = np.arange(0.05, 0.96, 0.05)
_LINKS_SAMPLED = 2000
_ROWS_PER_BLOCK = 1024


@dataclass(frozen=True)
class Stickiness:
    stay: float
    """The chance that the next query keeps the topic, and does not draw a new one."""
    sharpness: float
    """Log-likelihood for each unit of cosine between a query and a cluster."""


class Fit:
    """The cosine of rows with clusters. A row's own cluster is taken without the row's group."""

    def __init__(self, points: np.ndarray, clusters: np.ndarray, groups: np.ndarray) -> None:
        sums = group_sums(points, clusters)
        self._points, self._clusters, self._centres = points, clusters, normalize(sums)
        self.n_clusters = len(sums)
        self.own = np.empty(len(points), np.float32)
        groups = np.unique(clusters * (groups.max() + 1) + groups, return_inverse=True)[1]
        lone = groups.max() + 1 == len(points)  # Then the points need no copy.
        of_group, of_row = (points, np.arange(len(points))) if lone else (group_sums(points, groups), groups)
        for start in range(0, len(points), _ROWS_PER_BLOCK):
            rows = slice(start, start + _ROWS_PER_BLOCK)
            others = normalize(sums[clusters[rows]] - of_group[of_row[rows]])
            self.own[rows] = np.einsum("ij,ij->i", points[rows], others)
        self.alone = np.bincount(clusters)[clusters] == np.bincount(groups)[groups]
        self.usual = 1.0 if self.alone.all() else float(np.median(self.own[~self.alone]))
        # With nothing else in its cluster, a group stays unless another fits half as well as is usual.
        self.own[self.alone] = self.usual / 2

    def cosines(self, rows: np.ndarray) -> np.ndarray:
        cosines = self._points[rows] @ self._centres.T
        cosines[np.arange(len(rows)), self._clusters[rows]] = self.own[rows]
        return cosines


def finest_unbroken(hierarchy: Hierarchy, units: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """The finest cut that keeps consecutive queries together about as well as any, by Cohen's kappa."""
    links = np.flatnonzero(linked & (units[1:] != units[:-1]))
    cuts = [hierarchy.cut(level)[units] for level in LEVELS]
    together = np.array([(cut[links] == cut[links + 1]).sum() for cut in cuts]) / max(len(links), 1)
    chance = np.array([(np.bincount(cut) ** 2).sum() for cut in cuts]) / len(units) ** 2
    kappas = (together - chance) / np.maximum(1 - chance, 1e-9)
    best = kappas.argmax()
    error = np.sqrt(together[best] * (1 - together[best]) / max(len(links), 1))
    return cuts[np.flatnonzero(kappas >= kappas[best] - max(0.05 * abs(kappas[best]), 1.5 * error))[-1]]


def estimate_stickiness(points: np.ndarray, clusters: np.ndarray, linked: np.ndarray) -> Stickiness | None:
    """By how well each query predicts the next one's cluster. None if no better than chance.

    The clusters must owe nothing to order.
    """
    links = np.flatnonzero(linked)
    links = links[:: len(links) // _LINKS_SAMPLED + 1]
    fit = Fit(points, clusters, np.arange(len(points)))
    before, after = fit.cosines(links), fit.cosines(links + 1)
    best_gain, best = MIN_GAIN, None
    for sharpness in _SHARPNESS:
        first, second = softmax(sharpness * before, axis=1), softmax(sharpness * after, axis=1)
        ratios = np.einsum("ij,ij,j->i", first, second, 2 / (first.mean(axis=0) + second.mean(axis=0)))
        del first, second  # In a large log, these set the peak of memory.
        gains = np.log(np.outer(_STAY, ratios - 1) + 1).sum(axis=1)
        if gains.max() > best_gain:
            best_gain, best = gains.max(), Stickiness(float(_STAY[gains.argmax()]), sharpness)
    return best


def likeliest_path(fit: Fit, linked: np.ndarray, stickiness: Stickiness) -> np.ndarray:
    """Each row's cluster by the Viterbi algorithm, numbered without gaps."""
    n, width = len(linked) + 1, fit.n_clusters
    bonus = np.log1p(stickiness.stay / (1 - stickiness.stay) * width)  # Of staying, over a jump.
    stayed, best = np.zeros((n, (width + 7) // 8), np.uint8), np.empty(n, int)
    scores = np.zeros(width)
    for start in range(0, n, _ROWS_PER_BLOCK):
        rows = np.arange(start, min(start + _ROWS_PER_BLOCK, n))
        emissions = TEMPER * stickiness.sharpness * fit.cosines(rows)
        for row, emitted in zip(rows.tolist(), emissions, strict=True):
            if row and linked[row - 1]:
                carried = scores - (scores[best[row - 1]] - bonus)
                stayed[row] = np.packbits(carried > 0)
                emitted = emitted + np.maximum(carried, 0)
            scores, best[row] = emitted, emitted.argmax()
    for row in range(n - 1, 0, -1):
        if stayed[row, best[row] // 8] & (128 >> best[row] % 8):
            best[row - 1] = best[row]
    return np.unique(best, return_inverse=True)[1]


def runs_of(clusters: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """A number for each stretch of one person's queries in one cluster."""
    return np.r_[0, np.cumsum(~linked | (clusters[1:] != clusters[:-1]))]


def join_interleaved(points: np.ndarray, clusters: np.ndarray, linked: np.ndarray) -> np.ndarray:
    """People move to and fro between the sides of one topic, but seldom go back to a topic that is done."""
    starts = np.flatnonzero(np.diff(runs_of(clusters, linked), prepend=-1))
    of_run, follows = clusters[starts], np.r_[False, linked][starts]
    inside = follows[1:-1] & follows[2:] & (of_run[:-2] == of_run[2:])
    pairs = np.sort(np.c_[of_run[:-2], of_run[1:-1]][inside], axis=1)
    pairs, returns = np.unique(pairs, axis=0, return_counts=True)
    centres, n_runs = normalize(group_sums(points, clusters)), np.bincount(of_run)
    # Among a few topics, some returns are chance.
    expected = 2 * n_runs[pairs].prod(axis=1) * n_runs[pairs].mean(axis=1) / len(of_run) ** 2
    cosines = np.einsum("ij,ij->i", centres[pairs[:, 0]], centres[pairs[:, 1]])
    scores = (returns - expected) / n_runs[pairs].min(axis=1) + cosines
    pairs = pairs[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > JOIN_SCORE)]]
    # A cluster joins only its best larger partner, so that a small one never bridges two topics.
    smaller = pairs[np.arange(len(pairs)), np.bincount(clusters)[pairs].argmin(axis=1)]
    pairs = pairs[np.unique(smaller, return_index=True)[1]]
    graph = sparse.coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(centres), len(centres)))
    return connected_components(graph, directed=False)[1][clusters].astype(int)
