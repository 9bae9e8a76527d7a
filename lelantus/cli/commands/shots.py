import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson, say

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
    """List a collection's shots, each with its file, start and end, and its name in any shot reference."""
    from lelantus.collection.files import describe_missing
    from lelantus.collection.reference import DOCUMENT

    videos: dict[Path, None] = {}
    with open_collection(path) as collection:
        named = bool(collection.document(DOCUMENT, collection.snapshot()))
        line = "{:35} {:>9} {:>9}  " + ("{alias:20} {video}" if named else "{video}")
        print(
            "[" if as_json else line.format("shot", "start_s", "end_s", alias="alias", video="video"), end=""
        )
        # Printed as they are read, since there may be a million.
        for index, (shot, alias) in enumerate(_with_aliases(collection, named)):
            if as_json:
                record = shot_record(shot) | ({"alias": alias} if named else {})
                print("," if index else "", json.dumps(record), sep="\n", end="")
            else:
                times = f"{shot.start_s:.3f}", f"{shot.end_s:.3f}"
                print("\n" + line.format(shot.id, *times, alias=alias or "", video=shot.video), end="")
            if not shot.is_image:
                videos[shot.video] = None
        print("\n]" if as_json else "")
    if missing := [video for video in videos if not video.exists()]:
        say(describe_missing(missing))


def _with_aliases(collection: "Collection", named: bool) -> Iterator[tuple["Shot", str | None]]:
    remaining = collection.all_shots()
    while page := list(islice(remaining, 4096)):
        aliases = collection.aliases(shot.id for shot in page) if named else [None] * len(page)
        yield from zip(page, aliases, strict=True)
