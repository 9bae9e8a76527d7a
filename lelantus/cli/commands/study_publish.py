from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.commands.analyse import KindOption, open_for_command


@study_app.command()
def publish(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take this study's annotations back.")] = False,
    kind: KindOption = None,
    not_real: Annotated[
        bool, typer.Option("--not-real", help="Publish even from simulated, mouse or replayed gaze.")
    ] = False,
) -> None:
    """Put the latest analysis's annotations in the collection, so that text search finds them.

    Rejected annotations never go. Studies that have begun go on searching the collection as they pinned it.
    """
    with open_for_command(study, kind) as results:
        collection = results.corpus.collection_path
        if undo:
            print(f"Took {results.unpublish()} annotations back from {collection}.")
        else:
            print(f"Published {results.publish(not_real=not_real)} annotations to {collection}.")
