from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson, print_json, print_table

if TYPE_CHECKING:
    from lelantus.collection import Shot

CollectionPath = Annotated[Path, typer.Argument(metavar="COLLECTION", help="A collection's folder.")]
SHOT_FIELDS = ("shot", "video", "start_s", "end_s")


def shot_record(shot: "Shot") -> dict[str, object]:
    return dict(zip(SHOT_FIELDS, (shot.id, str(shot.video), shot.start_s, shot.end_s), strict=True))


@app.command()
def shots(path: CollectionPath, as_json: AsJson = False) -> None:
    """List a collection's shots, each with its file, start and end."""
    from lelantus.collection import Collection

    with Collection(path) as collection:
        records = [shot_record(shot) for shot in collection.all_shots()]
    if as_json:
        print_json(records)
    else:
        print_table(SHOT_FIELDS, (list(record.values()) for record in records))
