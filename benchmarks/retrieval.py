"""Search accuracy under the default settings, against plain SigLIP: the inner product with the bare name.

Photos are ingested and analysed once, which takes minutes; name a folder with --collection to keep them.
It must hold no captions. Each part then hides the features that it is to do without.
"""

import argparse
import csv
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from analysis.metrics import average_precision
from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.ingest import ingest
from lelantus.collection.models import siglip
from lelantus.collection.spaces import TYPICAL_L1
from lelantus.search import Request, Searcher, SearchSettings
from lelantus.search.training import JudgedTopic, gather, held_out
from lelantus.search.weights import DEFAULT_WEIGHTS

FEWEST_PHOTOS = 10
EXAMPLES_A_LABEL = 10
MARKED = 5
ANALYSERS = {"coco": "all", "flickr8k": "embedding"}


class Photos:
    def __init__(self, data: str, collection: Collection) -> None:
        self.folder, self.collection = data_path(data), collection
        self.ids = list(collection.shot_ids())
        self._id_of = {shot.video.name: shot.id for shot in collection.all_shots()}
        labelled = self.shots_by("labels.csv", "label")
        self.relevant = {
            label: shots for label, shots in sorted(labelled.items()) if len(shots) >= FEWEST_PHOTOS
        }
        self._unjudged = self.shots_by("labels_uncertain.csv", "label")
        snapshot = collection.snapshot()
        self.embeddings = collection.features_at("embedding", snapshot, range(len(self.ids)))
        self.encoder = siglip.encoder(collection.feature_model("embedding", snapshot))

    def shots_by(self, table: str, column: str) -> dict[str, set[str]]:
        shots = defaultdict(set)
        if (self.folder / table).exists():
            with (self.folder / table).open(encoding="utf-8", newline="") as file:
                for row in csv.DictReader(file):
                    shots[row[column].replace("_", " ")].add(self._id_of[row["image"]])
        return shots

    def by_inner_product(self, vector: np.ndarray) -> list[str]:
        return [self.ids[row] for row in np.argsort(-(self.embeddings @ vector), kind="stable")]

    def plain(self, label: str) -> list[str]:
        return self.by_inner_product(self.encoder.texts([label])[0])

    def precision(self, label: str, ranking: Sequence[str], left_out: Iterable[str] = ()) -> float:
        skipped = {*left_out, *self._unjudged[label]}
        relevant = dict.fromkeys(self.relevant[label] - skipped, 1)
        return average_precision((shot for shot in ranking if shot not in skipped), relevant)

    def mean(self, measure: Callable[[str], float], labels: Iterable[str] | None = None) -> float:
        return round(float(np.mean([measure(label) for label in labels or self.relevant])), 3)


def run(arguments: list[str]) -> dict[str, object]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks retrieval", description=__doc__)
    parser.add_argument("data", nargs="?", choices=list(ANALYSERS), default="coco")
    parser.add_argument("--collection", type=Path, help="Of the photos. It is made if it is not there.")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        path = options.collection or Path(scratch) / "photos"
        if not path.exists():
            ingest([data_path(options.data) / "images"], path)
            if problems := understand(path, ANALYSERS[options.data]).problems():
                sys.exit("\n".join(problems))
        with Collection(path) as collection:
            texts = collection.texts(range(len(collection)), collection.snapshot())
            if any(kind == "caption" for of_shot in texts for kind, _ in of_shot):
                sys.exit(f"{path} has captions, which would give the labels away. Name a new folder.")
            photos = Photos(options.data, collection)
            figures = _from_one_embedding(photos)
            if options.data == "coco":
                figures |= _with_every_analyser(photos) | _with_captions(photos, Path(scratch) / "captioned")
    for name, figure in figures.items():
        print(f"{name:55} {figure}")
    return dict(figures)


