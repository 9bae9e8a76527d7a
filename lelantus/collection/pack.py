"""A copy of a collection to carry elsewhere, without the videos."""

import io
import json
import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw

from lelantus.collection.reader import Collection
from lelantus.collection.schema import DATABASE_NAME, FORMAT, feature_file
from lelantus.folders import packing_into

TABLES = (
    "revisions",
    "videos",
    "files",
    "shots",
    "feature_sets",
    "texts",
    "postings",
    "documents",
    "aliases",
)


def pack(collection: Collection, destination: Path, shot_ids: Iterable[str] | None = None) -> None:
    """The copy accepts the same snapshots and ranks alike.

    With `shot_ids`, only those shots keep their keyframes, which are most of a collection's size.
    """
    rows = None if shot_ids is None else collection.rows(set(shot_ids))
    with packing_into(Path(destination)) as folder:
        (folder / "features").mkdir()
        with closing(sqlite3.connect(folder / DATABASE_NAME)) as database:
            _copy_tables(database, collection.path / DATABASE_NAME, rows)
            for name, version in database.execute("SELECT name, version FROM main.feature_sets").fetchall():
                shutil.copyfile(
                    feature_file(collection.path, name, version), feature_file(folder, name, version)
                )


def _copy_tables(database: sqlite3.Connection, original: Path, rows: list[int] | None) -> None:
    FORMAT.create(database)
    database.execute("ATTACH ? AS original", [str(original)])
    with database:
        database.execute("DELETE FROM main.revisions")
        for table in TABLES:
            database.execute(f"INSERT INTO main.{table} SELECT * FROM original.{table}")
        keyframes = "INSERT INTO main.keyframes SELECT * FROM original.keyframes"
        if rows is None:
            database.execute(keyframes)
        else:
            database.execute(f"{keyframes} WHERE row IN (SELECT value FROM json_each(?))", [json.dumps(rows)])
            database.execute("INSERT INTO main.keyframes VALUES (-1, ?)", [_stand_in()])
    database.execute("DETACH original")
    database.execute("PRAGMA journal_mode = WAL")


def _stand_in() -> bytes:
    picture = Image.new("RGB", (320, 180), "dimgray")
    ImageDraw.Draw(picture).text((160, 90), "Keyframe not packed", anchor="mm", font_size=20)
    file = io.BytesIO()
    picture.save(file, "JPEG")
    return file.getvalue()
