"""Text and tables, as people save them. The one place that reads either, for the application too."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd

from tracker.errors import TrackerError

MAX_TEXT_BYTES = 1024**3
MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"

Columns = Mapping[str, Sequence[str]]
"""For each column, its name and the other headings that it may have."""


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    if path.stat().st_size > max_bytes:
        raise TrackerError(f"{path} is larger than the limit of {max_bytes // 1024**2} MB. Split it.")
    data = path.read_bytes()
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise TrackerError(f"{path} is not a text file. Save it as CSV or plain text.")
    return data.decode(encoding)


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> pd.DataFrame:
    """Every column as text, indexed by line number. The named columns get their proper names.

    The header is the first line that holds the required columns, whatever its separator or letter case.
    """
    lines = io.StringIO(read_text(path), newline=None)
    spellings = {
        _plain(spelling): name
        for name, others in {**(optional or {}), **required}.items()
        for spelling in (name, *others)
    }
    for header_line, line in enumerate(islice(lines, MAX_TITLE_LINES), start=1):
        separator = max(SEPARATORS, key=line.count)
        headings = [cell.strip() for cell in _split(line, separator)]
        header = [spellings.get(_plain(heading), heading) for heading in headings]
        if set(required) <= set(header):
            # A heading that already has the proper name wins over another spelling of it.
            exact = {_plain(heading) for heading in headings}
            header = [
                heading if _plain(name) in exact and _plain(heading) != _plain(name) else name
                for heading, name in zip(headings, header, strict=True)
            ]
            return _read_rows(path, lines, separator, header, header_line)
    raise TrackerError(f"{path} has no header row with the columns {', '.join(required)}. Add one.")


def to_numbers(column: pd.Series, path: Path) -> pd.Series:
    """A column of `read_table` as floats, with decimal points or commas. Empty cells become NaN."""
    text = column.str.strip().str.replace(",", ".", regex=False)
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    unread = text[numbers.isna()]
    wrong = unread[~unread.str.lower().isin(["", "nan", "na", "n/a", "null", "."])]
    if len(wrong):
        line = wrong.index[0]
        raise TrackerError(f"{path}, line {line}: {column.name} is {column[line]!r}, which is not a number.")
    return numbers


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])


def _read_rows(
    path: Path, lines: io.StringIO, separator: str, header: list[str], header_line: int
) -> pd.DataFrame:
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        repeated = next(name for name in named if named.count(name) > 1)
        raise TrackerError(f"{path}, line {header_line}: two columns are both {repeated!r}. Rename one.")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: dict[int, list[str]] = {}
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if len(header) == 1:
                cells = [separator.join(cells)]
            if any(cells[len(header) :]):
                raise csv.Error(f"it has more cells than the header; quote text that holds {separator!r}")
            if any(cells):
                rows[header_line + reader.line_num] = (cells + [""] * len(header))[: len(header)]
    except csv.Error as error:
        raise TrackerError(f"{path}, line {header_line + reader.line_num}: {error}.") from error
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=str)[named]
