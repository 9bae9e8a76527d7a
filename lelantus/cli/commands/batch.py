from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.search import Off, On, Translate, settings_from
from lelantus.cli.commands.shots import CollectionPath, open_collection
from lelantus.cli.output import progress_bar, say

TopicsPath = Annotated[
    Path, typer.Argument(metavar="TOPICS", help="TRECVID's topic XML, a topic on each line, or a table.")
]
KeywordsPath = Annotated[
    Path | None,
    typer.Option(
        "--keywords", metavar="FILE", help="On each line a topic's id, and keywords with ; between."
    ),
]


class RunFormat(str, Enum):
    TREC = "trec"
    XML = "xml"


@app.command()
def batch(
    path: CollectionPath,
    topics_path: TopicsPath,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the run here, and do not print it.")
    ] = None,
    format: Annotated[
        RunFormat | None, typer.Option(help="By default trec, or xml if --out ends in .xml.")
    ] = None,
    keywords: KeywordsPath = None,
    automatic: Annotated[bool, typer.Option("--automatic", help="Ignore the topics' keywords.")] = False,
    name: Annotated[str, typer.Option(help="The run's name.")] = "lelantus",
    limit: Annotated[int, typer.Option(min=1, help="The most results for each topic.")] = 1000,
    ids: Annotated[
        bool, typer.Option("--ids", help="Name shots by id, not by alias or a photo's file.")
    ] = False,
    on: On = None,
    off: Off = None,
    translate: Translate = None,
) -> None:
    """Search for each topic of a file, and give the results as a TREC run or TRECVID's XML."""
    from lelantus.results.batch import batch_topics, run_topics, with_public_names
    from lelantus.search import Searcher
    from lelantus.study.files import write_atomically

    settings = settings_from(on, off, translate)
    with open_collection(path) as collection, batch_topics(topics_path, collection, keywords) as read:
        topics = [topic.model_copy(update={"keywords": ()}) if automatic else topic for topic in read.topics]
        with progress_bar() as progress:
            run, notes = run_topics(
                Searcher(collection, settings), topics, name.strip() or "lelantus", limit, progress
            )
        run = run if ids else with_public_names(run, collection)
    if empty := [topic for topic, shots in run.rankings.items() if not shots]:
        notes.append(f"Topics with no results: {', '.join(empty)}. Evaluate with --all-topics to count them.")
    for note in read.notes + notes:
        say(note)
    as_xml = format == RunFormat.XML if format else bool(out and out.suffix.lower() == ".xml")
    text = run.as_xml() if as_xml else run.as_trec()
    if out:
        write_atomically(out, text)
    else:
        print(text, end="")
