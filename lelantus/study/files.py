"""Writing the study's small files so that a crash or a full disk leaves the old one whole."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lelantus.errors import UserError


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A hidden file to fill, which takes the place of `path` once it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with drafting(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


@contextmanager
def locked(lock_file: Path, wait_s: float, refusal: str) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so none is ever stale."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file, timeout=wait_s, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(refusal) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Held from reading a file to writing it, so that two windows never undo each other's change."""
    with locked(path.with_name(".edit.lock"), 10, f"Another Lelantus is changing {path}. Try again."):
        yield


def digest_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
