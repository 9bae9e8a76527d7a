from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say

Analysers = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="all (the default), none, or some of these with commas: embedding, concepts, speech, "
        "screen-text, objects, faces, endings, regions.",
    ),
]


@app.command()
def understand(
    collection: Annotated[Path, typer.Argument(help="The collection's folder.")],
    analysers: Analysers = None,
    only_status: Annotated[bool, typer.Option("--status", help="Only show how far each has come.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make pictures, speech, on-screen text, objects and faces searchable.

    You can search while it runs. Stop it whenever you like, and run it again to go on.
    """
    from lelantus.collection import Collection
    from lelantus.collection import analysers as steps

    report = steps.Report()
    if not only_status:
        with progress_bar() as progress:
            report = steps.understand(collection, analysers, progress)
    with Collection(collection) as opened:
        states = steps.status(opened)
    if as_json:
        print_json([state._asdict() for state in states])
    else:
        rows = [(s.name, f"{s.done:,} of {s.total:,}", s.model or "", s.gain) for s in states]
        print_table(["analyser", "shots", "model", "what it gives"], rows)
    if only_status:
        report.unavailable = {s.name: s.missing for s in states if s.missing and s.done < s.total}
    for problem in report.problems():
        say(problem)
    if not only_status and (report.failures or (report.unavailable and (analysers or not report.analysed))):
        raise typer.Exit(1)
