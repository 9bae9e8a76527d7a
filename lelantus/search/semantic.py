"""Evidence from concepts: those that a query names, those of its class, and those of its first results."""

import math
from collections.abc import Iterable

import numpy as np

from analysis.ranking.context import ContextAnalysis
from lelantus.search import concepts
from lelantus.search.evidence import Evidence, Scope, Score, highest

CONTEXT_SHOTS = 300
PERSON_FILTERS = ("face", "anchor", "graphics")
"""Person-X takes these as yes or no."""


def named(scope: Scope, text: str) -> list[Evidence]:
    """Several concepts share the weight, since each is only a part of what is wanted."""
    names = concepts.matched(scope.collection, scope.snapshot, text)

    def evidence(name: str) -> Evidence:
        def find(count: int, allowed: np.ndarray | None) -> np.ndarray:
            scores = concepts.scores(scope.collection, scope.snapshot, name)
            rows = highest(scores, count, allowed)
            return rows[scores[rows] > 0]

        score = _score(scope, name)
        return Evidence(
            "named concepts", f"Shows: {name}", lambda rows: score(rows) / math.sqrt(len(names)), find
        )

    return [evidence(name) for name in names]


def of_class(scope: Scope, query_class: str, unwanted: Iterable[str]) -> list[Evidence]:
    """The paper's 14, for whichever of them the class has a weight."""

    def evidence(name: str) -> Evidence:
        score = _score(scope, name)
        decided = query_class == "named person" and name in PERSON_FILTERS
        return Evidence(
            f"concept {name}",
            f"For this kind of query: {name}",
            (lambda rows: score(rows) >= 0.5) if decided else score,
        )

    skipped = {
        *unwanted,
        *(PERSON_FILTERS if query_class == "named person" and not scope.settings.person_x else ()),
    }
    return [evidence(name) for name in _paper_concepts(scope) if name not in skipped]


def of_context(scope: Scope, first_rows: np.ndarray, first_scores: np.ndarray) -> list[Evidence]:
    rows, names = first_rows[:CONTEXT_SHOTS], _paper_concepts(scope)
    if not names or len(rows) < 2:
        return []
    outputs = np.column_stack([_score(scope, name)(rows) for name in names])
    weights = ContextAnalysis().fit(outputs, first_scores[:CONTEXT_SHOTS]).coef_

    def evidence(name: str, weight: float) -> Evidence:
        return Evidence(
            "context", f"Like the first results in: {name}", lambda rows: weight * _score(scope, name)(rows)
        )

    return [evidence(name, weight) for name, weight in zip(names, weights, strict=True) if weight]


def _paper_concepts(scope: Scope) -> list[str]:
    known = concepts.names(scope.collection, scope.snapshot)
    return [name for name in concepts.PAPER_CONCEPTS if name in known]


def _score(scope: Scope, name: str) -> Score:
    return lambda rows: concepts.scores(scope.collection, scope.snapshot, name, rows)
