"""Text search: BM25F (Robertson and Zaragoza, 2009) over speech, captions, names and annotations."""

import numpy as np

from lelantus.collection import Collection
from lelantus.search.query import Phrase, Query
from lelantus.search.ranking import Ranking, best_rows

SATURATION = 1.2
MAX_WORDS_BETWEEN = 3
NEIGHBOUR_DECAY = 0.4
NEIGHBOUR_RADIUS = 2


def rank_text(collection: Collection, query: Query, limit: int) -> Ranking:
    """A score is BM25 scaled to below 1, plus 1 if the words occur in order, plus 1 more if side by side."""
    snapshot = collection.snapshot()
    units = query.required + query.optional
    postings = collection.postings([*query.terms, *(term for unit in units for term in unit)], snapshot)
    matches = [_find(postings, unit) for unit in units]
    relevance, rarities = _bm25(matches, snapshot.shots)

    in_order = []
    if len(units) > 1 or len(query.terms) > len(units[0]):
        in_order.append(_find(postings, query.terms))
        if len(query.optional) > 1 and not query.required and all(len(unit) == 1 for unit in units):
            in_order.append(_find(postings, sum(units, ()), MAX_WORDS_BETWEEN))
    scores = relevance.copy()
    for bonus, found in reversed(list(zip((2, 1), in_order, strict=False))):
        scores[found["row"]] = relevance[found["row"]] + bonus
    for found in matches[: len(query.required)]:
        scores *= np.bincount(found["row"], minlength=len(scores)) > 0

    _spread(collection, scores, relevance, best_rows(np.where(scores > 0, relevance, 0), limit))
    rows = best_rows(scores, limit)
    shot_ids = collection.ids_at(rows)
    by_rarity = [matches[index] for index in np.argsort(-rarities, kind="stable")]
    moments_s = _moments(rows, [*in_order, *matches[: len(query.required)], *by_rarity], len(scores))
    spoken = {
        shot_id: moments_s[row] for shot_id, row in zip(shot_ids, rows, strict=True) if row in moments_s
    }
    return Ranking(shot_ids, scores[rows].tolist(), spoken)


def _find(postings: dict[str, np.ndarray], phrase: Phrase, words_between: int = 0) -> np.ndarray:
    """The occurrences of the phrase's first term that the others follow."""
    starts = postings[phrase[0]]
    reached = starts["position"]
    for term in phrase[1:]:
        positions = postings[term]["position"]
        if not len(positions) or not len(starts):
            return starts[:0]
        following = positions[np.minimum(np.searchsorted(positions, reached, "right"), len(positions) - 1)]
        near = (following > reached) & (following <= reached + 1 + words_between)
        starts, reached = starts[near], following[near]
    return starts


def _bm25(matches: list[np.ndarray], shots: int) -> tuple[np.ndarray, np.ndarray]:
    scores = np.zeros(shots)
    rarities = np.zeros(len(matches))
    for index, found in enumerate(matches):
        frequency = np.bincount(found["row"], found["weight"])
        rows = np.flatnonzero(frequency)
        rarities[index] = np.log1p((shots - len(rows) + 0.5) / (len(rows) + 0.5))
        scores[rows] += rarities[index] * frequency[rows] / (frequency[rows] + SATURATION)
    return scores / rarities.sum(), rarities


def _spread(collection: Collection, scores: np.ndarray, relevance: np.ndarray, rows: np.ndarray) -> None:
    """What is said is often shown a shot earlier or later."""
    first_rows, end_rows = collection.video_spans(rows).T
    for step in (*range(-NEIGHBOUR_RADIUS, 0), *range(1, NEIGHBOUR_RADIUS + 1)):
        sources = rows[(rows + step >= first_rows) & (rows + step < end_rows)]
        passed_on = relevance[sources] * NEIGHBOUR_DECAY ** abs(step)
        scores[sources + step] = np.maximum(scores[sources + step], passed_on)


def _moments(rows: np.ndarray, matches: list[np.ndarray], shots: int) -> dict[int, float]:
    """For each row, when the first of these matches that is spoken in it is first heard."""
    wanted = np.zeros(shots, dtype=bool)
    wanted[rows] = True
    moments_s = {}
    for found in matches:
        found = found[wanted[found["row"]]]
        found = np.sort(found[~np.isnan(found["moment_s"])], order="moment_s")
        heard, first = np.unique(found["row"], return_index=True)
        for row, moment_s in zip(heard.tolist(), found["moment_s"][first].tolist(), strict=True):
            moments_s[row] = round(moment_s, 3)
        wanted[heard] = False
    return moments_s
