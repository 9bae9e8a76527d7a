"""Reading a collection, from any number of threads, also while another process adds to it."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, overload

import numpy as np

from lelantus.collection.matrices import gather
from lelantus.collection.model import FeaturePin, Shot, Snapshot
from lelantus.collection.names import find_video
from lelantus.collection.postings import CACHE_BYTES, Postings, PostingsCache
from lelantus.collection.schema import (
    DATABASE_NAME,
    FORMAT,
    SPOKEN_KINDS,
    TEXT_KINDS,
    connect_read_only,
    feature_file,
    require_collection,
)
from lelantus.errors import UserError

PAGE_ROWS = 4096
_SHOT_COLUMNS = "shots.id, videos.id, videos.path, relative_path, start_s, end_s, keyframe_s, is_image"
_SHOTS = "shots JOIN videos USING (video)"
_VISIBLE = "added <= :revision AND (retired IS NULL OR retired > :revision)"


class Collection:
    """With a snapshot, it shows just what that pinned. Without, it shows the latest at each call."""

    def __init__(self, path: Path, snapshot: Snapshot | None = None) -> None:
        self.path = Path(path).resolve()
        require_collection(self.path)
        self._pinned = snapshot
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        self._matrices: dict[str, tuple[FeaturePin, np.memmap]] = {}
        self._postings = PostingsCache()
        self._video_edges = np.zeros(1, np.int64)
        """The row at which each video ends. Videos are numbered from 1, and are only ever added."""
        try:
            with self._connection() as database:
                FORMAT.check(database, self.path / DATABASE_NAME)
            if snapshot:
                self._check(snapshot)
        except UserError:
            self.close()
            raise

    def __enter__(self) -> "Collection":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the files. A thread that is still reading finishes unharmed."""
        self._closed = True
        self._matrices.clear()
        idle, self._idle = self._idle, []
        for database in idle:
            database.close()

    def __len__(self) -> int:
        if self._pinned:
            return self._pinned.shots
        return self._query("SELECT shots FROM revisions ORDER BY revision DESC LIMIT 1")[0][0]

    def __contains__(self, shot_id: object) -> bool:
        return bool(self._query("SELECT 1 FROM shots WHERE id = ? AND row < ?", [str(shot_id), len(self)]))

    def snapshot(self) -> Snapshot:
        if self._pinned:
            return self._pinned
        with self._connection() as database, database:
            database.execute("BEGIN")
            revision, token, shots = database.execute(
                "SELECT revision, token, shots FROM revisions ORDER BY revision DESC LIMIT 1"
            ).fetchone()
            sets = database.execute("SELECT name, max(version), rows FROM feature_sets GROUP BY name")
            features = {name: FeaturePin(version=version, rows=rows) for name, version, rows in sets}
            annotations = dict(
                database.execute("SELECT source, added FROM texts WHERE video IS NULL AND retired IS NULL")
            )
        return Snapshot(
            revision=revision, token=token, shots=shots, features=features, annotations=annotations
        )

    def shot(self, shot_id: str) -> Shot:
        return self.shots([shot_id])[0]

    def shots(self, shot_ids: Iterable[str]) -> list[Shot]:
        return list(self._to_shots(self._look_up(_SHOT_COLUMNS, shot_ids)))

    def all_shots(self) -> Iterator[Shot]:
        count = len(self)
        for start in range(0, count, PAGE_ROWS):
            query = f"SELECT {_SHOT_COLUMNS} FROM {_SHOTS} WHERE row >= ? AND row < ? ORDER BY row"
            yield from self._to_shots(self._query(query, [start, min(start + PAGE_ROWS, count)]))

    def shot_ids(self) -> Sequence[str]:
        """In browse order: by video as ingested, then by time."""
        return _ShotIds(self, len(self))

    def video_shot_ids(self, shot_id: str) -> list[str]:
        return self._ids_in(range(*self._look_up("first_row, end_row", [shot_id])[0]))

    def neighbour_ids(self, shot_id: str, radius: int) -> list[str]:
        """The shot itself, with up to `radius` shots of its video on either side, in time order."""
        row, first_row, end_row = self._look_up("row, first_row, end_row", [shot_id])[0]
        return self._ids_in(range(max(row - radius, first_row), min(row + radius + 1, end_row)))

    def transcript(self, shot_id: str) -> str:
        """What is spoken in the shot, from the first subtitles or speech that cover it; else its captions."""
        (texts,) = self.texts(self.rows([shot_id]), self.snapshot())
        for kind in (*SPOKEN_KINDS, "caption"):
            if found := [text for (its_kind, _), text in texts.items() if its_kind == kind]:
                return "\n".join(found) if kind == "caption" else found[0]
        return ""

    def keyframe_jpeg(self, shot_id: str) -> bytes:
        # A partial pack holds one stand-in picture, at row -1, for the keyframes that it left out.
        query = "SELECT jpeg FROM keyframes WHERE row IN (?, -1) ORDER BY row DESC"
        return self._query(query, self.rows([shot_id]))[0][0]

    def resolve(self, name: str) -> list[str]:
        """The shots that a shot id or alias, or a file's name or path, stands for. Empty if it is unknown."""
        if name.strip() in self:
            return [name.strip()]
        query = "SELECT row FROM aliases WHERE alias = ? AND row < ?"
        if aliased := self._query(query, [name.strip().lower(), len(self)]):
            return self.ids_at(aliased[0])
        with self._connection() as database:
            match = find_video(database, name, len(self))
        query = "SELECT first_row, end_row FROM videos WHERE video = ?"
        return self._ids_in(range(*self._query(query, [match.video])[0])) if match else []

    def aliases(self, shot_ids: Iterable[str]) -> list[str | None]:
        """Each shot's name in the master shot reference, if it has one."""
        found = self._look_up("(SELECT min(alias) FROM aliases WHERE aliases.row = shots.row)", shot_ids)
        return [alias for (alias,) in found]

    def document(self, name: str, snapshot: Snapshot) -> bytes | None:
        query = (
            "SELECT content FROM documents WHERE name = ? AND revision <= ? ORDER BY revision DESC LIMIT 1"
        )
        return (self._query(query, [name, snapshot.revision]) or [[None]])[0][0]

    # For rankers. A row numbers a shot within this collection only: store ids, never rows.

    def rows(self, shot_ids: Iterable[str]) -> list[int]:
        return [row for (row,) in self._look_up("row", shot_ids)]

    def ids_at(self, rows: Iterable[int]) -> list[str]:
        return [shot_id for (shot_id,) in self._at_rows("shots.id", rows)]

    def video_spans(self, rows: Iterable[int]) -> np.ndarray:
        """For each row, the first row of its video and the row after the last."""
        wanted, edges = np.fromiter(rows, np.int64), self._video_edges
        if len(wanted) and wanted.max() >= edges[-1]:
            later = self._query("SELECT end_row FROM videos WHERE video >= ? ORDER BY video", [len(edges)])
            edges = self._video_edges = np.append(edges, np.ravel(later).astype(np.int64))
        videos = np.searchsorted(edges, wanted, "right")
        return np.column_stack([edges[videos - 1], edges[videos]])

    def videos(self, first_row: int = 0) -> list[tuple[int, range]]:
        """The number and rows of each video that has shots from this row on."""
        query = (
            "SELECT video, first_row, end_row FROM videos WHERE end_row > ? AND first_row < ? ORDER BY video"
        )
        return [(video, range(*rows)) for video, *rows in self._query(query, [first_row, len(self)])]

    def texts(self, rows: Iterable[int], snapshot: Snapshot) -> list[dict[tuple[str, str], str]]:
        """For each row, its text by kind and source. Published annotations are not among them."""
        query = (
            f"SELECT kind, source, content FROM texts WHERE video = :video AND {_VISIBLE} "
            "ORDER BY length(source), source"
        )
        of_video: dict[int, list[Any]] = {}
        found = []
        for video, index, start_s, end_s in self._at_rows("video, row - first_row, start_s, end_s", rows):
            if video not in of_video:
                stored = self._query(query, {"video": video, "revision": snapshot.revision})
                of_video[video] = [(kind, source, json.loads(content)) for kind, source, content in stored]
            texts = {}
            for kind, source, content in of_video[video]:
                if kind in SPOKEN_KINDS:
                    text = " ".join(
                        text for from_s, to_s, text in content if from_s < end_s and to_s > start_s
                    )
                else:
                    text = "\n".join(content[index] if kind == "screen" else content)
                if text:
                    texts[kind, source] = text
            found.append(texts)
        return found

    def feature_model(self, name: str, snapshot: Snapshot) -> str:
        """What made the feature set."""
        query = "SELECT model FROM feature_sets WHERE name = ? AND version = ?"
        return self._query(query, [name, snapshot.features[name].version])[0][0]

    def features_at(self, name: str, snapshot: Snapshot, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """A few rows of a feature set, all of which its step must have reached. Floats come as float32."""
        return gather(self.features(name, snapshot), rows)

    def features(self, name: str, snapshot: Snapshot) -> np.memmap:
        """A feature set, memory-mapped: a row for each shot that its step has reached."""
        pin = snapshot.features[name]
        mapped = self._matrices.get(name)
        if mapped is None or mapped[0] != pin:
            query = "SELECT dtype, width FROM feature_sets WHERE name = ? AND version = ?"
            dtype, width = self._query(query, [name, pin.version])[0]
            file = feature_file(self.path, name, pin.version)
            if not file.is_file() or file.stat().st_size < pin.rows * width * np.dtype(dtype).itemsize:
                raise UserError(f"{file} is missing or cut short. Copy the whole collection folder again.")
            mapped = self._matrices[name] = pin, np.memmap(file, dtype, "r", shape=(pin.rows, width))
        return mapped[1]

    def postings(
        self, terms: Iterable[str], snapshot: Snapshot, kinds: Sequence[str] = TEXT_KINDS
    ) -> dict[str, Postings]:
        """Each term's occurrences in these kinds of text that the snapshot shows."""
        shown = snapshot.token, tuple(snapshot.annotations.values()), frozenset(kinds)
        read = partial(self._read_postings, snapshot, kinds)
        return {term: self._postings.get((term, shown), partial(read, term)) for term in set(terms)}

    def longest_postings(self) -> list[str]:
        """The commonest terms, as many as fit well in memory. They take longest to read."""
        query = "SELECT term, sum(length(entries)) FROM postings GROUP BY term ORDER BY 2 DESC LIMIT 200"
        found = self._query(query)
        sizes_bytes = np.cumsum([size for _, size in found])
        return [term for term, _ in found[: np.searchsorted(sizes_bytes, 0.8 * CACHE_BYTES)]]

    def has_text(self) -> bool:
        """Whether there is more to search than file names."""
        snapshot = self.snapshot()
        kinds = tuple(kind for kind in TEXT_KINDS if kind not in ("name", "annotation"))
        query = f"SELECT 1 FROM texts WHERE kind IN {kinds} AND {_VISIBLE} LIMIT 1"
        return bool(snapshot.annotations or self._query(query, {"revision": snapshot.revision}))

    def _read_postings(self, snapshot: Snapshot, kinds: Sequence[str], term: str) -> Postings:
        query = "SELECT entries FROM postings WHERE term = ? AND revision <= ? ORDER BY revision"
        found = Postings.from_blobs([blob for (blob,) in self._query(query, [term, snapshot.revision])])
        if hidden := self._query(
            "SELECT first_position, end_position FROM texts "
            "WHERE retired <= :revision AND +video IS NOT NULL "
            "UNION ALL SELECT first_position, end_position FROM texts "
            "WHERE video IS NULL AND added NOT IN (SELECT value FROM json_each(:published))",
            {"revision": snapshot.revision, "published": json.dumps(list(snapshot.annotations.values()))},
        ):
            edges = np.sort(np.array(hidden, dtype=np.int64), axis=None)
            found = found.where(np.searchsorted(edges, found.position, "right") % 2 == 0)
        wanted = np.isin(TEXT_KINDS, kinds)
        return found if wanted.all() else found.where(wanted[found.kind])

    def _check(self, snapshot: Snapshot) -> None:
        query = "SELECT 1 FROM revisions WHERE revision = ? AND token = ? AND shots = ?"
        if not self._query(query, [snapshot.revision, snapshot.token, snapshot.shots]):
            raise UserError(
                f"{self.path} is not the collection that was pinned, or is an older copy of it. "
                "Use the original, or a copy made since."
            )
        for name, pin in snapshot.features.items():
            query = "SELECT 1 FROM feature_sets WHERE name = ? AND version = ? AND rows >= ?"
            if not self._query(query, [name, pin.version, pin.rows]):
                raise UserError(f"{self.path} lacks the pinned features {name}. Use the original collection.")
            self.features(name, snapshot)
        for source, version in snapshot.annotations.items():
            query = "SELECT 1 FROM texts WHERE video IS NULL AND source = ? AND added = ?"
            if not self._query(query, [source, version]):
                raise UserError(
                    f"The pinned annotations of {source!r} were erased from {self.path}. "
                    "To go on without them, amend the study to take the collection as it is now."
                )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Each reader borrows a connection of its own, so a query never holds up a thumbnail."""
        try:
            try:
                database = self._idle.pop()
            except IndexError:
                database = connect_read_only(self.path)
            try:
                yield database
            finally:
                if self._closed:
                    database.close()
                else:
                    self._idle.append(database)
        except sqlite3.DatabaseError as error:
            raise UserError(f"The collection {self.path} cannot be read: {error}.") from error

    def _query(self, query: str, values: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with self._connection() as database:
            return database.execute(query, values).fetchall()

    def _look_up(self, columns: str, shot_ids: Iterable[str]) -> list[Any]:
        wanted = list(shot_ids)
        found = self._query(
            f"SELECT {columns} FROM json_each(?) AS wanted CROSS JOIN {_SHOTS} "
            "WHERE shots.id = wanted.value AND row < ?",
            [json.dumps(wanted), len(self)],
        )
        if len(found) < len(wanted):
            missing = next(shot_id for shot_id in wanted if shot_id not in self)
            raise UserError(f"{self.path} has no shot {missing}. `lelantus shots` lists those it has.")
        return found

    def _at_rows(self, columns: str, rows: Iterable[int]) -> list[Any]:
        query = f"SELECT {columns} FROM json_each(?) AS wanted CROSS JOIN {_SHOTS} WHERE row = wanted.value"
        return self._query(query, [json.dumps([int(row) for row in rows])])

    def _ids_in(self, rows: range) -> list[str]:
        if rows.step != 1:
            return self.ids_at(rows)
        query = "SELECT id FROM shots WHERE row >= ? AND row < ? ORDER BY row"
        return [shot_id for (shot_id,) in self._query(query, [rows.start, rows.stop])]

    def _to_shots(self, records: Iterable[Any]) -> Iterator[Shot]:
        paths: dict[str, Path] = {}
        for shot_id, video_id, path, relative_path, start_s, end_s, keyframe_s, is_image in records:
            if video_id not in paths:
                # A collection that was moved together with its videos still finds them.
                beside = os.path.normpath(f"{self.path}/{relative_path}")
                moved = beside != path and not Path(path).exists() and Path(beside).exists()
                paths[video_id] = Path(beside if moved else path)
            yield Shot(shot_id, paths[video_id], video_id, start_s, end_s, keyframe_s, bool(is_image))


class _ShotIds(Sequence[str]):
    def __init__(self, collection: Collection, count: int) -> None:
        self._collection = collection
        self._rows = range(count)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return self._collection._ids_in(self._rows[index])
        return self._collection.ids_at([self._rows[index]])[0]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), PAGE_ROWS):
            yield from self[start : start + PAGE_ROWS]

    def __contains__(self, shot_id: Any) -> bool:
        return shot_id in self._collection and self._collection.rows([shot_id])[0] in self._rows

    def index(self, shot_id: Any, start: int = 0, stop: int | None = None) -> int:
        if shot_id in self and (row := self._collection.rows([shot_id])[0]) in self._rows[start:stop]:
            return row
        raise ValueError(f"{shot_id} is not in the collection")
