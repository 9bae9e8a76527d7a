"""The queries that a collection answers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lelantus.collection import Collection
from lelantus.collection.spaces import SPACES
from lelantus.search import grouping, meaning, wording
from lelantus.search.evidence import Scope
from lelantus.search.fusion import CANDIDATES, Fusion, Plan, fuse, total
from lelantus.search.index import code_index
from lelantus.search.looks import descriptors_at
from lelantus.search.people import most_named
from lelantus.search.query import parse
from lelantus.search.ranking import Ranking
from lelantus.search.request import Request, SearchSettings
from lelantus.search.sentences import description, keywords, steps
from lelantus.search.temporal import STEP_CANDIDATES, Sequences
from lelantus.search.visual import near_duplicate_vectors
from lelantus.search.weights import Weights, stored_weights

EMPTY = "The collection is empty. Add videos or images with lelantus ingest."
NO_WORDS = "Type a word to search for."
NO_MATCH = "Nothing matched. Try other words, or fewer."
NO_PHRASE = "Nothing matched. Try it without the quotation marks."
NO_TEXT = (
    "No file name matched, and this collection has no transcripts or captions. Put subtitle files beside "
    "the videos and ingest them again, or add captions with lelantus ingest --captions."
)
NO_EMBEDDINGS = (
    "Words would also find what the pictures show, if you install lelantus[models] and run "
    "lelantus understand."
)
NONE_PASS = "Nothing matched that passes the filters. Remove one."
ALL_EXCLUDED = "Everything that matched has been left out, as already seen or marked."
NO_SEQUENCE = "No video has these one after another, so the words were searched for together."

Passing = tuple[np.ndarray, np.ndarray] | None


class Searcher:
    """Threads may share it. `weights` stand in for those that the collection holds."""

    def __init__(
        self, collection: Collection, settings: SearchSettings | None = None, weights: Weights | None = None
    ) -> None:
        self.collection = collection
        self.settings = settings or SearchSettings()
        self._weights = weights
        self._people: tuple[int, list[str]] | None = None

    def search(self, request: Request) -> Ranking:
        parse(request.text)  # Refuses an overlong query before any work is done on it.
        scope = self._scope()
        if not scope.snapshot.shots:
            return Ranking(note=EMPTY)
        passing = self._passing(scope, request)
        allowed = self._allowed(scope, request, passing)
        plan = self._plan(scope, request, passing)
        rows = plan.candidates(max(request.limit, CANDIDATES), allowed)
        if not len(rows) and isinstance(plan, Sequences):
            plan = self._fuse(scope, request, passing)
            rows = plan.candidates(max(request.limit, CANDIDATES), allowed)
            scope.notes += [NO_SEQUENCE] * bool(len(rows))
        if not len(rows):
            return Ranking(note=" ".join([self._why_none(scope, request, plan), *scope.notes]))
        return self._ranking(scope, request, plan, rows)

    def rescore(self, request: Request, shot_ids: Iterable[str]) -> np.ndarray:
        """The scores of just these shots, whether or not they would be results, before any grouping."""
        scope, rows = self._scope(), np.array(self.collection.rows(shot_ids), np.int64)
        if not len(rows):
            return np.empty(0)
        return total(self._plan(scope, request, self._passing(scope, request)).contributions(rows), len(rows))

    def fusion(self, request: Request) -> Fusion:
        """The evidence for a request, to learn weights from. A sequence is taken as plain words."""
        scope = self._scope()
        return self._fuse(scope, request, self._passing(scope, request))

    def text(self, text: str, limit: int = 1000) -> Ranking:
        return self.search(Request(text=text, limit=limit))

    def similar(self, shot_id: str, limit: int = 1000) -> Ranking:
        """The shot itself comes first."""
        return self.search(Request(shots=(shot_id,), limit=limit))

    def image(self, path: Path, limit: int = 1000) -> Ranking:
        return self.search(Request(images=(Path(path),), limit=limit))

    def topic_request(self, text: str, example_paths: Sequence[Path | bytes] = ()) -> Request:
        """The automatic run: a topic's sentence without its head, its noun phrases, and its examples."""
        wanted = description(text)
        return Request(text=wanted, keywords=keywords(wanted), images=tuple(example_paths))

    def people(self, count: int = 12) -> list[str]:
        """Those most named in the transcripts, captions and on-screen text."""
        snapshot = self.collection.snapshot()
        if self._people is None or self._people[0] != snapshot.revision:
            self._people = snapshot.revision, most_named(self.collection, snapshot)
        return self._people[1][:count]

    def warm_up(self) -> None:
        """Load what the first query would wait for. Raises MissingResource if a model is absent."""
        scope = self._scope()
        for space in SPACES.values():
            if space.rows(scope.snapshot):
                code_index(self.collection, scope.snapshot, space)
        wording.warm_up(scope)
        if scope.has_embeddings:
            meaning.warm_up(scope)
        if self.settings.translation_models:
            from lelantus.search.translation import translator

            for model in self.settings.translation_models:
                translator(model)

    def near_duplicate_vectors(self, shot_ids: Iterable[str]) -> np.ndarray:
        """Keyframes are near duplicates if their rows lie within NEAR_DUPLICATE_DISTANCE (Euclidean)."""
        rows = np.array(self.collection.rows(shot_ids), np.int64)
        if not len(self.collection):
            return np.empty((0, 0), np.float32)
        return near_duplicate_vectors(descriptors_at(self._scope(), rows))

    def _scope(self) -> Scope:
        return Scope(self.collection, self.collection.snapshot(), self.settings)

    def _passing(self, scope: Scope, request: Request) -> Passing:
        if not request.filters:
            return None
        from lelantus.search import filters

        return filters.apply(self.collection, scope.snapshot, request.filters)

    def _allowed(self, scope: Scope, request: Request, passing: Passing) -> np.ndarray | None:
        if not request.exclude:
            return passing[0] if passing else None
        allowed = passing[0].copy() if passing else np.ones(scope.snapshot.shots, bool)
        allowed[self.collection.rows(request.exclude)] = False
        return allowed

    def _fuse(
        self, scope: Scope, request: Request, passing: Passing, candidates: int | None = None
    ) -> Fusion:
        return fuse(
            scope,
            request,
            self._weights or stored_weights(self.collection, scope.snapshot),
            passing,
            candidates,
        )

    def _plan(self, scope: Scope, request: Request, passing: Passing) -> Plan:
        as_in_the_paper = not self.settings.fusion and not self.settings.embeddings
        parts = steps(request.text) if self.settings.temporal and not as_in_the_paper else []
        if len(parts) < 2:
            return self._fuse(scope, request, passing)
        text_only = replace(scope, settings=self.settings.model_copy(update={"embeddings": False}))
        whole = self._fuse(text_only, Request(text=request.text, limit=0), None, STEP_CANDIDATES)
        return Sequences(
            scope,
            whole,
            [
                self._fuse(
                    scope, replace(request, text=part, limit=0, exclude=frozenset()), None, STEP_CANDIDATES
                )
                for part in parts
            ],
        )

    def _ranking(self, scope: Scope, request: Request, plan: Plan, rows: np.ndarray) -> Ranking:
        parts = plan.contributions(rows)
        scores = total(parts, len(rows))
        is_example = np.isin(rows, self.collection.rows(request.shots))
        order = np.lexsort((~is_example, -scores))[: max(request.limit, 0)]
        labels: list[str] = []
        if request.group_by and len(order):
            groups = grouping.groups_of(scope, rows[order], request.group_by)
            shared = grouping.group_scores(groups, scores[order])
            lift = parts[f"Others in its {request.group_by}"] = np.zeros(len(rows))
            lift[order], scores[order] = shared - scores[order], shared
            regrouped = np.lexsort((groups, -shared))
            order, labels = order[regrouped], grouping.labels(scope, groups[regrouped], request.group_by)
        shot_ids = self.collection.ids_at(rows[order])
        heard = zip(shot_ids, map(plan.moments_s.get, rows[order].tolist()), strict=True)
        return Ranking(
            shot_ids=shot_ids,
            scores=scores[order].tolist(),
            moments_s={shot_id: moment_s for shot_id, moment_s in heard if moment_s is not None},
            note=" ".join(dict.fromkeys(scope.notes)),
            query_class=plan.query_class if self.settings.fusion else "",
            groups=dict(zip(shot_ids, labels, strict=False)),
            contributions={label: values[order] for label, values in parts.items()},
        )

    def _why_none(self, scope: Scope, request: Request, plan: Plan) -> str:
        query = parse(request.text)
        if request.filters:
            return NONE_PASS
        if request.exclude and len(plan.candidates(1, None)):
            return ALL_EXCLUDED
        if not query.terms and not request.keywords:
            return NO_WORDS
        if query.required and self.collection.has_text():
            return NO_PHRASE
        cause = NO_MATCH if self.collection.has_text() else NO_TEXT
        return (
            f"{cause} {NO_EMBEDDINGS}" if self.settings.embeddings and not scope.reach("embedding") else cause
        )
