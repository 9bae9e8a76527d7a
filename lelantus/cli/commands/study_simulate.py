from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.output import progress_bar, say


@study_app.command()
def simulate(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    participants: Annotated[int, typer.Option(min=1, max=1000, help="How many to add.")] = 8,
    qrels: Annotated[
        Path | None,
        typer.Option(
            "--qrels", "--labels", help="Qrels, or a CSV of image and label; by default the study's."
        ),
    ] = None,
    rate_hz: Annotated[float, typer.Option(min=30, max=2000, help="The simulated tracker's rate.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same searches.")] = 0,
) -> None:
    """Add simulated participants, to try a study out. They are marked, and never pooled with people."""
    from lelantus.study import Study
    from lelantus.study.simulate import simulate

    notes: list[str] = []
    with progress_bar() as progress:
        paths = simulate(
            Study(study),
            participants,
            qrels=qrels,
            rate_hz=rate_hz,
            seed=seed,
            progress=progress,
            tell=notes.append,
        )
    print(*paths, sep="\n")
    for note in notes:
        say(note)
    say(f"Added {len(paths)} simulated participants. Next: lelantus analyse {study}")
