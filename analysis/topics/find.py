"""One call for every method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from analysis.errors import AnalysisError
from analysis.topics.affinity import affinity_matrix
from analysis.topics.auto import AutoTopics
from analysis.topics.jaccard import KeyframeVectors
from analysis.topics.labels import frequent_queries
from analysis.topics.rows import UNASSIGNED, queries_of
from analysis.topics.scaling import KMeansTopics, classical_scaling, map_positions

if TYPE_CHECKING:
    from analysis.topics.homogeneity import Classifier

METHODS = ("auto", "gaze-forest", "forest", "kmeans")


@dataclass
class Topics:
    clusters: np.ndarray
    """For each subsession in row order: 0 is the largest cluster, and -1 is unassigned."""
    labels: dict[int, str]
    notes: list[str]
    """What was missing or changed."""
    _place: Callable[[], np.ndarray] = field(repr=False)

    @cached_property
    def positions(self) -> np.ndarray:
        """Shape (n, 2), for a map on which similar subsessions lie together."""
        return self._place()


def find_topics(
    subsessions: pd.DataFrame,
    views: pd.DataFrame,
    *,
    method: str = "auto",
    n_clusters: int | None = None,
    svm: "Classifier | None" = None,
    keyframes: KeyframeVectors | None = None,
    n_trees: int = 500,
    download: bool = True,
    random_state: int = 0,
) -> Topics:
    """Cluster the subsessions. With `download=False`, nothing touches the network."""
    if method not in METHODS:
        raise AnalysisError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if n_trees < 1 or (n_clusters is not None and n_clusters < 1):
        raise AnalysisError("The numbers of clusters and trees must be at least 1.")
    if subsessions.empty:
        return Topics(np.zeros(0, int), {}, ["There are no queries to cluster."], partial(np.zeros, (0, 2)))
    if method == "auto":
        auto = AutoTopics(n_clusters=n_clusters, download=download, random_state=random_state)
        auto.fit(subsessions, views=views)
        topics = Topics(auto.labels_, auto.names_, auto.notes_, auto.positions)
        if n_clusters is None:
            topics.notes.append(
                f"No number of topics was given, and the data gave {len(topics.labels)}. "
                f"Stray queries left unassigned: {(topics.clusters == UNASSIGNED).sum()}."
            )
    else:
        affinity, notes = affinity_matrix(subsessions, views, keyframes=keyframes, download=download)
        if method == "kmeans":
            clusters = KMeansTopics(n_clusters=n_clusters, random_state=random_state).fit_predict(affinity)
            place = partial(map_positions, affinity)
        else:
            from analysis.topics.forest import ForestTopics, GazeForest  # Only the forests load Numba.
            from analysis.topics.homogeneity import gaze_of

            gaze = gaze_of(subsessions, views) if method == "gaze-forest" else None
            if gaze is not None and (svm is None or not gaze.n_shots):
                missing = "interest model" if gaze.n_shots else "gaze"
                notes.append(f"With no {missing}, homogeneity is 1: the gaze forest is the plain forest.")
            forest = GazeForest(svm=svm, n_trees=n_trees, n_jobs=-1, random_state=random_state)
            model = ForestTopics(forest, n_clusters=n_clusters, random_state=random_state)
            clusters = model.fit_predict(affinity, gaze=gaze)
            place = partial(classical_scaling, model.proximities_, 2)
        topics = Topics(clusters, frequent_queries(queries_of(subsessions), clusters), notes, place)
        if n_clusters is None:
            notes.append(f"No number of clusters was given; {len(topics.labels)} had the best silhouette.")
    if n_clusters is not None and len(topics.labels) < n_clusters:
        topics.notes.append(
            f"{n_clusters} clusters were asked for, but too few subsessions differ: "
            f"{len(subsessions)} gave {len(topics.labels)}."
        )
    return topics
