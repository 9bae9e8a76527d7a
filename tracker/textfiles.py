"""Text and tables, as people save them. The one place that reads either, for the application too."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import chardet
import numpy as np

from tracker.errors import TrackerError, abridged

if TYPE_CHECKING:  # Reading a study's file, or subtitles, need not wait for it.
    import pandas as pd

MAX_TEXT_BYTES = 1024**3
MAX_LINES = 20_000_000
MAX_ROWS = 5_000_000
"""Of a table that is held as text."""
MAX_PADDED_CELLS = 20_000_000
"""Short rows are filled up, so a small file with a very wide header could take any amount of memory."""
MAX_TITLE_LINES = 100
MIN_TELLING_BYTES = 3
SEPARATORS = ",;\t|"
MISSING = frozenset(["", "nan", "na", "n/a", "#n/a", "null", "none", ".", "-"])

Columns = Mapping[str, Sequence[str]]
"""For each column, its name and the other headings that it may have. A final * stands for any ending."""


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    headings: list[str]
    names: list[str]
    """The headings, with the proper name for each column that was asked for."""


def refuse_larger(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise TrackerError(f"{path} is larger than the limit of {max_bytes // 1024**2:,} MB. Split it.")


def _telling_part(data: bytes) -> bytes:
    """Among many lines of English, one of Russian or Polish would be taken for Western accents."""
    lines = b"" if b"\0" in data else b"".join(line for line in io.BytesIO(data) if not line.isascii())
    return lines if len(lines.translate(None, bytes(range(128)))) >= MIN_TELLING_BYTES else data


class TextFile:
    """A file that is read and recognised once, however often it is searched."""

    def __init__(self, path: Path, max_bytes: int = MAX_TEXT_BYTES) -> None:
        refuse_larger(path, max_bytes)
        self.path, self._data = path, path.read_bytes()
        self._line_count = max(map(self._data.count, (b"\n", b"\r")))
        if self._line_count > MAX_LINES:
            raise TrackerError(f"{path} has more lines than the limit of {MAX_LINES:,}. Split it.")
        encoding = chardet.detect(
            _telling_part(self._data),
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=len(self._data) + 1,
            prefer_superset=True,
        )["encoding"]
        if encoding is None:
            raise TrackerError(f"{path} is not a text file. Save it as CSV or plain text.")
        self._encoding = encoding
        self.top = [line[: csv.field_size_limit()] for line in islice(self.lines(), MAX_TITLE_LINES)]

    def text(self) -> str:
        return self._data.decode(self._encoding, errors="replace")

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), self._encoding, errors="replace")

    def find_header(self, required: Columns, optional: Columns | None = None) -> Header | None:
        """The first line that holds the required columns, whatever its separator or letter case."""
        spellings = {
            _plain(spelling): name
            for name, others in {**(optional or {}), **required}.items()
            for spelling in (name, *others)
        }
        declared = re.fullmatch(r'"?sep=([!#-~ \t])"?\n', self.top[0], re.IGNORECASE) if self.top else None
        needed = [
            [spelling.rstrip("*") for spelling in spellings if spellings[spelling] == name]
            for name in required
        ]
        for number, line in enumerate(self.top, start=1):
            # Far quicker than splitting a wide line into cells. Python 3.10's csv also fails on a NUL.
            plain = _plain(line)
            if "\0" in line or not all(any(map(plain.__contains__, each)) for each in needed):
                continue
            present = sorted(filter(line.__contains__, SEPARATORS), key=line.count, reverse=True)
            for separator in [declared[1]] if declared else present or [","]:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                headings = [cell.strip() for cell in cells]
                names = _proper_names(headings, spellings)
                if set(required) <= set(names):
                    return Header(number, separator, headings, names)
        return None

    def table(
        self, header: Header, wanted: Collection[str] | None = None, max_rows: int = MAX_ROWS
    ) -> pd.DataFrame:
        """The wanted columns, or all, as text, indexed by line number. No empty rows, or headers again."""
        import pandas as pd

        positions = self._positions(header, wanted)
        width, pick = len(header.names), itemgetter(*positions.values(), 0)
        lines = islice(self.lines(), header.line, None)
        reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
        rows, numbers = [], []
        try:
            for row in reader:
                if len(row) != width:
                    row = _fit(row, width, header.separator)
                if "".join(row).strip() and (width == 1 or not _repeats(row, header.headings)):
                    rows.append(pick(row))
                    numbers.append(header.line + reader.line_num)
                    if len(rows) > max_rows:
                        raise TrackerError(
                            f"{self.path} has more rows than the limit of {max_rows:,}. Split it."
                        )
        except csv.Error as error:
            raise TrackerError(f"{self.path}, line {header.line + reader.line_num}: {error}.") from error
        columns = {name: [row[at].strip() for row in rows] for at, name in enumerate(positions)}
        table = pd.DataFrame(columns, index=np.array(numbers, dtype=int), dtype=str)
        table.attrs["separator"] = header.separator
        return table

    def measurements(self, header: Header, numbers: Collection[str], text: Collection[str]) -> pd.DataFrame:
        """Those of these columns that are there, with `numbers` as floats. Quick on millions of rows."""
        positions = self._positions(header, [*numbers, *text])
        first_rows = csv.reader(self.top[header.line :], delimiter=header.separator)
        number_positions = {positions[name] for name in numbers if name in positions}
        # pandas reads a clean file many times quicker, but guesses no local spelling and names no line.
        mark = None
        with suppress(ValueError, IndexError, csv.Error):
            cells = [cell for row in first_rows for at, cell in enumerate(row) if at in number_positions]
            mark = _proven_mark("\n".join(cells))
            if mark or header.separator != ";":
                return self._read_clean(header, positions, numbers, mark or ".")
        table = self.table(header, positions, MAX_LINES)
        table.attrs["decimal_mark"] = mark
        for name, at in positions.items():
            if name in numbers:
                table[name] = to_numbers(table[name].rename(header.headings[at]), self.path)
        return table

    def _read_clean(
        self, header: Header, positions: dict[str, int], numbers: Collection[str], mark: str
    ) -> pd.DataFrame:
        import pandas as pd

        table = pd.read_csv(
            self.lines(),
            sep=header.separator,
            decimal=mark,
            skiprows=header.line,
            names=range(len(header.names)),
            # Only with all columns does pandas notice the extra cells that unquoted decimal commas make.
            usecols=None if header.separator == "," else list(positions.values()),
            dtype=dict.fromkeys(range(len(header.names)), object)
            | {at: float for name, at in positions.items() if name in numbers},
            skip_blank_lines=False,
            keep_default_na=False,
            na_values={at: ["", "NaN", "nan", "NA"] for name, at in positions.items() if name in numbers},
        )
        if not table.index.equals(pd.RangeIndex(len(table))):
            raise ValueError("more cells than headings")
        table = table[list(positions.values())].set_axis(list(positions), axis=1)
        table.index += header.line + 1
        for name in positions.keys() - set(numbers):
            cells = table[name].fillna("")
            table[name] = cells.map({cell: cell.strip() for cell in cells.unique()})
        return table

    def _positions(self, header: Header, wanted: Collection[str] | None) -> dict[str, int]:
        # Every cell that is really there takes at least a byte.
        if len(header.names) * self._line_count > max(MAX_PADDED_CELLS, 4 * len(self._data)):
            raise TrackerError(
                f"{self.path}, line {header.line}: the header has {len(header.names):,} columns, far more "
                "than the rows have. Delete the empty columns and rows."
            )
        positions: dict[str, int] = {}
        for at, name in enumerate(header.names):
            if name and (wanted is None or name in wanted) and positions.setdefault(name, at) != at:
                raise TrackerError(
                    f"{self.path}, line {header.line}: two columns are both {abridged(name)!r}. Rename one."
                )
        return positions


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    return TextFile(path, max_bytes).text()


def read_table(
    path: Path,
    required: Columns,
    optional: Columns | None = None,
    max_bytes: int = MAX_TEXT_BYTES,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Every column as text, indexed by line number. The named columns get their proper names."""
    file = TextFile(path, max_bytes)
    header = file.find_header(required, optional)
    if header is None:
        raise TrackerError(f"{path} has no header row with the columns {', '.join(required)}. Add one.")
    return file.table(header, max_rows=max_rows)


