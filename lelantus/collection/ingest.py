"""Adding videos, images and their texts to a collection. Workers decode; only this process writes."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lelantus.collection.attaching import attach_captions, attach_sidecars, read_captions
from lelantus.collection.files import find_media, find_sidecars, is_image
from lelantus.collection.jobs import analyse_images, analyse_video
from lelantus.collection.media import Media, video_id_of
from lelantus.collection.pool import Failure, Job, attempt, run_jobs, usable_cores
from lelantus.collection.schema import is_collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress

DESCRIPTOR_MODEL = "mpeg7-1"
IMAGES_PER_JOB = 16
MAX_WORKERS = 16
MAX_THREADS = 8


@dataclass
class IngestReport:
    added: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    """Their content was there already."""
    relinked: list[Path] = field(default_factory=list)
    """Those of the skipped that are a moved video's new place."""
    failures: dict[Path, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    texts_changed: int = 0
    shots: int = 0
    """In the whole collection."""

    def problems(self) -> list[str]:
        """A line for each thing that the user should know."""
        left_out = [f"Left out {path}: {cause}." for path, cause in self.failures.items()]
        return left_out + [f"Warning: {warning}" for warning in self.warnings]


class _File(NamedTuple):
    path: Path
    size: int
    modified_ns: int


def ingest(
    paths: Iterable[Path],
    collection_path: Path,
    *,
    captions: Path | None = None,
    max_shot_s: float = 20,
    progress: Progress = no_progress,
) -> IngestReport:
    """Add what is new. A file that fails is reported and the rest go on; cancelling keeps what is done."""
    if not 1 <= max_shot_s < math.inf:
        raise UserError(f"The longest shot cannot be {max_shot_s} s. Give 1 or more.")
    paths = list(paths)
    found = find_media(paths)
    if not found and not (captions and is_collection(collection_path)):
        raise UserError(
            f"There are no videos or images in {', '.join(map(str, paths))}. Name a folder that has some."
        )
    lines = read_captions(Path(captions)) if captions else {}
    with Writer(collection_path) as writer:
        run = _Run(writer, found, max_shot_s, progress)
        run.analyse(run.new_files())
        run.report.shots = writer.shots
        if captions:
            progress(0.99, "Indexing captions")
            run.report.texts_changed += attach_captions(
                writer, Path(captions), lines, found, run.report.warnings
            )
    progress(1.0, f"{run.report.shots} shots")
    return run.report


class _Run:
    def __init__(self, writer: Writer, paths: list[Path], max_shot_s: float, progress: Progress) -> None:
        self.report = IngestReport()
        self._writer = writer
        self._database = writer.database
        self._paths = paths
        self._sidecars = find_sidecars({path for path in paths if not is_image(path)})
        self._max_shot_s = max_shot_s
        self._progress = progress
        self._fraction = 0.0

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
                    new.append(file)
            except OSError as error:
                self.report.failures[path] = error.strerror or str(error)
            except UnicodeEncodeError:
                self.report.failures[path] = "its name is not valid text; rename it"
        return new

    def analyse(self, files: list[_File], images_per_job: int = IMAGES_PER_JOB) -> None:
        batches = list(_batches(files, images_per_job))
        cores = usable_cores()
        workers = max(1, min(cores, len(batches), MAX_WORKERS))
        # The last videos decode on every core, as the other workers soon have nothing to do.
        threads = [
            cores if index >= len(batches) - workers else cores // workers for index in range(len(batches))
        ]
        jobs: list[Job] = [
            partial(analyse_images, [file.path for file in batch])
            if is_image(batch[0].path)
            else partial(analyse_video, batch[0].path, self._max_shot_s, min(count, MAX_THREADS))
            for batch, count in zip(batches, threads, strict=True)
        ]
        sizes = [sum(file.size for file in batch) for batch in batches]
        total_size, done_size, due = sum(sizes), 0, 0

        def tick(fractions: dict[int, float]) -> None:
            under_way = sum(sizes[index] * fraction for index, fraction in fractions.items())
            self._tell(0.98 * (done_size + under_way) / total_size, batches[due][0].path.name)

        suspects = []
        with closing(run_jobs(jobs, workers, tick)) as results:
            for due, outcome in enumerate(results):
                if isinstance(outcome, Failure) and len(batches[due]) > 1:
                    suspects += batches[due]
                else:
                    outcomes = [outcome] if isinstance(outcome, Failure) else outcome
                    for file, media in zip(batches[due], outcomes, strict=True):
                        self._store(file, media)
                done_size += sizes[due]
                tick({})
        if suspects:  # One of them crashed the worker: alone, it takes no others with it.
            self.analyse(suspects, images_per_job=1)

    def _tell(self, fraction: float, message: str) -> None:
        self._writer.commit_if_due()
        self._fraction = max(self._fraction, fraction)
        self._progress(self._fraction, message)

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
        known = self._database.execute("SELECT video, path FROM videos WHERE id = ?", [video_id]).fetchone()
        if known:
            self._writer.remember_file(known[0], file.path, file.modified_ns)
            self._skip(file, *known)
        return bool(known)

    def _skip(self, file: _File, video: int, linked_path: str) -> None:
        self.report.skipped.append(file.path)
        if linked_path != str(file.path) and not self._still_holds(Path(linked_path), video):
            self._writer.link(video, file.path)
            self.report.relinked.append(file.path)
        self._attach_sidecars(video, file.path)

    def _still_holds(self, path: Path, video: int) -> bool:
        query = "SELECT modified_ns FROM files WHERE path = ? AND video = ?"
        (modified_ns,) = self._database.execute(query, [str(path), video]).fetchone()
        return attempt(lambda: path.stat().st_mtime_ns) == modified_ns

    def _store(self, file: _File, media: Media | Failure) -> None:
        if isinstance(media, Failure):
            self.report.failures[file.path] = media.cause
        elif not self._recognise_content(file, media.video_id):
            if self._database.execute("SELECT 1 FROM files WHERE path = ?", [str(file.path)]).fetchone():
                self.report.warnings.append(
                    f"{file.path} has changed, so it was added as a new video. Its earlier shots remain."
                )
            video = self._writer.add_media(media, file.path, file.size, DESCRIPTOR_MODEL)
            self._writer.remember_file(video, file.path, file.modified_ns)
            self.report.added.append(file.path)
            self.report.warnings += [f"{file.path}: {warning}" for warning in media.warnings]
            self._attach_sidecars(video, file.path)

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
