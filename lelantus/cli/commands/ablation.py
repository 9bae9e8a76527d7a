from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.batch import KeywordsPath, TopicsPath
from lelantus.cli.commands.evaluate import QrelsPath
from lelantus.cli.commands.shots import CollectionPath, open_collection
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say


@app.command()
def ablation(
    path: CollectionPath,
    topics_path: TopicsPath,
    qrels_path: QrelsPath,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save both tables as CSV, and the curve as SVG and PNG."),
    ] = None,
    keywords: KeywordsPath = None,
    translate: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Add runs whose keywords this model translates.")
    ] = None,
    depth: Annotated[int, typer.Option(min=1, max=100_000, help="How deep the curve goes.")] = 5000,
    as_json: AsJson = False,
) -> None:
    """Score the ranking with each of its parts added in turn, and its MAP by depth beside a perfect one's."""
    import json

    from lelantus.results.ablation import ablate
    from lelantus.results.batch import batch_topics
    from lelantus.study.judgements import read_qrels

    qrels = read_qrels(qrels_path)
    with (
        open_collection(path) as collection,
        batch_topics(topics_path, collection, keywords) as read,
        progress_bar() as progress,
    ):
        result = ablate(collection, read.topics, qrels, translate or (), depth, progress)
    for note in read.notes + result.notes:
        say(note)
    if out:
        say(f"Saved in {out}: {', '.join(file.name for file in result.save(out))}")
    if as_json:
        runs, curve = (json.loads(table.to_json(orient="records")) for table in (result.table, result.curve))
        print_json({"runs": runs, "classes": result.classes, "depths": curve})
        return
    counts = list(result.classes.values())
    table = result.table[[*result.table.columns.drop("description"), "description"]]
    headings = [f"{name} ({counts.count(name)})" if name in counts else name for name in table.columns]
    print_table(headings, table.astype(object).fillna("").to_numpy(), "Runs, with MAP by class of query")
    print()
    rows = result.curve.itertuples(index=False)
    print_table(["depth", "map", "perfectly re-ranked"], rows, f"{table['run'].iloc[-1]} by depth")
