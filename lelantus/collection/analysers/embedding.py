"""What each keyframe shows, as a vector that text and other pictures can be compared with."""

from pathlib import Path

import numpy as np

from lelantus.collection import nouns
from lelantus.collection.analysers.base import (
    Describe,
    FeatureAnalyser,
    keyframes,
    open_writer,
    recorded_model,
)
from lelantus.collection.models import siglip
from lelantus.collection.reader import Collection
from lelantus.progress import Progress


class SiglipAnalyser(FeatureAnalyser):
    """They all use the embedding's model, as vectors of two models cannot be compared."""

    packages = ("torch",)
    models = (siglip.MODEL,)

    def model(self, collection: Collection) -> str:
        return siglip.MODEL.name(recorded_model(collection, "embedding"))


class Embedding(SiglipAnalyser):
    name = "embedding"
    gain = "Words find pictures that have no captions or subtitles, and examples find what looks alike."
    feature_sets = ("embedding",)

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            model = self.model(collection)
            if nouns.missing_bank(collection, model):
                texts = siglip.bulk_encoder(model).texts
                bank = nouns.encode_bank(texts, lambda _, message: progress(0, message))
                with open_writer(collection_path, progress) as writer:
                    writer.set_document(nouns.document_name(model), bank)
            self.run_with(model, collection, progress)

    def load(self, model: str) -> Describe:
        encoder = siglip.bulk_encoder(model)
        return lambda collection, rows: {
            "embedding": encoder.pictures(keyframes(collection, rows)).astype(np.float16)
        }


ANALYSER = Embedding()
