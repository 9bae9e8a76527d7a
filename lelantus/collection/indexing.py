"""Texts to postings: where each term occurs, in which shot, with what weight and at what moment."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from lelantus.collection.media import Cue
from lelantus.collection.schema import POSTING, TEXT_KINDS
from lelantus.collection.words import stems, tokens

PASSAGE_GAP = 16
"""Positions left empty between passages, so that no phrase runs from one into the next."""
MAX_PAUSE_S = 10
LEAD_IN_S = 2
# BM25's length normalisation, against a fixed length: a collection's mean would change as it grows.
LENGTH_EFFECT = 0.5
REFERENCE_WORDS = 25


class Segment:
    """The postings of the texts that one revision adds."""

    def __init__(self, position: int) -> None:
        self.position = position
        self._words: list[str] = []
        self._entries: list[tuple[int, int, float, float, int]] = []

    def add_passages(self, kind: str, row: int, passages: Sequence[list[str]], weight: float) -> None:
        """Separate pieces of text that describe one shot as a whole."""
        weight /= _length_factor(sum(map(len, passages)))
        for words in passages:
            for word in words:
                self._add(kind, word, row, weight, math.nan)
            self.position += PASSAGE_GAP

    def add_speech(
        self, kind: str, cues: Iterable[Cue], first_row: int, starts_s: Sequence[float], end_s: float
    ) -> None:
        """A cue's words are spread evenly over its time, and each goes to the shot that it falls in."""
        spoken = []
        previous_end_s = 0.0
        for cue in cues:
            if cue.start_s >= end_s:
                continue
            words = tokens(cue.text)
            for index, word in enumerate(words):
                time_s = cue.start_s + (cue.end_s - cue.start_s) * (index + 0.5) / len(words)
                shot = max(bisect_right(starts_s, time_s) - 1, 0)
                moment_s = max(cue.start_s, min(time_s, end_s) - LEAD_IN_S, starts_s[shot])
                after_pause = index == 0 and cue.start_s - previous_end_s > MAX_PAUSE_S
                spoken.append((word, shot, moment_s, after_pause))
            previous_end_s = cue.end_s
        lengths = Counter(shot for _, shot, _, _ in spoken)
        for word, shot, moment_s, after_pause in spoken:
            self.position += PASSAGE_GAP * after_pause
            self._add(kind, word, first_row + shot, 1 / _length_factor(lengths[shot]), moment_s)
        self.position += PASSAGE_GAP

    def __len__(self) -> int:
        return len(self._words)

    def postings(self) -> Iterator[tuple[str, bytes]]:
        term_of = stems(self._words)
        indices: dict[str, list[int]] = {}
        for index, word in enumerate(self._words):
            indices.setdefault(term_of[word], []).append(index)
        entries = np.array(self._entries, dtype=POSTING)
        return ((term, entries[indices[term]].tobytes()) for term in sorted(indices))

    def _add(self, kind: str, word: str, row: int, weight: float, moment_s: float) -> None:
        self._words.append(word)
        self._entries.append((self.position, row, weight, moment_s, TEXT_KINDS.index(kind)))
        self.position += 1


def name_passages(path: Path) -> list[str]:
    """A file's name as it is, and parted where its case changes or digits start: RedCar2 is red car 2."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z]{3})(?=\d)", " ", path.stem)
    return list(dict.fromkeys([path.stem, parted]))


def _length_factor(words: int) -> float:
    return 1 - LENGTH_EFFECT + LENGTH_EFFECT * words / REFERENCE_WORDS
