"""Teaching a collection new concepts, and keeping their scores up to date."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from analysis.concepts import saving
from analysis.concepts.learner import MIN_POSITIVES
from lelantus.collection.analysers.base import append_at, open_writer, rows_done
from lelantus.collection.concepts import forgetting, offers, records
from lelantus.collection.concepts.codes import LOG_ODDS
from lelantus.collection.concepts.examples import Examples, Grades
from lelantus.collection.concepts.learning import learn, score
from lelantus.collection.concepts.records import Lesson, Taught
from lelantus.collection.concepts.spelling import key, listed
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.progress import Progress, no_progress, part_of

WITHOUT_MODELS = "It was learnt without the models' embeddings, which would make it far more accurate."
WITH_CAPTIONS = (
    "Captions were used. If the examples were chosen by their captions, the precision is too high."
)


@dataclass(frozen=True)
class Summary:
    concepts: list[Taught]
    method: str
    precisions: dict[str, float]
    """The held-out MAP of each method that was tried."""
    passing: dict[str, int]
    """How many shots pass each concept's filter."""
    notes: list[str]

    def __str__(self) -> str:
        sentences = [
            f"Taught “{each.name}” from {each.positives} examples. "
            f"Shots that pass its filter: {self.passing[each.name]:,}."
            for each in self.concepts
        ]
        return " ".join([*sentences, *self.notes])


def teach(
    collection_path: Path,
    examples: Examples,
    method: str | None = None,
    use_captions: bool = False,
    progress: Progress = no_progress,
) -> Summary:
    """Learn, score every shot, and commit it all at once. Unless a method is named, validation picks it."""
    grades, notes = Grades.of(examples).teachable(MIN_POSITIVES)
    origin = {"source": examples.source, "recordings": list(examples.recordings)}
    with Collection(collection_path) as collection:
        summary = _teach(collection, grades, origin, method, use_captions, progress)
    summary.notes[:0] = [*examples.notes, *notes]
    return summary


def teach_again(
    collection_path: Path, name: str, method: str | None = None, progress: Progress = no_progress
) -> Summary:
    """From its stored examples and what the collection holds now, with those that were taught beside it."""
    with Collection(collection_path) as collection:
        snapshot = collection.snapshot()
        lesson, _ = records.find(collection, snapshot, name)
        stored = _stored(collection, snapshot, lesson)
        grades = Grades(**stored["grades"]).only([each.name for each in lesson.concepts])
        origin = lesson.model_dump(include={"source", "recordings"})
        return _teach(collection, grades, origin, method or stored["method"], lesson.use_captions, progress)


def catch_up(collection: Collection, lesson: Lesson, progress: Progress) -> None:
    """Score the shots that have come since, or learn again if the embeddings are new."""
    snapshot = collection.snapshot()
    if offers.needs_relearning(collection, snapshot, lesson):
        teach_again(collection.path, lesson.concepts[0].name, progress=progress)
        return
    model, end = offers.scoring_work(collection, snapshot, lesson)
    if rows := range(rows_done(collection, lesson.id, model), end):
        learner = _stored(collection, snapshot, lesson)["learner"]
        codes = score(collection, snapshot, lesson, learner, rows, progress)
        with open_writer(collection.path, progress) as writer:
            # Someone may have taught it again meanwhile.
            if lesson.token in {each.token for each in records.lessons(collection, collection.snapshot())}:
                append_at(writer, lesson.id, model, rows.start, codes)


def _stored(collection: Collection, snapshot: Snapshot, lesson: Lesson) -> dict[str, Any]:
    return saving.from_bytes(collection.document(lesson.id, snapshot) or b"")


def _teach(
    collection: Collection,
    grades: Grades,
    origin: dict[str, Any],
    method: str | None,
    use_captions: bool,
    progress: Progress,
) -> Summary:
    snapshot = collection.snapshot()
    lesson, learner = learn(collection, snapshot, grades, method, use_captions, part_of(progress, 0, 0.8))
    lesson = lesson.model_copy(update=origin)
    model, end = offers.scoring_work(collection, snapshot, lesson)
    codes = score(collection, snapshot, lesson, learner, range(end), part_of(progress, 0.8, 1))
    content = saving.to_bytes({"learner": learner, "grades": vars(grades), "method": method})
    with open_writer(collection.path, progress) as writer:
        forgetting.replace(writer, collection, grades.names, lesson)
        writer.set_document(lesson.id, content)
        writer.append_features(lesson.id, model, codes)

    keys = set(map(key, grades.names))
    replaced = [name for name in records.ready_columns(collection, snapshot) if key(name) in keys]
    notes = {
        f"The other {snapshot.shots - end:,} shots wait for lelantus understand.": end < snapshot.shots,
        f"Until forgotten, it replaces the ready-made {listed(replaced)}.": bool(replaced),
        WITHOUT_MODELS: "embedding" not in lesson.offered,
        WITH_CAPTIONS: use_captions and "text" in lesson.modalities,
    }
    return Summary(
        lesson.concepts,
        lesson.method,
        {name: float(np.mean(values)) for name, values in learner.precisions_.items()},
        {each.name: int((LOG_ODDS[codes[:, each.column]] >= 0).sum()) for each in lesson.concepts},
        [note for note, applies in notes.items() if applies],
    )
