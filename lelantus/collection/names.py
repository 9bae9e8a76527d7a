"""Finding a video by the name that a captions, label or qrels file gives it."""

import sqlite3
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from lelantus.errors import UserError


def folded(name: str) -> str:
    """The same however a system spells separators, case and accents."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


class Match(NamedTuple):
    video: int
    folders: int
    """How many of the name's folders the video's path ends with."""


def find_video(
    database: sqlite3.Connection, name: str, shots: int, preference: Callable[[str], int] = lambda path: 0
) -> Match | None:
    """By id, file name with or without its extension, or path. The longest matching path ending wins.

    Among equals, the caller's preference decides, then the exact spelling, then a file's newest content.
    """
    name = name.strip()
    by_id = database.execute("SELECT video FROM videos WHERE id = ? AND end_row <= ?", [name, shots])
    if found := by_id.fetchone():
        return Match(found[0], 0)
    *folders, last = PurePosixPath(folded(name)).parts or [""]
    query = "SELECT files.path, video, modified_ns FROM files JOIN videos USING (video)"
    query += " WHERE {} = ? AND end_row <= ?"
    files = database.execute(query.format("name"), [last, shots]).fetchall()
    files = files or database.execute(query.format("stem"), [last, shots]).fetchall()
    if not files:
        return None

    def fit(path: str, modified_ns: int | None) -> tuple[int, int, bool, bool]:
        pairs = zip(reversed(folded(path).split("/")[:-1]), reversed(folders), strict=False)
        shared = [*(ours == theirs for ours, theirs in pairs), False].index(False)
        return shared, preference(path) if len(files) > 1 else 0, path.endswith(name), modified_ns is not None

    fits = [fit(path, modified_ns) for path, _, modified_ns in files]
    best = max(fits)
    paths = {video: path for (path, video, _), own in zip(files, fits, strict=True) if own == best}
    if len(paths) > 1:
        first, second, *_ = paths.values()
        raise UserError(f"{name} could be {first} or {second}. Give more of its path.")
    return Match(next(iter(paths)), best[0])
