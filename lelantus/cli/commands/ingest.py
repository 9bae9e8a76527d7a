from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.understand import Analysers
from lelantus.cli.output import progress_bar, say

Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers, and not on this machine."),
]


@app.command()
def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Videos, images and folders of them.")
    ],
    collection: Annotated[Path, typer.Option(metavar="DIR", help="The collection to make or add to.")],
    captions: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Descriptions, in the columns file and caption.")
    ] = None,
    max_shot_s: Annotated[float, typer.Option(help="Split shots that last longer than this.")] = 20,
    shot_reference: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="Take the shots from this master shot reference: a table, or a folder of them.",
        ),
    ] = None,
    analysers: Analysers = None,
    scheduler: Scheduler = None,
) -> None:
    """Add videos and images to a collection, and then analyse them with the models that are installed.

    Run it again to resume, to add files, subtitles or captions, or to relink videos that have moved.
    """
    from lelantus.collection.analysers.run import chosen, understand
    from lelantus.collection.files import describe_missing
    from lelantus.collection.ingest import ingest as run

    chosen(analysers)  # A wrong name is refused now, and not after hours of decoding.
    with progress_bar() as progress:
        report = run(
            paths,
            collection,
            captions=captions,
            max_shot_s=max_shot_s,
            shot_reference=shot_reference,
            scheduler=scheduler,
            progress=progress,
        )
    for problem in report.problems():
        say(problem)
    if report.missing:
        say(describe_missing(report.missing))
    counts = {
        "added": len(report.added),
        "already there": len(report.skipped) - len(report.relinked),
        "relinked": len(report.relinked),
        "given new text": report.texts_changed,
        "left out": len(report.failures),
    }
    summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "none changed"
    print(f"Files: {summary}. Shots in {collection}: {report.shots}.", flush=True)
    if report.failures and not (report.added or report.skipped):
        raise typer.Exit(1)
    with progress_bar() as progress:
        understood = understand(collection, analysers, progress)
    for problem in understood.problems():
        say(problem)
    # The models are a gain and not a need, unless they were asked for.
    if analysers and (understood.failures or understood.unavailable):
        raise typer.Exit(1)
