"""Shots as the learners take them: a record array, which scikit-learn splits like any other."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.errors import AnalysisError

MODALITIES = ("colour", "texture", "edges", "embedding", "text")
REGIONS = "regions"


class Passage(NamedTuple):
    """A shot's text from one source. In scripts without spaces, put one after each character."""

    text: str
    english: bool = True


def describe_shots(text: Sequence[Sequence[Passage]] | None = None, **vectors: ArrayLike) -> np.ndarray:
    """Colour, texture, edges and embedding are matrices, and regions are [shot, region, value]."""
    fields: dict[str, np.ndarray] = {name: np.asarray(values, np.float32) for name, values in vectors.items()}
    if text is not None:
        fields["text"] = np.fromiter(map(tuple, text), object, len(text))
    if len(counts := {len(values) for values in fields.values()}) != 1:
        raise AnalysisError("Give at least one modality, and the same number of shots in each.")
    layout: list[Any] = [(name, values.dtype, values.shape[1:]) for name, values in fields.items()]
    shots = np.empty(counts.pop(), layout)
    for name, values in fields.items():
        shots[name] = values
    return shots


def modalities_of(shots: np.ndarray) -> list[str]:
    return [name for name in MODALITIES if name in (shots.dtype.names or ())]
