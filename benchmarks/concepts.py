"""Accuracy of the ready-made concepts, and of concepts taught from a few examples with no negatives.

The peer in teaching is scikit-learn's calibrated logistic regression, on the same examples and shots.
Photos are ingested and analysed once, which takes minutes; name a folder with --collection to keep them.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression

from analysis.concepts.base import average_precisions
from benchmarks._common import data_path
from lelantus.collection import Collection, Snapshot
from lelantus.collection.analysers import understand
from lelantus.collection.concepts.examples import Grades, as_labels
from lelantus.collection.concepts.learning import PRESUMED_NEGATIVES
from lelantus.collection.ingest import ingest
from lelantus.results.teaching import from_labels
from lelantus.search import concepts, filters

UNSEEN_PART = {"coco": "val2017", "flickr8k": "dev"}
ANALYSERS = {"coco": "embedding,objects,concepts", "flickr8k": "embedding,concepts"}
OUR_NAMES = {"street": "road", "food or drink": "food", "table": "dining table"}
SCENES = Path(__file__).with_name("coco_scenes_model_labelled.csv")
FEWEST_POSITIVES = 5
EXAMPLE_COUNTS = (3, 9)


def read_labels(collection: Collection, path: Path) -> pd.DataFrame:
    """A row for each shot of the collection, and a column for each concept."""
    doubts = path.with_name("labels_uncertain.csv")
    grades = Grades.of(from_labels(path, collection, doubts if doubts.exists() else None))
    table = pd.DataFrame(as_labels(grades.matrix), grades.shots, grades.names)
    return table.reindex(list(collection.shot_ids())).rename(columns=OUR_NAMES)


def accuracy(labels: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Means over the concepts, and the expected calibration error from the relaxed threshold up."""
    judged = ~np.isnan(labels)
    figures = {"concepts": labels.shape[1], "map": average_precisions(labels, scores).mean()}
    for name, threshold in {"precise": filters.PRECISE, "relaxed": filters.RELAXED}.items():
        passes = (scores >= threshold) & judged
        found = (passes & (labels == 1)).sum(axis=0)
        figures[f"{name}_precision"] = np.mean((found / passes.sum(axis=0).clip(1))[passes.any(axis=0)])
        figures[f"{name}_recall"] = np.mean(found / (labels == 1).sum(axis=0))
    likely = judged & (scores >= filters.RELAXED)
    excess = np.bincount((scores[likely] * 10).astype(int), (scores - labels)[likely])
    figures["calibration_error"] = np.abs(excess).sum() / likely.sum()
    return {name: round(float(value), 3) for name, value in figures.items()}


def ready_made(collection: Collection, snapshot: Snapshot, labels: pd.DataFrame) -> dict[str, float]:
    known = concepts.names(collection, snapshot)
    names = [name for name in labels if name in known and labels[name].sum() >= FEWEST_POSITIVES]
    scores = concepts.table(collection, snapshot, names, collection.rows(labels.index))
    return accuracy(labels[names].to_numpy(), scores)


def taught(collection: Collection, labels: pd.DataFrame, count: int) -> tuple[dict[str, float], float, float]:
    """Scored on all but the examples. Also our time, and the peer's."""
    random = np.random.default_rng(count)
    truth = labels.loc[:, labels.sum() >= 2 * max(EXAMPLE_COUNTS)].to_numpy().copy()
    scores, ours_s, peer_s = np.zeros((2, *truth.shape)), 0.0, 0.0
    for column, shown in enumerate(truth.T):
        rows = random.permutation(np.flatnonzero(shown == 1))[:count]
        start_s = time.perf_counter()
        concepts.teach(collection.path, "taught", collection.ids_at(rows))
        scores[0, :, column] = concepts.scores(collection, collection.snapshot(), "taught")
        middle_s = time.perf_counter()
        vectors = collection.features_at("embedding", collection.snapshot(), range(len(truth)))
        others = random.permutation(np.setdiff1d(np.arange(len(truth)), rows))[:PRESUMED_NEGATIVES]
        peer = CalibratedClassifierCV(LogisticRegression(class_weight="balanced"), cv=min(count, 5))
        peer.fit(vectors[[*rows, *others]], np.arange(count + len(others)) < count)
        scores[1, :, column] = peer.predict_proba(vectors)[:, 1]
        ours_s, peer_s = ours_s + middle_s - start_s, peer_s + time.perf_counter() - middle_s
        shown[rows] = np.nan
    peer_map = round(float(average_precisions(truth, scores[1]).mean()), 3)
    return accuracy(truth, scores[0]) | {"peer_map": peer_map}, ours_s, peer_s


def run(arguments: list[str]) -> dict[str, object]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", choices=list(ANALYSERS), default="coco")
    parser.add_argument("--collection", type=Path, help="Of these photos. It is made if it is not there.")
    options = parser.parse_args(arguments)
    folder, found = data_path(options.data), {}
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.collection or Path(scratch) / "kept"
        if not kept.exists():
            ingest([folder / "images"], kept)
        if problems := understand(kept, ANALYSERS[options.data]).problems():
            sys.exit("\n".join(problems))
        with Collection(shutil.copytree(kept, Path(scratch) / "taught")) as collection:
            parts = pd.read_csv(folder / "images.csv", index_col="image")["split"]
            unseen = [parts[shot.video.name] == UNSEEN_PART[options.data] for shot in collection.all_shots()]
            labels, snapshot = read_labels(collection, folder / "labels.csv"), collection.snapshot()
            pins = {name: pin for name, pin in snapshot.features.items() if name != "objects"}
            plain = snapshot.model_copy(update={"features": pins})
            found["embedding alone"] = ready_made(collection, plain, labels[unseen])
            if options.data == "coco":
                found["with the detector"] = ready_made(collection, snapshot, labels[unseen])
                scenes = read_labels(collection, SCENES)[unseen]
                for name in scenes:
                    found[f"{name} (model-labelled)"] = ready_made(collection, snapshot, scenes[[name]])
            for count in EXAMPLE_COUNTS:
                found[f"taught from {count}"], ours_s, peer_s = taught(collection, labels, count)
    print(pd.DataFrame(found).T.to_string())
    return {"ratio": round(ours_s / peer_s, 2), **found}
