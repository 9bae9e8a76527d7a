"""Scanning a collection's codes for the shots that are worth an exact score."""

import ctypes
import mmap
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from analysis.quantiser import LEVELS, Quantiser
from lelantus.collection import Collection, Snapshot
from lelantus.collection.model import FeaturePin
from lelantus.collection.spaces import Space

SHARDS = 2
MADV_COLLAPSE = 25
"""From Linux 6.1; see madvise(2)."""
scanners = ThreadPoolExecutor(SHARDS, "index")
_loaded: WeakKeyDictionary[Collection, dict[str, tuple[FeaturePin, "CodeIndex"]]] = WeakKeyDictionary()
_loading = threading.Lock()


class CodeIndex:
    def __init__(self, quantiser: Quantiser, shards: list[Any]) -> None:
        self.quantiser, self._shards = quantiser, shards
        self.rows = sum(shard.ntotal for shard in shards)

    def best(self, tables: np.ndarray, count: int, allowed: np.ndarray | None) -> np.ndarray:
        """The rows, in order, that are among the best `count` by any query's tables."""
        import faiss

        queries = np.ascontiguousarray(tables.reshape(len(tables), -1))

        def scan(number: int) -> tuple[np.ndarray, np.ndarray]:
            faiss.omp_set_num_threads(1)  # For this thread. One query gives further ones nothing to do.
            options = None
            if allowed is not None:
                bits = np.packbits(allowed[number : self.rows : SHARDS], bitorder="little")
                selector = faiss.IDSelectorBitmap(bits)
                options = faiss.SearchParameters(sel=selector)
            _, places = self._shards[number].search(queries, count // SHARDS, params=options)
            return (places * SHARDS + number)[places >= 0]

        others = scanners.map(scan, range(1, SHARDS))
        return np.unique(np.concatenate([scan(0), *others]))


def code_index(collection: Collection, snapshot: Snapshot, space: Space) -> CodeIndex | None:
    """None if these vectors have no index yet. It is loaded once, and may cover only the first rows."""
    pin = snapshot.features.get(space.codes)
    model = pin and collection.feature_model(space.codes, snapshot)
    if not pin or not model or not model.startswith(space.origin(snapshot)):
        return None
    with _loading:
        loaded = _loaded.setdefault(collection, {})
        if space.name not in loaded or loaded[space.name][0] != pin:
            loaded.pop(space.name, None)
            quantiser = Quantiser.from_bytes(collection.document(model, snapshot) or b"")
            codes = collection.features_at(space.codes, snapshot, range(pin.rows))
            shards = list(scanners.map(_shard, (codes[number::SHARDS] for number in range(SHARDS))))
            loaded[space.name] = pin, CodeIndex(quantiser, shards)
        return loaded[space.name][1]


def _shard(codes: np.ndarray) -> Any:
    """With the identity as each group's centroids, FAISS takes a query as the very tables to sum."""
    import faiss

    groups = 2 * codes.shape[1]
    plain = faiss.IndexPQ(groups * LEVELS, groups, 4, faiss.METRIC_INNER_PRODUCT)
    faiss.copy_array_to_vector(np.tile(np.eye(LEVELS, dtype=np.float32).ravel(), groups), plain.pq.centroids)
    plain.is_trained = True
    plain.add_sa_codes(np.ascontiguousarray(codes))
    shard = faiss.IndexPQFastScan(plain)
    shard.implem = 15  # Made for one query at a time, and a third quicker at that than FAISS's own choice.
    _ask_for_large_pages(int(shard.codes.data()), shard.codes.nbytes())
    return shard


def _ask_for_large_pages(address: int, size_bytes: int) -> None:
    """NumPy asks for them and FAISS does not, which makes its scan a third slower. A refusal does no harm."""
    if sys.platform == "linux":
        start = address + -address % mmap.PAGESIZE
        length = max(address + size_bytes - start, 0)
        ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), MADV_COLLAPSE)
