import json
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    import pandas as pd

    from lelantus.results import Results
    from lelantus.results.findings import Findings

BEST_SHOWN = 5


class Method(str, Enum):
    auto = "auto"
    gaze_forest = "gaze-forest"
    forest = "forest"
    kmeans = "kmeans"


class Kind(str, Enum):
    real = "real"
    mouse = "mouse"
    replay = "replay"
    simulated = "simulated"


KindOption = Annotated[
    Kind | None,
    typer.Option(case_sensitive=False, help="The kind of data. By default real, or else the commonest."),
]


def open_for_command(path: Path, kind: Kind | None = None, everything: bool = False) -> "Results":
    """Names each problem on standard error."""
    from lelantus.results import Selection, open_results

    with progress_bar() as progress:
        results = open_results(path, progress)
    for problem in results.problems:
        say(problem.message)
    return results.select(Selection(kind=kind.value if kind else None, everything=everything))


@app.command()
def analyse(
    study: Annotated[Path, typer.Argument(help="A study's folder, or one recording.")],
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="auto is our best; gaze-forest is the paper's.")
    ] = Method.auto,
    clusters: Annotated[
        int | None, typer.Option(min=1, metavar="K", help="The number of topics. By default it is found.")
    ] = None,
    kind: KindOption = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Apply an interest model saved from another study.")
    ] = None,
    save_model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the interest model, to apply it elsewhere.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Learn interest from gaze, find the topics, annotate the shots, and write the study's report.

    Scores are from held-out people. The report goes into the study's results folder.
    """
    from analysis.interest import saving
    from lelantus.errors import EXPECTED_ERRORS, UserError

    if save_model and save_model.exists():
        try:
            saving.load_model(save_model)
        except EXPECTED_ERRORS:
            raise UserError(f"{save_model} exists and is no interest model. Choose another name.") from None
    with open_for_command(study, kind) as results:
        with progress_bar() as progress:
            findings = results.analyse(method.value, clusters, model, progress=progress)
        if save_model:
            saving.save_model(findings.model, save_model)
        report = _report(results, findings)
        if as_json:
            print_json(findings_record(results, findings) | {"report": report and str(report)})
        else:
            print_findings(results, findings)
        if report:
            say(f"The report is in {report}")


def _report(results: "Results", findings: "Findings") -> Path | None:
    """A lone recording has no folder for one, and a study that cannot be written to is still analysed."""
    from lelantus.results.report import write_report

    try:
        return write_report(results, findings) if results.study else None
    except OSError as error:
        say(f"The report could not be written: {error}")
        return None


def findings_record(results: "Results", findings: "Findings") -> dict[str, Any]:
    import pandas as pd

    from lelantus.results.comparison import annotation_scores

    chosen = findings.annotations[findings.annotations["chosen"]]
    columns = ["shot", "probability", "score", "submitted", "people", "dwell_ms", "verdict", "relevant"]
    topics = [
        topic | {"annotations": records(chosen.loc[chosen["group"] == topic["group"], columns])}
        for topic in records(findings.summary)
    ]
    return {
        "method": findings.method,
        "data_kind": findings.kind,
        "participants": int(results.participants["analysed"].sum()),
        "trials": len(results.analysed_trials),
        "subsessions": len(findings.subsessions),
        **records(pd.DataFrame([annotation_scores(chosen) | findings.agreement]))[0],
        "topics": topics,
        "discovered_topics": records(findings.topics),
        "evaluation": records(findings.evaluation),
        "notes": findings.notes,
        "problems": [problem.message for problem in results.problems],
    }


def print_findings(results: "Results", findings: "Findings") -> None:
    from lelantus.results.summaries import counted

    sizes = {
        "participant": results.participants["analysed"].sum(),
        "trial": len(results.analysed_trials),
        "subsession": len(findings.subsessions),
    }
    print(f"{findings.kind.capitalize()} data: {', '.join(counted(n, noun) for noun, n in sizes.items())}.")
    chosen, summary = findings.annotations[findings.annotations["chosen"]], findings.summary
    best = [", ".join(chosen["shot"][chosen["group"] == group][:BEST_SHOWN]) for group in summary["group"]]
    title = "Annotations (precision is against the judgements; unsubmitted shots are what gaze adds)"
    print_frame(summary.drop(columns="group").assign(best_shots=best), title)
    topics = findings.topics.drop(columns=["group", "cluster"]).rename(columns={"topic": "mostly_on"})
    topics["queries"] = [", ".join(queries[:BEST_SHOWN]) for queries in topics["queries"]]
    agreement = [
        f"{name.upper()} {value:.2f}" for name, value in findings.agreement.items() if value == value
    ]
    print_frame(topics, ", ".join([f"Topics discovered by {findings.method}", *agreement]))
    scores = ["against", "condition", "model", "average_precision", "precision", "recall", "f1", "chance"]
    print_frame(findings.evaluation[scores], "Interest, on held-out participants")
    print(*(f"\n{note}" for note in findings.notes), sep="")


def print_frame(table: "pd.DataFrame", title: str) -> None:
    if len(table):
        table = table.dropna(axis=1, how="all")
        rows = table.astype(object).where(table.notna(), "").itertuples(index=False)
        print(f"\n{title}")
        print_table([name.replace("_", " ") for name in table], rows)


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """With null for what is missing."""
    return json.loads(table.to_json(orient="records"))
