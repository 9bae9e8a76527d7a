"""Tables as delimited text, fast enough for millions of samples.

Numbers go through pydantic's JSON writer, which gives the shortest exact digits far faster than pandas.
Text goes through `write_csv`, once for each different value.
"""

import csv
import io
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic_core import to_json

from lelantus.results.raw import Part
from lelantus.spreadsheet import write_csv

CHUNK_ROWS = 5000


def safe_rows(table: pd.DataFrame) -> list[list[str]]:
    """The headings and then the rows, with no cell that a spreadsheet would run."""
    text = io.StringIO()
    write_csv(table, text)
    csv.field_size_limit(max(csv.field_size_limit(), text.tell()))
    return list(csv.reader(io.StringIO(text.getvalue())))


def number_lines(columns: Sequence[NDArray[np.float64]], missing: bytes = b"") -> Iterator[bytes]:
    """Chunks of comma-separated lines, each without its last line break."""
    for start in range(0, len(columns[0]), CHUNK_ROWS):
        rows = np.column_stack([column[start : start + CHUNK_ROWS] for column in columns])
        text = bytearray(to_json(rows.ravel().tolist(), inf_nan_mode="null")[1:-1])
        characters = np.frombuffer(text, np.uint8)
        characters[np.flatnonzero(characters == ord(","))[len(columns) - 1 :: len(columns)]] = ord("\n")
        yield bytes(text).replace(b"null", missing)


def table_chunks(table: pd.DataFrame) -> Iterator[bytes]:
    """The same cells as `write_csv` gives, with the headings."""
    yield heading_line(list(table))
    yield from _joined_lines([_column_cells(table[name]) for name in table])


def part_chunks(part: Part) -> Iterator[bytes]:
    labels = _cells(part.labels, part.label_rows)
    numbers = (chunk.split(b"\n") for chunk in number_lines(list(part.numbers.values())))
    return _joined_lines([labels, numbers])


def heading_line(names: Sequence[str]) -> bytes:
    return _line(safe_rows(pd.DataFrame(columns=names))[0]) + b"\n"


def _column_cells(column: pd.Series) -> Iterator[list[bytes]]:
    if column.dtype == float:
        return (chunk.split(b"\n") for chunk in number_lines([column.to_numpy()]))
    rows, values = pd.factorize(column, use_na_sentinel=False)
    return _cells(pd.DataFrame({"value": values}), rows)


def _cells(labels: pd.DataFrame, rows: NDArray[np.intp]) -> Iterator[list[bytes]]:
    lines = np.array([_line(row) for row in safe_rows(labels)[1:]], dtype=object)
    for start in range(0, len(rows), CHUNK_ROWS):
        yield lines[rows[start : start + CHUNK_ROWS]].tolist()


def _line(cells: list[str]) -> bytes:
    quoted = ('"' + cell.replace('"', '""') + '"' if set(cell) & set(',"\n') else cell for cell in cells)
    return ",".join(quoted).encode()


def _joined_lines(columns: Sequence[Iterator[list[bytes]]]) -> Iterator[bytes]:
    for chunks in zip(*columns, strict=True):
        yield b"\n".join(map(b",".join, zip(*chunks, strict=True))) + b"\n"
