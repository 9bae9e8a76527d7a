"""Evidence from concepts: those that a query names, those of its class, and those of its first results."""

from collections.abc import Sequence

import numpy as np

from analysis.ranking.context import ContextAnalysis
from lelantus.search import concepts
from lelantus.search.evidence import Evidence, Scope, Score, highest
from lelantus.search.sentences import telling_words

CONTEXT_SHOTS = 300
PERSON_FILTERS = ("face", "anchor", "graphics")
"""Person-X takes these as yes or no."""
UNLIKELY = 0.003
"""Below about this probability, one shot is no better than another."""


def named(scope: Scope, text: str, names: Sequence[str]) -> list[Evidence]:
    """Each counts for its share of the query's words.

    A logarithm lets a concept's absence cost much, while among the shots that show it the rest decides.
    """
    parts = max(len(telling_words(text)) - sum(name.count(" ") for name in names), len(names))
    entries = concepts.catalogue(scope.collection, scope.snapshot).entries
    taught = concepts.taught(scope.collection, scope.snapshot)

    def evidence(name: str) -> Evidence:
        def score(rows: np.ndarray) -> np.ndarray:
            return np.log1p(_score(scope, name)(rows) / UNLIKELY) / parts

        def find(count: int, allowed: np.ndarray | None) -> np.ndarray:
            scores = concepts.scores(scope.collection, scope.snapshot, name)
            rows = highest(scores, count // parts, allowed)
            return rows[scores[rows] > 0]

        if entries[name].detector or name in taught:
            return Evidence("detected concepts", f"Shows: {name}", score, find)
        # It comes from the embedding, which has had its say and found the same shots.
        return Evidence("named concepts", f"Shows: {name}", score, None if scope.has_embeddings else find)

    return [evidence(name) for name in names]


def of_class(scope: Scope, query_class: str, named: Sequence[str]) -> list[Evidence]:
    """The paper's 14, but for those that the query names itself."""
    filters = PERSON_FILTERS if query_class == "named person" else ()

    def evidence(name: str) -> Evidence:
        score = _score(scope, name)
        decided = (lambda rows: score(rows) >= 0.5) if name in filters else score
        return Evidence(f"concept {name}", f"For this kind of query: {name}", decided)

    skipped = {*named, *(() if scope.settings.person_x else filters)}
    return [evidence(name) for name in _paper_concepts(scope) if name not in skipped]


def of_context(scope: Scope, first_rows: np.ndarray, first_scores: np.ndarray) -> list[Evidence]:
    names = _paper_concepts(scope)
    if not names or len(first_rows) < 2:
        return []
    outputs = concepts.table(scope.collection, scope.snapshot, names, first_rows)
    weights = ContextAnalysis().fit(outputs, first_scores).coef_

    def evidence(name: str, weight: float) -> Evidence:
        score = _score(scope, name)
        return Evidence("context", f"Judging by the first results: {name}", lambda rows: weight * score(rows))

    return [evidence(name, weight) for name, weight in zip(names, weights, strict=True) if weight]


def _paper_concepts(scope: Scope) -> list[str]:
    known = concepts.names(scope.collection, scope.snapshot)
    return [name for name in concepts.PAPER_CONCEPTS if name in known]


def _score(scope: Scope, name: str) -> Score:
    return lambda rows: concepts.scores(scope.collection, scope.snapshot, name, rows)
