import json
from enum import Enum
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lelantus.cli.app import app
from lelantus.cli.output import AsJson, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    import pandas as pd

    from lelantus.results import Results
    from lelantus.results.findings import Findings

TOPICS_SHOWN = 24
QUERIES_SHOWN = 4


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
    from analysis.interest.paper import PaperModel
    from lelantus.results.summaries import counted

    sizes = {
        "participant": results.participants["analysed"].sum(),
        "trial": len(results.analysed_trials),
        "subsession": len(findings.subsessions),
    }
    print(f"{findings.kind.capitalize()} data: {', '.join(counted(n, noun) for noun, n in sizes.items())}.")
    model = "the paper's SVM" if isinstance(findings.model, PaperModel) else "the default model"
    print_frame(_annotations(results, findings)[:TOPICS_SHOWN], f"Annotations, by {model}")
    agreement = [
        f"{name.upper()} {value:.2f}" for name, value in findings.agreement.items() if value == value
    ]
    against = f" ({' and '.join(agreement)} against the study's own)" if agreement else ""
    print_frame(_discovered(findings)[:TOPICS_SHOWN], f"Topics discovered by {findings.method}{against}")
    if max(len(findings.summary), len(findings.topics)) > TOPICS_SHOWN:
        print(f"Only the first {TOPICS_SHOWN} topics are shown. --json gives all.")
    _print_interest(findings.evaluation)
    print("", *findings.notes, sep="\n")


def _annotations(results: "Results", findings: "Findings") -> "pd.DataFrame":
    """With each topic's best shot, and its best that nobody submitted, even if that falls short."""
    footage = results.shots.set_index("shot")
    is_photo = footage["video"].map(footage["end_s"].groupby(footage["video"]).max()) == 0

    def best(candidates: "pd.DataFrame") -> "pd.Series":
        names = {}
        for group, shot, probability in (
            candidates.drop_duplicates("group")[["group", "shot", "probability"]].to_numpy().tolist()
        ):
            file, start_s = footage.loc[shot, ["video_file", "start_s"]]
            moment = "" if is_photo[shot] else " {}:{:02}".format(*divmod(int(start_s), 60))
            # The file is named as on the machine that recorded, and Windows paths take either slash.
            names[group] = f"{PureWindowsPath(file).name}{moment} ({probability:.0%})"
        return findings.summary["group"].map(names)

    candidates = findings.annotations[findings.annotations["verdict"] != "rejected"]
    names = {
        "label": "topic",
        "annotations": "shots",
        "precision": "precision",
        "unsubmitted": "nobody submitted",
        "unsubmitted_precision": "their precision",
    }
    table = findings.summary[list(names)].rename(columns=names)
    return table.assign(
        best_submitted=best(candidates[candidates["submitted"]]),
        best_unsubmitted=best(candidates[~candidates["submitted"]]),
    )


def _discovered(findings: "Findings") -> "pd.DataFrame":
    topics = findings.topics.rename(columns={"topic": "mostly_on", "participants": "people"})
    topics["commonest_queries"] = [", ".join(queries[:QUERIES_SHOWN]) for queries in topics["queries"]]
    return topics[["label", "subsessions", "people", "mostly_on", "commonest_queries"]]


def _print_interest(evaluation: "pd.DataFrame") -> None:
    """One measure against one answer: the judgements if there are any, or else what was submitted."""
    judged = (evaluation["against"] == "truth").any()
    rows = evaluation[(evaluation["against"] == "truth") == judged]
    rows = rows[rows["condition"] != "submissions known"]
    if len(rows):
        table = rows.pivot(index="model", columns="condition", values="average_precision")
        table = table.loc[rows["model"].unique(), rows["condition"].unique()]
        table.loc["chance"] = rows.groupby("condition")["chance"].first()
        answer = "the judgements" if judged else "submissions"
        print_frame(
            table.reset_index(), f"Interest: average precision against {answer}, on held-out participants"
        )


def print_frame(table: "pd.DataFrame", title: str) -> None:
    if len(table):
        table = table.dropna(axis=1, how="all")
        rows = table.astype(object).where(table.notna(), "").itertuples(index=False)
        print(f"\n{title}")
        print_table([name.replace("_", " ") for name in table], rows)


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """With null for what is missing."""
    return json.loads(table.to_json(orient="records"))
