"""Camera motion and stock-footage qualities by name. docs/methods/motion.md gives the methods.

Ingest stores both as bytes, in which 255 is certainty or full strength.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.motion import DIRECTIONS

METHODS = {"": "", "-by-vectors": ", by motion vectors", "-by-flow": ", by optical flow"}
PLACES = {
    "left": "on the left",
    "centre": "in the centre",
    "right": "on the right",
    "top": "at the top",
    "bottom": "at the bottom",
}
COLUMNS = {
    "motion": (
        *(direction + method for method in METHODS for direction in DIRECTIONS),
        "moving-camera",
        "moving-subject",
    ),
    "qualities": (
        *(f"{what}-{place}" for what in ("focus", "light") for place in PLACES),
        "shallow-focus",
        "thirds",
        "strong-graphics",
    ),
}
MOTION, BY_METHOD, COMPOSITION = "Camera motion", "Camera motion, by one method", "Composition"


@dataclass(frozen=True)
class Measure:
    label: str
    group: str
    feature_set: str
    score: Callable[[np.ndarray], np.ndarray]
    """From rows of the feature set to float32 in 0..1."""
    precise: float
    relaxed: float


def to_row(feature_set: str, values: dict[str, float]) -> np.ndarray:
    """What is not given is 0."""
    row = np.array([values.get(name, 0.0) for name in COLUMNS[feature_set]])
    return np.round(255 * row.clip(0, 1)).astype(np.uint8)


def _highest(columns: list[int], matrix: np.ndarray) -> np.ndarray:
    return np.maximum.reduce([matrix[:, column] for column in columns]) / np.float32(255)


def _measure(label: str, group: str, *columns: str) -> Measure:
    feature_set, *thresholds = ("qualities", 0.6, 0.35) if group == COMPOSITION else ("motion", 0.7, 0.3)
    score = partial(_highest, [COLUMNS[feature_set].index(column) for column in columns])
    return Measure(label, group, feature_set, score, *thresholds)


def _measures() -> Iterator[tuple[str, Measure]]:
    moving = _measure("Moving camera", MOTION, "moving-camera")
    yield "static-camera", Measure("Static camera", MOTION, "motion", lambda m: 1 - moving.score(m), 0.7, 0.3)
    yield "moving-camera", moving
    yield "moving-subject", _measure("Moving subject", MOTION, "moving-subject")
    for method, by in METHODS.items():
        group = BY_METHOD if method else MOTION
        for move in ("pan", "tilt", "zoom"):
            directions = [direction for direction in DIRECTIONS if direction.startswith(move)]
            yield move + method, _measure(move.title() + by, group, *(name + method for name in directions))
            for name in directions:
                yield name + method, _measure(name.replace("-", " ").capitalize() + by, group, name + method)
    labels = {f"{what}-{at}": f"{what.title()} {PLACES[at]}" for what in ("focus", "light") for at in PLACES}
    labels |= {
        "shallow-focus": "Shallow focus",
        "thirds": "Rule of thirds",
        "strong-graphics": "Strong graphics",
    }
    for name, label in labels.items():
        yield name, _measure(label, COMPOSITION, name)


NAMED: dict[str, Measure] = dict(_measures())
