from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.analyse import print_findings
from lelantus.cli.output import progress_bar, say


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where to build it.")] = Path("lelantus-demo"),
    no_window: Annotated[bool, typer.Option("--no-window", help="Only print the results.")] = False,
) -> None:
    """Draw a small collection, simulate eight participants, analyse them, and open the application."""
    from lelantus.demo.build import build_and_analyse
    from lelantus.errors import UserError
    from lelantus.ui.system_libraries import require_for_windows

    with progress_bar() as progress:
        results, findings = build_and_analyse(folder, progress)
    with results:
        print_findings(results, findings)
    print(
        f"\nThe collection is in {folder / 'collection'}, and the study is in {folder / 'study'}.", flush=True
    )
    if no_window:
        return
    try:
        require_for_windows()
    except UserError as error:
        say(f"{error} Then: lelantus demo {folder}")
        return
    from lelantus.ui.application import application, run_until_closed
    from lelantus.ui.opening import open_demo

    application()
    open_demo(folder)
    run_until_closed()
