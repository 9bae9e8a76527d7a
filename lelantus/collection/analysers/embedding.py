"""What each keyframe shows, as a vector that text and other pictures can be compared with."""

import numpy as np

from lelantus.collection.analysers.base import Describe, FeatureAnalyser, keyframes
from lelantus.collection.models import siglip


class Embedding(FeatureAnalyser):
    name = "embedding"
    gain = "Words find pictures that have no captions or subtitles, and examples find what looks alike."
    packages = ("torch",)
    models = (siglip.MODEL,)
    feature_sets = ("embedding",)

    def load(self, model: str) -> Describe:
        encoder = siglip.bulk_encoder(model)
        return lambda collection, rows: {
            "embedding": encoder.pictures(keyframes(collection, rows)).astype(np.float16)
        }


ANALYSER = Embedding()
