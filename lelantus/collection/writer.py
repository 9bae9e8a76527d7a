"""The one writer of a collection. Each commit is a revision, and nothing committed changes later."""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from types import TracebackType

import numpy as np
from filelock import FileLock, Timeout

from lelantus.collection.indexing import Segment, name_passages
from lelantus.collection.media import Cue, Media
from lelantus.collection.names import folded
from lelantus.collection.schema import DATABASE_NAME, FORMAT, feature_file, is_collection
from lelantus.collection.words import tokens
from lelantus.errors import UserError
from lelantus.progress import Cancelled

COMMIT_EVERY_S = 2
LOCK_WAIT_S = 1
NAME_WEIGHT = 0.3


class Writer:
    """Use within `with`. Leaving it commits, also when the work was cancelled between two files."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self.path / "writer.lock")
        try:
            self._lock.acquire(timeout=LOCK_WAIT_S)
        except Timeout as error:
            raise UserError(
                f"Another Lelantus is adding to {path}. Try again when it has finished."
            ) from error
        try:
            self.database = _open(self.path)
        except BaseException:
            self._lock.release()
            raise
        self._begin()

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if error is None or isinstance(error, Cancelled):
                self.commit()
                self.database.execute("PRAGMA wal_checkpoint")
        finally:
            self.database.close()
            self._lock.release()
        if isinstance(error, sqlite3.OperationalError):
            raise UserError(f"The collection {self.path} cannot be written: {error}.") from error

    def commit(self) -> None:
        if self.database.in_transaction:
            self.database.executemany(
                "INSERT INTO postings VALUES (?, ?, ?)",
                ((term, self.revision, entries) for term, entries in self._segment.postings()),
            )
            for (name, model), rows in self._features.items():
                self._write_features(name, model, np.concatenate(rows))
            self.database.execute(
                "INSERT INTO revisions VALUES (?, ?, ?, ?)",
                [self.revision, secrets.token_hex(8), self.shots, self._segment.position],
            )
            self.database.commit()
        self._begin()

    def commit_if_due(self) -> None:
        if time.monotonic() - self._begun_s > COMMIT_EVERY_S:
            self.commit()

    def add_media(self, media: Media, path: Path, size: int, model: str) -> int:
        """A new video with its shots, keyframes, descriptors and embedded subtitles."""
        first_row = self.shots
        self.shots += len(media.shots)
        video = self.database.execute(
            "INSERT INTO videos VALUES (NULL, ?, '', '', ?, ?, ?, ?)",
            [media.video_id, size, media.is_image, first_row, self.shots],
        ).lastrowid
        assert video is not None
        for row, shot in enumerate(media.shots, first_row):
            shot_id = f"{media.video_id}_{round(shot.start_s * 1000)}_{round(shot.end_s * 1000)}"
            self.database.execute(
                "INSERT INTO shots VALUES (?, ?, ?, ?, ?, ?)",
                [row, shot_id, video, shot.start_s, shot.end_s, shot.keyframe_s],
            )
            self.database.execute("INSERT INTO keyframes VALUES (?, ?)", [row, shot.jpeg])
            for name, values in shot.features.items():
                self.append_features(name, model, values[None])
        self.link(video, path)
        for source, cues in media.subtitles.items():
            self.set_speech(video, source, cues)
        return video

    def link(self, video: int, path: Path) -> None:
        """Make `path` the file that the video is played from and named after."""
        on_same_drive = path.anchor == self.path.anchor
        relative_path = Path(os.path.relpath(path, self.path) if on_same_drive else path).as_posix()
        self.database.execute(
            "UPDATE videos SET path = ?, relative_path = ? WHERE video = ?", [str(path), relative_path, video]
        )
        self.set_description(video, "name", "", name_passages(path), NAME_WEIGHT)

    def remember_file(self, video: int, path: Path, modified_ns: int) -> None:
        """Names stay resolvable for good. Only the content that a path has now keeps a modification time."""
        self.database.execute("UPDATE files SET modified_ns = NULL WHERE path = ?", [str(path)])
        self.database.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            [str(path), video, folded(path.name), folded(path.stem), modified_ns],
        )

    def feature_rows(self, name: str, model: str) -> int:
        """How many shots a step has committed with this model, which is where it resumes."""
        return self._feature_set(name, model)[1]

    def append_features(self, name: str, model: str, rows: np.ndarray) -> None:
        """Describe the next shots. Another model starts another version of the set."""
        if not self.database.in_transaction:
            self.database.execute("BEGIN")
        self._features.setdefault((name, model), []).append(rows)

    def set_document(self, name: str, content: bytes | None) -> None:
        """Store settings or a learnt model, or remove it with None. Snapshots keep what they pinned."""
        self.database.execute(
            "INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", [name, self.revision, content]
        )

    def add_aliases(self, rows: dict[str, int]) -> None:
        """Further names for shots, such as those of a master shot reference."""
        self.database.executemany("INSERT INTO aliases VALUES (?, ?)", rows.items())

    def set_speech(self, video: int, source: str, cues: Sequence[Cue], kind: str = "subtitles") -> bool:
        """Replace the video's timed text from one source. True if it changed."""
        if not self._retire_unless_same(video, kind, source, cues):
            return False
        rows = self._rows_of(video)
        query = "SELECT start_s, end_s FROM shots WHERE row >= ? AND row < ? ORDER BY row"
        times_s = self.database.execute(query, [rows.start, rows.stop]).fetchall()
        first_position = self._segment.position
        self._segment.add_speech(kind, cues, rows.start, [start_s for start_s, _ in times_s], times_s[-1][1])
        self._add_text(video, kind, source, cues, first_position)
        return True

    def set_screen_text(self, video: int, source: str, shot_lines: Sequence[list[str]]) -> None:
        """Replace what is written in the picture: the lines of each of the video's shots, in order."""
        content = shot_lines if any(shot_lines) else []
        if self._retire_unless_same(video, "screen", source, content):
            first_position = self._segment.position
            for row, lines in zip(self._rows_of(video), shot_lines, strict=True):
                self._segment.add_passages("screen", row, [tokens(line) for line in lines], 1)
            self._add_text(video, "screen", source, content, first_position)

    def set_description(
        self, video: int, kind: str, source: str, lines: list[str], weight: float = 1
    ) -> bool:
        """Replace text that describes every shot of a video. True if it changed."""
        if not self._retire_unless_same(video, kind, source, lines):
            return False
        first_position = self._segment.position
        passages = [tokens(line) for line in lines]
        for row in self._rows_of(video):
            self._segment.add_passages(kind, row, passages, weight)
        self._add_text(video, kind, source, lines, first_position)
        return True

    def set_annotations(self, source: str, annotations: list[tuple[str, str, float]]) -> None:
        if not self._retire_unless_same(None, "annotation", source, annotations):
            return
        first_position = self._segment.position
        for shot_id, text, weight in annotations:
            found = self.database.execute("SELECT row FROM shots WHERE id = ?", [shot_id]).fetchone()
            if found is None:
                raise UserError(f"{self.path} has no shot {shot_id}. Publish to the collection that has it.")
            self._segment.add_passages("annotation", found[0], [tokens(text)], weight)
        self._add_text(None, "annotation", source, annotations, first_position)

    def _begin(self) -> None:
        last, self.shots, position = self.database.execute(
            "SELECT revision, shots, positions FROM revisions ORDER BY revision DESC LIMIT 1"
        ).fetchone()
        self.revision = last + 1
        self._segment = Segment(position)
        self._features: dict[tuple[str, str], list[np.ndarray]] = {}
        self._begun_s = time.monotonic()

    def _rows_of(self, video: int) -> range:
        query = "SELECT first_row, end_row FROM videos WHERE video = ?"
        return range(*self.database.execute(query, [video]).fetchone())

    def _retire_unless_same(self, video: int | None, kind: str, source: str, content: Sequence) -> bool:
        query = "SELECT text, content FROM texts WHERE video IS ? AND kind = ? AND source = ?"
        current = self.database.execute(f"{query} AND retired IS NULL", [video, kind, source]).fetchone()
        if current is None:
            return bool(content)
        if current[1] == _to_json(content):
            return False
        self.database.execute("UPDATE texts SET retired = ? WHERE text = ?", [self.revision, current[0]])
        return True

    def _add_text(self, video: int | None, kind: str, source: str, content: Sequence, first: int) -> None:
        if content:
            self.database.execute(
                "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL, ?)",
                [video, kind, source, first, self._segment.position, self.revision, _to_json(content)],
            )

    def _feature_set(self, name: str, model: str) -> tuple[int, int]:
        """The version that this model writes to, and its rows so far."""
        query = "SELECT version, model, rows FROM feature_sets WHERE name = ? ORDER BY version DESC LIMIT 1"
        version, its_model, rows = self.database.execute(query, [name]).fetchone() or (0, None, 0)
        return (version, rows) if its_model == model else (version + 1, 0)

    def _write_features(self, name: str, model: str, matrix: np.ndarray) -> None:
        """The rows reach the disk before the database counts them. What a kill left behind is overwritten."""
        version, rows = self._feature_set(name, model)
        path = feature_file(self.path, name, version)
        path.parent.mkdir(exist_ok=True)
        path.touch()
        offset = rows * matrix[0].nbytes
        if path.stat().st_size < offset:
            raise UserError(f"{path} is missing or cut short. Copy the whole collection folder again.")
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(matrix.tobytes())
            file.flush()
            os.fsync(file.fileno())
        self.database.execute(
            "INSERT OR REPLACE INTO feature_sets VALUES (?, ?, ?, ?, ?, ?)",
            [name, version, model, matrix.dtype.str, matrix.shape[1], rows + len(matrix)],
        )


def _to_json(content: Sequence) -> str:
    return json.dumps(content, ensure_ascii=False)


def _open(folder: Path) -> sqlite3.Connection:
    path = folder / DATABASE_NAME
    if not is_collection(folder):
        # Laid out under another name, so that neither a reader nor a kill meets half a database.
        unfinished = path.with_suffix(".new")
        unfinished.unlink(missing_ok=True)
        with closing(sqlite3.connect(unfinished)) as database:
            FORMAT.create(database)
            database.execute("PRAGMA journal_mode = WAL")
        unfinished.replace(path)
    database = sqlite3.connect(path)
    try:
        FORMAT.check(database, path)
    except UserError:
        database.close()
        raise
    return database
