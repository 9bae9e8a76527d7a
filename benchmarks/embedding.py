"""The embedding analyser against a plain float32 transformers loop, on COCO photos.

python -m benchmarks embedding [--photos N]

Both times include loading the model and reading the pictures, and neither includes imports. MAP is of class
names as text queries, by cosine alone. It is steadier with all 646 photos, which takes a few minutes.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks._common import data_path
from lelantus.collection import Collection
from lelantus.collection.analysers import analyser
from lelantus.collection.ingest import ingest
from lelantus.collection.models import siglip
from lelantus.progress import no_progress

PEER_BATCH = 8


def plain_loop(folder: Path, paths: list[Path]) -> np.ndarray:
    import torch
    from PIL import Image
    from transformers import SiglipImageProcessorPil, SiglipModel

    model, processor = SiglipModel.from_pretrained(folder), SiglipImageProcessorPil()
    vectors = []
    with torch.inference_mode():
        for start in range(0, len(paths), PEER_BATCH):
            photos = [Image.open(path).convert("RGB") for path in paths[start : start + PEER_BATCH]]
            vectors.append(model.vision_model(**processor(photos, return_tensors="pt")).pooler_output)
    return torch.nn.functional.normalize(torch.cat(vectors)).numpy()


def mean_average_precision(vectors: np.ndarray, paths: list[Path]) -> float:
    """Over the classes in at least 1.5% of the photos, which is 10 of them all."""
    names = [path.name for path in paths]
    with (data_path("coco") / "labels.csv").open(newline="", encoding="utf-8") as file:
        labels = {(row["image"], row["label"]) for row in csv.DictReader(file) if row["image"] in names}
    counts = Counter(label for _, label in labels)
    classes = sorted(label for label, count in counts.items() if count >= 0.015 * len(names))
    scores = siglip.encoder().texts(classes) @ vectors.T
    truth = np.array([[(name, label) in labels for name in names] for label in classes])
    return float(average_precision_score(truth.T, scores.T))


def measure(count: int = 160) -> dict:
    import transformers.models.siglip.modeling_siglip  # noqa: F401

    from lelantus.collection.models.device import device, precision

    folder = siglip.MODEL.folder(siglip.MODEL.default)
    with tempfile.TemporaryDirectory() as scratch:
        ingest(sorted((data_path("coco") / "images").iterdir())[:count], Path(scratch))
        start_s = time.perf_counter()
        analyser("embedding").run(Path(scratch), no_progress)
        ours_s = time.perf_counter() - start_s
        with Collection(Path(scratch)) as collection:
            paths = [shot.video for shot in collection.all_shots()]
            ours = collection.features_at("embedding", collection.snapshot(), range(len(paths)))
    start_s = time.perf_counter()
    peer = plain_loop(folder, paths)
    peer_s = time.perf_counter() - start_s
    return {
        "ratio": round(ours_s / peer_s, 3),
        "map": round(mean_average_precision(ours, paths), 4),
        "peer_map": round(mean_average_precision(peer, paths), 4),
        "ours_s": round(ours_s, 2),
        "peer_s": round(peer_s, 2),
        "photos": len(paths),
        "device": f"{device()}, {precision(device())}",
    }


def run(arguments: list[str]) -> dict:
    parser = argparse.ArgumentParser(prog="python -m benchmarks embedding")
    parser.add_argument("--photos", type=int, default=160)
    return measure(parser.parse_args(arguments).photos)
