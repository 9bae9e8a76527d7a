"""lelantus topics"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.output import say


@app.command()
def topics(
    queries: Annotated[
        Path, typer.Argument(help="A CSV file with the column query, and optionally user, time and shots.")
    ],
    clusters: Annotated[
        int | None, typer.Option(min=1, help="How many topics to find. By default, the data decides.")
    ] = None,
    method: Annotated[str, typer.Option(help="auto, gaze-forest, forest or kmeans.")] = "auto",
) -> None:
    """Group a query log into topics.

    Prints the log as CSV, in the same order, with cluster and label added. A stray query gets cluster -1.
    """
    from analysis.topics import find_topics
    from lelantus.querylog import log_tables, read_log
    from lelantus.spreadsheet import write_csv

    log = read_log(queries)
    subsessions, views = log_tables(log, queries)
    method = method.lower()
    used = ["query", *(["user", "time"] if "time" in log and method == "auto" else []), "shots"]
    say(f"Finding topics from the columns {', '.join(name for name in used if name in log)}.")
    if method == "auto" and "time" not in log:
        say("There is no column named time, so the order of queries is not used. It helps a good deal.")
    elif method == "auto" and "user" not in log:
        say("There is no column named user, so the queries are taken as one person's.")
    found = find_topics(subsessions, views, method=method, n_clusters=clusters)
    for note in found.notes:
        say(note)
    labels = [found.labels.get(cluster, "") for cluster in found.clusters]
    for name, values in (("cluster", found.clusters), ("label", labels)):
        kept_as = name
        while kept_as in log:
            kept_as = f"input_{kept_as}"
        if kept_as != name:
            say(f"The file's own column {name} is kept as {kept_as}.")
        log = log.rename(columns={name: kept_as}).assign(**{name: values})
    write_csv(log, sys.stdout)
