"""The default method: query meaning, clicks, dwell and order, each trusted as far as the data allows."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin

from analysis.topics.evidence import interest_vectors, text_vectors
from analysis.topics.labels import typical_queries
from analysis.topics.rows import queries_of, with_rows
from analysis.topics.scaling import KMeansTopics


class AutoTopics(ClusterMixin, BaseEstimator):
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
        queries = queries_of(subsessions)
        text, self.notes_ = text_vectors(queries, self.model, self.download)
        self.vectors_ = np.hstack([text, interest_vectors(with_rows(views, subsessions), len(text), "shot")])
        model = KMeansTopics(n_clusters=self.n_clusters, random_state=self.random_state)
        self.labels_ = model.fit_predict(self.vectors_)
        self.names_ = typical_queries(queries, self.labels_, text)
        return self
