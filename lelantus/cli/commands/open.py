from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lelantus import __version__
from lelantus.cli.app import app
from lelantus.cli.output import progress_bar, say
from lelantus.errors import UserError

if TYPE_CHECKING:
    from tracker.sources.settings import TrackerSettings

CHANNELS_EXAMPLE = "x=0,y=1,unit=pixels"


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
    channels: Annotated[
        str | None,
        typer.Option(help=f"The LSL channels, if the stream does not describe them: {CHANNELS_EXAMPLE}"),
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
        name=tracker.lower(),
        address=address,
        stream=stream,
        host=host,
        channels=_channel_map(channels) if channels else None,
        file=str(replay) if replay else None,
    )
    path = _ingested(path) if opening.is_media_folder(path) else path
    application()
    if is_collection(path):
        window = SearchWindow(path, settings, tracked_screen=find_screen(screen))
        if record or settings.name != "mouse":
            _wait_for_tracker(window.record(record) if record else window.connect_tracker().connected)
        if record:
            say(f"Recording to {record}")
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


def _wait_for_tracker(connected: Future[Any]) -> None:
    say("Connecting to the tracker…")
    try:
        connected.result()
    except UserError as error:
        if "[tracker.channels]" not in str(error):
            raise
        raise UserError(f"{error} Without a study, give them as --channels {CHANNELS_EXAMPLE}") from None


def _channel_map(text: str) -> dict[str, int | str]:
    pairs = [[part.strip() for part in pair.split("=", 1)] for pair in text.split(",")]
    if any(len(pair) != 2 for pair in pairs):
        raise UserError(f"--channels cannot be {text!r}. Write it as {CHANNELS_EXAMPLE}")
    return {role.lower(): int(value) if value.isdecimal() else value for role, value in pairs}


def _tracker_settings(**options: object) -> "TrackerSettings":
    from pydantic import ValidationError

    from tracker.sources.settings import TrackerSettings

    if options["file"] and options["name"] == "mouse":
        options["name"] = "replay"
    if options["name"] == "mouse" and (options["stream"] or options["host"] or options["channels"]):
        options["name"] = "lsl"
    if options["name"] == "mouse" and options["address"]:
        raise UserError("--address needs --tracker tobii or --tracker gazepoint.")
    if options["name"] == "replay" and not options["file"]:
        raise UserError("The replay tracker needs --replay FILE: a recording, or a tracker's export.")
    try:
        return TrackerSettings.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        option = "tracker" if first["loc"][0] == "name" else first["loc"][0]
        given = f"--{option} {first['loc'][1]}" if len(first["loc"]) > 1 else f"--{option}"
        raise UserError(f"{given} cannot be {first['input']!r}. {first['msg']}.") from None


def _ingested(folder: Path) -> Path:
    from lelantus.collection.files import collection_for_media
    from lelantus.collection.ingest import ingest

    with progress_bar() as progress:
        report = ingest([folder], collection_for_media(folder), progress=progress)
    for problem in report.problems():
        say(problem)
    return collection_for_media(folder)
