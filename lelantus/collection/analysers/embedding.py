"""What each keyframe shows, as a vector that text and other pictures can be compared with."""

import numpy as np

from lelantus.collection.analysers.base import Describe, FeatureAnalyser, keyframes, recorded_model
from lelantus.collection.models import siglip
from lelantus.collection.reader import Collection


class Embedding(FeatureAnalyser):
    name = "embedding"
    gain = "Words find pictures that have no captions or subtitles, and examples find what looks alike."
    packages = ("torch",)
    models = (siglip.MODEL,)
    feature_sets = ("embedding",)

    def model(self, collection: Collection) -> str:
        """The steps built on this one share its model, as vectors of two models cannot be compared."""
        return siglip.MODEL.name(recorded_model(collection, "embedding"))

    def load(self, model: str) -> Describe:
        encoder = siglip.bulk_encoder(model)
        return lambda collection, rows: {
            "embedding": encoder.pictures(keyframes(collection, rows)).astype(np.float16)
        }


ANALYSER = Embedding()
