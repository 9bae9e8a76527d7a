from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.shots import CollectionPath, open_collection, shot_record
from lelantus.cli.output import AsJson, print_json, print_table, say
from lelantus.errors import UserError


@app.command()
def search(
    path: CollectionPath,
    text: Annotated[str | None, typer.Argument(help='Words, or a "phrase in quotation marks".')] = None,
    like: Annotated[
        str | None, typer.Option(metavar="SHOT", help="Find shots that look like this one.")
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Find shots that look like this picture.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most results to give.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Search a collection by words, by a shot or by a picture. The best result comes first.

    moment_s is the time in the video at which the words are spoken.
    """
    from lelantus.search import Searcher

    if sum(query is not None for query in (text, like, image)) != 1:
        raise UserError("Give one thing to search by: TEXT, --like SHOT or --image FILE.")
    with open_collection(path) as collection:
        searcher = Searcher(collection)
        if like is not None:
            named = collection.resolve(like)
            if len(named) > 1:
                raise UserError(f"{like} has {len(named)} shots. Give one of them, such as {named[0]}.")
            ranking = searcher.similar(named[0] if named else like, limit)
        elif image is not None:
            ranking = searcher.image(image, limit)
        else:
            ranking = searcher.text(text or "", limit)
        records = [
            shot_record(shot) | {"score": score, "moment_s": ranking.moments_s.get(shot.id)}
            for shot, score in zip(collection.shots(ranking.shot_ids), ranking.scores, strict=True)
        ]
    if ranking.note:
        say(ranking.note)
    if as_json:
        print_json(records)
    elif records:
        rows = [["" if value is None else value for value in record.values()] for record in records]
        print_table(list(records[0]), rows)
