from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.output import say


@study_app.command()
def withdraw(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    participant: Annotated[str, typer.Argument(help="Their code, or their recording's id.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a participant's recording, its backups and all that was derived or published from it."""
    from lelantus.results import withdrawal
    from lelantus.study import Study

    opened = Study(study)
    recording_id = withdrawal.find_recording(opened, participant)
    if not yes:
        question = f"Delete everything of {participant} (recording {recording_id})? This cannot be undone."
        typer.confirm(question, abort=True, err=True)
    was_published = withdrawal.withdraw(opened, recording_id)
    print(f"Withdrew {participant} (recording {recording_id}).")
    if was_published:
        say("The study's published annotations were erased. Analyse it again to publish without them.")
    say("Exports and packed copies are not reached: delete them, or export again.")
