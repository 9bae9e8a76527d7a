"""What the methods read from the two tables."""

import numpy as np
import pandas as pd

UNASSIGNED = -1


def queries_of(subsessions: pd.DataFrame) -> list[str]:
    return [str(query).strip() for query in subsessions["query"].fillna("").tolist()]


def with_rows(views: pd.DataFrame, subsessions: pd.DataFrame) -> pd.DataFrame:
    """The views of these subsessions, with each one's position among them as `row`."""
    rows = pd.Index(subsessions["subsession"]).get_indexer(views["subsession"])
    return views.assign(row=rows)[rows >= 0]


def largest_first(clusters: np.ndarray) -> np.ndarray:
    """The same clusters, numbered from 0 by falling size."""
    assigned = clusters != UNASSIGNED
    _, codes, sizes = np.unique(clusters[assigned], return_inverse=True, return_counts=True)
    numbered = np.full(len(clusters), UNASSIGNED)
    numbered[assigned] = np.argsort(np.argsort(-sizes, kind="stable"))[codes]
    return numbered


def resize(vectors: np.ndarray, length: float) -> np.ndarray:
    """In place. Rows of zeros stay so."""
    vectors *= length / np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None].clip(1e-6)
    return vectors
