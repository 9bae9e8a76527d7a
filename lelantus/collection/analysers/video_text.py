"""What the analysers share that read text from one video after another."""

import json
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from analysis.resources import replacing
from lelantus.collection.analysers.base import (
    COMMIT_EVERY_S,
    Analyser,
    append_at,
    batches,
    open_writer,
    rows_done,
)
from lelantus.collection.model import Shot
from lelantus.collection.reader import PAGE_ROWS, Collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Progress

Found = list[Any]
"""What has been read of one video so far, in values that JSON can hold."""
Read = Callable[[Collection, list[Shot], Found, Callable[[float], None]], None]
"""Goes on from what is found of these shots, adding to it and reporting the fraction that it has read."""


class Unreadable(UserError):
    """The video's file is gone or has changed. It is tried again once that is no longer so."""


class VideoTextAnalyser(Analyser):
    """A feature set of the analyser's name, with one empty column, records its model and how far it is."""

    @abstractmethod
    def model(self, collection: Collection) -> str: ...

    @abstractmethod
    def effort(self, last_shot: Shot, shots: int) -> float:
        """A video's share of the work, in any unit."""

    @abstractmethod
    def reader(self, model: str) -> Read: ...

    @abstractmethod
    def store(self, writer: Writer, video: int, found: Found) -> None: ...

    def pending(self, collection: Collection) -> int:
        return sum(len(rows) for _, rows in _Job(self, collection).videos())

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            _Job(self, collection).run(progress)


@dataclass
class _Job:
    analyser: VideoTextAnalyser
    collection: Collection
    finished: list[tuple[int, range, Found | None]] = field(default_factory=list)
    """Videos that are not yet committed. One that could not be read has None."""

    def __post_init__(self) -> None:
        name = self.analyser.name
        self.model = self.analyser.model(self.collection)
        self.first_row = rows_done(self.collection, name, self.model)
        self.document = f"{name} passed over"
        stored = self.first_row and self.collection.document(self.document, self.collection.snapshot())
        self.passed_over: dict[str, list[int]] = json.loads(stored or "{}")
        """The first shot of each video that could not be read, and its file's state then."""
        self.draft_path = self.collection.path / f"{name}.unfinished.json"
        self.saved_s = time.monotonic()

    def videos(self) -> list[tuple[int, range]]:
        shots = self.collection.shots(self.passed_over)
        changed = [shot.id for shot in shots if _file_state(shot.video) != self.passed_over[shot.id]]
        again = set(self.collection.rows(changed))
        videos = self.collection.videos(min(again, default=self.first_row))
        return [(video, rows) for video, rows in videos if rows.start in again or rows.stop > self.first_row]

    def run(self, progress: Progress) -> None:
        videos, read = self.videos(), self.analyser.reader(self.model)
        shares = np.cumsum([0, *self._efforts(videos)]) + 1e-9 * np.arange(len(videos) + 1)
        shares = (shares / (shares[-1] or 1)).tolist()
        draft, problems = self._read_draft(), []

        def report(index: int, shot: Shot, found: Found, fraction: float) -> None:
            if time.monotonic() - self.saved_s > COMMIT_EVERY_S:
                self._save(shot, found, progress)
            done = shares[index] + fraction * (shares[index + 1] - shares[index])
            progress(done, f"{shot.video.name}, {index + 1:,} of {len(videos):,}")

        unfinished: tuple[Shot | None, Found] = None, []
        try:
            for index, (video, rows) in enumerate(videos):
                shots = self.collection.shots(self.collection.ids_at(rows))
                found = draft.pop(shots[0].video_id, [])
                unfinished = shots[0], found
                try:
                    report(index, shots[0], found, 0)
                    read(self.collection, shots, found, partial(report, index, shots[0], found))
                    self.passed_over.pop(shots[0].id, None)
                    self.finished.append((video, rows, found))
                except Unreadable as error:
                    problems.append(str(error))
                    self.passed_over[shots[0].id] = _file_state(shots[0].video)
                    self.finished.append((video, rows, None))
                unfinished = None, []
        finally:
            self._save(*unfinished, progress)
        if problems:
            raise UserError(
                f"{len(problems):,} of {len(videos):,} files were passed over, and the rest are done. "
                f"{problems[0]} Put it back, or ingest it where it is now, and run lelantus understand."
            )

    def _efforts(self, videos: list[tuple[int, range]]) -> Iterator[float]:
        for page in batches(range(len(videos)), PAGE_ROWS):
            spans = [videos[index][1] for index in page]
            last_shots = self.collection.shots(self.collection.ids_at(rows[-1] for rows in spans))
            yield from map(self.analyser.effort, last_shots, map(len, spans))

    def _read_draft(self) -> dict[str, Found]:
        """Text is indexed a whole video at a time, so part of a long one waits in a file."""
        with suppress(OSError, ValueError):
            return json.loads(self.draft_path.read_bytes()).get(self.model, {})
        return {}

    def _save(self, shot: Shot | None, found: Found, progress: Progress) -> None:
        if shot and found:
            with replacing(self.draft_path) as draft:
                draft.write_text(json.dumps({self.model: {shot.video_id: found}}), encoding="utf-8")
        if self.finished:
            self._commit(progress)
        if shot is None:
            self.draft_path.unlink(missing_ok=True)
        self.saved_s = time.monotonic()

    def _commit(self, progress: Progress) -> None:
        end_row = max(self.first_row, self.finished[-1][1].stop)
        with open_writer(self.collection.path, progress) as writer:
            marks = np.zeros((end_row - self.first_row, 1), np.uint8)
            append_at(writer, self.analyser.name, self.model, self.first_row, marks)
            for video, _, found in self.finished:
                if found is not None:
                    self.analyser.store(writer, video, found)
            passed_over = json.dumps(self.passed_over).encode() if self.passed_over else None
            if passed_over != self.collection.document(self.document, self.collection.snapshot()):
                writer.set_document(self.document, passed_over)
        self.first_row, self.finished = end_row, []


def _file_state(path: Path) -> list[int]:
    with suppress(OSError):
        status = path.stat()
        return [status.st_size, status.st_mtime_ns]
    return []
