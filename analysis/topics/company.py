"""A query is known by the company that it keeps in other people's searches.

Rows are in time order within each person. `linked[i]` says that row i + 1 directly follows row i.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy import sparse

from analysis.topics.linkage import group_sums
from analysis.topics.rows import resize

REACH = 3
"""Queries on each side that count as company."""
MIN_STANDARD_ERRORS = 4


@contextmanager
def in_company(points: np.ndarray, wordings: np.ndarray, linked: np.ndarray) -> Iterator[bool]:
    """Within `with`, each row also holds what other people typed and chose around the same wording.

    A person's own order never reaches their own rows. So it can show whether company tells anything:
    where it does not resemble the rows' real neighbours, nothing is added. Yields whether it was.
    """
    rows, company = _company(points, wordings, linked)
    alone = points[rows]
    lengths = np.linalg.norm(alone, axis=1, keepdims=True)
    points[rows] = resize(alone + company * lengths, 1) * lengths
    yield bool(len(rows))
    points[rows] = alone


def _company(points: np.ndarray, wordings: np.ndarray, linked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose wording others used too, and their company: nearer length 1, the more others did."""
    people = np.r_[0, np.cumsum(~linked)]
    uses, use_of_row = np.unique(wordings * len(people) + people, return_inverse=True)
    wording_of_use = uses // len(people)
    others = np.bincount(wording_of_use)[wordings] - 1
    rows = np.flatnonzero(others)
    if len(rows) < 10 or not linked.any():
        return rows[:0], points[:0]
    around = _neighbours(people, wordings)[rows]
    use, wording = (np.unique(each[rows], return_inverse=True)[1] for each in (use_of_row, wordings))
    own = resize(group_sums(around, use) @ points, 1)
    wording_of_use = wording[np.unique(use, return_index=True)[1]]
    company = group_sums(own, wording_of_use)[wording_of_use]
    company -= own
    likeness = np.einsum("ij,ij->i", resize(company, 1), own)
    if likeness.mean() <= MIN_STANDARD_ERRORS * likeness.std() / len(likeness) ** 0.5:
        return rows[:0], points[:0]
    return rows, company[use] * (others[rows] / (others[rows] + 1)).astype(np.float32)[:, None]


def _neighbours(people: np.ndarray, wordings: np.ndarray) -> sparse.csr_matrix:
    """Rows by rows: 1 for the same person's other wordings within reach."""
    n = len(people)
    first = np.repeat(np.arange(n), REACH)
    second = np.minimum(first + np.tile(np.arange(1, REACH + 1), n), n - 1)
    near = (people[first] == people[second]) & (wordings[first] != wordings[second])
    pairs = sparse.csr_matrix((np.ones(near.sum(), np.float32), (first[near], second[near])), shape=(n, n))
    return (pairs + pairs.T).sign()
