"""A request as a weighted sum of evidence: the probabilistic retrieval model of Informedia's part C."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from analysis.resources import MissingResource
from lelantus.collection.words import tokens
from lelantus.search import concepts, examples, meaning, semantic, wording
from lelantus.search.evidence import FIRST, NO_ROWS, Evidence, Scope, highest, just, listed
from lelantus.search.query import parse
from lelantus.search.request import Request
from lelantus.search.sentences import is_a_name, keywords, query_class, unquoted
from lelantus.search.weights import UNFUSED_WEIGHTS, Weights

CANDIDATES = 2000
"""From one source. Further sources beside it give half as many each."""
FIRST_WEIGHT = 100.0
"""More than all other evidence can add up to."""
STACKED = ("text", "keywords", "same face", "concept face", "concept anchor", "concept graphics")


class Plan(Protocol):
    query_class: str
    moments_s: dict[int, float]

    def candidates(self, count: int, allowed: np.ndarray | None) -> np.ndarray:
        """Allowed rows, in order, among which are the best `count`."""

    def contributions(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """By label, the parts of each row's score."""


@dataclass
class Fusion:
    query_class: str
    weights: Mapping[str, float]
    evidence: list[Evidence] = field(default_factory=list)
    moments_s: dict[int, float] = field(default_factory=dict)
    within: np.ndarray | None = None
    """The only rows that may be results, where the query quotes a phrase."""

    def candidates(self, count: int, allowed: np.ndarray | None) -> np.ndarray:
        if self.within is not None:
            found = [self.within]
        else:
            found = [one.find(count, allowed) for one in self._weighted() if one.find]
        rows = np.unique(np.concatenate([NO_ROWS, *found]))
        return rows if allowed is None else rows[allowed[rows]]

    def contributions(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {one.label: self.weights[one.name] * one.score(rows) for one in self._weighted()}

    def outputs(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """By name, the evidence before it is weighted."""
        outputs: dict[str, np.ndarray] = {}
        for one in self.evidence:
            outputs[one.name] = outputs.get(one.name, 0.0) + one.score(rows)
        return outputs

    def _weighted(self) -> list[Evidence]:
        return [one for one in self.evidence if self.weights.get(one.name)]


def total(contributions: Mapping[str, np.ndarray], count: int) -> np.ndarray:
    return sum(contributions.values(), np.zeros(count))


def best(plan: Plan, count: int, allowed: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their scores, best first."""
    rows = plan.candidates(max(count, CANDIDATES), allowed)
    scores = total(plan.contributions(rows), len(rows))
    order = np.argsort(-scores, kind="stable")[:count]
    return rows[order], scores[order]


def fuse(
    scope: Scope,
    request: Request,
    weights: Weights,
    passing: tuple[np.ndarray, np.ndarray] | None = None,
    candidates: int | None = None,
) -> Fusion:
    """`passing` is the mask of the request's filters, and how strongly each shot meets them."""
    settings, allowed = scope.settings, passing[0] if passing else None
    candidates = candidates or CANDIDATES
    count, fewer = (max(request.limit, each) + len(request.exclude) for each in (candidates, candidates // 2))
    plan = Fusion(query_class(request.text, bool(request.faces)), {})
    plan.evidence += _of_pictures(scope, request, count, allowed)
    if settings.fusion and (request.text.strip() or request.faces):
        text = unquoted(request.text)
        named = concepts.matched(scope.collection, scope.snapshot, text) if settings.matched_concepts else []
        plan.evidence += semantic.named(scope, text, named)
        plan.evidence += semantic.of_class(scope, plan.query_class, named)
    if request.text or request.keywords:
        # A common word matches more shots than can be scored. Those that look right must be among them.
        plan.evidence = [
            replace(one, find=just(one.find(fewer, allowed))) if one.find else one for one in plan.evidence
        ]
        seen = np.concatenate([NO_ROWS, *(one.find(fewer, allowed) for one in plan.evidence if one.find)])
        _add_words(scope, request, plan, wording.Among(fewer if len(seen) else count, allowed, seen))
    if passing:
        plan.evidence.append(_of_filters(passing[1], alone=not _asks(request)))
    if not settings.fusion:
        text_alone = {one.name for one in plan.evidence} <= {"text", FIRST}
        plan.weights = UNFUSED_WEIGHTS | {FIRST: 1.0 if text_alone else FIRST_WEIGHT}
        return plan

    plan.weights = {**weights[plan.query_class], FIRST: FIRST_WEIGHT}
    if settings.stacking and plan.query_class == "named person":
        plan.evidence += [
            _stacked(scope, one, step) for one in plan.evidence if one.name in STACKED for step in (-1, 1)
        ]
    if settings.pseudo_feedback and (request.text or request.keywords):
        _add_shared_words(scope, request, plan, fewer, allowed)
    if settings.context_analysis and _asks(request):
        plan.evidence += semantic.of_context(scope, *best(plan, semantic.CONTEXT_SHOTS, allowed))
    return plan


def _add_shared_words(
    scope: Scope, request: Request, plan: Fusion, count: int, allowed: np.ndarray | None
) -> None:
    rows, _ = best(plan, count, allowed)
    words = wording.added_words(scope, rows, " ".join([request.text, *request.keywords]))
    found = wording.keyword_matches(scope, words, wording.Among(count, allowed, rows))
    plan.evidence.append(found.evidence("added words", f"Words from the first results: {', '.join(words)}"))
    plan.moments_s = found.moments_s | plan.moments_s


def _asks(request: Request) -> bool:
    """Whether there is more to go by than filters, and shots to steer clear of."""
    wanted = (tokens(request.text), request.keywords, request.shots, request.images, request.faces)
    return any(wanted) or any(weight > 0 for weight in request.feedback.values())


def _of_pictures(scope: Scope, request: Request, count: int, allowed: np.ndarray | None) -> list[Evidence]:
    evidence = examples.of_examples(scope, request) + examples.of_faces(scope, request.faces)
    evidence += examples.of_feedback(scope, request.feedback)
    if scope.has_embeddings and parse(request.text).terms and meaning.can_read(scope, request.text):
        marked = sum(max(weight, 0) for weight in request.feedback.values())
        try:
            evidence += meaning.of_words(scope, unquoted(request.text), count, allowed, marked)
        except MissingResource as error:
            scope.notes.append(f"The words were not matched against the pictures. {error}")
    if evidence and scope.has_embeddings and (reach := scope.reach("embedding")) < scope.snapshot.shots:
        scope.notes.append(
            f"Only {reach:,} of {scope.snapshot.shots:,} shots have been analysed for what they show. "
            "lelantus understand does the rest."
        )
    return evidence


def _add_words(scope: Scope, request: Request, plan: Fusion, among: wording.Among) -> None:
    further = list(request.keywords)
    if scope.settings.translation_models:
        from lelantus.search.translation import translated

        further += translated(scope, [*keywords(request.text), *filter(str.isascii, request.keywords)])
    if further:
        found = wording.keyword_matches(scope, further, among)
        plan.evidence.append(found.evidence("keywords", "Keywords"))
        plan.moments_s |= found.moments_s
    query = parse(request.text)
    if not query.terms:
        return
    found = wording.matches(scope, query, among)
    first = wording.literal_matches(query, found)
    if not scope.settings.fusion:
        # Without weights to compare them by, every match of the text goes ahead of other evidence.
        first = replace(first, score=listed(found.rows, found.order + bool(plan.evidence)))
    elif not (scope.settings.person_x and is_a_name(request.text)) or query.required:
        plan.evidence.append(wording.of_coverage(query, found))
    elif request.faces:
        # Seeing the person counts for more than hearing of them.
        first = replace(first, score=listed([]))
    else:
        first = wording.around_the_name(scope, found, first)
    plan.evidence += [found.evidence("text", "Words in its text"), first]
    plan.moments_s |= found.moments_s
    plan.within = found.rows if query.required else None


def _of_filters(strength: np.ndarray, alone: bool) -> Evidence:
    def find(count: int, allowed: np.ndarray | None) -> np.ndarray:
        return highest(strength, count, allowed)

    return Evidence("filters", "Meets the filters", strength.__getitem__, find if alone else None)


def _stacked(scope: Scope, evidence: Evidence, step: int) -> Evidence:
    """The same evidence, about the shot before or after."""

    def score(rows: np.ndarray) -> np.ndarray:
        beside, values = scope.around(rows, [step])[:, 0], np.zeros(len(rows))
        values[beside >= 0] = evidence.score(beside[beside >= 0])
        return values

    side = "previous" if step < 0 else "next"
    return Evidence(f"{side} {evidence.name}", f"{evidence.label} ({side} shot)", score)
