"""All that the base ingest stores of one shot."""

import numpy as np

from lelantus.collection.composition import describe_composition
from lelantus.collection.descriptors import describe
from lelantus.collection.media import DescribedShot
from lelantus.collection.pictures import to_jpeg
from lelantus.collection.qualities import to_row

STILL = to_row("motion", {})


def describe_shot(
    start_s: float, end_s: float, keyframe_s: float, picture: np.ndarray, motion: np.ndarray = STILL
) -> DescribedShot:
    features = describe(picture) | {"qualities": describe_composition(picture), "motion": motion}
    return DescribedShot(round(start_s, 3), round(end_s, 3), round(keyframe_s, 3), to_jpeg(picture), features)
