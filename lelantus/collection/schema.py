"""The files of a collection. docs/collections.md describes the format."""

import os
import sqlite3
from pathlib import Path

import numpy as np

from lelantus.database import DatabaseFormat, sqlite_uri
from lelantus.errors import UserError

DATABASE_NAME = "collection.db"

FORMAT = DatabaseFormat(
    kind="collection",
    application_id=0x4C454C43,
    version=1,
    schema="""
    CREATE TABLE revisions (revision INTEGER PRIMARY KEY, token TEXT NOT NULL, shots INTEGER NOT NULL,
        positions INTEGER NOT NULL);
    INSERT INTO revisions VALUES (0, lower(hex(randomblob(8))), 0, 0);
    CREATE TABLE videos (video INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, path TEXT NOT NULL,
        relative_path TEXT NOT NULL, size INTEGER NOT NULL, is_image INTEGER NOT NULL,
        first_row INTEGER NOT NULL, end_row INTEGER NOT NULL);
    CREATE INDEX videos_by_size ON videos (size);
    CREATE TABLE files (path TEXT NOT NULL, video INTEGER NOT NULL, name TEXT NOT NULL, stem TEXT NOT NULL,
        modified_ns INTEGER, PRIMARY KEY (path, video)) WITHOUT ROWID;
    CREATE INDEX files_by_name ON files (name);
    CREATE INDEX files_by_stem ON files (stem);
    CREATE TABLE shots (row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, video INTEGER NOT NULL,
        start_s REAL NOT NULL, end_s REAL NOT NULL, keyframe_s REAL NOT NULL);
    CREATE TABLE keyframes (row INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
    CREATE TABLE feature_sets (name TEXT NOT NULL, version INTEGER NOT NULL, model TEXT NOT NULL,
        dtype TEXT NOT NULL, width INTEGER NOT NULL, rows INTEGER NOT NULL, PRIMARY KEY (name, version));
    CREATE TABLE texts (text INTEGER PRIMARY KEY, video INTEGER, kind TEXT NOT NULL, source TEXT NOT NULL,
        first_position INTEGER NOT NULL, end_position INTEGER NOT NULL, added INTEGER NOT NULL,
        retired INTEGER, content TEXT NOT NULL);
    CREATE INDEX texts_by_video ON texts (video, kind, source);
    CREATE INDEX texts_by_kind ON texts (kind);
    CREATE INDEX retired_texts ON texts (retired) WHERE retired IS NOT NULL;
    CREATE TABLE postings (term TEXT NOT NULL, revision INTEGER NOT NULL, entries BLOB NOT NULL,
        UNIQUE (term, revision));
    CREATE TABLE documents (name TEXT NOT NULL, revision INTEGER NOT NULL, content BLOB,
        PRIMARY KEY (name, revision));
    CREATE TABLE aliases (alias TEXT PRIMARY KEY, row INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX aliases_by_row ON aliases (row)
    """,
)

TEXT_KINDS = ("name", "caption", "annotation", "subtitles", "speech", "translation", "screen")
"""Speech is recognised in its own language, translation is its English, and screen is text in the picture."""
SPOKEN_KINDS = ("subtitles", "speech", "translation")

POSTING = np.dtype(
    [("position", "<i8"), ("row", "<i4"), ("weight", "<f4"), ("moment_s", "<f4"), ("kind", "<u4")]
)
"""One occurrence of a term. Positions run through all the collection's text, and are never used again."""


def is_collection(path: Path) -> bool:
    return (Path(path) / DATABASE_NAME).is_file()


def require_collection(path: Path) -> None:
    if not is_collection(path):
        raise UserError(f"{path} is not a collection. Make one: lelantus ingest MEDIA --collection {path}")


def feature_file(folder: Path, name: str, version: int) -> Path:
    return folder / "features" / f"{name}-{version}.bin"


def connect_read_only(folder: Path) -> sqlite3.Connection:
    # SQLite makes its WAL index beside the database, which a read-only disk does not allow.
    frozen = not os.access(folder, os.W_OK) and not (folder / f"{DATABASE_NAME}-wal").exists()
    uri = sqlite_uri(folder / DATABASE_NAME)
    options = "mode=ro&immutable=1" if frozen else "mode=ro"
    return sqlite3.connect(f"{uri}?{options}", uri=True, check_same_thread=False, isolation_level=None)
