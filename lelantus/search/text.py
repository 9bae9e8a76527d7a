"""Text search: BM25F (Robertson and Zaragoza, 2009) over speech, captions, names and annotations."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.collection.postings import Postings
from lelantus.collection.schema import TEXT_KINDS
from lelantus.search.query import Phrase, Query
from lelantus.search.ranking import best_rows

SATURATION = 1.2
MAX_WORDS_BETWEEN = 3
NEIGHBOUR_DECAY = 0.4
NEIGHBOUR_RADIUS = 2


class TextMatches(NamedTuple):
    rows: np.ndarray
    """In order."""
    scores: np.ndarray
    """BM25 scaled to below 1, plus 1 if the words occur in order, plus 1 more if side by side."""
    kinds: np.ndarray
    """A bit for each of TEXT_KINDS that matched in the shot itself. None is set for a mere neighbour."""
    moments_s: dict[int, float]
    """By row, the time in the video at which to start listening."""


def match_text(
    collection: Collection,
    snapshot: Snapshot,
    query: Query,
    count: int,
    kinds: Sequence[str] = TEXT_KINDS,
    allowed: np.ndarray | None = None,
    also: np.ndarray | None = None,
) -> TextMatches:
    """The best `count` of the allowed shots, and any of the rows `also` that match.

    A shot that is not allowed still lends to its neighbours.
    """
    units = query.required + query.optional
    postings = collection.postings([*query.terms, *sum(units, ())], snapshot, kinds)
    matches = [_find(postings, unit) for unit in units]
    in_order = []
    if len(units) > 1 or len(query.terms) > len(units[0]):
        in_order.append(_find(postings, query.terms))
        if len(query.optional) > 1 and not query.required and all(len(unit) == 1 for unit in units):
            in_order.append(_find_nearby(postings, sum(units, ())))

    relevance, rarities = _bm25(matches, snapshot.shots)
    for found in matches[: len(query.required)]:
        relevance *= _mask(found.row, snapshot.shots)
    scores = relevance.copy()
    for bonus, found in reversed(list(zip((2, 1), in_order, strict=False))):
        scores[found.row] = (relevance[found.row] + bonus) * (relevance[found.row] > 0)
    lending = relevance if allowed is None else relevance * _near(allowed)
    _spread(collection, scores, relevance, best_rows(lending, count))
    rows = np.sort(best_rows(scores if allowed is None else scores * allowed, count))
    if also is not None:
        rows = np.union1d(rows, also[scores[also] > 0])

    wanted = _mask(rows, snapshot.shots)
    by_rarity = [matches[index] for index in np.argsort(-rarities, kind="stable")]
    shown = [
        found.where(wanted[found.row]) for found in (*in_order, *matches[: len(query.required)], *by_rarity)
    ]
    matched_kinds = np.zeros(len(rows), np.uint32)
    for found in shown:
        np.bitwise_or.at(matched_kinds, np.searchsorted(rows, found.row), np.uint32(1) << found.kind)
    matched_kinds[relevance[rows] == 0] = 0
    return TextMatches(rows, scores[rows].astype(float), matched_kinds, _moments(shown))


def _find(postings: dict[str, Postings], phrase: Phrase) -> Postings:
    """The occurrences of the phrase's first term that the others follow at once. The rarest leads."""
    if len(phrase) == 1:
        return postings[phrase[0]]
    positions = [postings[term].position for term in phrase]
    lead, *others = sorted(range(len(phrase)), key=lambda offset: len(positions[offset]))
    starts = positions[lead] - lead
    for offset in others:
        starts = starts[_next_from(positions[offset], starts + offset) == starts + offset]
    return postings[phrase[0]].where(np.searchsorted(positions[0], starts))


def _find_nearby(postings: dict[str, Postings], terms: Phrase) -> Postings:
    """The occurrences of the first term that the others follow in order, with few words between."""
    reached = postings[terms[0]].position
    starts = np.arange(len(reached))
    for term in terms[1:]:
        following = _next_from(postings[term].position, reached + 1)
        near = (following > reached) & (following <= reached + 1 + MAX_WORDS_BETWEEN)
        starts, reached = starts[near], following[near]
    return postings[terms[0]].where(starts)


def _next_from(positions: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The first position at or after each wanted one; a lower number where there is none."""
    if not len(positions):
        return wanted - 1
    return positions[np.minimum(np.searchsorted(positions, wanted), len(positions) - 1)]


def _bm25(matches: Iterable[Postings], shots: int) -> tuple[np.ndarray, np.ndarray]:
    """Each shot's score as a share of the most that the query could earn, and each term's rarity."""
    scores, frequency, rarities = np.zeros(shots, np.float32), np.zeros(shots, np.float32), []
    for found in matches:
        rows = found.row.astype(np.intp)
        np.add.at(frequency, rows, found.weight)
        holding = np.count_nonzero(frequency.view(np.int32))
        rarities.append(np.log1p((shots - holding + 0.5) / (holding + 0.5)))
        counted = frequency[rows]
        # A row that occurs twice is given the same sum twice, not added to twice.
        scores[rows] += np.float32(rarities[-1]) * counted / (counted + np.float32(SATURATION))
        frequency[rows] = 0
    scores /= np.float32(sum(rarities))
    return scores, np.array(rarities)


def _spread(collection: Collection, scores: np.ndarray, relevance: np.ndarray, rows: np.ndarray) -> None:
    """Raises these rows' neighbours, since what is said is often shown a shot earlier or later."""
    first_rows, end_rows = collection.video_spans(rows).T
    for step in (*range(-NEIGHBOUR_RADIUS, 0), *range(1, NEIGHBOUR_RADIUS + 1)):
        inside = rows[(rows + step >= first_rows) & (rows + step < end_rows)]
        passed_on = relevance[inside] * NEIGHBOUR_DECAY ** abs(step)
        scores[inside + step] = np.maximum(scores[inside + step], passed_on)


def _mask(rows: np.ndarray, shots: int) -> np.ndarray:
    mask = np.zeros(shots, dtype=bool)
    mask[rows] = True
    return mask


def _near(allowed: np.ndarray) -> np.ndarray:
    near = allowed.copy()
    for step in range(1, NEIGHBOUR_RADIUS + 1):
        near[step:] |= allowed[:-step]
        near[:-step] |= allowed[step:]
    return near


def _moments(matches: list[Postings]) -> dict[int, float]:
    """For each row, when the first of these matches that is spoken in it is first heard."""
    moments_s: dict[int, float] = {}
    for found in matches:
        order = np.argsort(found.moment_s)[: np.count_nonzero(~np.isnan(found.moment_s))]
        for row, moment_s in zip(found.row[order].tolist(), found.moment_s[order].tolist(), strict=True):
            if row not in moments_s:
                moments_s[row] = round(moment_s, 3)
    return moments_s
