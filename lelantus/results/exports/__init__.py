"""Results in the formats that other programs read. docs/exports.md describes each file."""

from pathlib import Path

from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress
from lelantus.results.exports.annotations import export_annotations
from lelantus.results.exports.bids import export_bids
from lelantus.results.exports.folder import export_folder
from lelantus.results.exports.tidy import export_csv
from lelantus.results.exports.trec import export_trec
from lelantus.results.results import Results
from lelantus.results.selection import Selection

FORMATS = {"csv": export_csv, "bids": export_bids, "trec": export_trec, "annotations": export_annotations}


def export(results: Results, format: str, out: Path | str, progress: Progress = no_progress) -> list[Path]:
    """Writes the selection into a folder, and returns the files. If it fails, the folder is as it was."""
    if format not in FORMATS:
        raise UserError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    out = Path(out).resolve()
    if results.study and out.is_relative_to(results.study.recordings_path):
        raise UserError(f"{out} is for recordings only. Export into another folder.")
    results.corpus.refuse_withdrawn()
    if not results.study and results.analysed_trials.empty and results.selection == Selection():
        # A recording that holds only a calibration or a tutorial still gives its samples back.
        results = results.select(Selection(everything=True))
    if not results.participants["analysed"].any():
        reasons = " ".join([*results.notes, *(problem.message for problem in results.problems)])
        raise UserError(f"{results.path} has nothing to export. {reasons}")
    with export_folder(out, format) as folder:
        FORMATS[format](results, folder, progress)
    return [out / name for name in folder.names]
