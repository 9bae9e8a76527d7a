"""Adding videos, images and their texts to a collection. Workers decode; only this process writes."""

import json
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from analysis.parallel import Job, Pool, open_pool, usable_cores
from lelantus.collection import reference
from lelantus.collection.attaching import attach_captions, attach_sidecars, read_captions
from lelantus.collection.files import find_media, find_sidecars, is_image
from lelantus.collection.jobs import analyse_images, analyse_video
from lelantus.collection.media import Failure, Media, video_id_of
from lelantus.collection.reference import ReferenceShots, ShotReference
from lelantus.collection.schema import is_collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress

DESCRIPTOR_MODEL = "ingest-1"
IMAGES_PER_JOB = 16
MAX_WORKERS = 16
MAX_THREADS = 8
SILENCE_LIMIT_S = 300
UNTOLD_WARNINGS = "untold-warnings"
"""A document, committed with the files that it is about, so that an interruption does not lose them."""


@dataclass
class IngestReport:
    added: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    """Their content was there already."""
    relinked: list[Path] = field(default_factory=list)
    """Those of the skipped that are a moved video's new place."""
    missing: list[Path] = field(default_factory=list)
    """The collection's videos that are no longer where they were."""
    failures: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    texts_changed: int = 0
    shots: int = 0
    """In the whole collection."""

    def problems(self) -> list[str]:
        """A line for each thing that the user should know about the files of this run."""
        left_out = [f"Left out {path}: {cause}." for path, cause in self.failures.items()]
        return left_out + [f"Warning: {warning}" for warning in self.warnings]


class _File(NamedTuple):
    path: Path
    size: int
    modified_ns: int
    shots: ReferenceShots | None = None


def ingest(
    paths: Iterable[Path],
    collection_path: Path,
    *,
    captions: Path | None = None,
    max_shot_s: float = 20,
    shot_reference: Path | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
) -> IngestReport:
    """Add what is new. A file that fails is reported and the rest go on; cancelling keeps what is done.

    `scheduler` is the address of a Dask scheduler, whose workers then decode.
    """
    if not 1 <= max_shot_s < math.inf:
        raise UserError(f"The longest shot cannot be {max_shot_s} s. Give 1 or more.")
    paths = list(paths)
    found = find_media(paths)
    if not found and not (captions and is_collection(collection_path)):
        raise UserError(
            f"There are no videos or images in {', '.join(map(str, paths))}. Name a folder that has some."
        )
    lines = read_captions(Path(captions)) if captions else {}
    named_reference = None if shot_reference is None else ShotReference(shot_reference)
    workers = min(usable_cores(), MAX_WORKERS)
    with open_pool(workers, scheduler, SILENCE_LIMIT_S) as pool, Writer(collection_path) as writer:
        run = _Run(writer, found, max_shot_s, progress)
        run.adopt(named_reference)
        files = run.new_files()
        pool.require_files({file.path: file.size for file in files})
        run.analyse(pool, files, cores=usable_cores() if scheduler is None else 1)
        run.report.shots = writer.shots
        if captions:
            progress(0.99, "Indexing captions")
            run.report.texts_changed += attach_captions(
                writer, Path(captions), lines, found, run.report.warnings
            )
        writer.commit()
        progress(1.0, f"{run.report.shots} shots")
        return run.finish()


