from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.analyse import Kind, KindOption, open_for_command
from lelantus.cli.commands.shots import CollectionPath, open_collection
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say
from lelantus.errors import UserError

if TYPE_CHECKING:
    from lelantus.collection import Collection
    from lelantus.collection.concepts.examples import Examples

concepts_app = typer.Typer(help="List, teach and forget concepts, and compare methods.", no_args_is_help=True)
app.add_typer(concepts_app, name="concepts")

LABELS_HELP = "A CSV file with the columns image and label, or qrels."
Unjudged = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Pairs of image and label that count neither for nor against."),
]
UseCaptions = Annotated[
    bool,
    typer.Option(
        "--use-captions", help="Learn from captions too. Only if the labels were made without them."
    ),
]


@concepts_app.command("list")
def list_concepts(path: CollectionPath, as_json: AsJson = False) -> None:
    """List the collection's concepts and other filters, with the number of shots that pass each."""
    from lelantus.collection.concepts import records
    from lelantus.search import filters

    with open_collection(path) as collection:
        snapshot = collection.snapshot()
        taught = {
            each.name: each.model_dump(exclude={"name", "column"})
            | lesson.model_dump(include={"method", "source"})
            for lesson in records.lessons(collection, snapshot)
            for each in lesson.concepts
        }
        found = [
            {"name": each.name, "group": each.group}
            | {"shots": int(filters.apply(collection, snapshot, [each.name])[0].sum())}
            | ({"taught": taught[each.name]} if each.name in taught else {})
            for each in filters.available(collection, snapshot)
        ]
    if records.READY_SET not in snapshot.features:
        say(f"Concepts such as outdoor, person and car come with the models: lelantus understand {path}")
    if as_json:
        print_json(found)
        return
    origin = "{positives} examples from {source}; {method}, held-out AP {average_precision:.2f}"
    origins = {name: origin.format(**facts) for name, facts in taught.items()}
    rows = [
        (each["name"], each["group"], each["shots"], origins.get(str(each["name"]), "")) for each in found
    ]
    print_table(["filter", "group", "shots", "taught" if taught else ""], rows)


