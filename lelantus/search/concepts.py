"""What shots show, as probabilities. Nothing here runs a model: the analysers have stored the scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from lelantus.collection import Collection, Snapshot
from lelantus.collection.concepts.catalogue import TAUGHT_GROUP, Catalogue, Reader, Rows
from lelantus.collection.concepts.spelling import key, plain_words
from lelantus.collection.concepts.vocabulary import PAPER_CONCEPTS
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress

if TYPE_CHECKING:
    from lelantus.collection.concepts.teaching import Summary

__all__ = ["PAPER_CONCEPTS", "catalogue", "forget", "matched", "names", "scores", "table", "taught", "teach"]

_DENIALS = {"no", "not", "without", "except"}
_ARTICLES = {"a", "an", "the", "any"}
# Before a noun, these describe it and are not the thing that the concept stands for.
_DESCRIBING = {"orange", "remote", "face", "inside", "outside", "text", "speech", "train"}
_AFTER_A_NOUN = {"and", "or", "on", "in", "at", "with", "of", "near", "by", "next", "is", "are", "that"}

_catalogues: WeakKeyDictionary[Collection, Catalogue] = WeakKeyDictionary()


def catalogue(collection: Collection, snapshot: Snapshot) -> Catalogue:
    known = _catalogues.get(collection)
    if known is None or not (known.snapshot is snapshot or known.snapshot == snapshot):
        known = _catalogues[collection] = Catalogue(collection, snapshot)
    return known


def names(collection: Collection, snapshot: Snapshot) -> list[str]:
    """Those that have scores, the taught ones first."""
    return list(catalogue(collection, snapshot).entries)


def taught(collection: Collection, snapshot: Snapshot) -> list[str]:
    return [
        name for name, entry in catalogue(collection, snapshot).entries.items() if entry.group == TAUGHT_GROUP
    ]


def scores(collection: Collection, snapshot: Snapshot, name: str, rows: Rows | None = None) -> np.ndarray:
    """The probability that each of the rows shows the concept, or each shot. 0 where not yet analysed."""
    return table(collection, snapshot, [name], rows)[:, 0]


def table(
    collection: Collection, snapshot: Snapshot, wanted: Sequence[str], rows: Rows | None = None
) -> np.ndarray:
    """A column of `scores` for each concept, for little more than the cost of one."""
    known, reader = catalogue(collection, snapshot), Reader(collection, snapshot, rows)
    found = np.empty((len(wanted), reader.count), np.float32)
    for column, typed in zip(found, wanted, strict=True):
        name = typed if typed in known.entries else known.by_key.get(key(typed))
        if name is None:
            raise UserError(
                f"{collection.path} has no concept {typed!r}. `lelantus concepts list` names them."
            )
        np.fmax(known.probabilities(reader, name), 0, out=column)
    return found.T


def matched(collection: Collection, snapshot: Snapshot, text: str) -> list[str]:
    """The concepts that a query asks for. The longest name wins, so a hot dog is no dog."""
    by_words = catalogue(collection, snapshot).by_words
    words, found, start = plain_words(text), [], 0
    longest = max(map(len, by_words), default=0)
    while start < len(words):
        ends = range(min(start + longest, len(words)), start, -1)
        end = next((end for end in ends if tuple(words[start:end]) in by_words), None)
        if end and _is_asked_for(words, start, end):
            found.append(by_words[tuple(words[start:end])])
        start = end or start + 1
    return list(dict.fromkeys(found))


def _is_asked_for(words: list[str], start: int, end: int) -> bool:
    before = [word for word in words[max(start - 2, 0) : start] if word not in _ARTICLES]
    if before and before[-1] in _DENIALS:
        return False
    if end - start > 1 or words[start] not in _DESCRIBING or end == len(words):
        return True
    return words[end] in _AFTER_A_NOUN or words[end].endswith("ing")


def teach(
    collection_path: Path,
    name: str,
    positives: Sequence[str],
    negatives: Sequence[str] = (),
    progress: Progress = no_progress,
) -> "Summary":
    """Learn a concept from shots that show it, and score every shot. It replaces one of the same name."""
    from lelantus.collection.concepts import teaching

    examples = {name: dict.fromkeys(negatives, False) | dict.fromkeys(positives, True)}
    return teaching.teach(collection_path, teaching.Examples(examples), progress=progress)


def forget(collection_path: Path, name: str) -> str:
    """Remove a taught concept, and give its name as it was taught. Studies that pinned it keep it."""
    from lelantus.collection.concepts import forgetting

    return forgetting.forget(collection_path, name)
