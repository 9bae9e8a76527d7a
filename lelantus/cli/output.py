"""Results go to standard output; progress and messages go to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from lelantus.progress import Progress

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    table = Table(title=title and Text(title), title_justify="left", box=None, header_style="bold")
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    for row in rows:
        table.add_row(*(Text(f"{cell:.3f}" if isinstance(cell, float) else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; in a log, a line at each tenth of the way."""
    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    label = TextColumn("{task.description}", markup=False)
    with ProgressBar(
        *columns, label, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        logged_tenths = -1

        def report(fraction: float, message: str) -> None:
            nonlocal logged_tenths
            bar.update(task, completed=fraction, description=message)
            if not console.is_terminal and int(fraction * 10) > logged_tenths:
                logged_tenths = int(fraction * 10)
                say(f"{fraction:4.0%} {message}")

        yield report
