"""A study's results as one self-contained HTML file. docs/outcomes-and-reports.md describes it."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from lelantus import __version__
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.results.cache import RESULTS_FOLDER
from lelantus.results.exports.folder import Folder, export_folder
from lelantus.results.exports.tidy import title
from lelantus.results.report.chart import FORMATS, Chart
from lelantus.results.report.gaze import quality_blocks
from lelantus.results.report.methods import methods_text
from lelantus.results.report.outcomes import outcome_blocks
from lelantus.results.report.page import Notes, Page, Section
from lelantus.results.report.record import omission_blocks, setting_blocks
from lelantus.results.report.topics import annotation_blocks, topic_blocks
from lelantus.results.results import Results
from lelantus.results.selection import KIND_NOTES, Selection
from lelantus.study.files import drafting

if TYPE_CHECKING:
    from lelantus.results.findings import Findings


def write_report(
    results: Results,
    findings: "Findings | None" = None,
    path: Path | str | None = None,
    progress: Progress = no_progress,
) -> Path:
    """Of the selection. By default it goes under the study's results folder, which a withdrawal empties."""
    path = Path(path) if path else report_path(results)
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report is a web page. End the name of {path} in .html.")
    results.corpus.refuse_withdrawn()
    progress(0.0, "Gathering the results")
    html = report_page(results, findings).html(part_of(progress, 0.3, 1))
    with drafting(path) as draft:
        draft.write_text(html, encoding="utf-8", newline="\n")
        # Somebody may have been withdrawn in another window while the figures were drawn.
        results.corpus.refuse_withdrawn()
    return path


def save_figures(
    results: Results, findings: "Findings | None", out: Path | str, progress: Progress = no_progress
) -> list[Path]:
    """Each of the report's figures as SVG and PNG. It replaces only what an earlier call wrote."""
    out, charts = Path(out).resolve(), report_page(results, findings).charts
    with export_folder(out, "figures") as folder:
        write_figures(charts, folder, progress)
        results.corpus.refuse_withdrawn()
    return [out / name for name in folder.names]


def write_figures(charts: list[Chart], folder: Folder, progress: Progress) -> None:
    for done, chart in enumerate(charts):
        progress(done / len(charts), f"Drawing: {chart.title}")
        for format in FORMATS:
            folder.file(f"{chart.name}.{format}").write_bytes(chart.render(format))


def report_path(results: Results) -> Path:
    """Only the whole study, with its usual kind of data, gets the plain name."""
    if results.study is None:
        raise UserError(
            f"{results.path.name} has no results folder, as it is no study. Name the report’s file."
        )
    usual = results.select(Selection()).kind
    endings = [results.kind] * (results.kind != usual) + ["selection"] * bool(_scope(results))
    return results.path / RESULTS_FOLDER / f"{'-'.join(['report', *endings])}.html"


def new_page(results: Results, what: str) -> Page:
    if results.selection.everything:
        raise UserError("A selection of everything mixes excluded trials and kinds of data. Choose one kind.")
    subtitle = f"{what}, made on {date.today():%Y-%m-%d} by Lelantus {__version__}."
    if scope := _scope(results):
        subtitle += f" It covers only {scope}."
    trials = results.analysed_trials
    figures = [(f"{trials['recording'].nunique()}", "Participants"), (f"{len(trials):,}", "Trials")]
    return Page(title(results), subtitle, KIND_NOTES.get(results.kind, ""), figures)


def report_page(results: Results, findings: "Findings | None") -> Page:
    page, trials, outcome = new_page(results, "Study report"), results.analysed_trials, results.outcome
    findings, notes = _usable(results, findings)
    page.figures.append((f"{trials['fixations'].sum():,}", "Fixations"))
    if trials["accuracy_deg"].count():
        accuracy_deg = trials.groupby("participant")["accuracy_deg"].mean().mean()
        page.figures.append((f"{accuracy_deg:.2f}°", "Gaze accuracy"))
    if outcome.judged:
        page.figures.append((f"{outcome.mean('average_precision'):.2f}", "Average precision"))
    if findings:
        page.figures.append((f"{findings.annotations['chosen'].sum():,}", "Annotations"))
    general = [note for note in results.notes if note != page.warning]
    page.sections = [
        Section("Methods", [*methods_text(results, findings), Notes(general)]),
        Section("Search outcome", outcome_blocks(outcome)),
        Section("Gaze", quality_blocks(results)),
        Section("Annotations", [Notes(notes), *(annotation_blocks(findings) if findings else [])]),
        *([Section("Discovered topics", topic_blocks(findings))] if findings else []),
        Section("Changes and omissions", omission_blocks(results)),
        Section("Settings and versions", setting_blocks(results, findings)),
    ]
    return page


def _usable(results: Results, findings: "Findings | None") -> tuple["Findings | None", list[str]]:
    """An analysis of other data may hold a participant who has since been withdrawn or excluded."""
    if findings is None or findings.kind != results.kind:
        return None, ["These data have not been analysed, so there are no annotations or discovered topics."]
    findings = findings.within(results)
    if findings.data_changed:
        return None, ["The data have changed since their analysis, so it is left out. Analyse them again."]
    notes = [note for note in findings.notes if note not in findings.analysed.notes]
    if results.selection != findings.request.selection and _scope(results):
        notes.append(
            "The models and their scores rest on all that was analysed, not on this selection alone."
        )
    return findings, notes


def _scope(results: Results) -> str:
    selection = results.selection
    return ", ".join([*selection.participants, *selection.topics, *selection.conditions])
