"""What the readers of runs, qrels and topics share."""

import csv
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from lelantus.errors import UserError
from tracker.textfiles import TextFile

MAX_BYTES = 256 * 1024**2
"""Of a run or of qrels: some five million lines."""


def open_trec_file(path: Path) -> TextFile:
    return TextFile(Path(path), MAX_BYTES)


def cells_by_line(file: TextFile, least: int) -> Iterator[tuple[int, list[str]]]:
    """Without empty lines or comments. Cells are parted by white space, or as a spreadsheet saves them."""
    for number, line in enumerate(file.lines(), start=1):
        line = line.replace("\ufeff", "").strip("\t\r\n ,;")
        if (cells := line.split()) and not line.startswith("#"):
            for separator in filter(line.__contains__, "\t;,"):
                parted = _parted(line, separator)
                # Only a shot's name, the third, can hold a space.
                if len(parted) >= least and all(len(cell.split()) == 1 for cell in parted[:2] + parted[3:]):
                    cells = parted
                    break
            yield number, cells


def _parted(line: str, separator: str) -> list[str]:
    is_quoted = '"' in line and len(line) < csv.field_size_limit() and "\0" not in line
    cells = next(csv.reader([line], delimiter=separator)) if is_quoted else line.split(separator)
    return [cell.strip() for cell in cells if cell.strip()]


def is_xml(file: TextFile) -> bool:
    return "".join(file.top).lstrip("\ufeff \t\r\n").startswith("<")


def parse_xml(file: TextFile, kind: str) -> Element:
    try:
        return ElementTree.fromstring(file.text().lstrip("\ufeff \t\r\n"))
    except (ParseError, DefusedXmlException) as error:
        raise UserError(f"{file.path} cannot be read as TRECVID's {kind} XML: {error}.") from None
