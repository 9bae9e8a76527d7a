"""Names for clusters."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from analysis.topics.rows import UNASSIGNED
from analysis.words.spelling import content_words, plain

NO_QUERY = "(no text query)"
_FREQUENT_QUERIES = 3
_MAX_CHARACTERS = 80
_COST_PER_WORD = 0.015
_FINDS_BONUS = 0.5
_FEW_FINDS = 5


def frequent_queries(queries: Sequence[str], clusters: np.ndarray) -> dict[int, str]:
    """The paper's labels: each cluster's most frequent queries."""
    labels = {}
    for cluster, rows in _members(clusters).items():
        counts = Counter(sorted(plain(queries[row]) for row in rows if queries[row]))
        labels[cluster] = ", ".join(query for query, _ in counts.most_common(_FREQUENT_QUERIES))
    return _distinct(labels)


def typical_queries(
    queries: Sequence[str], clusters: np.ndarray, text: np.ndarray, finds: np.ndarray
) -> dict[int, str]:
    """Each cluster's query that is nearest in meaning to all its others, is short, and found the most.

    Of one-word queries, all are about as near. The topic's own name is the one that brings its shots up.
    """
    labels: dict[int, str] = {}
    for cluster, rows in _members(clusters).items():
        scores = text[rows] @ text[rows].mean(axis=0)
        wordings = np.unique([plain(queries[row]) for row in rows], return_inverse=True)[1]
        found = np.bincount(wordings, finds[rows])[wordings]
        scores *= 1 + found / (found.max() + _FEW_FINDS) * _FINDS_BONUS
        scores -= _COST_PER_WORD * np.array([len(content_words(queries[row])) for row in rows])
        typed = (" ".join(queries[row].replace("_", " ").replace(",", ", ").split()) for row in rows)
        ranked = [query for _, query in sorted(zip(-scores.round(5), typed, strict=True)) if query]
        labels[cluster] = ranked[0] if ranked else ""
    return _distinct(labels)


def _members(clusters: np.ndarray) -> dict[int, list[int]]:
    members = defaultdict(list)
    for row, cluster in enumerate(clusters.tolist()):
        if cluster != UNASSIGNED:
            members[cluster].append(row)
    return dict(sorted(members.items()))


def _distinct(labels: dict[int, str]) -> dict[int, str]:
    """Short, never empty and never the same twice, since annotations are filed under them."""
    distinct, taken = {}, set()
    for cluster, label in labels.items():
        short = label if len(label) <= _MAX_CHARACTERS else label[:_MAX_CHARACTERS].rsplit(" ", 1)[0] + "…"
        name, number = short or NO_QUERY, 1
        while name.casefold() in taken:
            number += 1
            name = f"{short or NO_QUERY} ({number})"
        taken.add(name.casefold())
        distinct[cluster] = name
    return distinct
