from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.output import say


@study_app.command("new")
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder, made if need be.")],
    collection: Annotated[Path, typer.Option(metavar="DIR", help="The collection that is searched.")],
    topic: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What to search for. Repeat it for each topic.")
    ] = None,
    topics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TRECVID topic file, or a topic on each line.")
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A table of image and label, to serve as qrels.")
    ] = None,
    label: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A label to make a topic of. Repeat it for each.")
    ] = None,
    qrels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Relevance judgements, in TREC's or TRECVID's form.")
    ] = None,
    tracker: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="tobii, gazepoint or lsl. Without one, the mouse stands in."),
    ] = None,
    minutes: Annotated[float, typer.Option(metavar="M", help="The time for each topic.")] = 5,
) -> None:
    """Make a study. The designer, or its study.toml, has the other settings."""
    from lelantus.study.creating import new_study

    study, notes = new_study(
        folder,
        collection,
        texts=topic or (),
        topic_file=topics,
        labels=labels,
        chosen_labels=label or (),
        qrels=qrels,
        tracker={"name": (tracker or "mouse").lower()},
        time_per_topic_s=minutes * 60,
    )
    protocol, screen = study.protocol, study.protocol.screen
    print(f"Made {study.file}. Topics: {len(protocol.topics)}, of {minutes:g} min each.")
    for note in notes:
        say(note)
    if protocol.tracker.name == "mouse":
        say(
            "The tracker is the mouse, which is not eye tracking. To record gaze, name yours under [tracker]."
        )
    say(
        f"Check [screen] before the first participant: it assumes "
        f"{screen.width_mm:g} × {screen.height_mm:g} mm, seen from {screen.distance_mm:g} mm."
    )
