"""What a person typed, as terms. Only quotation marks mean anything; other punctuation parts words."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from lelantus.collection.words import is_unspaced, stems, tokens
from lelantus.errors import UserError

MAX_QUERY_WORDS = 500
_QUOTED = re.compile('["“”„«»「」＂]([^"“”„«»「」＂]*)["“”«»」＂]')
_STOP_WORDS = "a an and are as at be by for from in is it of on or that the this to was with"

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Query:
    terms: Phrase
    """All of them, as typed."""
    required: list[Phrase]
    optional: list[Phrase]


@lru_cache(64)  # One search asks several times.
def parse(text: str) -> Query:
    words = tokens(text)
    if len(words) > MAX_QUERY_WORDS:
        raise UserError(f"The query has more than {MAX_QUERY_WORDS} words. Shorten it.")
    parts = _QUOTED.split(text)
    required = [tuple(phrase) for part in parts[1::2] if (phrase := tokens(part))]
    loose = [unit for part in parts[::2] for chunk in part.split() for unit in _units(tokens(chunk))]
    telling = [unit for unit in loose if unit[0] not in _STOP_WORDS.split()]
    optional = telling if telling or required else loose
    term_of = stems([*words, *(word for phrase in required + optional for word in phrase)])

    def stemmed(phrases: list[Phrase]) -> list[Phrase]:
        return list(dict.fromkeys(tuple(term_of[word] for word in phrase) for phrase in phrases))

    return Query(tuple(term_of[word] for word in words), stemmed(required), stemmed(optional))


def _units(words: list[str]) -> list[Phrase]:
    """Single words, but overlapping pairs of Chinese or Japanese characters, as one alone says little."""
    units: list[Phrase] = []
    for unspaced, group in groupby(words, is_unspaced):
        run = list(group)
        units += pairwise(run) if unspaced and len(run) > 1 else [(word,) for word in run]
    return units
