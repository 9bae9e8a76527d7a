"""Redraws a logged layout, for replay and the experimenter's console."""

import math
from collections.abc import Callable, Container

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from lelantus.session.geometry import SCROLLBAR_PX, TOOLBAR_PX
from lelantus.session.panes import pane_grid
from lelantus.ui.search.cards import LEFT_MIDDLE, CardState, paint_card
from lelantus.ui.search.lettering import CENTRED, set_font
from lelantus.ui.search.rapid.painter import RAPID_PANES, paint_rapid
from lelantus.ui.search.sidebar import LAST_SECONDS
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import Thumbnail
from lelantus.ui.widgets import clock_text
from tracker.layouts import Layout, Pane, Tile

CAPTION_PX = 11
GROUNDS = dict.fromkeys(("sidebar", "search", "topic", "examples", "basket_heading", "basket"), "surface") | {
    "suggestions": "raised",
    "drop": "accent_soft",
}
PANELS = ("chooser", "why", "help")


def paint_layout(
    painter: QPainter,
    layout: Layout,
    thumbnail_of: Callable[[Tile], Thumbnail | None],
    submitted: Container[str] = (),
    maybes: Container[str] = (),
) -> None:
    """Paints in the coordinates of the window that was recorded; scale the painter to fit."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for pane in layout.panes:
        painter.save()
        area = QRectF(*pane.rect)
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        if pane.name in RAPID_PANES:
            paint_rapid(painter, pane, thumbnail_of)
        else:
            painter.fillRect(area, QColor(getattr(colours(), GROUNDS.get(pane.name, "window"))))
            _paint_text(painter, pane, area)
            _paint_scrollbar(painter, pane, area)
            painter.translate(pane.rect.x, pane.rect.y - pane.scroll_px)
            _paint_tiles(painter, pane, thumbnail_of, submitted, maybes)
        painter.restore()
    painter.restore()


def _paint_tiles(
    painter: QPainter,
    pane: Pane,
    thumbnail_of: Callable[[Tile], Thumbnail | None],
    submitted: Container[str],
    maybes: Container[str],
) -> None:
    set_font(painter, 13)
    grid = pane_grid(pane)
    if not grid:
        for tile in pane.tiles:
            if thumbnail := thumbnail_of(tile):
                painter.drawImage(QRectF(*tile.rect), thumbnail.image)
        return
    tiles = {tile.rank - 1: tile for tile in pane.tiles}
    visible = grid.visible(pane.scroll_px)
    groups = dict(zip(visible, pane.details.get("groups", ()), strict=False))
    for index in visible:
        shown, group = tiles.get(index), groups.get(index)
        maybe = bool(shown and shown.shot in maybes)
        state = CardState(
            submitted=maybe or bool(shown and grid.footer_px and shown.shot in submitted),
            maybe=maybe,
            group=group,
            continues_group=bool(group and groups.get(index - 1) == group),
        )
        paint_card(painter, grid, index, shown and thumbnail_of(shown), shown and shown.rect, state)


def paint_countdown(painter: QPainter, layout: Layout, used_ms: float, duration_s: float | None) -> None:
    """The clock on the topic's card, which is no part of a layout since it changes all the time."""
    topic = next((pane.rect for pane in layout.panes if pane.name == "topic"), None)
    if topic is None:
        return
    theme, area = colours(), QRectF(*topic).adjusted(12, 12, -12, -12)
    left_s = None if duration_s is None else max(0.0, duration_s - used_ms / 1000)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    set_font(painter, 15, bold=True)
    painter.setPen(QColor(theme.warning if left_s is not None and left_s < LAST_SECONDS else theme.text))
    text = clock_text(used_ms / 1000 if left_s is None else math.ceil(left_s))
    painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop, text)
    if left_s is not None and duration_s:
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, share in ((theme.border, 1.0), (theme.accent, left_s / duration_s)):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(QRectF(area.x(), area.bottom() - 6, area.width() * share, 6), 3, 3)
    painter.restore()


def _paint_scrollbar(painter: QPainter, pane: Pane, area: QRectF) -> None:
    grid = pane_grid(pane)
    if grid and grid.max_scroll_px:
        length_px = max(36.0, area.height() ** 2 / (area.height() + grid.max_scroll_px))
        top_px = area.y() + (area.height() - length_px) * pane.scroll_px / grid.max_scroll_px
        handle = QRectF(area.right() - SCROLLBAR_PX, top_px, SCROLLBAR_PX, length_px)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().border))
        painter.drawRoundedRect(handle.adjusted(2, 2, -2, -2), 4, 4)


