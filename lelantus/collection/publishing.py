"""Annotations that text search finds, as versioned sets by source."""

import math
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from lelantus.collection.reader import Collection
from lelantus.collection.schema import connect_read_only, require_collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError


def publish(collection_path: Path, source: str, annotations: Iterable[tuple[str, str, float]]) -> None:
    """Replace the source's set with these (shot id, text, weight). Snapshots keep the version they pinned."""
    require_collection(collection_path)
    records = [(str(shot_id), str(text), float(weight)) for shot_id, text, weight in annotations]
    for shot_id, _, weight in records:
        if not 0 <= weight < math.inf:
            raise UserError(f"The annotation of {shot_id} has weight {weight}. Give a number from 0 up.")
    with Writer(collection_path) as writer:
        writer.set_annotations(source, records)


def unpublish(collection_path: Path, source: str) -> None:
    publish(collection_path, source, [])


def purge(collection_path: Path, source: str) -> None:
    """Erase every version of the source from the files. Snapshots that pinned one no longer open."""
    require_collection(collection_path)
    with Writer(collection_path) as writer:
        # A published version is the only text of its revision.
        versions = "FROM texts WHERE video IS NULL AND source = ?"
        writer.database.execute(f"DELETE FROM postings WHERE revision IN (SELECT added {versions})", [source])
        erased = writer.database.execute(f"DELETE {versions}", [source]).rowcount
        writer.commit()
        # Deleted text lingers in the slack of pages. Free pages may be from a purge that was interrupted.
        if erased or writer.database.execute("PRAGMA freelist_count").fetchone()[0]:
            writer.database.execute("VACUUM")
        (busy, *_) = writer.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise UserError(f"{collection_path} is being read, so traces of {source!r} remain. Try again.")


def published(collection_path: Path) -> dict[str, int]:
    """How many annotations each source has published."""
    with Collection(collection_path) as collection, closing(connect_read_only(collection.path)) as database:
        query = "SELECT source, json_array_length(content) FROM texts WHERE video IS NULL AND retired IS NULL"
        return dict(database.execute(query))
