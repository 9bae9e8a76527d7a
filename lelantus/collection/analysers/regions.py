"""Embeddings of each keyframe's four corners, in which small things count for more."""

from collections.abc import Mapping

import numpy as np

from lelantus.collection.analysers.base import Describe, keyframes
from lelantus.collection.analysers.embedding import SiglipAnalyser
from lelantus.collection.models import siglip
from lelantus.collection.reader import Collection

CROP_SHARE = 0.6
"""Of the width and of the height, so that the crops overlap and a thing at the centre is whole in some."""


def corners(picture: np.ndarray) -> list[np.ndarray]:
    """Top left, top right, bottom left, bottom right."""
    height, width = (max(1, round(side * CROP_SHARE)) for side in picture.shape[:2])
    return [
        crop for band in (picture[:height], picture[-height:]) for crop in (band[:, :width], band[:, -width:])
    ]


class Regions(SiglipAnalyser):
    name = "regions"
    gain = "Words also find things that fill only a part of the picture."
    feature_sets = ("regions",)
    cost = 4
    batch_size = 1

    def load(self, model: str) -> Describe:
        encoder = siglip.bulk_encoder(model)

        def describe(collection: Collection, rows: range) -> Mapping[str, np.ndarray]:
            crops = [crop for picture in keyframes(collection, rows) for crop in corners(picture)]
            return {"regions": encoder.pictures(crops).reshape(len(rows), -1).astype(np.float16)}

        return describe


ANALYSER = Regions()