def _paint_box(painter: QPainter, area: QRectF, colour: str, outline: str, radius_px: int) -> None:
    painter.setPen(QColor(outline))
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius_px, radius_px)


def _paint_words(painter: QPainter, area: QRectF, text: str, size_px: int, bold: bool = False) -> None:
    set_font(painter, size_px, bold)
    painter.setPen(QColor(colours().muted if size_px == CAPTION_PX else colours().text))
    painter.drawText(area, LEFT_MIDDLE, text)


def _paint_icon(painter: QPainter, name: str, x: float, middle_y: float, size_px: int = 18) -> None:
    icon(name).paint(painter, round(x), round(middle_y - size_px / 2), size_px, size_px)


def _paint_chips(painter: QPainter, x: float, middle_y: float, text: str) -> None:
    set_font(painter, 13)
    for phrase in filter(None, text.split("  ·  ")):
        chip = QRectF(x, middle_y - 13, painter.fontMetrics().horizontalAdvance(phrase) + 24, 26)
        _paint_box(painter, chip, colours().accent_soft, colours().accent_soft, 13)
        _paint_words(painter, chip.adjusted(12, 0, 0, 0), phrase, 13)
        x = chip.right() + 6


def _paint_text(painter: QPainter, pane: Pane, area: QRectF) -> None:
    theme, text, middle_y = colours(), pane.details.get("text", ""), area.center().y()
    if pane.name == "sidebar":
        painter.fillRect(QRectF(area.right() - 1, area.y(), 1, area.height()), QColor(theme.border))
        _paint_icon(painter, "logo", area.x() + 16, area.y() + TOOLBAR_PX / 2, 26)
        _paint_words(painter, QRectF(area.x() + 50, area.y(), 200, TOOLBAR_PX), "Lelantus", 15, bold=True)
    elif pane.name == "toolbar":
        painter.fillRect(QRectF(area.x(), area.bottom() - 1, area.width(), 1), QColor(theme.border))
        for place, name in enumerate(("back", "forward", "grid")):
            _paint_icon(painter, name, area.x() + 22 + 40 * place, middle_y)
        _paint_words(painter, area.adjusted(140, 0, 0, 0), text, 15, bold=True)
    elif pane.name == "tools":
        painter.fillRect(QRectF(area.x(), area.bottom() - 1, area.width(), 1), QColor(theme.border))
        _paint_icon(painter, "filter", area.x() + 22, middle_y)
        _paint_chips(painter, area.x() + 56, middle_y, text)
    elif pane.name in PANELS:
        _paint_box(painter, area, theme.surface, theme.muted, 0)
        title, _, lines = text.partition("\n")
        _paint_words(
            painter, QRectF(area.x() + 16, area.y() + 16, area.width() - 32, 32), title, 15, bold=True
        )
        set_font(painter, 13)
        painter.drawText(area.adjusted(16, 56, -16, -8), Qt.TextFlag.TextWordWrap, lines)
    elif pane.name == "search":
        _paint_box(painter, area, theme.window, theme.border, 10)
        _paint_icon(painter, "search", area.x() + 8, middle_y, 16)
        _paint_words(painter, area.adjusted(37, 0, -8, 0), text, 14)
    elif pane.name == "topic":
        _paint_box(painter, area, theme.accent_soft, theme.accent_soft, 10)
        caption = QRectF(area.x() + 12, area.y() + 12, 200, 19)
        _paint_words(painter, caption, "TOPIC" if text else "FREE SEARCH", CAPTION_PX, bold=True)
        set_font(painter, 15)
        painter.setPen(QColor(theme.text))
        painter.drawText(area.adjusted(12, 36, -12, -20), Qt.TextFlag.TextWordWrap, text)
    elif pane.name == "basket_heading":
        _paint_words(painter, area, text.upper(), CAPTION_PX, bold=True)
    else:
        if not pane.details:
            _paint_box(painter, area, theme.surface, theme.border, 0)
        if not pane.tiles:
            set_font(painter, 22 if pane.name in ("curtain", "drop") else 15)
            painter.setPen(QColor(theme.muted))
            words = text if pane.details else "Not a page of results"
            painter.drawText(area.adjusted(24, 0, -24, 0), CENTRED, words)
