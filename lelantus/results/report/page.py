"""The parts of a page, and the one HTML file that holds them all."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any, NamedTuple

import pandas as pd

from lelantus.progress import Progress
from lelantus.results.report.chart import Chart

MISSING = "–"
Format = Callable[[Any], str]


def decimals(places: int, scale: float = 1.0) -> Format:
    return lambda value: f"{round(value * scale, places) + 0:,.{places}f}".replace("-", "−")


def share(places: int = 0) -> Format:
    return lambda value: MISSING if pd.isna(value) else f"{value:.{places}%}"


def intervals(low: pd.Series, high: pd.Series, format: Format) -> pd.Series:
    ends = zip(low, high, strict=True)
    return pd.Series(
        [None if pd.isna(a) else f"{format(a)} to {format(b)}" for a, b in ends], low.index, object
    )


def estimate(value: float, low: float, high: float, format: Format) -> str | None:
    """Where it must, it breaks before its interval and not within it."""
    if pd.isna(value):
        return None
    interval = f"({format(low)}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{format(high)})"
    return format(value) if pd.isna(low) else f"{format(value)} {interval}"


class Heading(NamedTuple):
    title: str
    format: Format = str


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    frame: pd.DataFrame
    headings: dict[str, Heading]
    """The columns to show."""
    note: str = ""
    folded: bool = False

    @property
    def numeric(self) -> list[bool]:
        return [self.frame[name].dtype.kind in "iuf" for name in self.headings]

    def rows(self) -> Iterator[list[str]]:
        for row in self.frame[list(self.headings)].itertuples(index=False):
            cells = zip(self.headings.values(), row, strict=True)
            yield [MISSING if pd.isna(value) else heading.format(value) for heading, value in cells]


def text_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    frame = pd.DataFrame(rows, columns=list(headings), dtype=object)
    return Table(title, frame, {heading: Heading(heading) for heading in headings})


class Blank(str):
    """What only the lab can fill in."""

    def __str__(self) -> str:
        return f"[lab to fill in: {super().__str__()}]"


class Paragraph(NamedTuple):
    parts: Sequence[str]

    @property
    def text(self) -> str:
        return "".join(map(str, self.parts))

    def marked(self) -> list[tuple[str, bool]]:
        """Each part, and whether it is a blank."""
        return [(str(part), isinstance(part, Blank)) for part in self.parts]


class Notes(NamedTuple):
    lines: Sequence[str]


class Strip(NamedTuple):
    """A row of keyframes."""

    title: str
    pictures: Sequence[tuple[bytes, str]]
    """JPEG and caption."""


Block = Chart | Table | Paragraph | Notes | Strip


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


@dataclass
class Page:
    title: str
    subtitle: str
    warning: str = ""
    figures: list[tuple[str, str]] = field(default_factory=list)
    """The headline numbers, with their captions."""
    sections: list[Section] = field(default_factory=list)

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]

    def html(self, progress: Progress) -> str:
        """With every picture inside it. It runs no script, and fetches nothing."""
        from jinja2 import Environment, StrictUndefined

        charts, drawings = self.charts, {}
        for done, chart in enumerate(charts):
            progress(done / len(charts), f"Drawing: {chart.title}")
            drawings[chart.name] = chart.render("svg")
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
        environment.filters["kind"] = lambda block: type(block).__name__
        template = files("lelantus_assets").joinpath("report.html").read_text(encoding="utf-8")
        return environment.from_string(template).render(page=self, drawings=drawings)
