from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.analyse import open_for_command
from lelantus.cli.commands.shots import CollectionPath, open_collection
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say
from lelantus.errors import UserError

if TYPE_CHECKING:
    from lelantus.search import Searcher
    from lelantus.search.training import Case


@app.command()
def weights(
    path: CollectionPath,
    qrels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learn from qrels, or from a table of image and label."),
    ] = None,
    topics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The topics of the qrels. Labels need none.")
    ] = None,
    study: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Learn from what a study's participants submitted.")
    ] = None,
    not_real: Annotated[
        bool, typer.Option("--not-real", help="Learn even from simulated participants.")
    ] = False,
    keep: Annotated[
        bool | None,
        typer.Option(
            "--keep/--no-keep", help="By default they are kept if they beat the defaults on held-out topics."
        ),
    ] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the default weights.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show or learn how much each kind of evidence counts, for each class of query.

    Learnt weights are stored in the collection. Studies that have begun keep the weights that they pinned.
    """
    from lelantus.search import Searcher
    from lelantus.search.weights import store_weights, stored_weights

    if sum(map(bool, (qrels, study, reset))) > 1 or (topics and not qrels):
        raise UserError("Give one of --qrels FILE (with its --topics FILE), --study DIR and --reset.")
    precisions: dict[str, float] = {}
    with open_collection(path) as collection:
        if reset:
            store_weights(collection.path, None)
        shown, kept = stored_weights(collection, collection.snapshot()), False
        if qrels or study:
            from lelantus.search.training import held_out, learn

            searcher = Searcher(collection)
            searcher.warm_up()
            cases, recordings = _cases(searcher, qrels, topics, study, not_real)
            shown, precisions = learn(cases), held_out(cases)
            kept = (
                precisions.get("learnt weights", 0) > precisions["default weights"] if keep is None else keep
            )
            if kept:
                store_weights(collection.path, shown, recordings)
            reason = "They were not shown to beat the defaults, so nothing" if keep is None else "Nothing"
            say(
                f"Learnt from {len({case.topic for case in cases})} topics. "
                + (f"They are stored in {collection.path}." if kept else f"{reason} was stored (--keep).")
            )
    if as_json:
        print_json({"weights": shown} | ({"held_out_map": precisions, "stored": kept} if precisions else {}))
        return
    names = dict.fromkeys(name for its in shown.values() for name in its)
    print_table(
        ["evidence", *shown], [[name, *(its.get(name, 0.0) for its in shown.values())] for name in names]
    )
    if precisions:
        print()
        print_table(["ranked by", "MAP"], precisions.items(), "With topics held out")


def _cases(
    searcher: "Searcher", qrels: Path | None, topics: Path | None, study: Path | None, not_real: bool
) -> tuple[list["Case"], list[str]]:
    """With the recordings that they come from."""
    from lelantus.results.batch import batch_topics
    from lelantus.results.weights import from_judgements, from_study
    from lelantus.search.training import gather

    recordings: list[str] = []
    with ExitStack() as stack:
        if qrels:
            file = stack.enter_context(batch_topics(topics, searcher.collection)) if topics else None
            for note in file.notes if file else ():
                say(note)
            judged = from_judgements(searcher, qrels, file.topics if file else None)
        else:
            assert study is not None
            results = stack.enter_context(open_for_command(study))
            judged = from_study(searcher, results, not_real)
            recordings = sorted(set(results.analysed_trials["recording"]))
        return gather(searcher, judged, stack.enter_context(progress_bar())), recordings
