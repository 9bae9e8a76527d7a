"""Agreement between found and true topics. The unassigned (-1) count as one cluster."""

from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score


def nmi(truth: ArrayLike, clusters: ArrayLike) -> float:
    """The paper's equation 14, which rises with the number of clusters by itself."""
    return float(normalized_mutual_info_score(truth, clusters, average_method="geometric"))


def ami(truth: ArrayLike, clusters: ArrayLike) -> float:
    """Adjusted for chance (Vinh, Epps and Bailey 2010): about 0 for random clusters of any number."""
    return float(adjusted_mutual_info_score(truth, clusters, average_method="geometric"))
