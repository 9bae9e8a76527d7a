"""Filters, as people type them: `outdoor`, `not anchor`, `relaxed zoom-in`, `ends on a man-made object`."""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.collection.concepts.catalogue import Reader
from lelantus.collection.concepts.spelling import key
from lelantus.collection.concepts.vocabulary import CONCEPTS, MOTION
from lelantus.collection.qualities import NAMED
from lelantus.collection.words import tokens
from lelantus.errors import UserError
from lelantus.search.concepts import catalogue

PRECISE, RELAXED = 0.5, 0.2
"""The probabilities from which a shot counts as showing a concept."""
UNKNOWN_STRENGTH = 0.5
MAX_FILTERS = 32

_MODIFIER = re.compile(
    r"(?:(?P<negated>not|no|non|without)|(?P<relaxed>relaxed)|(?P<at_end>end(?:s|ing)? ?(?:on|with))"
    r"|precise|an?|the) "
)
_JOINT = re.compile(r"[,;&+]|\band\b|\bbut\b|(?=\bend(?:s|ing)?[-_ ]?on\b)", re.IGNORECASE)


class FilterInfo(NamedTuple):
    name: str
    label: str
    group: str
    is_concept: bool = True
    """Only a concept can follow `ends-on`."""


class Filter(NamedTuple):
    name: str
    negated: bool = False
    relaxed: bool = False
    at_end: bool = False

    def __str__(self) -> str:
        return "not " * self.negated + "relaxed " * self.relaxed + "ends-on " * self.at_end + self.name


def available(collection: Collection, snapshot: Snapshot) -> list[FilterInfo]:
    measures = [
        FilterInfo(name, measure.label, measure.group, is_concept=False)
        for name, measure in NAMED.items()
        if measure.feature_set in snapshot.features
    ]
    concepts = [
        FilterInfo(name, "TV" if name == "tv" else name[0].upper() + name[1:], entry.group, name != MOTION)
        for name, entry in catalogue(collection, snapshot).entries.items()
    ]
    return [*measures, *concepts]


def parse(collection: Collection, snapshot: Snapshot, filters: Sequence[str]) -> list[Filter]:
    """Each under its proper name. One string may hold several, as in `zoom ends on a car, outdoors`."""
    measures = {name: each for name, each in NAMED.items() if each.feature_set in snapshot.features}
    known = {key(each.label): name for name, each in measures.items()} | catalogue(
        collection, snapshot
    ).by_key
    known |= {key(name): name for name in measures}
    parsed = []
    for text in [filters] if isinstance(filters, str) else filters:
        whole = _read(text, known)
        parts = [text] if key(whole.name) in known else [part for part in _JOINT.split(text) if part.strip()]
        carried = ""
        for part in parts:
            one = _read(carried + part, known)
            # The `not` of `zoom, not ending on a car` was cut off from what it denies.
            carried = f"{carried}{part} " if not one.name else ""
            if not carried:
                parsed.append(_checked(one, known))
        if carried:
            raise UserError(f"The filter {text!r} names nothing. Give a name such as outdoor or zoom-in.")
    if len(parsed := list(dict.fromkeys(parsed))) > MAX_FILTERS:
        raise UserError(f"That is {len(parsed)} filters. Give at most {MAX_FILTERS}.")
    return parsed


def apply(
    collection: Collection, snapshot: Snapshot, filters: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Which shots pass all the filters, and how surely each does, from 0 to 1.

    A shot that has not been analysed yet fails a filter, and so passes its negation.
    """
    reader = Reader(collection, snapshot, None)
    mask, strength = np.ones(snapshot.shots, bool), np.ones(snapshot.shots, np.float32)
    for one in parse(collection, snapshot, filters):
        if measure := NAMED.get(one.name):
            scores = reader.measured(measure)
            passes = scores >= (measure.relaxed if one.relaxed else measure.precise)
        else:
            scores = catalogue(collection, snapshot).probabilities(reader, one.name, one.at_end)
            passes = scores >= (RELAXED if one.relaxed else PRECISE)
        mask &= passes != one.negated
        strength *= (
            np.where(np.isnan(scores), UNKNOWN_STRENGTH, 1 - scores) if one.negated else np.fmax(scores, 0)
        )
    return mask, strength


def _read(text: str, known: dict[str, str]) -> Filter:
    """The modifiers, and whatever follows them. A name may itself begin like one: `no entry sign`."""
    rest = "not " * text.lstrip().startswith(("-", "!")) + " ".join(tokens(text)) + " "
    negated = relaxed = at_end = False
    while key(rest) not in known and (modifier := _MODIFIER.match(rest)):
        negated ^= bool(modifier["negated"])
        relaxed |= bool(modifier["relaxed"])
        at_end |= bool(modifier["at_end"])
        rest = rest[modifier.end() :]
    return Filter(rest.strip(), negated, relaxed, at_end)


def _checked(one: Filter, known: dict[str, str]) -> Filter:
    name = known.get(key(one.name))
    if name is None:
        raise UserError(_why_unknown(one.name, known))
    if one.at_end and (name in NAMED or name == MOTION):
        raise UserError(f"A shot can end on a concept, such as a building, but not on {name}. Drop ends-on.")
    return one._replace(name=name)


def _why_unknown(name: str, known: dict[str, str]) -> str:
    if any(key(name) == key(alias) for each in CONCEPTS.values() for alias in (each.name, *each.aliases)):
        return (
            f"The filter {name!r} needs the models, which have not analysed this collection. "
            "Run lelantus understand, or teach it with lelantus concepts teach."
        )
    near = dict.fromkeys(known[each] for each in difflib.get_close_matches(key(name), known, 4, 0.65))
    guess = f" Did you mean {' or '.join(near)}?" if near else ""
    return f"There is no filter {name[:80]!r}.{guess} `lelantus concepts list` names them all."
