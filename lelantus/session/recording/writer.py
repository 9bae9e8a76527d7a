"""Appends to a recording. Everything needed to read it is there after each commit."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np

from lelantus import __version__
from lelantus.database import sqlite_uri
from lelantus.errors import UserError
from lelantus.session.recording.format import (
    RECORDING_FORMAT,
    Event,
    Header,
    PointerMove,
    ShotIdentity,
    explaining_errors,
    wall_time,
)
from tracker.layouts import Layout, Pane, Tile
from tracker.samples import Samples, new_samples
from tracker.sources.base import SourceInfo

Item = Samples | Event | Layout | PointerMove | ShotIdentity

RUN_SEPARATION_MS = 10_000.0
"""Sets a run well apart from the one before, so that no fixation or look can span both."""


class RecordingWriter:
    """The only connection to the file: SQLite's exclusive lock keeps others out until it closes or dies."""

    def __init__(self, path: Path, durable: bool = True) -> None:
        self.path = path
        self.run = 0
        self._stored_panes: dict[str, tuple[object, int]] = {}
        with explaining_errors(path):
            address = f"{sqlite_uri(path)}?mode=rw"
            self._db = sqlite3.connect(address, uri=True, timeout=2, check_same_thread=False)
            try:
                self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._db.execute("SELECT count(*) FROM sqlite_master")
                RECORDING_FORMAT.check(self._db, path)
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
                self.header = Header.model_validate_json(
                    self._db.execute("SELECT * FROM header").fetchone()[0]
                )
            except BaseException:
                self._db.close()
                raise

    @classmethod
    def create(cls, path: Path, header: Header, durable: bool = True) -> "RecordingWriter":
        """A new file, which has its name only once it can be opened."""
        if path.exists() or Path(f"{path}-wal").exists():
            raise UserError(f"{path} already exists, and a recording is never overwritten. Use another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{header.id}.part")
        try:
            with explaining_errors(path), closing(sqlite3.connect(draft)) as db:
                db.execute("PRAGMA journal_mode = MEMORY")
                RECORDING_FORMAT.create(db)
                db.execute("INSERT INTO header VALUES (?)", [header.model_dump_json()])
                db.commit()
            draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)
        return cls(path, durable)

    @classmethod
    def append(cls, path: Path, event: Event) -> None:
        """Adds an event to the last run of a recording that nobody is writing."""
        writer = cls(path)
        with explaining_errors(path), closing(writer._db):
            (writer.run,) = writer._db.execute("SELECT count(*) FROM runs").fetchone()
            writer.write([event], event.t_ms)
            writer.close()

    def begin_run(self, source: SourceInfo, host_ms: float) -> float:
        """Returns the host time at which the recording's clock reads zero, for this run."""
        fields = new_samples(0, source.extra_fields).dtype.names
        with explaining_errors(self.path):
            with self._db:
                count, end_ms = self._db.execute("SELECT count(*), max(end_ms) FROM runs").fetchone()
                start_ms = end_ms + RUN_SEPARATION_MS if count else 0.0
                self.run = count + 1
                times = (wall_time().isoformat(), start_ms, start_ms, host_ms - start_ms)
                row = (self.run, *times, json.dumps(asdict(source)), json.dumps(fields), __version__)
                self._db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, 0)", row)
            # So that a copy of the file without its log still shows that a run is open.
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return host_ms - start_ms

    def write(self, items: Sequence[Item], until_ms: float) -> int:
        """Commits all of the items, or raises sqlite3.Error and commits none. Returns the samples saved."""
        batches = [item for item in items if isinstance(item, np.ndarray)]
        sample_count = sum(map(len, batches))
        try:
            with self._db:
                if sample_count:
                    rows = b"".join(batch.tobytes() for batch in batches)
                    self._db.execute(
                        "INSERT INTO samples VALUES (?, ?, ?)", (self.run, zlib.crc32(rows), rows)
                    )
                for item in items:
                    self._insert(item)
                self._db.execute(
                    "UPDATE runs SET end_ms = max(end_ms, ?), sample_count = sample_count + ? WHERE run = ?",
                    (until_ms, sample_count, self.run),
                )
        except sqlite3.Error:
            self._stored_panes.clear()
            raise
        return sample_count

    def close(self) -> None:
        """Ends the run, and leaves one self-contained file."""
        with closing(self._db):
            with self._db:
                self._db.execute("UPDATE runs SET closed = 1 WHERE run = ?", [self.run])
            self._db.execute("PRAGMA journal_mode = DELETE")

    def abandon(self) -> None:
        """Lets go of a file that cannot be written, leaving its run open."""
        self._db.close()

    def _insert(self, item: Item) -> None:
        if isinstance(item, Event):
            row = (self.run, item.t_ms, item.kind, json.dumps(item.data))
            self._db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)
        elif isinstance(item, PointerMove):
            self._db.execute("INSERT INTO pointer VALUES (?, ?, ?)", item)
        elif isinstance(item, ShotIdentity):
            self._db.execute("INSERT OR IGNORE INTO shots VALUES (?, ?, ?, ?, ?)", item)
        elif isinstance(item, Layout):
            panes = [(self._pane_id(pane), pane.scroll_px) for pane in item.panes]
            row = (self.run, item.t_ms, json.dumps(item.placement), json.dumps(panes))
            self._db.execute("INSERT INTO layouts VALUES (?, ?, ?, ?)", row)

    def _pane_id(self, pane: Pane) -> int:
        content = (pane.rect, pane.tiles, pane.details)
        stored_content, pane_id = self._stored_panes.get(pane.name, (None, 0))
        if content != stored_content:
            tiles = [self._tile_id(tile) for tile in pane.tiles]
            text = json.dumps({"name": pane.name, "rect": pane.rect, "tiles": tiles, "details": pane.details})
            pane_id = self._db.execute("INSERT INTO panes (json) VALUES (?)", [text]).lastrowid or 0
            self._stored_panes[pane.name] = (content, pane_id)
        return pane_id

    def _tile_id(self, tile: Tile) -> int:
        row = (tile.shot, tile.rank, tile.query, tile.role, *tile.rect)
        found = self._db.execute(
            "SELECT tile FROM tiles WHERE (shot, rank, query, role, x, y, width, height) = (?,?,?,?,?,?,?,?)",
            row,
        ).fetchone()
        if found:
            return found[0]
        return self._db.execute("INSERT INTO tiles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