@concepts_app.command()
def teach(
    path: CollectionPath,
    name: Annotated[str | None, typer.Argument(help="The concept. Without it, every label or topic.")] = None,
    shot: Annotated[
        list[str] | None, typer.Option(metavar="SHOT", help="A shot or file that shows it. Repeat it.")
    ] = None,
    basket: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A recording, or a basket saved as CSV.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help=LABELS_HELP)] = None,
    study: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An analysed study, for its gaze annotations.")
    ] = None,
    topic: Annotated[str | None, typer.Option(help="Which topic of the recording or study.")] = None,
    unjudged: Unjudged = None,
    method: Annotated[
        str | None, typer.Option(help="A method of `concepts compare`. By default validation picks it.")
    ] = None,
    use_captions: UseCaptions = False,
    kind: KindOption = None,
    not_real: Annotated[
        bool, typer.Option("--not-real", help="Teach even from simulated, mouse or replayed gaze.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Teach a concept from three examples or more. It becomes a filter, and a word that search knows.

    With a name alone, it is taught again from its stored examples. Studies that have begun are not affected.
    """
    from dataclasses import asdict

    from lelantus.collection.concepts import teaching
    from lelantus.results.teaching import from_basket, from_labels

    sources = sum(bool(source) for source in (shot, basket, labels, study))
    if sources > 1 or not (sources or name):
        raise UserError("Give one source of examples: --shot, --basket, --labels or --study.")
    if (shot or basket) and not name:
        raise UserError(f"Name the concept: lelantus concepts teach {path} NAME …")
    if (unjudged and not labels) or (topic and not (basket or study)) or (use_captions and not sources):
        raise UserError(
            "--unjudged goes with --labels, --topic with --basket or --study, --use-captions with any."
        )
    with open_collection(path) as collection:
        examples = None
        if labels:
            examples = from_labels(labels, collection, unjudged, name)
        elif study:
            examples = _from_study(study, collection, kind, name, topic, not_real)
        elif basket:
            examples = from_basket(basket, collection, str(name), topic)
        elif shot:
            named = [each for typed in shot for each in collection.resolve(typed) or [typed]]
            examples = teaching.Examples({str(name): dict.fromkeys(named, True)})
    method = method and method.strip().lower()
    with progress_bar() as progress:
        if examples:
            summary = teaching.teach(collection.path, examples, method, use_captions, progress)
        else:
            summary = teaching.teach_again(collection.path, str(name), method, progress)
    for note in summary.notes:
        say(note)
    concepts = [
        each.model_dump(exclude={"column"}) | {"shots": summary.passing[each.name]}
        for each in summary.concepts
    ]
    if as_json:
        print_json(asdict(summary) | {"concepts": concepts})
        return
    if len(summary.precisions) > 1:
        print_table(["method", "held-out MAP"], summary.precisions.items())
    headings = ["concept", "positives", "negatives", "held-out AP", "shots that pass"]
    print_table(
        headings, [list(each.values()) for each in concepts], f"Taught by the method {summary.method}"
    )


def _from_study(
    study: Path,
    collection: "Collection",
    kind: Kind | None,
    name: str | None,
    topic: str | None,
    not_real: bool,
) -> "Examples":
    from lelantus.results.teaching import from_annotations

    with open_for_command(study, kind) as results:
        searched = results.corpus.collection_path
        if searched is None or searched.resolve() != collection.path:
            raise UserError(
                f"{study} searched {searched}. Teach that collection, where a withdrawal can undo it."
            )
        if (findings := results.latest_analysis()) is None:
            raise UserError(f"There is no analysis to teach from. Make one: lelantus analyse {study}")
        results.corpus.refuse_withdrawn()
        return from_annotations(findings, name, topic, not_real)


@concepts_app.command()
def forget(path: CollectionPath, name: Annotated[str, typer.Argument(help="A taught concept.")]) -> None:
    """Remove a taught concept. Studies that have begun keep it."""
    from lelantus.search import concepts

    with open_collection(path) as collection:
        print(f"Forgot “{concepts.forget(collection.path, name)}”.")


@concepts_app.command()
def compare(
    path: CollectionPath,
    labels: Annotated[Path, typer.Argument(help=LABELS_HELP)],
    unjudged: Unjudged = None,
    use_captions: UseCaptions = False,
    splits: Annotated[int, typer.Option(min=1, max=100, help="How many random splits to average.")] = 3,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Chooses the splits.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Compare every method of concept detection on separate training, validation and test parts.

    The scores are mean average precision. The collection is not changed.
    """
    from lelantus.collection.concepts import comparing
    from lelantus.results.teaching import from_labels

    with open_collection(path) as collection, progress_bar() as progress:
        examples = from_labels(labels, collection, unjudged)
        found, notes = comparing.compare(collection, examples, use_captions, splits, seed, progress)
    for note in notes:
        say(note)
    summary = found.summary().fillna(0)
    sizes = found.part_sizes()
    if as_json:
        facts = {"shots": sizes, "picked": found.picked, "associated": found.associated, "notes": notes}
        print_json(facts | {"methods": summary.to_dict("records"), "scores": found.scores.to_dict("records")})
        return
    parts = ", ".join(f"{count:,} {part}" for part, count in sizes.items())
    print(
        f"Concepts: {found.scores['concept'].nunique()}, of which χ² pruning keeps {len(found.associated)}."
    )
    print(f"Shots: {parts}. Splits: {splits}. Validation picked: {', '.join(found.picked)}.")
    headings = ["method", "validation", "test", "gain over local fusion", "standard error", "better", "worse"]
    print_table(headings, summary.itertuples(index=False))
