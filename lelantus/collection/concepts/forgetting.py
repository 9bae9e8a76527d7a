"""Removing taught concepts."""

from contextlib import closing
from pathlib import Path

from lelantus.collection.concepts import records
from lelantus.collection.concepts.records import LESSONS, LESSONS_DOCUMENT, Lesson
from lelantus.collection.concepts.spelling import key
from lelantus.collection.reader import Collection
from lelantus.collection.schema import connect_read_only
from lelantus.collection.writer import Writer


def forget(collection_path: Path, name: str) -> str:
    """Returns the name as it was taught. Snapshots that pinned it keep it."""
    with Collection(collection_path) as collection, Writer(collection.path) as writer:
        _, taught = records.find(collection, collection.snapshot(), name)
        replace(writer, collection, [taught.name])
    return taught.name


def replace(writer: Writer, collection: Collection, names: list[str], new: Lesson | None = None) -> None:
    """Take these concepts out of their lessons, and add the new one."""
    keys, lessons = set(map(key, names)), records.lessons(collection, collection.snapshot())
    for lesson in lessons:
        lesson.concepts = [each for each in lesson.concepts if key(each.name) not in keys]
        if not lesson.concepts:
            writer.set_document(lesson.id, None)
    kept = [lesson for lesson in [*lessons, new] if lesson and lesson.concepts]
    writer.set_document(LESSONS_DOCUMENT, LESSONS.dump_json(kept))


def erase_taught_from(collection_path: Path, recording_id: str) -> None:
    """Forget what was taught from this recording, and erase every stored copy of its examples and model."""
    with closing(connect_read_only(Path(collection_path).resolve())) as database:
        query = "SELECT revision, content FROM documents WHERE name = ?"
        tainted = [
            (lesson.id, revision)
            for revision, content in database.execute(query, [LESSONS_DOCUMENT])
            for lesson in LESSONS.validate_json(content)
            if recording_id in lesson.recordings
        ]
    if not tainted:
        return
    with Collection(collection_path) as collection, Writer(collection.path) as writer:
        writer.database.execute("PRAGMA secure_delete = ON")
        # A model is stored in the same revision as the first list of lessons that names it.
        writer.database.executemany(
            "UPDATE documents SET content = NULL WHERE name = ? AND revision = ?", tainted
        )
        lessons = records.lessons(collection, collection.snapshot())
        names = [
            each.name for lesson in lessons if recording_id in lesson.recordings for each in lesson.concepts
        ]
        replace(writer, collection, names)
        writer.commit()
        writer.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
