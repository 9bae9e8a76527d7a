"""Evidence from text: the words as typed, keywords in any language, and words from the first results."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lelantus.collection.schema import TEXT_KINDS
from lelantus.collection.words import is_unspaced, stems, tokens
from lelantus.search.evidence import FIRST, NO_ROWS, Evidence, Scope, just, listed
from lelantus.search.query import Query, parse
from lelantus.search.sentences import FUNCTION_WORDS, unquoted
from lelantus.search.text import NEIGHBOUR_RADIUS, match_text

BASIC_KINDS = ("name", "caption", "annotation", "subtitles", "speech")
ADDED_WORDS = 5
FEEDBACK_SHOTS = 10
_WORDS_TRIED = 30
MAX_TELLING_WORDS = 8
WHOLE_MATCH = 0.5
"""About the BM25F of a shot that has each word once."""


@dataclass(frozen=True)
class Among:
    """Which matches are wanted: the best `count` of the allowed shots, and any of the rows `also`."""

    count: int
    allowed: np.ndarray | None
    also: np.ndarray


@dataclass(frozen=True)
class Matches:
    rows: np.ndarray
    relevance: np.ndarray
    """BM25F, below 1."""
    order: np.ndarray
    """1 where the words occur in order, and 2 where they occur as typed."""
    kinds: np.ndarray
    moments_s: dict[int, float]

    def evidence(self, name: str, label: str) -> Evidence:
        return Evidence(name, label, listed(self.rows, self.relevance), just(self.rows))


def warm_up(scope: Scope) -> None:
    scope.collection.postings(scope.collection.longest_postings(), scope.snapshot, _kinds(scope))


def matches(scope: Scope, query: Query, among: Among) -> Matches:
    if not query.terms:
        return Matches(NO_ROWS, np.empty(0), np.empty(0), NO_ROWS, {})
    found = match_text(
        scope.collection, scope.snapshot, query, among.count, _kinds(scope), among.allowed, among.also
    )
    return Matches(
        found.rows, found.scores % 1, found.scores // 1, found.kinds.astype(np.int64), found.moments_s
    )


def literal_matches(query: Query, found: Matches) -> Evidence:
    """What no picture may outrank. A caption only describes the picture, so one word of it is not enough."""
    whole = len(query.required) + len(query.optional) == 1
    counting = -1 if query.required else ~(1 << TEXT_KINDS.index("caption"))
    levels = np.maximum(found.order, (whole or bool(query.required)) & (found.kinds & counting != 0))
    return Evidence(FIRST, "The words as typed", listed(found.rows, levels), just(found.rows[levels > 0]))


def of_coverage(query: Query, found: Matches) -> Evidence:
    """Most of a long query tells far more than one word of it, as when a quotation was partly misheard."""
    further_words = min(len(query.required) + len(query.optional), MAX_TELLING_WORDS) - 1
    values = further_words * np.minimum(found.relevance, WHOLE_MATCH) ** 2
    return Evidence("most words", "Many of the words together", listed(found.rows, values))


def around_the_name(scope: Scope, found: Matches, literal: Evidence) -> Evidence:
    """Person-X: whoever is named is often seen a shot or two away, so those shots compete on equal terms."""
    named = found.rows[literal.score(found.rows) > 0]
    rows = scope.around(named, range(-NEIGHBOUR_RADIUS, NEIGHBOUR_RADIUS + 1))
    return Evidence(FIRST, "The name, here or close by", listed(rows[rows >= 0]), just(rows[rows >= 0]))


def keyword_matches(scope: Scope, keywords: Iterable[str], among: Among) -> Matches:
    """Each script is a query of its own, since a transcript cannot hold the words of the others."""
    by_script: dict[str, list[str]] = {}
    for keyword in keywords:
        for word in unquoted(keyword).split():
            letter = next(filter(str.isalpha, word), "a")
            script = "CJK" if is_unspaced(letter) else unicodedata.name(letter, "?").split()[0]
            by_script.setdefault(script, []).append(word)
    parts = [matches(scope, parse(" ".join(words)), among) for words in by_script.values() or [[]]]
    return Matches(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.relevance for part in parts]),
        np.concatenate([part.order for part in parts]),
        np.concatenate([part.kinds for part in parts]),
        {row: moment_s for part in parts for row, moment_s in part.moments_s.items()},
    )


def added_words(scope: Scope, first_rows: np.ndarray, asked: str) -> list[str]:
    """Pseudo-relevance feedback: the words that the first results share, by how many do and by rarity."""
    texts = scope.collection.texts(first_rows[:FEEDBACK_SHOTS], scope.snapshot)
    kinds = set(_kinds(scope)) - {"name"}
    words = [
        {word for (kind, _), text in its.items() if kind in kinds for word in tokens(text) if len(word) > 2}
        - FUNCTION_WORDS
        for its in texts
    ]
    term_of = stems(sorted({*tokens(asked), *(word for its in words for word in its)}))
    known = {term_of[word] for word in tokens(asked)}
    sharing = Counter(term for its in words for term in sorted({term_of[word] for word in its} - known))
    tried = [term for term, shots in sharing.most_common(_WORDS_TRIED) if shots > 1]
    postings = scope.collection.postings(tried, scope.snapshot, _kinds(scope))
    rarity = {term: math.log(scope.snapshot.shots / _shots_among(postings[term].row)) for term in tried}
    worth = {term: sharing[term] * rarity[term] for term in tried}
    word_of = {term: word for word, term in reversed(term_of.items())}
    return [
        word_of[term]
        for term in sorted(tried, key=lambda term: -worth[term])[:ADDED_WORDS]
        if worth[term] > 0
    ]


def _shots_among(rows: np.ndarray) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(rows, kind="stable"))))


def _kinds(scope: Scope) -> tuple[str, ...]:
    return TEXT_KINDS if scope.settings.all_text else BASIC_KINDS
