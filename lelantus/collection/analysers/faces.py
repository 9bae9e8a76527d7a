"""The faces in each keyframe, and a vector by which its largest is matched with others."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from analysis.resources import MissingResource, Model
from lelantus.collection.analysers import embedding
from lelantus.collection.analysers.base import Describe, FeatureAnalyser, keyframes
from lelantus.collection.models import siglip
from lelantus.collection.reader import Collection
from lelantus.progress import Progress

if TYPE_CHECKING:
    from lelantus.collection.models.faces import FaceFinder

DETECTOR = Model(
    "opencv/face_detection_yunet", "LELANTUS_FACE_DETECTOR", ("face_detection_yunet_2023mar.onnx",), True
)
RECOGNISER = Model(
    "opencv/face_recognition_sface", "LELANTUS_FACE_MODEL", ("face_recognition_sface_2021dec.onnx",), True
)
BY_SIGLIP = "embedding"
"""The value of RECOGNISER's setting that asks for the embedding's own model."""
AND = " + "


class Faces(FeatureAnalyser):
    """It records a detector and a recogniser, or else the SigLIP model that stood in for both."""

    name = "faces"
    gain = "Faces are found, and a face that you pick finds others like it."
    packages = ("torch",)
    models = (DETECTOR, RECOGNISER, siglip.MODEL)
    feature_sets = ("faces", "face_embedding")
    cost = 2
    batch_size = 2

    def model(self, collection: Collection) -> str:
        setting, recorded = os.environ.get(RECOGNISER.setting), self.recorded_model(collection) or ""
        if setting == BY_SIGLIP or (recorded and AND not in recorded and not setting):
            return recorded if recorded and AND not in recorded else embedding.ANALYSER.model(collection)
        detector, _, recogniser = recorded.partition(AND)
        return DETECTOR.name(detector) + AND + RECOGNISER.name(recogniser)

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            model = self.model(collection)
            if not (os.environ.get(RECOGNISER.setting) or self.recorded_model(collection)):
                progress(0, f"loading {model}")
                try:
                    _files(model)
                except MissingResource:
                    model = embedding.ANALYSER.model(collection)
            self.run_with(model, collection, progress)

    def load(self, model: str) -> Describe:
        from lelantus.collection.models.faces import OpenCvFaces, SiglipFaces

        finder = OpenCvFaces(*_files(model)) if AND in model else SiglipFaces(siglip.bulk_encoder(model))
        return partial(_describe, finder)


def _files(model: str) -> list[Path]:
    names = zip((DETECTOR, RECOGNISER), model.split(AND), strict=True)
    return [part.folder(name) / part.files[0] for part, name in names]


def _describe(finder: "FaceFinder", collection: Collection, rows: range) -> Mapping[str, np.ndarray]:
    """A summary is the count, the best confidence, and the share of the picture that the largest fills."""
    summaries, vectors = (np.zeros((len(rows), width), np.float16) for width in (3, finder.width))
    for index, picture in enumerate(keyframes(collection, rows)):
        if faces := finder.find(picture):
            largest = max(faces, key=lambda face: face.box[2:].prod())
            share = min(1, largest.box[2:].prod() / picture[..., 0].size)
            summaries[index] = len(faces), max(face.confidence for face in faces), share
            vectors[index] = largest.vector
    return {"faces": summaries, "face_embedding": vectors}


ANALYSER = Faces()
