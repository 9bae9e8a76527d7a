"""What a collection records about its concepts, apart from their scores."""

import json

from pydantic import BaseModel, TypeAdapter

from lelantus.collection.concepts.spelling import key, listed
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.errors import UserError

READY_SET = "concepts"
READY_END_SET = "end_concepts"
LESSONS_DOCUMENT = "lessons"


class Taught(BaseModel):
    name: str
    column: int
    positives: int
    negatives: int
    average_precision: float
    """On examples that the model had not seen."""


class Lesson(BaseModel):
    """Concepts that were taught together, and share a model."""

    id: str
    """Names the document of its model and examples, and the feature set of its scores."""
    token: str
    """Drawn afresh whenever it is learnt."""
    concepts: list[Taught]
    columns: int
    """Its scores are this many for the keyframe, then as many for the shot's end."""
    method: str
    modalities: list[str]
    """What the method reads."""
    offered: dict[str, str]
    """What there was to choose from, each with the model that made it."""
    last_row: int
    """Of its examples. A modality can be learnt from once it has reached this shot."""
    source: str = ""
    recordings: list[str] = []
    """Whose searches it came from, so that their withdrawal can erase it."""
    use_captions: bool = False


LESSONS = TypeAdapter(list[Lesson])


def lessons(collection: Collection, snapshot: Snapshot) -> list[Lesson]:
    return LESSONS.validate_json(collection.document(LESSONS_DOCUMENT, snapshot) or b"[]")


def find(collection: Collection, snapshot: Snapshot, name: str) -> tuple[Lesson, Taught]:
    taught = [(lesson, each) for lesson in lessons(collection, snapshot) for each in lesson.concepts]
    for lesson, each in taught:
        if key(each.name) == key(name):
            return lesson, each
    known = listed([each.name for _, each in taught]) or "none"
    raise UserError(f"{collection.path} has no taught concept {name!r}. It has {known}.")


def columns_document(model: str) -> str:
    """The columns are named in the collection, since a study may pin those of an earlier vocabulary."""
    return f"columns of {model}"


def ready_columns(collection: Collection, snapshot: Snapshot) -> list[str]:
    if READY_SET not in snapshot.features:
        return []
    name = columns_document(collection.feature_model(READY_SET, snapshot))
    return json.loads(collection.document(name, snapshot) or b"[]")