def _from_one_embedding(photos: Photos) -> dict[str, float]:
    everything = len(photos.ids)
    with _embedding_only(photos.collection) as collection:
        searcher = Searcher(collection, SearchSettings(all_text=False))  # Nor text that is in the picture.
        searcher.warm_up()
        start_s = time.perf_counter()
        ours = {label: searcher.text(label, everything).shot_ids for label in photos.relevant}
        between_s = time.perf_counter()
        plain = {label: photos.plain(label) for label in photos.relevant}
        figures = {
            "ratio": round((between_s - start_s) / (time.perf_counter() - between_s), 2),
            "labels": len(ours),
            "text": photos.mean(lambda label: photos.precision(label, ours[label])),
            "text, plain": photos.mean(lambda label: photos.precision(label, plain[label])),
        }

        def by_example(rank: Callable[[str], list[str]]) -> float:
            def of_label(label: str) -> float:
                examples = sorted(photos.relevant[label])[:EXAMPLES_A_LABEL]
                return float(np.mean([photos.precision(label, rank(shot), [shot]) for shot in examples]))

            return photos.mean(of_label)

        figures["example"] = by_example(lambda shot: searcher.similar(shot, everything).shot_ids)
        figures["example, plain"] = by_example(
            lambda shot: photos.by_inner_product(photos.embeddings[photos.ids.index(shot)])
        )
        marks = {label: _marks(ours[label], photos.relevant[label]) for label in ours}
        again = {
            label: searcher.search(Request(text=label, feedback=marks[label], limit=everything)).shot_ids
            for label in ours
        }
    for name, rankings in (("feedback", again), ("feedback, unmarked", ours), ("feedback, plain", plain)):
        figures[name] = photos.mean(lambda label: photos.precision(label, rankings[label], marks[label]))  # noqa: B023
    return figures


def _marks(ranking: list[str], relevant: set[str]) -> dict[str, float]:
    """Of one who goes down the ranking until they have marked enough."""
    last = [rank for rank, shot in enumerate(ranking) if shot in relevant][MARKED - 1]
    return {shot: 1.0 if shot in relevant else -1.0 for shot in ranking[: last + 1]}


def _with_every_analyser(photos: Photos) -> dict[str, float]:
    """On the photos that the detector was not trained on."""
    searcher, trained_on = Searcher(photos.collection), photos.shots_by("images.csv", "split")["train2017"]
    labels = [label for label, shots in photos.relevant.items() if shots - trained_on]

    def precision(rank: Callable[[str], list[str]]) -> float:
        return photos.mean(lambda label: photos.precision(label, rank(label), trained_on), labels)

    return {
        "val2017, every analyser": precision(lambda label: searcher.text(label, len(photos.ids)).shot_ids),
        "val2017, plain": precision(photos.plain),
    }


def _with_captions(photos: Photos, copy: Path) -> dict[str, float]:
    """The captions were written apart from the labels. The weights are learnt from nothing, on val2017."""
    shutil.copytree(photos.collection.path, copy)
    ingest([], copy, captions=photos.folder / "captions.csv")
    unseen = photos.shots_by("images.csv", "split")["val2017"]
    topics = [
        JudgedTopic(label, Request(text=label), shots & unseen, unseen)
        for label, shots in photos.relevant.items()
    ]
    figures: dict[str, float] = {}
    with Collection(copy) as whole, _embedding_only(whole) as lean:
        for name, collection in (("captions, every analyser", whole), ("captions, one embedding", lean)):
            precisions = held_out(
                gather(Searcher(collection), topics), {each: {} for each in DEFAULT_WEIGHTS}
            )
            figures |= {f"{name}: {ranker}": round(value, 3) for ranker, value in precisions.items()}
    return figures


def _embedding_only(collection: Collection) -> Collection:
    snapshot = collection.snapshot()
    kept = {name: pin for name, pin in snapshot.features.items() if name in ("embedding", *TYPICAL_L1)}
    return Collection(collection.path, snapshot.model_copy(update={"features": kept}))
