"""Where calibration and validation targets go, in screen fractions and in the order to show them."""

from tracker.errors import TrackerError
from tracker.sources.base import Point

POINT_COUNTS = (5, 9, 13)

_CORNERS = [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]
_EDGES = [(0.5, 0.1), (0.9, 0.5), (0.5, 0.9), (0.1, 0.5)]
_INNER = [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)]
_CALIBRATION = [(0.5, 0.5), *_CORNERS, *_EDGES, *_INNER]

_VALIDATION = [
    (0.5, 0.42), (0.82, 0.82), (0.18, 0.18), (0.82, 0.18), (0.18, 0.82),
    (0.5, 0.22), (0.78, 0.5), (0.22, 0.5), (0.5, 0.78),
    (0.35, 0.14), (0.65, 0.86), (0.36, 0.6), (0.64, 0.4),
]  # fmt: skip


def calibration_points(count: int) -> list[Point]:
    """The centre and corners, then the edges' middles, then the quadrants' centres."""
    if count not in POINT_COUNTS:
        raise TrackerError(f"A calibration has 5, 9 or 13 points, not {count}.")
    return _CALIBRATION[:count]


def validation_points(count: int) -> list[Point]:
    """None is a calibration point, where a tracker's fit flatters it. One point makes a drift check."""
    if not 1 <= count <= len(_VALIDATION):
        raise TrackerError(f"A validation has 1 to {len(_VALIDATION)} points, not {count}.")
    return _VALIDATION[:count]
