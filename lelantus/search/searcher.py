"""The queries that a collection answers."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.search.query import parse
from lelantus.search.ranking import Ranking, best_rows
from lelantus.search.text import rank_text
from lelantus.search.visual import TYPICAL_L1, near_duplicate_vectors, similarities

EMPTY = "The collection is empty. Add videos or images with lelantus ingest."
NO_WORDS = "Type a word to search for."
NO_MATCH = "Nothing matched. Try other words, or fewer."
NO_PHRASE = "Nothing matched. Try it without the quotation marks."
NO_TEXT = (
    "No file name matched, and this collection has no transcripts or captions. Put subtitle files beside "
    "the videos and ingest them again, or add captions with lelantus ingest --captions."
)


class Searcher:
    """Holds no state of its own, so threads may share it."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection

    def text(self, text: str, limit: int = 1000) -> Ranking:
        query = parse(text)
        if not len(self.collection):
            return Ranking(note=EMPTY)
        if not query.terms:
            return Ranking(note=NO_WORDS)
        ranking = rank_text(self.collection, query, limit)
        if ranking.shot_ids:
            return ranking
        if not self.collection.has_text():
            return Ranking(note=NO_TEXT)
        return Ranking(note=NO_PHRASE if query.required else NO_MATCH)

    def similar(self, shot_id: str, limit: int = 1000) -> Ranking:
        """The shot itself comes first."""
        (row,) = self.collection.rows([shot_id])
        matrices = self._descriptors()
        scores = similarities({name: matrix[row] for name, matrix in matrices.items()}, matrices)
        scores[row] = 2  # Ahead of identical pictures too.
        return self._ranking(scores, limit)

    def image(self, path: Path, limit: int = 1000) -> Ranking:
        from lelantus.collection.descriptors import describe
        from lelantus.collection.pictures import read_picture

        try:
            picture = read_picture(Path(path))
        except (UserError, OSError) as error:
            raise UserError(
                f"Cannot search by {path}: {getattr(error, 'strerror', None) or error}."
            ) from error
        if not len(self.collection):
            return Ranking(note=EMPTY)
        return self._ranking(similarities(describe(picture), self._descriptors()), limit)

    def near_duplicate_vectors(self, shot_ids: Iterable[str]) -> np.ndarray:
        """Keyframes are near duplicates if their rows lie within NEAR_DUPLICATE_DISTANCE (Euclidean)."""
        rows = self.collection.rows(shot_ids)
        if not len(self.collection):
            return np.empty((0, 0), np.float32)
        return near_duplicate_vectors({name: matrix[rows] for name, matrix in self._descriptors().items()})

    def _descriptors(self) -> Mapping[str, np.ndarray]:
        snapshot = self.collection.snapshot()
        return {name: self.collection.features(name, snapshot) for name in TYPICAL_L1}

    def _ranking(self, scores: np.ndarray, limit: int) -> Ranking:
        rows = best_rows(scores, limit)
        return Ranking(self.collection.ids_at(rows), np.minimum(scores[rows], 1).tolist())
