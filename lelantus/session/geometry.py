"""Where everything in the search window lies. Painting, simulation and replay all use this."""

import math
from dataclasses import dataclass
from functools import cached_property

from tracker.layouts import Rect

MIN_TILE_PX, DEFAULT_TILE_PX, MAX_TILE_PX = 140, 240, 480
SIDEBAR_PX = 312
MARGIN_PX = 16
TOOLBAR_PX = 60
SCROLLBAR_PX = 12
CARD_PADDING_PX = 4
FOOTER_PX = 30
TRANSCRIPT_PX = 72
TOOLS_PX = 48
SUGGESTIONS_PX = 160


@dataclass(frozen=True)
class Grid:
    """Cards in rows that fill the width. Each has a picture above a footer. Whole pixels keep edges sharp."""

    width_px: int
    height_px: int
    count: int
    tile_px: int
    aspect: float = 16 / 9
    footer_px: int = FOOTER_PX
    gap_px: int = 12
    margin_px: int = MARGIN_PX

    @cached_property
    def columns(self) -> int:
        return max(
            1, round((self.width_px - 2 * self.margin_px + self.gap_px) / (self.tile_px + self.gap_px))
        )

    @cached_property
    def card_width_px(self) -> int:
        return max(24, (self.width_px - 2 * self.margin_px + self.gap_px) // self.columns - self.gap_px)

    @cached_property
    def picture_size_px(self) -> tuple[int, int]:
        width_px = self.card_width_px - 2 * CARD_PADDING_PX
        return width_px, round(width_px / self.aspect)

    @cached_property
    def row_px(self) -> int:
        return self.picture_size_px[1] + 2 * CARD_PADDING_PX + self.footer_px + self.gap_px

    @cached_property
    def max_scroll_px(self) -> int:
        rows = math.ceil(self.count / self.columns)
        return max(0, rows * self.row_px - self.gap_px + 2 * self.margin_px - self.height_px)

    def card(self, index: int) -> Rect:
        row, column = divmod(index, self.columns)
        x = self.margin_px + column * (self.card_width_px + self.gap_px)
        return Rect(x, self.margin_px + row * self.row_px, self.card_width_px, self.row_px - self.gap_px)

    def picture_box(self, index: int) -> Rect:
        card = self.card(index)
        return Rect(card.x + CARD_PADDING_PX, card.y + CARD_PADDING_PX, *self.picture_size_px)

    def picture(self, index: int, aspect: float) -> Rect:
        return fit(self.picture_box(index), aspect)

    def visible(self, scroll_px: float) -> range:
        first_row = max(0, int((scroll_px - self.margin_px + self.gap_px) // self.row_px))
        stop_row = math.ceil((scroll_px + self.height_px - self.margin_px) / self.row_px)
        return range(first_row * self.columns, min(self.count, stop_row * self.columns))

    def index_at(self, x: float, y: float) -> int | None:
        """The card at a point of the content."""
        row = int((y - self.margin_px) // self.row_px)
        column = int((x - self.margin_px) // (self.card_width_px + self.gap_px))
        index = row * self.columns + column
        return index if 0 <= index < self.count and self.card(index).contains(x, y) else None

    def scroll_to_show(self, index: int, scroll_px: int) -> int:
        """The nearest offset at which the whole card is on view."""
        card = self.card(index)
        lowest, highest = card.bottom + self.margin_px - self.height_px, card.y - self.margin_px
        return int(max(0, min(max(scroll_px, lowest), highest, self.max_scroll_px)))


def fit(box: Rect, aspect: float) -> Rect:
    """The largest rectangle of this shape in the middle of the box: a picture is never cropped."""
    width = max(1, min(box.width, round(box.height * aspect)))
    height = max(1, min(box.height, round(box.width / aspect)))
    return Rect(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height)


def window_regions(
    width_px: int,
    height_px: int,
    topic_text: str,
    example_count: int,
    with_tools: bool = False,
    with_suggestions: bool = False,
) -> dict[str, Rect]:
    """The parts of the window by name, from back to front. None moves during a trial."""
    inner_px = SIDEBAR_PX - 2 * MARGIN_PX
    topic_lines = min(10, math.ceil(len(topic_text) / 27))
    search = Rect(MARGIN_PX, TOOLBAR_PX, inner_px, 40)
    topic = Rect(MARGIN_PX, search.bottom + MARGIN_PX, inner_px, 62 + 21 * topic_lines)
    examples = Rect(MARGIN_PX, topic.bottom + 8, inner_px, 96 * min(2, math.ceil(example_count / 2)))
    basket_heading = Rect(MARGIN_PX, examples.bottom + 8, inner_px, 36)
    basket_px = max(0, height_px - basket_heading.bottom - MARGIN_PX)
    main_px = width_px - SIDEBAR_PX
    tools = Rect(SIDEBAR_PX, TOOLBAR_PX, main_px, with_tools * TOOLS_PX)
    suggestions = Rect(SIDEBAR_PX, tools.bottom, main_px, with_suggestions * SUGGESTIONS_PX)
    return {
        "sidebar": Rect(0, 0, SIDEBAR_PX, height_px),
        "search": search,
        "topic": topic,
        "examples": examples,
        "basket_heading": basket_heading,
        "basket": Rect(MARGIN_PX, basket_heading.bottom, inner_px, basket_px),
        "toolbar": Rect(SIDEBAR_PX, 0, main_px, TOOLBAR_PX),
        "tools": tools,
        "suggestions": suggestions,
        "results": Rect(SIDEBAR_PX, suggestions.bottom, main_px, height_px - suggestions.bottom),
    }


def results_grid(region: Rect, count: int, tile_px: int, aspect: float, with_transcript: bool) -> Grid:
    footer_px = FOOTER_PX + (TRANSCRIPT_PX if with_transcript else 0)
    return Grid(int(region.width) - SCROLLBAR_PX, int(region.height), count, tile_px, aspect, footer_px)


def sidebar_grid(region: Rect, count: int) -> Grid:
    """For the basket and the topic's examples."""
    return Grid(int(region.width) - SCROLLBAR_PX, int(region.height), count, 130, 1.55, 0, 6, 0)
