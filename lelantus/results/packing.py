"""A copy of a study, with its collection's keyframes, that opens on any machine."""

import shutil
from pathlib import Path

from lelantus.collection import Collection
from lelantus.collection.pack import pack as pack_collection
from lelantus.errors import UserError
from lelantus.folders import packing_into
from lelantus.progress import Progress
from lelantus.results.cache import CACHE_FOLDER, RESULTS_FOLDER
from lelantus.results.tables import Tables
from lelantus.study import Study, amendments, decisions
from lelantus.study.files import digest_of
from lelantus.study.locations import locate
from lelantus.study.protocol import Protocol
from lelantus.study.protocol_file import write_protocol

COLLECTION_FOLDER = "collection"
POOL_DEPTH = 1000
"""Keyframes are kept for the shots that were shown, judged or ranked this high, so judging can go on."""


def pack(study: Study, tables: Tables, destination: Path, all_keyframes: bool, progress: Progress) -> None:
    """All or nothing. Files that the study leaves out, such as withdrawn ones, are not copied."""
    destination = Path(destination).resolve()
    if destination.is_relative_to(study.path):
        raise UserError(f"{destination} lies inside the study. Pack into a folder elsewhere.")
    tables.corpus.refuse_withdrawn()
    with packing_into(destination) as folder:
        progress(0.0, "Packing the keyframes")
        with Collection(study.collection_path) as collection:
            shots = None if all_keyframes else [shot for shot in _wanted_shots(tables) if shot in collection]
            pack_collection(collection, folder / COLLECTION_FOLDER, shots)
        _copy_settings(study, folder)
        entries = tables.corpus.entries
        for done, entry in enumerate(entries):
            progress(0.3 + 0.7 * done / len(entries), f"Copying the recording of {entry.participant}")
            copy = _copy(entry.recording.path, study.path, folder)
            if digest_of(copy) != entry.digest:
                raise UserError(f"{entry.recording.path} has changed, or was copied wrongly. Pack again.")


def _wanted_shots(tables: Tables) -> set[str]:
    shots = set(tables.corpus.footage.index) | set(() if tables.truth is None else tables.truth["shot"])
    for entry in tables.corpus.entries:
        rankings = entry.packed.tables["rankings"]
        shots.update(entry.packed.texts[rankings["shot"][rankings["rank"] <= POOL_DEPTH]])
    return shots


def _copy_settings(study: Study, folder: Path) -> None:
    protocol, results = study.protocol, study.path / RESULTS_FOLDER
    protocols = [protocol, *(version.protocol for version in amendments.read_log(study.path))]
    examples = {
        locate(study.path, name) for each in protocols for topic in each.topics for name in topic.examples
    }
    files = [
        *(study.file, study.path / amendments.FILE_NAME, *examples),
        *(study.path / decisions.FOLDER).rglob("*"),
        *(results / CACHE_FOLDER).glob("*"),
        *(results / "analyses").rglob("*"),
    ]
    for file in files:
        if file.is_file() and file.is_relative_to(study.path) and not file.name.startswith("."):
            _copy(file, study.path, folder)
    values = protocol.model_dump() | {"collection": COLLECTION_FOLDER, "backup_folder": None}
    if protocol.qrels:
        name = values["qrels"] = f"judgements{Path(protocol.qrels).suffix}"
        shutil.copyfile(locate(study.path, protocol.qrels), folder / name)
    write_protocol(folder / study.file.name, Protocol.model_validate(values))


def _copy(file: Path, source: Path, folder: Path) -> Path:
    copy = folder / file.relative_to(source)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)
    return copy
