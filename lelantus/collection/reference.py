"""A master shot reference: the shots that a benchmark such as TRECVID judges, and their names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lelantus.collection.files import VIDEO_SUFFIXES
from lelantus.collection.media import Spans
from lelantus.collection.names import folded
from lelantus.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

DOCUMENT = "shot-reference"
"""It holds the reference's path, for later ingests."""
SUFFIXES = {".csv", ".msb", ".tsv", ".txt"}
MAX_FILE_BYTES = 256 * 1024**2
MAX_OVERLAP = 8
MIN_FRAME_RATE = 0.5

_ENDS = ("start", "end")
_UNITS = {"_s": ["time", "seconds", "(s)"], "_ms": ["time ms", "(ms)"], "_frame": [], "": []}
_COLUMNS = {end + unit: [end + other for other in others] for end in _ENDS for unit, others in _UNITS.items()}
_COLUMNS |= {
    "video": ["video id", "video name", "file", "file name"],
    "shot": ["shot id", "segment", "segment id"],
}


class ReferenceShots(NamedTuple):
    spans: Spans
    aliases: list[list[str]]
    """The names of each span, in lower case."""


class _NoHeader(UserError):
    pass


class ShotReference:
    """A file or a folder of them. Each is named after its video, or has a column that names the videos."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path).resolve()
        if not self.path.exists():
            raise UserError(f"The shot reference {self.path} does not exist. Name it with --shot-reference.")
        self._unread: dict[str, list[Path]] = {}
        for file in [self.path] if self.path.is_file() else sorted(self.path.rglob("[!.]*")):
            if file.is_file() and (file == self.path or file.suffix.lower() in SUFFIXES):
                self._unread.setdefault(_key(file.stem), []).append(file)
        if not self._unread:
            raise UserError(f"{self.path} holds no TSV or CSV file. Name the folder of the shot reference.")
        self._tables: dict[str, list[tuple[Path, pd.DataFrame]]] = {}

    def shots_of(self, video: Path) -> ReferenceShots | None:
        key = _key(video.name if video.suffix.lower() in VIDEO_SUFFIXES else video.stem)
        # A reference may have thousands of files, which are read only as needed.
        for file in self._unread.pop(key, []):
            self._read(file)
        if key not in self._tables:
            while self._unread:
                for file in self._unread.popitem()[1]:
                    with suppress(*([] if file == self.path else [_NoHeader])):
                        self._read(file)
        found = self._tables.get(key, [])
        shots = [_shots(file, table, video.stem) for file, table in found]
        for (file, _), own in zip(found, shots, strict=True):
            if own != shots[0]:
                raise UserError(f"{found[0][0]} and {file} give {video.name} different shots. Remove one.")
        return shots[0] if shots else None

    def _read(self, path: Path) -> None:
        for name, table in _tables(path):
            self._tables.setdefault(name, []).append((path, table))


def _key(name: str) -> str:
    """Without folders, a video's extension, or the leading zeros that a spreadsheet drops."""
    name = folded(name).rpartition("/")[2]
    stem, dot, suffix = name.rpartition(".")
    name = stem if dot + suffix in VIDEO_SUFFIXES else name
    return name.lstrip("0") if name.isdecimal() else name


def _tables(path: Path) -> Iterator[tuple[str, "pd.DataFrame"]]:
    """For each video, `start` and `end` in seconds or else `start_frame` and `end_frame`, and any `shot`."""
    from tracker.textfiles import TextFile, to_numbers

    file = TextFile(path, MAX_FILE_BYTES)
    headers = (
        file.find_header({end + unit: _COLUMNS[end + unit] for end in _ENDS}, _COLUMNS) for unit in _UNITS
    )
    header = next(filter(None, headers), None)
    if header is None:
        raise _NoHeader(f"{path} has no header row with starttime and endtime, or startframe and endframe.")
    table = file.table(header, _COLUMNS)
    units = [unit for unit in _UNITS if all(end + unit in table for end in _ENDS)]
    for name in (end + unit for unit in units for end in _ENDS):
        table[name] = to_numbers(table[name], path)
    unit = next((unit for unit in units if unit != "_frame"), "_frame")
    start, end = (table[end + unit] for end in _ENDS)
    if (wrong := ~((start >= 0) & (start <= end) & np.isfinite(end))).any():
        raise UserError(
            f"{path}, line {wrong.idxmax()}: a shot needs a start from 0 on, and an end after it."
        )
    if unit != "_frame":
        per_s = _units_per_s(path, table, unit)
        table = table.assign(start=(start / per_s).round(3), end=(end / per_s).round(3))
    else:
        table = table.drop(columns=list(_ENDS), errors="ignore")
    if "video" not in table:
        yield from [(_key(path.stem), table)] if len(table) else []
    elif (nameless := table["video"] == "").any():
        raise UserError(f"{path}, line {nameless.idxmax()}: the shot has no video. Name one.")
    else:
        keys = {name: _key(name) for name in table["video"].unique()}
        yield from table.groupby(table["video"].map(keys), sort=False)


def _units_per_s(path: Path, table: "pd.DataFrame", unit: str) -> int:
    """A heading may not say whether it means seconds or milliseconds, but frame numbers do."""
    if "start_frame" in table and "end_frame" in table and table["end_frame"].sum() > 0:
        return 1000 if table["end_frame"].sum() < MIN_FRAME_RATE * table["end" + unit].sum() else 1
    if not unit and len(table):
        raise UserError(
            f"{path}: start and end have no unit. Call them start_s and end_s, or start_ms and end_ms."
        )
    return 1000 if unit == "_ms" else 1


def _shots(path: Path, table: "pd.DataFrame", video_name: str) -> ReferenceShots:
    in_frames = "start" not in table
    columns = ["start_frame", "end_frame"] if in_frames else list(_ENDS)
    names = table["shot"].tolist() if "shot" in table else map(str, range(1, len(table) + 1))
    spans: dict[str, tuple[float, float]] = {}
    for line, name, (start, end) in zip(table.index, names, table[columns].to_numpy().tolist(), strict=True):
        alias = _alias(name, video_name)
        if alias is None:
            raise UserError(
                f"{path}, line {line}: {name!r} is no shot's number, nor a name such as shot12_3."
            )
        span = start, end + 1 if in_frames else max(end, round(start + 0.001, 3))
        if spans.setdefault(alias, span) != span:
            raise UserError(f"{path}, line {line}: {alias} is there twice, with different times. Remove one.")
    aliases: dict[tuple[float, float], list[str]] = {span: [] for span in sorted(spans.values())}
    for alias, span in spans.items():
        aliases[span].append(alias)
    ordered = list(aliases)
    if any(later[0] < span[1] for span, later in zip(ordered, ordered[MAX_OVERLAP:], strict=False)):
        raise UserError(f"{path}: a shot of {video_name} overlaps {MAX_OVERLAP} others. Check its times.")
    return ReferenceShots(Spans(ordered, in_frames), list(aliases.values()))


def _alias(name: str, video_name: str) -> str | None:
    if re.fullmatch(r"([^\W\d]|\S+_)\S*\d", name):
        return name.lower()
    with suppress(ValueError):
        if (number := float(name.replace(",", "."))).is_integer():
            return f"shot{video_name}_{number:.0f}".lower()
    return None
