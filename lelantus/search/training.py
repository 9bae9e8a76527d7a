"""Fusion weights from judged topics, and how they do on topics that they were not learnt from."""

from collections.abc import Collection as Many
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.metrics import scored_average_precision
from analysis.ranking.logistic import RankingLogisticRegression
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress
from lelantus.search.evidence import FIRST
from lelantus.search.fusion import FIRST_WEIGHT, best
from lelantus.search.request import Request
from lelantus.search.searcher import Searcher
from lelantus.search.weights import DEFAULT_WEIGHTS, LEAST_WEIGHTS, Weights

DEPTH = 1000
FOLDS = 5
CLASS_PENALTY = 0.2
"""Holds a class's weights near those of all topics, until it has enough topics of its own."""


@dataclass(frozen=True)
class JudgedTopic:
    name: str
    """Several requests may share it, as ways of asking for the same thing."""
    request: Request
    relevant: Many[str]
    judged: Many[str] | None = None
    """The shots that may be learnt from. With None, every result is."""


@dataclass(frozen=True)
class Case:
    """A topic's first results, with each source's output for them."""

    topic: str
    query_class: str
    outputs: Mapping[str, np.ndarray]
    relevant: np.ndarray
    found_share: float

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        parts = (weights.get(name, 0) * values for name, values in self.outputs.items())
        return sum(parts, np.zeros(len(self.relevant)))

    def average_precision(self, weights: Mapping[str, float]) -> float:
        return self.found_share * scored_average_precision(self.relevant, self.scores(weights))


def gather(searcher: Searcher, topics: Sequence[JudgedTopic], progress: Progress = no_progress) -> list[Case]:
    """Of the topics for which search finds both relevant shots and others."""
    cases = []
    for done, topic in enumerate(topics):
        progress(done / len(topics), f"Search {done + 1} of {len(topics)}")
        plan = searcher.fusion(topic.request)
        rows, wanted = np.sort(best(plan, DEPTH)[0]), searcher.collection.rows(set(topic.relevant))
        if topic.judged is not None:
            rows = np.intersect1d(rows, [*searcher.collection.rows(topic.judged), *wanted]).astype(np.int64)
        relevant = np.isin(rows, wanted)
        if relevant.any() and not relevant.all():
            cases.append(
                Case(topic.name, plan.query_class, plan.outputs(rows), relevant, relevant.sum() / len(wanted))
            )
    if not cases:
        raise UserError(
            "For no topic does search find both relevant shots and others. Check that the judgements "
            "belong to these topics and this collection."
        )
    return cases


def learn(cases: Sequence[Case], prior: Weights = DEFAULT_WEIGHTS) -> Weights:
    """First what all topics change in the prior, then what each class's own topics change in that."""
    names = sorted({name for case in cases for name in case.outputs} - {FIRST})
    shared = _change(cases, names, prior, RankingLogisticRegression())
    weights = {name: _changed(its, shared) for name, its in prior.items()}
    for name in {case.query_class for case in cases}:
        own = [case for case in cases if case.query_class == name]
        weights[name] = _changed(
            weights[name], _change(own, names, weights, RankingLogisticRegression(penalty=CLASS_PENALTY))
        )
    return weights


def held_out(cases: Sequence[Case], prior: Weights = DEFAULT_WEIGHTS) -> dict[str, float]:
    """MAP of learnt weights over folds of topics, of the prior, and of each source of evidence alone."""

    def fused(case: Case, weights: Weights) -> float:
        return case.average_precision({**weights[case.query_class], FIRST: FIRST_WEIGHT})

    results = {}
    fold_of = {
        topic: index % FOLDS for index, topic in enumerate(dict.fromkeys(case.topic for case in cases))
    }
    if len(fold_of) > 1:
        precisions = []
        for fold in sorted(set(fold_of.values())):
            weights = learn([case for case in cases if fold_of[case.topic] != fold], prior)
            precisions += [fused(case, weights) for case in cases if fold_of[case.topic] == fold]
        results["learnt weights"] = float(np.mean(precisions))
    results["default weights"] = float(np.mean([fused(case, DEFAULT_WEIGHTS) for case in cases]))
    names = {
        name for case in cases for name in case.outputs if name != FIRST and not name.startswith("concept ")
    }
    # Text alone keeps its literal matches first, as it does in search.
    alone = {name: {name: 1.0, FIRST: FIRST_WEIGHT * (name == "text")} for name in sorted(names)}
    singles = {
        f"{name} alone": float(np.mean([case.average_precision(its) for case in cases]))
        for name, its in alone.items()
    }
    return results | dict(sorted(singles.items(), key=lambda single: -single[1]))


def _change(
    cases: Sequence[Case], names: list[str], start: Weights, learner: RankingLogisticRegression
) -> dict[str, float]:
    outputs = [
        np.column_stack([case.outputs.get(name, np.zeros(len(case.relevant))) for name in names])
        for case in cases
    ]
    offsets = np.concatenate([case.scores(start[case.query_class]) for case in cases])
    topics = np.repeat(np.arange(len(cases)), [len(case.relevant) for case in cases])
    learner.fit(np.vstack(outputs), np.concatenate([case.relevant for case in cases]), topics, offsets)
    return dict(zip(names, learner.coef_.tolist(), strict=True))


def _changed(weights: Mapping[str, float], change: Mapping[str, float]) -> dict[str, float]:
    changed = {name: round(weights.get(name, 0) + change.get(name, 0), 4) for name in {**weights, **change}}
    return {name: max(weight, LEAST_WEIGHTS.get(name, weight)) for name, weight in changed.items()}
