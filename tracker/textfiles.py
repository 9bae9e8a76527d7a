"""Text and tables, as people save them. The one place that reads either, for the application too."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice
from operator import itemgetter
from pathlib import Path

import chardet
import numpy as np
import pandas as pd

from tracker.errors import TrackerError

MAX_TEXT_BYTES = 1024**3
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


def _telling_part(data: bytes) -> bytes:
    """Among many lines of English, one of Russian or Polish would be taken for Western accents."""
    lines = b"" if b"\0" in data else b"".join(filterfalse(bytes.isascii, io.BytesIO(data)))
    return lines if len(lines.translate(None, bytes(range(128)))) >= MIN_TELLING_BYTES else data


class TextFile:
    """A file that is read and recognised once, however often it is searched."""

    def __init__(self, path: Path, max_bytes: int = MAX_TEXT_BYTES) -> None:
        if path.stat().st_size > max_bytes:
            raise TrackerError(f"{path} is larger than the limit of {max_bytes // 1024**2} MB. Split it.")
        self.path, self._data = path, path.read_bytes()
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
        declared = re.fullmatch(r'"?sep=([^"\n])"?\n', self.top[0], re.IGNORECASE) if self.top else None
        for number, line in enumerate(self.top, start=1):
            present = sorted(filter(line.__contains__, SEPARATORS), key=line.count, reverse=True)
            for separator in [declared[1]] if declared else present or [","]:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                headings = [cell.strip() for cell in cells]
                names = _proper_names(headings, spellings)
                if set(required) <= set(names):
                    return Header(number, separator, headings, names)
        return None

    def table(self, header: Header, wanted: Collection[str] | None = None) -> pd.DataFrame:
        """The wanted columns, or all, as text, indexed by line number. No empty rows, or headers again."""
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
        table = self.table(header, positions)
        table.attrs["decimal_mark"] = mark
        for name, at in positions.items():
            if name in numbers:
                table[name] = to_numbers(table[name].rename(header.headings[at]), self.path)
        return table

    def _read_clean(
        self, header: Header, positions: dict[str, int], numbers: Collection[str], mark: str
    ) -> pd.DataFrame:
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
        positions: dict[str, int] = {}
        for at, name in enumerate(header.names):
            if name and (wanted is None or name in wanted) and positions.setdefault(name, at) != at:
                raise TrackerError(
                    f"{self.path}, line {header.line}: two columns are both {name!r}. Rename one."
                )
        return positions


def read_text(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    return TextFile(path, max_bytes).text()


def read_table(path: Path, required: Columns, optional: Columns | None = None) -> pd.DataFrame:
    """Every column as text, indexed by line number. The named columns get their proper names."""
    file = TextFile(path)
    header = file.find_header(required, optional)
    if header is None:
        raise TrackerError(f"{path} has no header row with the columns {', '.join(required)}. Add one.")
    return file.table(header)


def to_numbers(column: pd.Series, path: Path) -> pd.Series:
    """A column of `read_table` as floats, whatever its decimal mark or grouping. Empty cells are NaN."""
    codes, uniques = pd.factorize(column.fillna(""))
    cells = [cell.strip() for cell in uniques.tolist()]

    def refusal(cell: str, reason: str) -> TrackerError:
        line = column.index[np.argmax(codes == cells.index(cell))]
        return TrackerError(f"{path}, line {line}: {column.name} is {cell!r}, which {reason}.")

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
        if any(map(int, whole)) and max(map(len, whole)) < 4:
            return mark, marked[0]
    return mark, None


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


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
