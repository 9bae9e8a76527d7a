"""Reads a recording, whether it was closed or cut short. No connection stays open between calls."""

import json
import math
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lelantus.database import sqlite_uri
from lelantus.errors import UserError
from lelantus.session.recording.format import (
    RECORDING_FORMAT,
    Event,
    Header,
    Run,
    ShotIdentity,
    explaining_errors,
)
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.mapping import MappedGaze, map_gaze
from tracker.samples import SAMPLE_FIELDS, Samples, new_samples
from tracker.sources.base import DataKind, SourceInfo


class Recording:
    """Opening folds in the log that a crash left beside the file. Damage raises UserError, with its name."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise UserError(f"There is no recording at {path}.")
        with self._connection() as db:
            RECORDING_FORMAT.check(db, path)
            self.header = Header.model_validate_json(db.execute("SELECT * FROM header").fetchone()[0])
            self.runs = [_run(*row) for row in db.execute("SELECT * FROM runs ORDER BY run")]

    @staticmethod
    def recognises(path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return int.from_bytes(file.read(72)[68:], "big") == RECORDING_FORMAT.application_id

    @property
    def kind(self) -> DataKind:
        """`real` only if all of its gaze is."""
        return next((run.source.kind for run in self.runs if run.source.kind != "real"), "real")

    @property
    def closed(self) -> bool:
        """False after a crash, or for a file that was copied while recording or without its log."""
        return bool(self.runs) and self.runs[-1].closed

    @property
    def end_ms(self) -> float:
        return self.runs[-1].end_ms if self.runs else 0.0

    def samples(self, run: int | None = None) -> Samples:
        """In order of arrival, with every field that the trackers gave."""
        parts = [self._run_samples(each) for each in self.runs if run in (None, each.number)]
        if len(parts) == 1:
            return parts[0]
        extras = {name: None for each in self.runs for name in each.fields if name not in SAMPLE_FIELDS}
        samples, start = new_samples(sum(map(len, parts)), list(extras)), 0
        for part in parts:
            for name in part.dtype.names or ():
                samples[name][start : start + len(part)] = part[name]
            start += len(part)
        return samples

    def events(self, kinds: Sequence[str] = ()) -> list[Event]:
        """In order of time; all of them unless `kinds` are named."""
        chosen = f"WHERE kind IN ({','.join('?' * len(kinds))})" if kinds else ""
        with self._connection() as db:
            rows = db.execute(
                f"SELECT t_ms, kind, data, run FROM events {chosen} ORDER BY run, t_ms, rowid", kinds
            )
            return [Event(t_ms, kind, json.loads(data), run) for t_ms, kind, data, run in rows]

    def pointer(self) -> NDArray[np.float64]:
        """Rows of t_ms, x and y, in screen fractions; NaN while the pointer is outside the window."""
        with self._connection() as db:
            return np.array(db.execute("SELECT * FROM pointer ORDER BY rowid").fetchall(), float).reshape(
                -1, 3
            )

    def shots(self) -> dict[str, ShotIdentity]:
        """Every shot that was shown."""
        with self._connection() as db:
            return {row[0]: ShotIdentity(*row) for row in db.execute("SELECT * FROM shots")}

    def layouts(self, run: int | None = None) -> list[Layout]:
        with self._connection() as db:
            tiles = {
                row[0]: Tile._make((*row[1:5], Rect(*row[5:]))) for row in db.execute("SELECT * FROM tiles")
            }
            contents = {}
            for pane_id, text in db.execute("SELECT * FROM panes"):
                pane = json.loads(text)
                shown = tuple(tiles[tile_id] for tile_id in pane["tiles"])
                contents[pane_id] = (pane["name"], Rect(*pane["rect"]), shown, pane["details"])
            panes: dict[tuple[int, float], Pane] = {}
            layouts = []
            rows = db.execute("SELECT * FROM layouts WHERE run = coalesce(?, run) ORDER BY rowid", [run])
            for _, t_ms, placement, uses in rows:
                keys = [(pane_id, scroll_px) for pane_id, scroll_px in json.loads(uses)]
                for key in keys:
                    if key not in panes:
                        name, rect, shown, details = contents[key[0]]
                        panes[key] = Pane(name, rect, shown, key[1], details)
                window, *screen = json.loads(placement)
                layouts.append(
                    Layout(t_ms, Placement(Rect(*window), *screen), tuple(panes[key] for key in keys))
                )
            return layouts

    def mapped_gaze(self, settings: DetectorSettings | None = None) -> MappedGaze:
        """Fixations and looks. With the recording's own settings, these are the ones seen live."""
        mapped = MappedGaze([], [])
        for run in self.runs:
            samples, layouts = self.samples(run.number), self.layouts(run.number)
            part = map_gaze(samples, layouts, self.header.screen, settings or self.header.detector)
            mapped.fixations.extend(part.fixations)
            mapped.looks.extend(part.looks)
        return mapped

    def verify(self) -> None:
        """Reads the whole file, and raises UserError if any of it is damaged."""
        with self._connection() as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise ValueError(verdict)
        for run in self.runs:
            self._run_samples(run)

    def _run_samples(self, run: Run) -> Samples:
        data = bytearray()
        with self._connection() as db:
            for crc32, rows in db.execute(
                "SELECT crc32, rows FROM samples WHERE run = ? ORDER BY rowid", [run.number]
            ):
                if zlib.crc32(rows) != crc32:
                    raise ValueError("some samples fail their checksum")
                data += rows
            samples = np.frombuffer(data, [(name, "<f8") for name in run.fields])
            if len(samples) < run.sample_count:
                raise ValueError("some samples are missing")
            return samples

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        address = sqlite_uri(self.path)
        with explaining_errors(self.path):
            if Path(f"{self.path}-wal").exists() and self.recognises(self.path):
                with closing(sqlite3.connect(f"{address}?mode=rw", uri=True, timeout=0.2)) as db:
                    db.execute("PRAGMA locking_mode = EXCLUSIVE")
                    db.execute("PRAGMA journal_mode = DELETE")
            with self.path.open("rb") as file:
                lacks_its_log = file.read(19)[18:] == b"\x02"
            # Such a file is left as it is, so that its log can still be copied in beside it.
            mode = "immutable=1" if lacks_its_log else "mode=ro"
            with closing(sqlite3.connect(f"{address}?{mode}", uri=True)) as db:
                yield db


def _run(
    number: int,
    started: str,
    start_ms: float,
    end_ms: float,
    origin_ms: float,
    source: str,
    fields: str,
    software_version: str,
    sample_count: int,
    closed: int,
) -> Run:
    info, names = json.loads(source), tuple(json.loads(fields))
    if not all(isinstance(name, str) and name for name in names) or not {"t_ms", "x", "y"} <= set(names):
        raise ValueError(f"run {number} does not name its samples' fields")
    if not 0 <= start_ms <= end_ms < math.inf:
        raise ValueError(f"run {number} has impossible times")
    return Run(
        number,
        datetime.fromisoformat(started),
        start_ms,
        end_ms,
        origin_ms,
        SourceInfo(**{**info, "extra_fields": tuple(info["extra_fields"])}),
        names,
        software_version,
        sample_count,
        bool(closed),
    )
