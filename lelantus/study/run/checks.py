"""Judgements of the set-up: the screen, the participant's position and the size of tiles."""

from statistics import mean

from lelantus.session.geometry import CARD_PADDING_PX
from tracker.quality import smallest_tile_px
from tracker.screen import Screen
from tracker.sources.base import HeadPosition

ROUNDING_PX = 2
"""Qt rounds the size of a scaled screen."""
SIZE_TOLERANCE = 0.05
HEAD_TOLERANCE = 0.2
WELL_PLACED = "That is a good position. Stay like this."
# For each axis of a HeadPosition: what to do when it is too low, and when too high.
MOVES = [
    ("Move a little to your right.", "Move a little to your left."),
    ("Sit a little lower.", "Sit a little higher."),
    ("Move a little further from the screen.", "Move a little closer to the screen."),
]


def resolution_mismatch(wanted: Screen, real: Screen) -> str | None:
    if max(abs(wanted.width_px - real.width_px), abs(wanted.height_px - real.height_px)) <= ROUNDING_PX:
        return None
    return (
        f"The study is set for a screen of {wanted.width_px}×{wanted.height_px} pixels, "
        f"but this one has {real.width_px}×{real.height_px}."
    )


def size_mismatch(wanted: Screen, real: Screen) -> str | None:
    """A monitor may misreport its size, so a person has to settle this."""
    ratios = (real.width_mm / wanted.width_mm, real.height_mm / wanted.height_mm)
    if all(abs(ratio - 1) <= SIZE_TOLERANCE for ratio in ratios):
        return None
    return (
        f"The study is set for a picture of {wanted.width_mm:.0f}×{wanted.height_mm:.0f} mm, but this "
        f"screen reports {real.width_mm:.0f}×{real.height_mm:.0f} mm. Every angle depends on it: measure it."
    )


def head_advice(head: HeadPosition | None, gaze_seen: bool) -> str:
    eyes = [eye for eye in (head.left, head.right) if eye] if head else []
    if not eyes:
        return WELL_PLACED if gaze_seen else "The tracker cannot see your eyes. Face the screen."
    offsets = [mean(values) - 0.5 for values in zip(*eyes, strict=True)]
    worst = max(range(3), key=lambda axis: abs(offsets[axis]))
    if abs(offsets[worst]) > HEAD_TOLERANCE:
        return MOVES[worst][offsets[worst] > 0]
    return WELL_PLACED if len(eyes) == 2 else "The tracker sees only one of your eyes."


def tile_warning(
    accuracy_deg: float, screen: Screen, tile_px: int, aspect: float, scale: float
) -> str | None:
    """`tile_px` is in logical pixels, each of which is `scale` of the screen's own."""
    needed_px = round(smallest_tile_px(accuracy_deg, screen) / scale * aspect) + 2 * CARD_PADDING_PX
    if tile_px >= needed_px:
        return None
    return (
        f"Tiles of {tile_px} px are too small for an accuracy of {accuracy_deg:.2f}°: looks will fall on "
        f"their neighbours. Calibrate again, or use tiles of at least {needed_px} px."
    )
