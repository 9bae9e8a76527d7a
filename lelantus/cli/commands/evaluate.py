from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.shots import open_collection
from lelantus.cli.output import AsJson, print_json, say

if TYPE_CHECKING:
    from lelantus.results.evaluation import Evaluation

QrelsPath = Annotated[
    Path, typer.Argument(metavar="QRELS", help="TREC's or TRECVID's qrels, or a table of image and label.")
]
SAMPLED_MEASURES = ("infAP", "xinfAP", "infNDCG", "iP10", "iP100", "iP1000", "inum_rel_ret", "inum_rel")


@app.command()
def evaluate(
    run_path: Annotated[Path, typer.Argument(metavar="RUN", help="A TREC run, or TRECVID's XML.")],
    qrels_path: QrelsPath,
    collection: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Match shot ids, aliases and file names through it.")
    ] = None,
    per_topic: Annotated[
        bool, typer.Option("--per-topic", "-q", help="Also give each topic's scores.")
    ] = False,
    all_topics: Annotated[
        bool, typer.Option("--all-topics", "-c", help="Count a judged topic with no results as 0.")
    ] = False,
    all_measures: Annotated[
        bool, typer.Option("--all-measures", help="Print every measure, as JSON always does.")
    ] = False,
    max_results: Annotated[
        int | None, typer.Option("--max-results", "-M", min=1, help="Score only this many for each topic.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a run as trec_eval does, and under its names. Sampled judgements also give inferred AP."""
    from contextlib import nullcontext

    from lelantus.results.evaluation import evaluate as score
    from lelantus.study.judgements import read_qrels
    from lelantus.study.runs import read_run

    run, qrels = read_run(run_path), read_qrels(qrels_path)
    with open_collection(collection) if collection else nullcontext() as opened:
        evaluation = score(run, qrels, opened, all_topics=all_topics, max_results=max_results)
    for note in evaluation.notes:
        say(note)
    overall = {"runid": evaluation.name, **_typed(evaluation.overall)}
    topics = {topic: _of_topic(evaluation, topic) for topic in evaluation.topics if per_topic}
    if as_json:
        print_json(overall | ({"topics": topics} if per_topic else {}))
        return
    for topic, scores in [*topics.items(), ("all", overall)]:
        for name, value in scores.items():
            if all_measures or _is_usual(name, evaluation):
                print(f"{name:22}\t{topic}\t{f'{value:.4f}' if isinstance(value, float) else value}")


def _typed(scores: dict[str, float]) -> dict[str, Any]:
    return {name: int(value) if name.startswith("num_") else value for name, value in scores.items()}


def _of_topic(evaluation: "Evaluation", topic: str) -> dict[str, Any]:
    """trec_eval has no geometric means here, and shows the first grades: - is unlisted, and . unjudged."""
    marks = (
        "-" if grade is None else "." if grade < 0 else ">" if grade > 9 else grade
        for grade in evaluation.first_grades[topic]
    )
    shown: dict[str, Any] = {}
    for name, value in _typed(evaluation.topics[topic]).items():
        if name == "recall_5":
            shown["relstring"] = f"'{''.join(map(str, marks))}'"
        if not name.startswith("gm_"):
            shown[name] = value
    return shown


def _is_usual(name: str, evaluation: "Evaluation") -> bool:
    from analysis.retrieval import STANDARD

    if name in SAMPLED_MEASURES:
        return evaluation.is_sampled
    return name == "runid" or name in STANDARD or name.rstrip("0123456789.").removesuffix("_") in STANDARD
