"""Short codes for each shot's vectors, which a large collection scans in their place."""

import math
from pathlib import Path

import numpy as np

from analysis.quantiser import Quantiser
from lelantus.collection.analysers.base import Analyser, FeatureBuffer, batches, open_writer, rows_done
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.collection.spaces import SPACES, Space
from lelantus.progress import Progress, part_of

REFIT_GROWTH = 4
SAMPLE_ROWS = 20_000
BATCH_ROWS = 4096


class Index(Analyser):
    name = "index"
    gain = "Search by meaning or by example stays quick in a large collection."
    cost = 0.002

    def recorded_model(self, collection: Collection) -> str | None:
        return None

    def pending(self, collection: Collection) -> int:
        snapshot = collection.snapshot()
        return max(len(_left(collection, snapshot, space)) for space in SPACES.values())

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            snapshot = collection.snapshot()
            due = [space for space in SPACES.values() if _left(collection, snapshot, space)]
            for done, space in enumerate(due):
                _encode(
                    collection, snapshot, space, part_of(progress, done / len(due), (done + 1) / len(due))
                )


def _model(snapshot: Snapshot, space: Space) -> str:
    """A quantiser fitted to a collection's first videos would not suit all that follow."""
    size = int(math.log(space.rows(snapshot) / space.index_from_rows, REFIT_GROWTH))
    return f"{space.origin(snapshot)}at size {size}"


def _left(collection: Collection, snapshot: Snapshot, space: Space) -> range:
    if space.rows(snapshot) < space.index_from_rows:
        return range(0)
    return range(rows_done(collection, space.codes, _model(snapshot, space)), space.rows(snapshot))


def _encode(collection: Collection, snapshot: Snapshot, space: Space, progress: Progress) -> None:
    def vectors(rows: range) -> np.ndarray:
        return space.vectors({name: collection.features_at(name, snapshot, rows) for name in space.scales})

    model, rows = _model(snapshot, space), _left(collection, snapshot, space)
    if collection.document(model, snapshot) is None:
        progress(0, "learning the index")
        sample = vectors(range(0, rows.stop, math.ceil(rows.stop / SAMPLE_ROWS)))
        fitted = Quantiser.fit(sample, 2 * min(space.code_bytes, sample.shape[1] // 2), space.by_product)
        with open_writer(collection.path, progress) as writer:
            if collection.document(model, collection.snapshot()) is None:  # Another run may have been first.
                writer.set_document(model, fitted.to_bytes())
    quantiser = Quantiser.from_bytes(collection.document(model, collection.snapshot()) or b"")
    with FeatureBuffer(collection.path, model, rows.start, progress) as buffer:
        for batch in batches(rows, BATCH_ROWS):
            buffer.add({space.codes: quantiser.encode(vectors(batch))})
            progress((batch.stop - rows.start) / len(rows), f"{batch.stop:,} of {rows.stop:,} shots")


ANALYSER = Index()
