from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.analyse import KindOption, open_for_command
from lelantus.cli.output import progress_bar, say


class Format(str, Enum):
    csv = "csv"
    bids = "bids"
    trec = "trec"
    annotations = "annotations"


@app.command()
def export(
    path: Annotated[
        Path, typer.Argument(metavar="STUDY_OR_RECORDING", help="A study's folder, or one recording.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="csv, bids, trec or annotations.")
    ] = Format.csv,
    kind: KindOption = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Include excluded trials, tutorials and every kind of data.")
    ] = False,
) -> None:
    """Write tidy CSV tables with every sample, a BIDS dataset, TREC runs, or the annotations.

    It replaces an earlier export in DIR, and never any other file.
    """
    from lelantus.results.exports import export

    with open_for_command(path, kind, everything) as results, progress_bar() as progress:
        files = export(results, format.value, out, progress)
        for note in results.notes:
            say(note)
    print(*files, sep="\n")
