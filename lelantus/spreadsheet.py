"""CSV that is safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import TextIO

import pandas as pd

# The openings listed by OWASP's "CSV Injection" page. A signed number is only ever a number.
_FORMULA = re.compile(r"(?![+-](\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def write_csv(frame: pd.DataFrame, file: Path | TextIO, *, header: bool = True) -> None:
    """Write the columns, with an apostrophe before each text that a spreadsheet would run as a formula."""
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, frame.iloc[:, position].astype(object).map(as_text))
    headings = [as_text(str(name)) for name in frame.columns]
    safe.to_csv(file, index=False, header=header and headings, encoding="utf-8", lineterminator="\n")


def as_text(cell: object) -> object:
    """With an apostrophe in front, if it is text that a spreadsheet would run."""
    if not isinstance(cell, str):
        return cell
    # Before Python 3.13, the csv module leaves a lone carriage return unquoted, which would start a row.
    text = cell.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) else text