class _Run:
    def __init__(self, writer: Writer, paths: list[Path], max_shot_s: float, progress: Progress) -> None:
        self._writer = writer
        self._database = writer.database
        self._untold: list[str] = json.loads(self._document(UNTOLD_WARNINGS) or "[]")
        self.report = IngestReport(warnings=list(self._untold))
        self._paths = paths
        self._sidecars = find_sidecars({path for path in paths if not is_image(path)})
        self._max_shot_s = max_shot_s
        self._progress = progress
        self._fraction = 0.0
        self._reference: ShotReference | None = None
        self._reference_path: Path | None = None

    def adopt(self, named: ShotReference | None) -> None:
        """A collection's first shots decide whether it follows a reference, as stored cuts never change."""
        stored = self._document(reference.DOCUMENT)
        if named and self._writer.shots and not stored:
            raise UserError(
                f"{self._writer.path} already has shots of its own. A shot reference needs a new collection."
            )
        wanted = os.fsencode(named.path) if named else stored if self._writer.shots else None
        if wanted != stored:
            self._writer.set_document(reference.DOCUMENT, wanted)
        self._reference, self._reference_path = named, Path(os.fsdecode(wanted)) if wanted else None

    def new_files(self) -> list[_File]:
        """Deal with the files whose content is known, and give the others."""
        new = []
        for index, path in enumerate(self._paths):
            if index % 100 == 0 or not is_image(path):
                self._tell(0, f"Checking {path.name}")
            try:
                str(path).encode()
                status = path.stat()
                file = _File(path, status.st_size, status.st_mtime_ns)
                if not file.size:
                    self.report.failures[path] = "the file is empty"
                elif not self._recognise(file):
                    new.append(file._replace(shots=self._reference_shots(path)))
            except OSError as error:
                self.report.failures[path] = error.strerror or str(error)
            except UnicodeEncodeError:
                self.report.failures[path] = "its name is not valid text; rename it"
        for file in new:
            if self._reference_path and not file.shots and not is_image(file.path):
                self.report.failures[file.path] = f"the shot reference has no video called {file.path.stem}"
        return [file for file in new if file.path not in self.report.failures]

    def analyse(
        self, pool: Pool, files: list[_File], cores: int, images_per_job: int = IMAGES_PER_JOB
    ) -> None:
        """`cores` is how many the workers share, or 1 if each has its own."""
        batches = list(_batches(files, images_per_job))
        # The last videos decode on every core, as the other workers soon have nothing to do.
        jobs = [
            self._job(batch, cores if index >= len(batches) - pool.size else max(cores // pool.size, 1))
            for index, batch in enumerate(batches)
        ]
        sizes = [sum(file.size for file in batch) for batch in batches]
        total_size, done_size, done = sum(sizes), 0, 0

        def tick(fractions: dict[int, float]) -> None:
            under_way = sum(sizes[index] * fraction for index, fraction in fractions.items())
            name = batches[min(done, len(batches) - 1)][0].path.name
            self._tell(0.98 * (done_size + under_way) / total_size, name)

        suspects = []
        with closing(pool.run(jobs, tick)) as results:
            for batch, values in zip(batches, results, strict=True):
                if values is None and len(batch) > 1:
                    suspects += batch
                elif values is None:
                    self._store(batch[0], Failure("the decoder crashed or hung on it"))
                elif is_image(batch[0].path):
                    for file, media in zip(batch, values, strict=True):
                        self._store(file, media)
                else:
                    last = values.pop()
                    self._store(batch[0], replace(last, shots=values) if isinstance(last, Media) else last)
                done_size, done = done_size + sizes[done], done + 1
                tick({})
        if suspects:  # One of them crashed the worker: alone, it takes no others with it.
            self.analyse(pool, suspects, cores, images_per_job=1)

    def finish(self) -> IngestReport:
        if self._untold:
            self._writer.set_document(UNTOLD_WARNINGS, None)
        for path, relative in self._database.execute(
            "SELECT path, relative_path FROM videos WHERE NOT is_image"
        ):
            if not any(map(os.path.exists, (path, os.path.normpath(self._writer.path / relative)))):
                self.report.missing.append(Path(path))
        return self.report

    def _job(self, batch: list[_File], threads: int) -> Job:
        first = batch[0]
        if is_image(first.path):
            return partial(analyse_images, [str(file.path) for file in batch])
        cutting = first.shots.spans if first.shots else self._max_shot_s
        return partial(analyse_video, str(first.path), cutting, min(threads, MAX_THREADS))

    def _tell(self, fraction: float, message: str) -> None:
        self._writer.commit_if_due()
        self._fraction = max(self._fraction, fraction)
        self._progress(self._fraction, message)

    def _warn(self, warning: str) -> None:
        self.report.warnings.append(warning)
        self._untold.append(warning)
        self._writer.set_document(UNTOLD_WARNINGS, json.dumps(self._untold).encode())

    def _document(self, name: str) -> bytes | None:
        query = "SELECT content FROM documents WHERE name = ? ORDER BY revision DESC LIMIT 1"
        return (self._database.execute(query, [name]).fetchone() or [None])[0]

    def _reference_shots(self, path: Path) -> ReferenceShots | None:
        if self._reference_path is None or is_image(path):
            return None
        self._reference = self._reference or ShotReference(self._reference_path)
        return self._reference.shots_of(path)

    def _recognise(self, file: _File) -> bool:
        unchanged = self._database.execute(
            "SELECT video, videos.path FROM files JOIN videos USING (video) "
            "WHERE files.path = ? AND size = ? AND modified_ns = ?",
            [str(file.path), file.size, file.modified_ns],
        ).fetchone()
        if unchanged:
            self._skip(file, *unchanged)
            return True
        # Only a file with the size of a known video is worth reading here.
        if self._database.execute("SELECT 1 FROM videos WHERE size = ?", [file.size]).fetchone():
            return self._recognise_content(
                file, video_id_of(file.path, partial(self._tell, 0, f"Checking {file.path.name}"))
            )
        return False

    def _recognise_content(self, file: _File, video_id: str) -> bool:
        query = "SELECT video, path, first_row, end_row FROM videos WHERE id = ?"
        known = self._database.execute(query, [video_id]).fetchone()
        if known is None:
            return False
        video, linked_path, *rows = known
        # A benchmark may hold one video under two names, and judge both.
        shots = None if Path(linked_path).stem == file.path.stem else self._reference_shots(file.path)
        if shots and not self._is_named(shots):
            if len(shots.aliases) == len(range(*rows)):
                self._name(shots, range(*rows))
            else:
                self._warn(
                    f"{file.path} is a copy of {linked_path}, so its own reference shots were left out."
                )
        self._writer.remember_file(video, file.path, file.modified_ns)
        self._skip(file, video, linked_path)
        return True

    def _skip(self, file: _File, video: int, linked_path: str) -> None:
        self.report.skipped.append(file.path)
        if linked_path != str(file.path) and not self._still_holds(Path(linked_path), video):
            self._writer.link(video, file.path)
            self.report.relinked.append(file.path)
        self._attach_sidecars(video, file.path)

    def _still_holds(self, path: Path, video: int) -> bool:
        query = "SELECT modified_ns FROM files WHERE path = ? AND video = ?"
        (modified_ns,) = self._database.execute(query, [str(path), video]).fetchone()
        with suppress(OSError):
            return path.stat().st_mtime_ns == modified_ns
        return False

    def _store(self, file: _File, media: Media | Failure) -> None:
        if isinstance(media, Failure):
            self.report.failures[file.path] = media.cause
        elif self._recognise_content(file, media.video_id):
            return
        elif file.shots and self._is_named(file.shots):
            self.report.failures[file.path] = "another video already has its shots' names in the reference"
        else:
            if self._database.execute("SELECT 1 FROM files WHERE path = ?", [str(file.path)]).fetchone():
                self._warn(
                    f"{file.path} has changed, so it was added as a new video. Its earlier shots remain."
                )
            first_row = self._writer.shots
            video = self._writer.add_media(media, file.path, file.size, DESCRIPTOR_MODEL)
            if file.shots:
                self._name(file.shots, range(first_row, self._writer.shots))
            self._writer.remember_file(video, file.path, file.modified_ns)
            self.report.added.append(file.path)
            for warning in media.warnings:
                self._warn(f"{file.path}: {warning}")
            self._attach_sidecars(video, file.path)

    def _is_named(self, shots: ReferenceShots) -> bool:
        query = "SELECT 1 FROM aliases WHERE alias IN (SELECT value FROM json_each(?))"
        aliases = [alias for own in shots.aliases for alias in own]
        return bool(self._database.execute(query, [json.dumps(aliases)]).fetchone())

    def _name(self, shots: ReferenceShots, rows: range) -> None:
        """There are fewer rows than shots where a video ends before its reference does."""
        self._writer.add_aliases(
            {alias: row for row, own in zip(rows, shots.aliases, strict=False) for alias in own}
        )

    def _attach_sidecars(self, video: int, path: Path) -> None:
        sidecars = self._sidecars.get(path, [])
        self.report.texts_changed += attach_sidecars(
            self._writer, video, path, sidecars, self.report.warnings
        )


def _batches(files: list[_File], images_per_job: int) -> Iterator[list[_File]]:
    for images, group in groupby(files, lambda file: is_image(file.path)):
        run = list(group)
        size = images_per_job if images else 1
        yield from (run[start : start + size] for start in range(0, len(run), size))
