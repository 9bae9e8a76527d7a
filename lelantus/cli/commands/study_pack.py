from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.commands.analyse import open_for_command
from lelantus.cli.output import progress_bar, say


@study_app.command()
def pack(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    destination: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    all_keyframes: Annotated[
        bool, typer.Option("--all-keyframes", help="Also those that were never shown, ranked or judged.")
    ] = False,
) -> None:
    """Copy a study with its keyframes into one folder that opens on any machine. The videos stay behind."""
    with open_for_command(study) as results, progress_bar() as progress:
        results.pack(destination, all_keyframes, progress)
    print(destination)
    say("The copy holds participants' gaze, and a later withdrawal does not reach it.")
