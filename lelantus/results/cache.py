"""Each recording's tables, kept under results/. A damaged or unwritable cache only costs time."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lelantus import __version__
from lelantus.errors import UserError
from lelantus.progress import Progress
from lelantus.results.columns import DERIVED
from lelantus.results.correction import Correction
from lelantus.results.packed import Packed, stored_type, text_pool
from lelantus.session.recording import Recording
from lelantus.study.files import digest_of, drafting

RESULTS_FOLDER = "results"
CACHE_FOLDER = "recordings"
DERIVATION_VERSION = 5
"""Raise it when the same recording and settings would give other tables."""
SETTINGS_KEPT = 3
PARALLEL_FROM_BYTES = 150_000_000
"""With less to derive, starting the workers takes longer than they save."""
MAX_WORKERS = 4


class Derived(NamedTuple):
    packed: Packed
    digest: str
    """Of the recording's bytes."""
    stamp: list[int]
    """Its size and time of change. While they hold, the bytes are not read again."""


def key_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def settings_key(correction: Correction) -> str:
    return key_of(DERIVATION_VERSION, __version__, correction.model_dump(mode="json"))


class Cache:
    def __init__(self, study_path: Path) -> None:
        self.folder = study_path / RESULTS_FOLDER / CACHE_FOLDER

    def load(self, recording: Recording, correction: Correction) -> Derived | None:
        try:
            with zipfile.ZipFile(self._path(recording, correction)) as archive:
                header = json.loads(archive.read("header"))
                tables = {name: np.frombuffer(archive.read(name), stored_type(name)) for name in DERIVED}
            derived = Derived(Packed(tables, text_pool(header["texts"])), header["digest"], header["stamp"])
            if header["columns"] != _columns_key():
                return None
            if derived.stamp != (stamp := stamp_of(recording.path)):
                if derived.digest != digest_of(recording.path):
                    return None
                derived = derived._replace(stamp=stamp)
                self.store(recording, correction, derived)
        except (OSError, EOFError, zipfile.BadZipFile, ValueError, LookupError, TypeError, RuntimeError):
            return None
        return derived

    def store(self, recording: Recording, correction: Correction, derived: Derived) -> None:
        texts = derived.packed.texts[:-1].tolist()
        header = {"digest": derived.digest, "stamp": derived.stamp, "columns": _columns_key(), "texts": texts}
        with suppress(OSError):
            with drafting(self._path(recording, correction)) as draft, zipfile.ZipFile(draft, "w") as archive:
                archive.writestr("header", json.dumps(header))
                for name, table in derived.packed.tables.items():
                    archive.writestr(name, table.tobytes())
            files = sorted(self._files(recording.header.id), key=lambda path: path.stat().st_mtime_ns)
            for path in files[:-SETTINGS_KEPT]:
                path.unlink()

    def keep_only(self, recording_ids: Iterable[str]) -> None:
        kept = {key_of(recording_id) for recording_id in recording_ids}
        with suppress(OSError):
            for path in self.folder.glob("*.zip"):
                if path.name.partition("-")[0] not in kept:
                    path.unlink()

    def forget(self, recording_id: str) -> None:
        """Also the drafts that a crash left, since they do not say whose they are."""
        for path in (*self._files(recording_id), *self.folder.glob(".*.part")):
            path.unlink()

    def _files(self, recording_id: str) -> list[Path]:
        return list(self.folder.glob(f"{key_of(recording_id)}-*.zip"))

    def _path(self, recording: Recording, correction: Correction) -> Path:
        return self.folder / f"{key_of(recording.header.id)}-{settings_key(correction)}.zip"


def derive_all(
    recordings: Sequence[Recording], correction: Correction, cache: Cache | None, progress: Progress
) -> list[Derived | str]:
    """For each recording, its tables or why it has none."""
    with ThreadPoolExecutor(MAX_WORKERS) as readers:
        found: list[Any] = list(readers.map(lambda each: cache and cache.load(each, correction), recordings))
    missing = [index for index, derived in enumerate(found) if derived is None]
    if not missing:
        return found
    from analysis.parallel import parallel_map, usable_cores

    much = sum(recordings[index].path.stat().st_size for index in missing) >= PARALLEL_FROM_BYTES
    jobs = min(len(missing), MAX_WORKERS, usable_cores()) if much else 1
    tasks = [recordings[index] for index in missing]
    outcomes = parallel_map(partial(_derive, correction=correction), tasks, jobs=jobs)
    for done, index in enumerate(missing):
        progress(done / len(missing), f"Finding the fixations of {recordings[index].header.participant}")
        found[index] = outcome = next(outcomes)
        if cache and isinstance(outcome, Derived):
            cache.store(recordings[index], correction, outcome)
    next(outcomes, None)
    return found


def _derive(recording: Recording, correction: Correction) -> Derived | str:
    from lelantus.results.derive import derive

    try:
        stamp, digest = stamp_of(recording.path), digest_of(recording.path)
        return Derived(derive(Recording(recording.path), correction), digest, stamp)
    except (UserError, OSError) as error:
        return str(error)


def stamp_of(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


@lru_cache
def _columns_key() -> str:
    return key_of({name: stored_type(name).descr for name in DERIVED})