def to_numbers(column: pd.Series, path: Path) -> pd.Series:
    """A column of `read_table` as floats, whatever its decimal mark or grouping. Empty cells are NaN."""
    import pandas as pd

    codes, uniques = pd.factorize(column.fillna(""))
    cells = [cell.strip() for cell in uniques.tolist()]

    def refusal(cell: str, reason: str) -> TrackerError:
        line = column.index[np.argmax(codes == cells.index(cell))]
        return TrackerError(f"{path}, line {line}: {column.name} is {abridged(cell)!r}, which {reason}.")

    mark, doubtful = _decimal_mark(
        "\n".join(cells), column.attrs.get("decimal_mark"), column.attrs.get("separator") == ";"
    )
    if doubtful:
        raise refusal(
            doubtful, "may be a decimal or thousands. Save the numbers without thousands separators"
        )
    grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([^\w{mark}+-]\d{{3}})+([{mark}]\d*)?")
    values = np.full(len(cells), np.nan)
    for at, cell in enumerate(cells):
        text = cell.replace("−", "-")
        if not text.replace(mark, "").isdigit() and grouped.fullmatch(text):
            text = re.sub(rf"[^\d{mark}-]", "", text)
        try:
            values[at] = float(text.replace(",", "."))
        except ValueError:
            if text.lower() not in MISSING:
                raise refusal(cell, "is not a number") from None
    return pd.Series(values[codes], index=column.index, name=column.name)


