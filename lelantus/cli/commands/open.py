from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus import __version__
from lelantus.cli.app import app
from lelantus.cli.output import progress_bar, say
from lelantus.errors import UserError

if TYPE_CHECKING:
    from tracker.sources.settings import TrackerSettings


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Video search that knows which keyframe you are looking at. With no command, opens the start window."""
    if version:
        print(__version__)
    elif context.invoked_subcommand is None:
        from lelantus.ui.system_libraries import require_for_windows

        require_for_windows()
        from lelantus.ui.application import application, present, run_until_closed
        from lelantus.ui.start import StartWindow

        application()
        present(StartWindow())
        run_until_closed()


@app.command("open")
def open_path(
    path: Annotated[Path, typer.Argument(help="A collection, a study, a recording, or a folder of media.")],
    tracker: Annotated[str, typer.Option(help="mouse, replay, lsl, tobii or gazepoint.")] = "mouse",
    record: Annotated[Path | None, typer.Option(help="Record free search to this new file, at once.")] = None,
    address: Annotated[str | None, typer.Option(help="The Tobii or Gazepoint tracker's address.")] = None,
    stream: Annotated[str | None, typer.Option(help="The LSL stream, if there are several.")] = None,
    host: Annotated[
        str | None, typer.Option(help="The machine that sends LSL gaze, if not this one.")
    ] = None,
    replay: Annotated[Path | None, typer.Option(help="The recording or export that `replay` plays.")] = None,
    screen: Annotated[
        str | None, typer.Option(help="The tracked screen's name; by default the primary.")
    ] = None,
    show_gaze: Annotated[bool, typer.Option("--show-gaze", help="Start with the gaze overlay on.")] = False,
) -> None:
    """Search a collection, or open a study in the analysis panel. A folder of media is ingested first."""
    from lelantus.ui.system_libraries import require_for_windows

    require_for_windows()
    from lelantus.collection import is_collection
    from lelantus.ui import opening
    from lelantus.ui.application import application, present, run_until_closed
    from lelantus.ui.screens import find_screen
    from lelantus.ui.search.window import SearchWindow

    settings = _tracker_settings(
        name=tracker.lower(), address=address, stream=stream, host=host, file=str(replay) if replay else None
    )
    path = _ingested(path) if opening.is_media_folder(path) else path
    application()
    if is_collection(path):
        window = SearchWindow(path, settings, tracked_screen=find_screen(screen))
        if record:
            window.record(record).result()
            say(f"Recording to {record}")
        elif settings.name != "mouse":
            window.connect_tracker().connected.result()
        window.show_gaze(show_gaze)
        opening.remember(path)
        present(window)
    elif path.exists() and (record or settings.name != "mouse"):
        raise UserError(
            "--tracker and --record are for a collection. To record in a study: lelantus study run"
        )
    else:
        opening.open_window(path)
    run_until_closed()


def _tracker_settings(**options: str | None) -> "TrackerSettings":
    from pydantic import ValidationError

    from tracker.sources.settings import TrackerSettings

    if options["file"] and options["name"] == "mouse":
        options["name"] = "replay"
    if options["name"] == "replay" and not options["file"]:
        raise UserError("The replay tracker needs --replay FILE: a recording, or a tracker's export.")
    try:
        return TrackerSettings.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        option = "tracker" if first["loc"][0] == "name" else first["loc"][0]
        raise UserError(f"--{option} cannot be {first['input']!r}. {first['msg']}.") from None


def _ingested(folder: Path) -> Path:
    from lelantus.collection.ingest import ingest
    from lelantus.ui.opening import collection_for_media

    with progress_bar() as progress:
        report = ingest([folder], collection_for_media(folder), progress=progress)
    for file, cause in report.failures.items():
        say(f"Left out {file}: {cause}")
    return collection_for_media(folder)
