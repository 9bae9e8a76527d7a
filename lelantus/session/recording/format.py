"""The tables of a recording, and the values that are stored in them."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from lelantus import __version__
from lelantus.database import DatabaseFormat
from lelantus.errors import UserError
from tracker.errors import abridged
from tracker.fixations import DetectorSettings
from tracker.screen import Screen
from tracker.sources.base import SourceInfo

RECORDING_FORMAT = DatabaseFormat(
    kind="recording",
    application_id=int.from_bytes(b"LelR", "big"),
    version=1,
    schema="""
    CREATE TABLE header (json TEXT NOT NULL);
    CREATE TABLE runs (
        run INTEGER PRIMARY KEY, started TEXT NOT NULL, start_ms REAL NOT NULL, end_ms REAL NOT NULL,
        origin_ms REAL NOT NULL, source TEXT NOT NULL, fields TEXT NOT NULL, software_version TEXT NOT NULL,
        sample_count INTEGER NOT NULL DEFAULT 0, closed INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE samples (run INTEGER NOT NULL, crc32 INTEGER NOT NULL, rows BLOB NOT NULL);
    CREATE TABLE events (run INTEGER NOT NULL, t_ms REAL NOT NULL, kind TEXT NOT NULL, data TEXT NOT NULL);
    CREATE TABLE pointer (t_ms REAL NOT NULL, x REAL, y REAL);
    CREATE TABLE shots (shot TEXT PRIMARY KEY, video TEXT, video_id TEXT, start_s REAL, end_s REAL);
    CREATE TABLE tiles (
        tile INTEGER PRIMARY KEY, shot TEXT, rank INTEGER, query INTEGER, role TEXT,
        x REAL, y REAL, width REAL, height REAL, UNIQUE (query, rank, shot, role, x, y, width, height)
    );
    CREATE TABLE panes (pane INTEGER PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE layouts (
        run INTEGER NOT NULL, t_ms REAL NOT NULL, placement TEXT NOT NULL, panes TEXT NOT NULL
    )""",
)

_FROM_DAMAGED_VALUES = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


def wall_time() -> datetime:
    return datetime.now().astimezone()


class Header(BaseModel):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    participant: str
    created: datetime = Field(default_factory=wall_time)
    collection: str
    screen: Screen = Screen()
    detector: DetectorSettings = DetectorSettings()
    study: dict[str, Any] | None = None
    """The protocol and this participant's place in it; None in free search."""


@dataclass(frozen=True)
class Run:
    """One stretch of recording. A participant who resumes has several."""

    number: int
    started: datetime
    start_ms: float
    end_ms: float
    origin_ms: float
    """Add this to a recording's time to get that of the host's clock during this run."""
    source: SourceInfo
    fields: tuple[str, ...]
    software_version: str = __version__
    sample_count: int = 0
    closed: bool = False


class Event(NamedTuple):
    t_ms: float
    kind: str
    data: dict[str, Any]
    run: int = 0


class PointerMove(NamedTuple):
    t_ms: float
    x: float
    y: float


class ShotIdentity(NamedTuple):
    shot: str
    video: str
    video_id: str
    start_s: float
    end_s: float


class RecordingInUse(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is being recorded by another Lelantus. Let it finish, or close it.")


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    """Turns what SQLite, or a damaged value, raises into a message that names the file."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if "locked" in str(error):
            raise RecordingInUse(path) from error
        raise UserError(f"{path} cannot be used: {error}.") from error
    except (sqlite3.DatabaseError, *_FROM_DAMAGED_VALUES) as error:
        cause = abridged(str(error).partition("\n")[0], 120)
        raise UserError(f"{path} is damaged, or no recording ({cause}). Restore it from a backup.") from error
