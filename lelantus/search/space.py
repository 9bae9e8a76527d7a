"""Embeddings, compared so that what all pictures or all nouns have in common does not count."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from lelantus.collection import Collection, nouns
from lelantus.search.evidence import Scope

SAMPLE_SHOTS = 2048
PRIOR_SHOTS = 4
"""Shrinks the centre of a tiny collection, which would otherwise take away what its shots show."""
# These three are in the bank's mean variance along a direction.
WHITENED_ABOVE = 30
TELLING_ABOVE = 1.5
UNNAMED_SHARE = 0.05
"""What a direction that tells no nouns apart still counts. It tells scenes apart."""

Measure = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Space:
    """Every comparison is an inner product with the stored vectors, so that their index can answer it."""

    centre: np.ndarray
    mean_noun: np.ndarray
    whitening: np.ndarray
    metric: np.ndarray

    def of_text(self, vector: np.ndarray) -> np.ndarray:
        """What sets the text apart from nouns in general."""
        return self.whitening @ (vector - self.mean_noun)

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """From the centre, at unit length."""
        return (vectors - self.centre) / self._distances(vectors)[:, None]

    def along(self, query: np.ndarray) -> Measure:
        """The inner product of each vector's direction with the query, without forming the directions."""
        query = query.astype(np.float32)
        return lambda vectors: (vectors @ query - self.centre @ query) / self._distances(vectors)

    def _distances(self, unit_vectors: np.ndarray) -> np.ndarray:
        return np.sqrt(np.maximum(1 - 2 * (unit_vectors @ self.centre) + self.centre @ self.centre, 1e-4))


_spaces: WeakKeyDictionary[Collection, dict[str, tuple[object, Space]]] = WeakKeyDictionary()


def space_of(scope: Scope, feature_set: str = "embedding") -> Space:
    """It follows from the snapshot alone: the centre is the mean of evenly spaced shots."""
    pin, known = scope.snapshot.features[feature_set], _spaces.setdefault(scope.collection, {})
    key = pin, scope.snapshot.revision
    if feature_set not in known or known[feature_set][0] != key:
        rows = np.unique(np.linspace(0, pin.rows - 1, SAMPLE_SHOTS).astype(int))
        sample = scope.collection.features_at(feature_set, scope.snapshot, rows)
        centre = sample.sum(axis=0) / (sample.any(axis=1).sum() + PRIOR_SHOTS)
        bank = nouns.stored_bank(scope.collection, scope.snapshot) if feature_set == "embedding" else None
        known[feature_set] = key, Space(centre.astype(np.float32), *_from_bank(bank, len(centre)))
    return known[feature_set][1]


@lru_cache(4)
def _from_bank(bank: bytes | None, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if bank is None:
        return np.zeros(width, np.float32), np.eye(width, dtype=np.float32), np.eye(width, dtype=np.float32)
    vectors = nouns.unpack(bank)
    variances, axes = np.linalg.eigh(np.cov(vectors.T, dtype=np.float32))
    variances = np.maximum(variances / variances.mean(), 0)
    telling = variances / (variances + TELLING_ABOVE) + UNNAMED_SHARE
    whitening = (axes / (1 + variances / WHITENED_ABOVE)) @ axes.T
    return vectors.mean(axis=0), whitening, (axes * (telling / telling.mean())) @ axes.T
