"""Scores shots for the ready-made concepts and the taught ones. It runs no model, and needs no extra."""

import json
from pathlib import Path

from lelantus.collection.analysers.base import (
    Analyser,
    FeatureBuffer,
    batches,
    open_writer,
    recorded_model,
    rows_done,
)
from lelantus.collection.concepts import offers, ready, records
from lelantus.collection.concepts.codes import to_codes
from lelantus.collection.concepts.vocabulary import CONCEPTS
from lelantus.collection.reader import Collection
from lelantus.progress import Progress, part_of

BATCH_ROWS = 4096
SOURCES = {records.READY_SET: "embedding", records.READY_END_SET: "end_embedding"}


class Concepts(Analyser):
    name = "concepts"
    gain = "Filters such as outdoor, crowd, car or low angle, and the concepts that you teach."
    cost = 0.01

    def pending(self, collection: Collection) -> int:
        ready_made = [len(_work(collection, name)[1]) for name in SOURCES]
        return max([*ready_made, *(left for _, left in _lessons_behind(collection))])

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            for done, name in enumerate(SOURCES):
                _score_ready(collection, name, part_of(progress, done / 3, (done + 1) / 3))
            behind = _lessons_behind(collection)
            for done, (lesson, _) in enumerate(behind):
                from lelantus.collection.concepts.teaching import catch_up

                start, end = ((2 + count / len(behind)) / 3 for count in (done, done + 1))
                catch_up(collection, lesson, part_of(progress, start, end))

    def recorded_model(self, collection: Collection) -> str | None:
        taught = records.lessons(collection, collection.snapshot())
        return super().recorded_model(collection) or ("taught from examples" if taught else None)


def _lessons_behind(collection: Collection) -> list[tuple[records.Lesson, int]]:
    """Each with the number of shots that it has yet to score."""
    snapshot, behind = collection.snapshot(), []
    for lesson in records.lessons(collection, snapshot):
        model, end = offers.scoring_work(collection, snapshot, lesson)
        left = end - rows_done(collection, lesson.id, model)
        if offers.needs_relearning(collection, snapshot, lesson):
            left = snapshot.shots
        if left > 0:
            behind.append((lesson, left))
    return behind


def _work(collection: Collection, name: str) -> tuple[str, range]:
    """The set's model, and the rows that have an embedding but no scores."""
    snapshot = collection.snapshot()
    if SOURCES[name] not in snapshot.features:
        return "", range(0)
    model = f"{collection.feature_model(SOURCES[name], snapshot)}, phrases {ready.version()}"
    return model, range(rows_done(collection, name, model), snapshot.features[SOURCES[name]].rows)


def _score_ready(collection: Collection, name: str, progress: Progress) -> None:
    model, rows = _work(collection, name)
    if not rows:
        return
    snapshot = collection.snapshot()
    vectors = ready.phrase_vectors(str(recorded_model(collection, SOURCES[name])))
    if collection.document(records.columns_document(model), snapshot) is None:
        with open_writer(collection.path, progress) as writer:
            writer.set_document(records.columns_document(model), json.dumps(list(CONCEPTS)).encode())
    with FeatureBuffer(collection.path, model, rows.start, progress) as buffer:
        for batch in batches(rows, BATCH_ROWS):
            embeddings = collection.features_at(SOURCES[name], snapshot, batch)
            buffer.add({name: to_codes(ready.log_odds(embeddings, vectors))})
            progress((batch.stop - rows.start) / len(rows), f"{batch.stop:,} of {rows.stop:,} shots")


ANALYSER = Concepts()
