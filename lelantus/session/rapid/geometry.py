"""Where everything in the rapid view lies."""

from collections.abc import Sequence
from typing import NamedTuple

from lelantus.session.rapid.keys import PageSize
from tracker.layouts import Rect

STATUS_PX, KEY_ROW_PX, KEY_STRIP_PX = 44, 40, 32
HINTS, HINT_PX = 8, 136
BORDER_PX, GAP_PX, MARGIN_PX = 5, 8, 12
WIDEST_PX, WIDEST_OF_TWO_PX = 720, 560
"""Keyframes are no sharper, and a frame must be taken in without moving the eyes."""


def rapid_regions(width_px: int, height_px: int) -> dict[str, Rect]:
    """The keys have the same room at every stage, so that the pictures never move."""
    keys_px = KEY_ROW_PX * HINTS // _hints_in_a_row(width_px) + GAP_PX
    return {
        "rapid_status": Rect(0, 0, width_px, STATUS_PX),
        "rapid": Rect(0, STATUS_PX, width_px, height_px - STATUS_PX - keys_px),
        "rapid_keys": Rect(0, height_px - keys_px, width_px, keys_px),
    }


class Arrangement(NamedTuple):
    boxes: list[Rect]
    """For the pictures, row by row in the middle of the stage, from its corner."""
    strip_px: tuple[int, int]
    """Each card's room for its key: to the left of the picture, and below it."""


def arrange(stage: Rect, size: PageSize, aspect: float, keyed: bool) -> Arrangement:
    """The keys go wherever they leave the larger pictures."""
    if not keyed:
        return _arrange(stage, size, aspect, (0, 0), WIDEST_PX if size.tiles == 1 else WIDEST_OF_TWO_PX)
    ways = [
        _arrange(stage, size, aspect, strip_px, WIDEST_PX)
        for strip_px in ((0, KEY_STRIP_PX), (KEY_STRIP_PX, 0))
    ]
    return max(ways, key=lambda way: way.boxes[0].width)


def card_of(box: Rect, strip_px: Sequence[int]) -> Rect:
    left_px, below_px = strip_px
    width_px, height_px = box.width + 2 * BORDER_PX + left_px, box.height + 2 * BORDER_PX + below_px
    return Rect(box.x - BORDER_PX - left_px, box.y - BORDER_PX, width_px, height_px)


def hint_boxes(region: Rect, count: int) -> list[Rect]:
    """From the region's corner."""
    in_a_row, boxes = _hints_in_a_row(region.width), []
    width_px = min(region.width // in_a_row, HINT_PX + 24)
    for index in range(count):
        row, column = divmod(index, in_a_row)
        left = (region.width - width_px * min(in_a_row, count - row * in_a_row)) // 2
        boxes.append(Rect(left + column * width_px, GAP_PX // 2 + row * KEY_ROW_PX, width_px, KEY_ROW_PX))
    return boxes


def _hints_in_a_row(width_px: float) -> int:
    return HINTS if width_px >= HINTS * HINT_PX else HINTS // 2


def _arrange(
    stage: Rect, size: PageSize, aspect: float, strip_px: tuple[int, int], widest_px: int
) -> Arrangement:
    around_px = 2 * BORDER_PX + GAP_PX
    beside_px, below_px = (around_px + each for each in strip_px)
    room_x, room_y = (int(side) - 2 * MARGIN_PX + GAP_PX for side in (stage.width, stage.height))
    tallest_px = room_y // size.rows - below_px
    width_px = max(1, min(room_x // size.columns - beside_px, int(tallest_px * aspect), widest_px))
    height_px = max(1, int(width_px / aspect))
    step_x, step_y = width_px + beside_px, height_px + below_px
    left = (int(stage.width) - size.columns * step_x + around_px) // 2 + strip_px[0]
    top = (int(stage.height) - size.rows * step_y + around_px) // 2
    boxes = [
        Rect(left + column * step_x, top + row * step_y, width_px, height_px)
        for row in range(size.rows)
        for column in range(size.columns)
    ]
    return Arrangement(boxes, strip_px)
