"""Who and what each run trains on and is tested on: Table 3 of the gaze paper, for a study of any size."""

from dataclasses import dataclass
from itertools import combinations, product
from math import comb

import numpy as np

MAX_SPLITS = 56


@dataclass(frozen=True)
class Split:
    """Everyone else trains. So do the other topics or, where `topics` is None, all topics on both sides."""

    participants: tuple[str, ...]
    topics: tuple[str, ...] | None


def participant_splits(participants: list[str], limit: int, rng: np.random.Generator) -> list[Split]:
    """Case 2: every way to hold out three eighths of the people, or a sample of `limit` of them."""
    size = _held_out_count(len(participants))
    if comb(len(participants), size) <= limit:
        return [Split(people, None) for people in combinations(participants, size)]
    chosen: set[tuple[str, ...]] = set()
    while len(chosen) < limit:
        chosen.add(tuple(participants[row] for row in sorted(rng.permutation(len(participants))[:size])))
    return [Split(people, None) for people in sorted(chosen)]


def topic_splits(
    participants: list[str], topics: list[str], limit: int, rng: np.random.Generator
) -> list[Split]:
    """Cases 1 and 3: each pair of topics, with the last and then the first three eighths of the people.

    Of two topics, one is held out. Beyond `limit`, a sample is taken.
    """
    size = _held_out_count(len(participants))
    variations = [tuple(participants[-size:]), tuple(participants[:size])]
    pairs = combinations(topics, min(2, len(topics) - 1))
    splits = [Split(people, pair) for pair, people in product(pairs, variations)]
    return [splits[row] for row in sorted(rng.permutation(len(splits))[:limit])]


def _held_out_count(n_participants: int) -> int:
    return max(1, round(n_participants * 3 / 8))
