"""The chosen annotations as CSV, JSON, and a WebVTT track for each video."""

import html
import json
from dataclasses import replace
from pathlib import PureWindowsPath

import pandas as pd

from analysis.annotation import ANNOTATION_COLUMNS
from lelantus.errors import UserError
from lelantus.progress import Progress
from lelantus.results.columns import CONTEXT, FOOTAGE
from lelantus.results.exports.folder import Folder
from lelantus.results.exports.tidy import title
from lelantus.results.exports.trec import distinct, file_stem
from lelantus.results.results import Results
from lelantus.spreadsheet import write_csv

COLUMNS = {
    **{name: ANNOTATION_COLUMNS[name] for name in ("label", "shot")},
    **{name: column.meaning for name, column in FOOTAGE.items()},
    "verdict": "accepted, where the researcher confirmed it",
    "data_kind": CONTEXT["data_kind"].meaning,
    **{name: meaning for name, meaning in ANNOTATION_COLUMNS.items() if name != "passes"},
}


def export_annotations(results: Results, folder: Folder, progress: Progress) -> None:
    """Of the latest analysis. If there is none, the default one is made, of all the data of that kind."""
    if (findings := results.latest_analysis()) is None:
        whole = results.select(
            replace(results.selection, participants=(), topics=(), conditions=(), kind=results.kind)
        )
        findings = whole.analyse(progress=progress).within(results)
    if findings.data_changed:
        raise UserError(
            f"The study has changed since its analysis. Analyse it again, in the panel’s Annotations view "
            f"or with: lelantus analyse {results.path}"
        )
    table = findings.annotations[findings.annotations["chosen"]]
    table = table.join(results.corpus.footage.drop(columns="video"), on="shot")
    table = table.assign(data_kind=findings.kind)[list(COLUMNS)]
    write_csv(table, folder.file("annotations.csv"))
    write_csv(
        pd.DataFrame(COLUMNS.items(), columns=["column", "meaning"]),
        folder.file("annotations_dictionary.csv"),
    )
    document = {
        "study": title(results),
        "data_kind": findings.kind,
        "method": findings.method,
        "precision_wanted": findings.precision,
        "notes": findings.notes,
        "annotations": json.loads(table.to_json(orient="records")),
    }
    folder.write_json("annotations.json", document)
    timed = table[table["end_s"] > table["start_s"]]
    files = timed.drop_duplicates("video").set_index("video")["video_file"]
    # A Windows path takes both separators, so this suits a recording from any system.
    stems = distinct([file_stem(PureWindowsPath(file).stem) for file in files], list(files.index))
    names = dict(zip(files.index, stems, strict=True))
    for video, annotations in timed.groupby("video"):
        folder.write_text(f"webvtt/{names[video]}.vtt", _track(annotations, findings.kind))


def _track(annotations: pd.DataFrame, kind: str) -> str:
    blocks = ["WEBVTT", f"NOTE Annotations by Lelantus, from {kind} gaze."]
    for (start_s, end_s), labels in annotations.groupby(["start_s", "end_s"])["label"]:
        text = "\n".join(html.escape(" ".join(label.split()), quote=False) for label in labels.unique())
        blocks.append(f"{_timestamp(start_s)} --> {_timestamp(end_s)}\n{text}")
    return "\n\n".join(blocks) + "\n"


def _timestamp(t_s: float) -> str:
    minutes, ms = divmod(round(max(t_s, 0) * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"
