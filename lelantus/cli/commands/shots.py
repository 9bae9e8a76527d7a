import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson

if TYPE_CHECKING:
    from lelantus.collection import Collection, Shot

CollectionPath = Annotated[Path, typer.Argument(metavar="COLLECTION", help="A collection's folder.")]


def shot_record(shot: "Shot") -> dict[str, object]:
    return {"shot": shot.id, "video": str(shot.video), "start_s": shot.start_s, "end_s": shot.end_s}


def open_collection(path: Path) -> "Collection":
    """A folder of media stands for the collection that `lelantus open` made inside it."""
    from lelantus.collection import Collection, is_collection
    from lelantus.collection.files import collection_for_media

    inside = collection_for_media(path)
    return Collection(inside if is_collection(inside) and not is_collection(path) else path)


@app.command()
def shots(path: CollectionPath, as_json: AsJson = False) -> None:
    """List a collection's shots, each with its file, start and end."""
    with open_collection(path) as collection:
        # Printed as they are read, since there may be a million.
        if as_json:
            print("[", end="")
            for index, shot in enumerate(collection.all_shots()):
                print("," if index else "", json.dumps(shot_record(shot)), sep="\n", end="")
            print("\n]")
        else:
            print(f"{'shot':35} {'start_s':>9} {'end_s':>9}  video")
            for shot in collection.all_shots():
                print(f"{shot.id:35} {shot.start_s:9.3f} {shot.end_s:9.3f}  {shot.video}")
