"""Copies of recordings in the backup folder, and the deletion of every copy."""

import itertools
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lelantus.errors import UserError
from lelantus.session.recording import Recording
from lelantus.study.files import digest_of, drafting
from lelantus.study.roster import COMPANIONS, SUFFIX


def back_up(recording: Recording, folder: Path) -> Path:
    """Replaces only an earlier state of the same recording. Any other file keeps its name."""
    recording.verify()
    digest = digest_of(recording.path)
    try:
        _reach(folder)
        for target in (_target(recording.path, folder, number) for number in itertools.count(1)):
            if target.exists() and digest_of(target) == digest:
                break
            if not target.exists() or _continues(recording, target):
                with drafting(target) as draft:
                    shutil.copyfile(recording.path, draft)
                    if digest_of(draft) != digest:
                        raise OSError("the copy differs from the original")
                break
    except OSError as error:
        raise UserError(
            f"{recording.path.name} is saved in the study, but has no backup in {folder}: "
            f"{error.strerror or error}. Connect or free that disk; the next run tries again."
        ) from error
    return target


def out_of_reach(folder: Path) -> str | None:
    try:
        _reach(folder)
    except OSError as error:
        return (
            f"The backup folder {folder} cannot be reached: {error.strerror}. Connect its disk, or make the "
            "folder. Until then, recordings are saved only in the study."
        )
    return None


def has_backup(recording: Recording, folder: Path) -> bool:
    """Quick enough to ask of every recording before each run: it compares what the files say they hold."""
    for number in itertools.count(1):
        target = _target(recording.path, folder, number)
        if not target.exists():
            break
        with suppress(UserError, OSError):
            copy = Recording(target)
            if (copy.header.id, copy.runs) == (recording.header.id, recording.runs):
                return True
    return False


def delete_copies(recording_id: str, files: Iterable[Path]) -> None:
    """Found by the id that a file holds or, if it cannot be opened, by the id in its name."""
    for path in list(files):
        try:
            holds = Recording(path).header.id if Recording.recognises(path) else None
        except (UserError, OSError):
            holds = None
        named = f"_{recording_id}" in path.name and SUFFIX in path.name
        if holds == recording_id or (holds is None and named and path.is_file()):
            for ending in (*COMPANIONS, ""):
                Path(f"{path}{ending}").unlink(missing_ok=True)


def _reach(folder: Path) -> None:
    # Not its parents: where they are missing, so is the disk, and the copy would land on this one.
    folder.mkdir(exist_ok=True)


def _target(path: Path, folder: Path, number: int) -> Path:
    return folder / (path.name if number == 1 else f"{path.stem}-{number}{path.suffix}")


def _continues(recording: Recording, backup: Path) -> bool:
    """Whether the recording holds all that the backup does."""
    if not Recording.recognises(backup) or backup.samefile(recording.path):
        return False
    try:
        old = Recording(backup)
    except UserError:
        return False
    return (
        old.header.id == recording.header.id
        and len(old.runs) <= len(recording.runs)
        and all(
            before.started == now.started and before.end_ms <= now.end_ms
            for before, now in zip(old.runs, recording.runs, strict=False)
        )
    )
