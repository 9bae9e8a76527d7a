from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import progress_bar, say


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
) -> None:
    """Add videos and images to a collection.

    Run it again to resume, to add files, subtitles or captions, or to relink videos that have moved.
    """
    from lelantus.collection.ingest import ingest as run

    with progress_bar() as progress:
        report = run(paths, collection, captions=captions, max_shot_s=max_shot_s, progress=progress)
    for problem in report.problems():
        say(problem)
    counts = {
        "added": len(report.added),
        "already there": len(report.skipped) - len(report.relinked),
        "relinked": len(report.relinked),
        "given new text": report.texts_changed,
        "left out": len(report.failures),
    }
    summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "none changed"
    print(f"Files: {summary}. Shots in {collection}: {report.shots}.")
    if report.failures and not (report.added or report.skipped):
        raise typer.Exit(1)
