from pathlib import Path
from typing import Annotated

import typer

from lelantus.cli.app import study_app
from lelantus.cli.commands.analyse import KindOption, open_for_command, print_frame, records
from lelantus.cli.commands.ingest import Scheduler
from lelantus.cli.output import AsJson, print_json, progress_bar, say

HEADLINES = ["accuracy", "precision", "recall", "false_detection_rate", "f1"]


@study_app.command()
def reproduce(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    seed: Annotated[
        int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same tables.")
    ] = 0,
    kind: KindOption = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run the gaze paper's three cases with K-means, the plain forest, the gaze forest and our default.

    It writes their tables as CSV, their plots as SVG and PNG, and one web page that holds both. It uses
    every core, and takes minutes.
    """
    from lelantus.results.report.protocol import MEASURES, approach_names
    from lelantus.results.reproduce import reproduce_protocol

    with open_for_command(study, kind) as results, progress_bar() as progress:
        done = reproduce_protocol(results, out, seed, progress, scheduler=scheduler)
    if as_json:
        tables = {name: records(table) for name, table in done.tables.items() if name != "splits"}
        files = [str(file) for file in done.files]
        print_json({"seed": seed, "data_kind": results.kind, **tables, "notes": done.notes, "files": files})
    else:
        rows = done.tables["annotation"]
        rows = rows.assign(method=approach_names(rows))[rows["measure"].isin(HEADLINES)]
        means = rows.groupby(["case", "against", "method", "measure"])["mean"].first().unstack()
        print_frame(means.reindex(columns=HEADLINES).rename(columns=MEASURES).reset_index(), "Annotation")
        rows = done.tables["clustering"].query("measure == 'nmi'")
        rows = rows[rows["trees"].isna() | (rows["trees"] == rows["trees"].max())]
        print_frame(
            rows[["case", "method", "clusters", "mean", "low", "high"]], "Topics: NMI, with its interval"
        )
        print(*(f"\n{note}" for note in done.notes), sep="")
    say(f"Every table and plot is in {done.page}")
