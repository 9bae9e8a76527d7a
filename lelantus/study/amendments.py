"""The protocol and collection as they were frozen, and each change since."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from lelantus.collection import Snapshot
from lelantus.errors import UserError
from lelantus.study.files import write_atomically
from lelantus.study.protocol import Protocol

FILE_NAME = "amendments.json"
LOCATIONS = {"format", "collection", "qrels", "backup_folder"}
"""These say where files are kept. They change nothing for a participant, so they are no amendment."""


class Version(BaseModel):
    """All that decides what a participant meets."""

    protocol: Protocol
    snapshot: Snapshot
    examples: dict[str, str] = {}
    """The SHA-256 of each example image."""


class LoggedVersion(Version):
    time: datetime
    reason: str


class _Log(BaseModel):
    format: Literal[1] = 1
    versions: list[LoggedVersion]


@dataclass(frozen=True)
class Amendment:
    time: datetime
    changes: list[str]
    reason: str
    first_participant: str | None
    """The code of the first who took part under it; None if nobody has yet."""


def read_log(folder: Path) -> list[LoggedVersion]:
    """The frozen version, then one for each amendment."""
    file = folder / FILE_NAME
    try:
        return _Log.model_validate_json(file.read_bytes()).versions if file.exists() else []
    except ValidationError:
        raise UserError(
            f"{file} is damaged, or from a newer Lelantus. Restore it, or upgrade. "
            "If you move it away, the protocols are taken from the recordings, without the reasons."
        ) from None


def write_log(folder: Path, versions: list[LoggedVersion]) -> None:
    write_atomically(folder / FILE_NAME, _Log(versions=versions).model_dump_json(indent=1) + "\n")


def changes_between(old: Version, new: Version) -> list[str]:
    """A line for each difference."""
    replaced = [name for name, digest in new.examples.items() if old.examples.get(name, digest) != digest]
    return [
        *_differences("", *(each.protocol.model_dump(mode="json", exclude=LOCATIONS) for each in (old, new))),
        *(f"{name}: the picture was replaced" for name in replaced),
        *material_changes(old.snapshot, new.snapshot),
    ]


def material_changes(old: Snapshot, new: Snapshot) -> list[str]:
    if old.shots != new.shots:
        return [f"collection: {old.shots} shots → {new.shots} shots"]
    if old.annotations != new.annotations:
        return ["collection: the published annotations changed"]
    if old.features != new.features:
        return ["collection: the visual features changed"]
    return [] if old == new else ["collection: its files or their text changed"]


def _differences(key: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**old, **new}:
            yield from _differences(f"{key}.{name}".lstrip("."), old.get(name), new.get(name))
    elif isinstance(old, list) and isinstance(new, list) and isinstance((old + new)[0], dict):
        before, after = ({each.get("id") or each["name"]: each for each in side} for side in (old, new))
        yield from (f"{key}: removed {name}" for name in before if name not in after)
        yield from (f"{key}: added {name}" for name in after if name not in before)
        kept = [name for name in after if name in before]
        if kept != [name for name in before if name in after]:
            yield f"{key}: reordered"
        for name in kept:
            yield from _differences(f"{key}[{name}]", before[name], after[name])
    else:
        yield f"{key}: {_shown(old)} → {_shown(new)}"


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    return f"{value:.10g}" if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
