"""What the readers of runs, qrels and topics share."""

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


def cells_by_line(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    """Parted by white space, and without empty lines or comments."""
    for number, line in enumerate(file.lines(), start=1):
        cells = line.replace("\ufeff", "").split()
        if cells and not cells[0].startswith("#"):
            yield number, cells


def is_xml(file: TextFile) -> bool:
    return "".join(file.top).lstrip("\ufeff \t\r\n").startswith("<")


def parse_xml(file: TextFile, kind: str) -> Element:
    try:
        return ElementTree.fromstring(file.text().lstrip("\ufeff \t\r\n"))
    except (ParseError, DefusedXmlException) as error:
        raise UserError(f"{file.path} cannot be read as TRECVID's {kind} XML: {error}.") from None
