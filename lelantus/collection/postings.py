"""A term's occurrences as they are searched, and the memory of those read lately."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from lelantus.collection.schema import POSTING

CACHE_BYTES = 192 * 1024**2
MAX_TERMS = 10_000


class Postings(NamedTuple):
    """The fields of POSTING, in order of position, each in an array of its own."""

    position: np.ndarray
    row: np.ndarray
    weight: np.ndarray
    moment_s: np.ndarray
    kind: np.ndarray

    @classmethod
    def from_blobs(cls, blobs: list[bytes]) -> "Postings":
        parts = [np.frombuffer(blob, POSTING) for blob in blobs or [b""]]
        return cls(*(np.concatenate([part[field] for part in parts]) for field in cls._fields))

    def where(self, wanted: np.ndarray) -> "Postings":
        """By a mask or by indices."""
        indices = np.flatnonzero(wanted) if wanted.dtype == bool else wanted
        return Postings(*(field.take(indices) for field in self))


class PostingsCache:
    """The commonest words have most of the occurrences, and are in most queries."""

    def __init__(self) -> None:
        self._held: OrderedDict[Hashable, Postings] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable, read: Callable[[], Postings]) -> Postings:
        with self._lock:
            if key not in self._held:
                self._held[key] = read()
                self._bytes += len(self._held[key].row) * POSTING.itemsize
            self._held.move_to_end(key)
            found = self._held[key]
            while self._bytes > CACHE_BYTES or len(self._held) > MAX_TERMS:
                self._bytes -= len(self._held.popitem(last=False)[1].row) * POSTING.itemsize
            return found
