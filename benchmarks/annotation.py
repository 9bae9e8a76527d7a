"""Simulated studies of real photos: the default's false annotations against the gaze paper's, by true labels.

Each method's best shots are taken: as many as the default annotates, and then as many as the paper's method
does, which is often more than there are relevant candidates. The last line's `ratio` is the default's false
detections over the paper's at the first number, and `ratio_at_papers_number` at the second.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.annotation import annotate
from analysis.interest.paper import PaperModel
from benchmarks import _labelled_photos as photos
from lelantus.collection import Collection
from lelantus.results import open_results
from lelantus.study import is_study
from lelantus.study.creating import new_study
from lelantus.study.simulate import simulate

PAPER, GAZE_ALONE, DEFAULT = "paper", "default without content", "default"


def annotations_of(study: Path) -> dict[str, pd.DataFrame]:
    """Every candidate of each method. Under set topics, the paper's clustering plays no part."""
    with open_results(study) as results:
        analysis = results.analyse(download=False).analysis
    searches = analysis.searches
    return {
        PAPER: annotate(searches, PaperModel().fit(searches), {}, {}, analysis.truth),
        GAZE_ALONE: annotate(searches, analysis.model, {}, {}, analysis.truth),
        DEFAULT: analysis.annotations,
    }


def false_detections(tables: dict[str, pd.DataFrame], counted_by: str) -> dict[str, int]:
    count = int(tables[counted_by]["passes"].sum())
    wrong = {name: int((~table.nlargest(count, "score")["relevant"]).sum()) for name, table in tables.items()}
    unavoidable = max(0, count - int(tables[DEFAULT]["relevant"].sum()))
    return {"annotations": count, **wrong, "perfect ranking": unavoidable}


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser("python -m benchmarks annotation", description=__doc__)
    photos.add_arguments(parser, seeds=5)
    parser.add_argument("--participants", type=int, default=8)
    parser.add_argument("--topics", type=int, default=4, help="For each study.")
    parser.add_argument("--minutes", type=float, default=2, help="For each topic.")
    parser.add_argument("--folder", type=Path, help="Keeps the studies, and uses those that are there.")
    options = parser.parse_args(arguments)
    rows: dict[tuple[str, int], dict[str, int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        path = photos.ready_collection(options.collection or folder / "coco")
        with Collection(path) as collection:
            topics = np.random.default_rng(0).permutation(
                list(photos.relevant_by_topic(collection, options.development))
            )
        for number, seed in enumerate(photos.seeds_of(options)):
            if not is_study(study := folder / f"study-{seed}"):
                chosen = topics.take(
                    range(number * options.topics, (number + 1) * options.topics), mode="wrap"
                )
                settings = {"tracker": {"name": "mouse"}, "time_per_topic_s": options.minutes * 60}
                made, _ = new_study(
                    study, path, labels=photos.labels_file(), chosen_labels=chosen.tolist(), **settings
                )
                simulate(made, options.participants, seed=seed)
            tables = annotations_of(study)
            rows |= {(method, seed): false_detections(tables, method) for method in (DEFAULT, PAPER)}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["as many as", "seed"]).sort_index()
    totals = table.groupby("as many as").sum()
    print("SIMULATION. False detections at the same number of annotations:")
    print(table.to_string(), totals.to_string(), sep="\n\n")
    ratios = (totals[DEFAULT] / totals[PAPER].clip(lower=1)).round(3)
    figures = {"ratio": ratios[DEFAULT], "ratio_at_papers_number": ratios[PAPER]}
    return figures | {"data": "simulated", "false_detections": totals.to_dict("index")}
