"""The default method: query meaning, clicks, dwell and order, each trusted as far as the data allows."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.preprocessing import normalize

from analysis.topics import order
from analysis.topics.company import in_company
from analysis.topics.evidence import Evidence, gather_evidence
from analysis.topics.labels import typical_queries
from analysis.topics.linkage import Hierarchy, group_sums
from analysis.topics.rows import UNASSIGNED, largest_first, queries_of
from analysis.topics.scaling import k_means, map_positions

MIN_STAY = 0.3
"""Where fewer queries than this keep the topic, runs are too short to be worth clustering."""
MIN_RUN_LEVELS = (0.22, 0.28)
"""For each round of clustering runs, the lowest mean cosine at which they join."""
STRAY_FIT = -0.05
"""Chance is 0, and the usual fit of a query to its cluster is 1."""


class AutoTopics(ClusterMixin, BaseEstimator):
    """Clusters subsessions. The result does not depend on the order of the table's rows.

    `model` names the sentence model, on the hub or as a folder. `fit` sets `labels_` (−1 for a stray),
    `names_` (by cluster), `notes_`, and the trust found: `stay_`, `company_` and `interest_weight_`.
    """

    def __init__(
        self,
        *,
        n_clusters: int | None = None,
        model: str | None = None,
        download: bool = True,
        random_state: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.model = model
        self.download = download
        self.random_state = random_state

    def fit(self, subsessions: pd.DataFrame, y: None = None, *, views: pd.DataFrame) -> "AutoTopics":
        rows, linked = _in_time_order(subsessions, views)
        ordered, self._places = subsessions.iloc[rows], np.argsort(rows)
        evidence, self.notes_ = gather_evidence(ordered, views, self.model, self.download)
        self._evidence, self.interest_weight_ = evidence, evidence.interest_weight
        with in_company(evidence.points, evidence.wordings, linked) as self.company_:
            self._topics = self._cluster(evidence, linked)
            clusters = largest_first(_without_strays(evidence, self._topics))
        if self.n_clusters:
            clusters = self.with_count(self.n_clusters)[rows]
        self.names_ = typical_queries(queries_of(ordered), clusters, evidence.text, evidence.finds)
        self.labels_ = clusters[self._places]
        return self

    def with_count(self, n_clusters: int) -> np.ndarray:
        """The `labels_` that this `n_clusters` would give, without fitting again."""
        points, topics = self._evidence.points, self._topics
        # Each row is drawn most of the way to its topic, so K-means mostly joins or divides topics.
        drawn = normalize(group_sums(points, topics))[topics] + points / 3
        return k_means(drawn, n_clusters, self.random_state)[self._places]

    def positions(self) -> np.ndarray:
        """Shape (n, 2), for a map."""
        return map_positions(self._evidence.points)[self._places]

    def _cluster(self, evidence: Evidence, linked: np.ndarray) -> np.ndarray:
        points, units = evidence.points, evidence.wordings
        hierarchy = Hierarchy(normalize(group_sums(points, units), copy=False), self.random_state)
        stickiness = None
        if linked.any():
            clusters = order.finest_unbroken(hierarchy, units, linked)
            stickiness = order.estimate_stickiness(points, clusters, linked)
        self.stay_ = stickiness.stay if stickiness else 0.0
        if not stickiness or stickiness.stay < MIN_STAY:
            if linked.any():
                self.notes_.append(
                    "Consecutive queries were not seen to share topics, so order was not used."
                )
            return hierarchy.cut(hierarchy.natural_level())[units]
        del hierarchy  # It holds a second copy of the points.
        for lowest in MIN_RUN_LEVELS:
            # A run is judged without itself, or a few reformulations would hold each other in place.
            fit = order.Fit(points, clusters, order.runs_of(clusters, linked))
            runs = order.runs_of(order.likeliest_path(fit, linked, stickiness), linked)
            hierarchy = Hierarchy(evidence.pooled(runs), self.random_state)
            clusters = hierarchy.cut(max(hierarchy.natural_level(), lowest))[runs]
            clusters = order.join_interleaved(points, clusters, linked)
        return order.likeliest_path(order.Fit(points, clusters, np.arange(len(points))), linked, stickiness)


def _in_time_order(subsessions: pd.DataFrame, views: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Row positions by person and time, and whether each next row follows. Content alone breaks ties."""
    shots = pd.util.hash_pandas_object(views["shot"], index=False).groupby(views["subsession"]).sum()
    shown = shots.reindex(subsessions["subsession"], fill_value=0).to_numpy()
    worded = pd.util.hash_array(np.array(queries_of(subsessions), object))
    start_ms = subsessions["start_ms"].to_numpy(float, na_value=np.nan)
    people = np.where(np.isnan(start_ms), -1, pd.factorize(subsessions["participant"], sort=True)[0])
    rows = np.lexsort((shown, worded, start_ms, people))
    people, start_ms = people[rows], start_ms[rows]
    return rows, (people[1:] == people[:-1]) & (people[1:] >= 0) & (start_ms[1:] > start_ms[:-1])


def _without_strays(evidence: Evidence, clusters: np.ndarray) -> np.ndarray:
    """A stray is alone in its cluster, or further than chance from the cluster's other wordings."""
    fit = order.Fit(evidence.points, clusters, evidence.wordings)
    stray = (np.bincount(clusters)[clusters] == 1) | (fit.own < STRAY_FIT * fit.usual)
    return clusters if stray.all() else np.where(stray, UNASSIGNED, clusters)
