"""The gaze paper's protocol on a study, written out as tables, figures and one page."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from analysis.protocol import reproduce
from analysis.tables import SUBSESSION_COLUMNS, VIEW_COLUMNS
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.results.analyses import clicked_keyframes
from lelantus.results.columns import CONTEXT
from lelantus.results.exports.folder import export_folder
from lelantus.results.report import new_page, write_figures
from lelantus.results.report.protocol import MEASURES, protocol_sections
from lelantus.results.results import Results
from lelantus.spreadsheet import write_csv

PAGE = "protocol.html"
TABLES = ("annotation", "annotation_by_topics", "clustering", "splits")
COLUMNS = {
    "data_kind": CONTEXT["data_kind"].meaning,
    "case": "1: new people and topics, topics known; 2: new people, clustered; 3: both new, clustered",
    "method": "How the searches were grouped into topics",
    "model": "The interest model or baseline",
    "against": "What counts as right: the test participants' submissions, or the truth",
    "trees": "Trees in the forest",
    "clusters": "Clusters asked for; missing where the method chose",
    "split": "The split's number",
    "test_participants": "Those held out",
    "test_topics": "The topics tested on",
    "measure": "; ".join(f"{name}: {title}" for name, title in MEASURES.items()),
    "value": "The measure in one split",
    "mean": "Its mean over the splits",
    "low": "Lower end of the 95% jackknife interval over participants",
    "high": "Its upper end",
    "splits": "Splits that have a value",
}
_OF_ONE_SPLIT = "No number of topics was given"
"""The default method says this of every split."""


class Reproduced(NamedTuple):
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    page: Path
    files: list[Path]


def reproduce_protocol(
    results: Results, out: Path | str, seed: int = 0, progress: Progress = no_progress, **options: Any
) -> Reproduced:
    """`options` go to `analysis.protocol.reproduce`. If it fails or is cancelled, the folder is as it was."""
    out, page = Path(out).resolve(), new_page(results, f"The gaze paper’s protocol with seed {seed}")
    if results.analysed_trials.empty:
        raise UserError(f"{results.path}: {' '.join(results.notes)} Run or simulate participants first.")
    if results.study and out.is_relative_to(results.study.recordings_path):
        raise UserError(f"{out} is for recordings only. Choose another folder.")
    results.corpus.refuse_withdrawn()
    with export_folder(out, "protocol") as folder:
        # A file in the way is refused now, and not after the long run.
        files = {name: folder.file(f"{name}.csv") for name in (*TABLES, "protocol_dictionary")}
        page_file = folder.file(PAGE)
        keyframes, notes = clicked_keyframes(results)
        found = reproduce(
            results.subsessions[list(SUBSESSION_COLUMNS)],
            results.views[list(VIEW_COLUMNS)],
            keyframes=keyframes,
            truth=results.truth,
            seed=seed,
            progress=part_of(progress, 0, 0.94),
            **options,
        )
        notes = [
            *results.notes,
            *notes,
            *(note for note in found.notes if not note.startswith(_OF_ONE_SPLIT)),
        ]
        if results.truth is None and len(found.splits):
            notes.append("There are no judgements, so annotations are scored against submissions alone.")
        tables = {name: getattr(found, name).assign(data_kind=results.kind) for name in TABLES}
        for name, table in tables.items():
            write_csv(table, files[name])
        write_csv(pd.DataFrame(COLUMNS.items(), columns=["column", "meaning"]), files["protocol_dictionary"])
        page.figures.append((str(found.splits["split"].nunique()), "Splits"))
        page.sections = protocol_sections(
            found, results.kind, [each for each in notes if each != page.warning]
        )
        write_figures(page.charts, folder, part_of(progress, 0.94, 0.98))
        page_file.write_text(page.html(part_of(progress, 0.98, 1)), encoding="utf-8", newline="\n")
        results.corpus.refuse_withdrawn()
    return Reproduced(tables, notes, out / PAGE, [out / name for name in folder.names])
