from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.output import say
from lelantus.errors import UserError


@study_app.command("run")
def run(
    path: Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.")],
    participant: Annotated[
        str | None, typer.Option(metavar="CODE", help="Start a new participant under this code.")
    ] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="CODE", help="Continue a participant who was interrupted.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Try the study, recording nothing.")] = False,
) -> None:
    """Run one participant, fullscreen, from consent to thanks.

    Without an option, a dialog asks who is next. Ctrl+Shift+E opens the experimenter's console.
    """
    from lelantus.study import Study
    from lelantus.study.run import Request, Run
    from lelantus.ui import system_libraries

    if resume is not None and (participant is not None or dry_run):
        raise UserError("--resume continues a real recording. Give it without --participant or --dry-run.")
    study, request = Study(path), None
    with study.lock():
        if resume is not None:
            request = Request(study.resume(resume).header.id, resume=True)
        elif participant is not None or dry_run:
            request = Request(participant, dry_run=dry_run)
            request.enrolment(study)
    system_libraries.require_for_windows()
    from lelantus.ui.application import application, run_until_closed
    from lelantus.ui.run import start_run

    application()
    runs: list[Run] = []
    dialog = start_run(study, None, request=request)
    dialog.started.connect(lambda window: runs.append(window.run))
    dialog.failed.connect(lambda message: say(f"lelantus: {message}"))
    run_until_closed()
    if not runs:
        raise UserError("No participant was run.")
    for message in runs[0].messages:
        say(message)
    name = "The dry run" if runs[0].sitting.request.dry_run else runs[0].enrolment.header.participant
    print(f"{name}: {runs[0].outcome or 'interrupted'}")
