"""The shots that a concept is taught from, or that methods are compared on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lelantus.collection.concepts.spelling import key, listed
from lelantus.collection.qualities import NAMED
from lelantus.errors import UserError

MAX_CONCEPTS = 500
MAX_SHOTS = 20_000
MAX_NAME_LENGTH = 60
ABSENT, SHOWN, UNSURE, UNLISTED = 0, 1, -1, -2
_GRADES = {False: ABSENT, True: SHOWN, None: UNSURE}


@dataclass(frozen=True)
class Examples:
    judgements: Mapping[str, Mapping[str, bool | None]]
    """For each concept, whether each shot shows it. None keeps a shot from being presumed a negative."""
    source: str = "chosen shots"
    recordings: Sequence[str] = ()
    """Those whose searches the examples come from."""
    notes: Sequence[str] = ()
    representative: bool = False
    """The negatives are ordinary shots, as in a label file, and not just the near misses of a search."""


@dataclass(frozen=True)
class Grades:
    names: list[str]
    shots: list[str]
    matrix: np.ndarray
    """[shot, concept]"""
    representative: bool

    @staticmethod
    def of(examples: Examples) -> "Grades":
        """Spellings of one name are joined, and a shot that shows it under any of them shows it."""
        shots = sorted({shot for judged in examples.judgements.values() for shot in judged})
        check_size(len(examples.judgements), len(shots))
        names = {key(name): _tidied(name) for name in reversed(list(examples.judgements))}
        columns = list(dict.fromkeys(map(key, examples.judgements)))
        places = {shot: at for at, shot in enumerate(shots)}
        matrix = np.full((len(shots), len(columns)), UNLISTED, np.int8)
        for name, judged in examples.judgements.items():
            cells = [places[shot] for shot in judged], columns.index(key(name))
            matrix[cells] = np.maximum(matrix[cells], [_GRADES[shown] for shown in judged.values()])
        return Grades([names[column] for column in columns], shots, matrix, examples.representative)

    def only(self, names: Sequence[str]) -> "Grades":
        return replace(self, names=list(names), matrix=self.matrix[:, list(map(self.names.index, names))])

    def teachable(self, min_positives: int) -> tuple["Grades", list[str]]:
        """Those concepts that can be taught, and notes on the rest."""
        measures = {key(spelling) for name, measure in NAMED.items() for spelling in (name, measure.label)}
        refused: dict[str, list[str]] = {}
        for name, positives in zip(self.names, (self.matrix == SHOWN).sum(axis=0), strict=True):
            if not key(name) or len(name) > MAX_NAME_LENGTH:
                reason = f"a name must be words, of up to {MAX_NAME_LENGTH} characters in all"
            elif key(name) in measures:
                reason = "a filter of camera work or composition has that name, so choose another"
            elif positives < min_positives:
                reason = f"give at least {min_positives} shots that show it"
            else:
                continue
            refused.setdefault(reason, []).append(name)
        notes = [f"Cannot teach {listed(names)}: {reason}." for reason, names in refused.items()]
        kept = [name for name in self.names if not any(name in names for names in refused.values())]
        if not kept:
            raise UserError(
                " ".join(notes) or "There are no examples. Give some shots that show the concept."
            )
        return self.only(kept), notes


def as_labels(grades: np.ndarray) -> np.ndarray:
    return np.where(grades < 0, np.nan, grades)


def check_size(concepts: int, shots: int) -> None:
    if concepts > MAX_CONCEPTS:
        raise UserError(f"The examples are of {concepts:,} concepts. Give at most {MAX_CONCEPTS} at once.")
    if shots > MAX_SHOTS:
        raise UserError(f"The examples are {shots:,} shots. Give at most {MAX_SHOTS:,}.")


def _tidied(name: str) -> str:
    """A filter that begins with - or ! is a negation."""
    return "".join(filter(str.isprintable, " ".join(name.split()))).lstrip("-! ")
