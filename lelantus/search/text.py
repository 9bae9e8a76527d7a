"""Text search: BM25F (Robertson and Zaragoza, 2009) over speech, captions, names and annotations."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lelantus.collection import Collection
from lelantus.collection.schema import TEXT_KINDS
from lelantus.search.query import Phrase, Query
from lelantus.search.ranking import Ranking, best_rows

SATURATION = 1.2
MAX_WORDS_BETWEEN = 3
NEIGHBOUR_DECAY = 0.4
NEIGHBOUR_RADIUS = 2


def rank_text(collection: Collection, query: Query, limit: int, kinds: Sequence[str] = TEXT_KINDS) -> Ranking:
    """A score is BM25 scaled to below 1, plus 1 if the words occur in order, plus 1 more if side by side."""
    snapshot = collection.snapshot()
    units = query.required + query.optional
    postings = collection.postings(
        [*query.terms, *(term for unit in units for term in unit)], snapshot, kinds
    )
    matches = [_find(postings, unit) for unit in units]
    in_order = []
    if len(units) > 1 or len(query.terms) > len(units[0]):
        in_order.append(_find(postings, query.terms))
        if len(query.optional) > 1 and not query.required and all(len(unit) == 1 for unit in units):
            in_order.append(_find_nearby(postings, sum(units, ())))

    # Scores are kept for the matching rows alone, each in its slot.
    matched = np.zeros(snapshot.shots, dtype=bool)
    for found in matches + in_order:
        matched[found["row"]] = True
    rows = np.flatnonzero(matched)
    slots = np.empty(snapshot.shots, dtype=np.int32)
    slots[rows] = np.arange(len(rows))
    frequencies = (np.bincount(slots[found["row"]], found["weight"], len(rows)) for found in matches)
    relevance, rarities = _bm25(frequencies, len(rows), snapshot.shots)
    scores = relevance.copy()
    for bonus, found in reversed(list(zip((2, 1), in_order, strict=False))):
        scores[slots[found["row"]]] = relevance[slots[found["row"]]] + bonus
    for found in matches[: len(query.required)]:
        scores *= np.bincount(slots[found["row"]], minlength=len(rows)) > 0

    best, sources = best_rows(scores, limit), best_rows(np.where(scores > 0, relevance, 0), limit)
    score_of = dict(zip(rows[best].tolist(), scores[best].tolist(), strict=True))
    for row, score in _spread(collection, rows[sources], relevance[sources]):
        score_of[row] = max(score_of.get(row, 0), score)
    ranked = sorted(score_of, key=lambda row: (-score_of[row], row))[:limit]
    id_of = dict(zip(ranked, collection.ids_at(ranked), strict=True))
    by_rarity = [matches[index] for index in np.argsort(-rarities, kind="stable")]
    moments_s = _moments(ranked, [*in_order, *matches[: len(query.required)], *by_rarity], snapshot.shots)
    return Ranking(
        shot_ids=list(id_of.values()),
        scores=[score_of[row] for row in ranked],
        moments_s={id_of[row]: moment_s for row, moment_s in moments_s.items()},
    )


def _find(postings: dict[str, np.ndarray], phrase: Phrase) -> np.ndarray:
    """The occurrences of the phrase's first term that the others follow at once. The rarest leads."""
    if len(phrase) == 1:
        return postings[phrase[0]]
    positions = [postings[term]["position"] for term in phrase]
    lead, *others = sorted(range(len(phrase)), key=lambda offset: len(positions[offset]))
    starts = positions[lead] - lead
    for offset in others:
        starts = starts[_next_from(positions[offset], starts + offset) == starts + offset]
    return postings[phrase[0]][np.searchsorted(positions[0], starts)]


def _find_nearby(postings: dict[str, np.ndarray], terms: Phrase) -> np.ndarray:
    """The occurrences of the first term that the others follow in order, with few words between."""
    starts = postings[terms[0]]
    reached = starts["position"]
    for term in terms[1:]:
        following = _next_from(postings[term]["position"], reached + 1)
        near = (following > reached) & (following <= reached + 1 + MAX_WORDS_BETWEEN)
        starts, reached = starts[near], following[near]
    return starts


def _next_from(positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The first position at or after each wanted one; a lower number where there is none."""
    if not len(positions):
        return wanted - 1
    return positions[np.minimum(np.searchsorted(positions, wanted), len(positions) - 1)]


def _bm25(frequencies: Iterable[np.ndarray], slots: int, shots: int) -> tuple[np.ndarray, np.ndarray]:
    """Scores as a share of the most that the query could earn, and each term's rarity."""
    scores, rarities = np.zeros(slots), []
    for frequency in frequencies:
        holding = np.count_nonzero(frequency)
        rarities.append(np.log1p((shots - holding + 0.5) / (holding + 0.5)))
        scores += rarities[-1] * frequency / (frequency + SATURATION)
    return scores / sum(rarities), np.array(rarities)


def _spread(collection: Collection, rows: np.ndarray, relevance: np.ndarray) -> Iterator[tuple[int, float]]:
    """What each neighbour inherits, since what is said is often shown a shot earlier or later."""
    first_rows, end_rows = collection.video_spans(rows).T
    for step in (*range(-NEIGHBOUR_RADIUS, 0), *range(1, NEIGHBOUR_RADIUS + 1)):
        inside = (rows + step >= first_rows) & (rows + step < end_rows)
        passed_on = relevance[inside] * NEIGHBOUR_DECAY ** abs(step)
        yield from zip((rows[inside] + step).tolist(), passed_on.tolist(), strict=True)


def _moments(rows: list[int], matches: list[np.ndarray], shots: int) -> dict[int, float]:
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
