"""Everyday objects in each keyframe, even small ones that its embedding passes over."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from analysis.resources import Model
from lelantus.collection.analysers.base import Describe, FeatureAnalyser, keyframes, open_writer
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.progress import Progress

MODEL = Model("facebook/detr-resnet-50", "LELANTUS_OBJECT_MODEL", ("config.json", "model.safetensors"))
# COCO numbers these classes but labels no photo with them, so the detector never finds them.
_UNTRAINED = "N/A,street sign,hat,shoe,eye glasses,plate,mirror,window,desk,door,blender".split(",")  # noqa: SIM905


def object_names(collection: Collection, snapshot: Snapshot) -> list[str]:
    """The class of each column of the feature set `objects`. Empty where there is no such set."""
    if "objects" not in snapshot.features:
        return []
    model = collection.feature_model("objects", snapshot)
    return json.loads(collection.document(f"objects of {model}", snapshot) or "[]")


class Objects(FeatureAnalyser):
    name = "objects"
    gain = "Eighty kinds of everyday object are found, also when they are small."
    packages = ("torch", "transformers")
    models = (MODEL,)
    feature_sets = ("objects",)
    cost = 3
    batch_size = 2

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            model = self.model(collection)
        progress(0, f"loading {model}")
        names = list(_classes(MODEL.folder(model)).values())
        with open_writer(collection_path, progress) as writer:
            writer.set_document(f"objects of {model}", json.dumps(names).encode())
        super().run(collection_path, progress)

    def load(self, model: str) -> Describe:
        from lelantus.collection.models.detr import Detector

        folder = MODEL.folder(model)
        detector, classes = Detector(folder), list(_classes(folder))

        def describe(collection: Collection, rows: range) -> Mapping[str, np.ndarray]:
            best = [detector.detect(picture)[0].max(axis=0) for picture in keyframes(collection, rows)]
            return {"objects": np.rint(255 * np.array(best)[:, classes]).astype(np.uint8)}

        return describe


def _classes(folder: Path) -> dict[int, str]:
    labels = json.loads((folder / "config.json").read_bytes()).get("id2label", {})
    return dict(sorted((int(number), name) for number, name in labels.items() if name not in _UNTRAINED))


ANALYSER = Objects()
