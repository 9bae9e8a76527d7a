"""Finding a video by the name that a captions, label or qrels file gives it."""

import sqlite3
import unicodedata
from pathlib import Path, PurePosixPath

from lelantus.errors import UserError


def folded(name: str) -> str:
    """The same however a system spells separators, case and accents."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


def find_video(database: sqlite3.Connection, name: str, shots: int, near: Path | None = None) -> int | None:
    """By id, file name with or without its extension, or path. The longest matching path ending wins.

    Among equals, those under the folder `near` win, then the exact spelling, then a file's newest content.
    """
    name = name.strip()
    by_id = database.execute("SELECT video FROM videos WHERE id = ? AND end_row <= ?", [name, shots])
    if found := by_id.fetchone():
        return found[0]
    *folders, last = PurePosixPath(folded(name)).parts or [""]
    query = "SELECT files.path, video, modified_ns FROM files JOIN videos USING (video)"
    query += " WHERE {} = ? AND end_row <= ?"
    files = database.execute(query.format("name"), [last, shots]).fetchall()
    files = files or database.execute(query.format("stem"), [last, shots]).fetchall()
    if len(files) < 2:
        return files[0][1] if files else None

    def fit(path: str, modified_ns: int | None) -> tuple[int, bool, bool, bool]:
        pairs = zip(reversed(PurePosixPath(folded(path)).parts[:-1]), reversed(folders), strict=False)
        shared = [*(ours == theirs for ours, theirs in pairs), False].index(False)
        is_near = near is not None and Path(path).is_relative_to(near)
        return shared, is_near, path.endswith(name), modified_ns is not None

    best = max(fit(path, modified_ns) for path, _, modified_ns in files)
    paths = {video: path for path, video, modified_ns in files if fit(path, modified_ns) == best}
    if len(paths) > 1:
        first, second, *_ = paths.values()
        raise UserError(f"{name} could be {first} or {second}. Give more of its path.")
    return next(iter(paths))
