"""Agreement between found and true topics. The unassigned (-1) count as one cluster.

The values are scikit-learn's, whose checks of the labels would take a third of the protocol's time.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import entr
from sklearn.metrics.cluster import expected_mutual_information


def nmi(truth: ArrayLike, clusters: ArrayLike) -> float:
    """The paper's equation 14, which rises with the number of clusters by itself."""
    return _agreement(truth, clusters, adjusted=False)


def ami(truth: ArrayLike, clusters: ArrayLike) -> float:
    """Adjusted for chance (Vinh, Epps and Bailey 2010): about 0 for random clusters of any number."""
    return _agreement(truth, clusters, adjusted=True)


def _agreement(truth: ArrayLike, clusters: ArrayLike, adjusted: bool) -> float:
    rows, columns = (
        pd.factorize(np.asarray(labels), use_na_sentinel=False)[0] for labels in (truth, clusters)
    )
    if np.array_equal(rows, columns):
        return 1.0
    if not rows.any() or not columns.any():
        return 0.0
    counts = sparse.csr_matrix((np.ones(len(rows), int), (rows, columns)))
    of_truth, of_clusters, of_both = (
        entr(sizes / len(rows)).sum() for sizes in (np.bincount(rows), np.bincount(columns), counts.data)
    )
    chance = expected_mutual_information(counts, len(rows)) if adjusted else 0.0
    shared = max(of_truth + of_clusters - of_both, 0.0)
    return float((shared - chance) / (np.sqrt(of_truth * of_clusters) - chance))
