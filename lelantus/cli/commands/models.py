from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.understand import Analysers
from lelantus.cli.output import say

models_app = typer.Typer(help="Prepare the models for a machine with no network.", no_args_is_help=True)
app.add_typer(models_app, name="models")


@models_app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(help="The folder to fill.")], analysers: Analysers = None
) -> None:
    """Gather the models and WordNet into a folder to carry to an offline machine.

    It takes about 2 GB, or 35 MB with --analysers none. This machine does not need the models extra.
    """
    from analysis import resources
    from lelantus.collection.analysers.run import analyser, chosen

    models = [model for name in chosen(analysers or "all") for model in analyser(name).models]
    parts = {"WordNet": (partial(resources.fetch_wordnet, folder), False)}
    for model in [resources.SENTENCE_MODEL, *models]:
        parts[model.name()] = partial(model.fetch, folder), model.optional
    lacking = []
    for name, (gather, optional) in parts.items():
        say(f"Fetching {name}…")
        try:
            print(gather())
        except resources.MissingResource as error:
            cause = " ".join(str(error.__cause__ or error).splitlines()[:1])
            say(f"{name} could not be fetched{', but is optional' if optional else ''}: {cause}")
            lacking += [] if optional else [name]
    if lacking:
        raise resources.MissingResource(
            f"{folder} still lacks {', '.join(lacking)}. Check the network, and run this again."
        )
    say(f"Copy {folder} to the other machine, and set LELANTUS_MODELS to it there.")
