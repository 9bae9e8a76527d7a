from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import say

models_app = typer.Typer(help="Prepare the models for a machine with no network.", no_args_is_help=True)
app.add_typer(models_app, name="models")


@models_app.command()
def fetch(folder: Annotated[Path, typer.Argument(help="The folder to fill.")]) -> None:
    """Gather the sentence model and WordNet into a folder to carry to an offline machine."""
    from analysis import resources

    say("Fetching the sentence model and WordNet (about 35 MB)…")
    print(*resources.fetch(folder), sep="\n")
    say(f"Copy {folder} to the other machine, and set LELANTUS_MODELS to it there.")