def _proven_mark(cells: str) -> str | None:
    """The decimal mark of these cells, one a line, if a cell such as 0,998 or 1,000,002 shows it."""
    for mark, other in (".,", ",."):
        not_grouping = (
            rf"[{mark}](?:\d{{0,2}}|\d{{4,}})(?!\d)|(?:^-?0?|\d{{4}}|[^\d\n{mark}-]\d{{3}})[{mark}]"
        )
        if mark in cells and re.search(not_grouping, cells, re.MULTILINE):
            return mark
        if other in cells and re.search(rf"[{other}]\d{{3}}[{other}]", cells):
            return mark
    return None


def _decimal_mark(cells: str, in_other_columns: str | None, point_may_group: bool) -> tuple[str, str | None]:
    """The decimal mark, and a cell such as 1,002 if its meaning is in doubt."""
    if proven := _proven_mark(cells) or in_other_columns:
        return proven, None
    mark = "," if "," in cells else "."
    marked = re.search(rf"^.*[{mark}]\d{{3}}$", cells, re.MULTILINE)
    # Beside 998 it may well be thousands. Beside 1998 it cannot be.
    if marked and (mark == "," or point_may_group):
        whole = re.findall(r"^-?(\d+)$", cells, re.MULTILINE)
        if max(map(len, whole), default=0) < 4 and any(map(int, whole)):
            return mark, marked[0]
    return mark, None


def _plain(heading: str) -> str:
    return "".join(heading.replace("_", "").replace("-", "").split()).casefold()


def _proper_names(headings: list[str], spellings: dict[str, str]) -> list[str]:
    """Where several headings spell one column, the earliest spelling wins and the others stay as they are."""
    beginnings = [spelling for spelling in spellings if spelling.endswith("*")]
    plain = [
        next((beginning for beginning in beginnings if text.startswith(beginning[:-1])), text)
        for text in map(_plain, headings)
    ]
    winners = {name: spelling for spelling, name in reversed(spellings.items()) if spelling in plain}
    names = {spelling: name for name, spelling in winners.items()}
    return [names.get(spelling, heading) for spelling, heading in zip(plain, headings, strict=True)]


def _fit(row: list[str], width: int, separator: str) -> list[str]:
    if width == 1:
        return [separator.join(cell.strip() for cell in row)]
    if "".join(row[width:]).strip():
        raise csv.Error(f"it has more cells than the header; quote text that holds {separator!r}")
    return (row + [""] * width)[:width]


def _repeats(row: list[str], headings: list[str]) -> bool:
    """Files that were joined hold their header again, perhaps after a byte-order mark."""
    return row[1].strip() == headings[1] and [cell.strip(" \ufeff") for cell in row] == headings
