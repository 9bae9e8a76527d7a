"""Runs and qrels, as trec_eval reads them."""

import re
from collections import Counter

import pandas as pd

from lelantus.progress import Progress
from lelantus.results.exports.folder import Folder
from lelantus.results.exports.tidy import about, exported_entries
from lelantus.results.results import Results
from lelantus.study.judgements import write_qrels
from lelantus.study.runs import Run


def export_trec(results: Results, folder: Folder, progress: Progress) -> None:
    """A run for each participant: their baskets in the order of submission. Also one of the annotations."""
    entries, submissions = exported_entries(results), results.submissions
    free = "free-" + submissions["trial"].str.rsplit(":", n=1).str[-1].astype(str)
    submissions = submissions.assign(topic=submissions["topic"].fillna(free))
    codes = [file_stem(entry.participant) for entry in entries]
    for entry, name in zip(entries, distinct(codes, [entry.id for entry in entries]), strict=True):
        baskets = submissions[submissions["recording"] == entry.id]
        folder.write_text(f"participants/{name}.run", _run(baskets, name))
    findings = results.latest_analysis()
    if findings and not findings.data_changed:
        table = findings.annotations
        table = table[table["group"].str.startswith("topic:") & (table["verdict"] != "rejected")]
        folder.write_text("annotations.run", _run(table, findings.method))
    if results.truth is not None:
        write_qrels(results.truth, folder.file("qrels.txt"))
    folder.write_text("about-runs.txt", about(results))


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:80]


def distinct(names: list[str], ids: list[str]) -> list[str]:
    """Also on a disk that ignores letter case."""
    uses = Counter(name.casefold() for name in names)
    return [
        name if name and uses[name.casefold()] == 1 else f"{name}_{file_stem(unique)}"
        for name, unique in zip(names, ids, strict=True)
    ]


def _run(ranked: pd.DataFrame, tag: str) -> str:
    baskets = ranked.drop_duplicates(["topic", "shot"]).groupby("topic")["shot"]
    return Run(tag, {str(topic): shots.tolist() for topic, shots in baskets}).as_trec()
