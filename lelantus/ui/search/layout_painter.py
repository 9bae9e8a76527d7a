"""Redraws a logged layout, for replay and the experimenter's console."""

from collections.abc import Callable, Container

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from lelantus.session.panes import pane_grid
from lelantus.ui.search.cards import LEFT_MIDDLE, CardState, paint_card
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import Thumbnail
from tracker.layouts import Layout, Pane, Tile

CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
ON_SIDEBAR = {"sidebar", "search", "topic", "examples", "basket_heading", "basket"}


def paint_layout(
    painter: QPainter,
    layout: Layout,
    thumbnail_of: Callable[[Tile], Thumbnail | None],
    submitted: Container[str] = (),
) -> None:
    """Paints in the coordinates of the window that was recorded; scale the painter to fit."""
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    for pane in layout.panes:
        painter.save()
        area = QRectF(*pane.rect)
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.fillRect(area, QColor(colours().surface if pane.name in ON_SIDEBAR else colours().window))
        _paint_text(painter, pane, area)
        painter.translate(pane.rect.x, pane.rect.y - pane.scroll_px)
        _paint_tiles(painter, pane, thumbnail_of, submitted)
        painter.restore()
    painter.restore()


def _paint_tiles(
    painter: QPainter, pane: Pane, thumbnail_of: Callable[[Tile], Thumbnail | None], submitted: Container[str]
) -> None:
    _set_font(painter, 13)
    grid = pane_grid(pane)
    if not grid:
        for tile in pane.tiles:
            if thumbnail := thumbnail_of(tile):
                painter.drawImage(QRectF(*tile.rect), thumbnail.image)
        return
    tiles = {tile.rank - 1: tile for tile in pane.tiles}
    for index in grid.visible(pane.scroll_px):
        shown = tiles.get(index)
        state = CardState(submitted=bool(shown and grid.footer_px and shown.shot in submitted))
        paint_card(painter, grid, index, shown and thumbnail_of(shown), shown and shown.rect, state)


def _paint_text(painter: QPainter, pane: Pane, area: QRectF) -> None:
    theme, text = colours(), pane.details.get("text", "")
    box = {"search": theme.window, "topic": theme.accent_soft}.get(pane.name)
    if box or not pane.details:
        painter.setPen(QColor(theme.border))
        painter.setBrush(QColor(box or theme.surface))
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 10 if box else 0, 10 if box else 0)
    painter.setPen(QColor(theme.text))
    _set_font(painter, 15, bold=pane.name in ("sidebar", "toolbar"))
    if pane.name == "sidebar":
        icon("logo").paint(painter, int(area.x()) + 16, int(area.y()) + 17, 26, 26)
        painter.drawText(QRectF(area.x() + 50, area.y(), 200, 60), LEFT_MIDDLE, "Lelantus")
    elif pane.name == "topic":
        painter.drawText(
            area.adjusted(12, 12, -12, -12), LEFT_MIDDLE | Qt.TextFlag.TextWordWrap, text or "Free search"
        )
    elif pane.name in ("search", "toolbar", "basket_heading"):
        painter.drawText(
            area.adjusted(0 if pane.name == "basket_heading" else 14, 0, 0, 0), LEFT_MIDDLE, text
        )
    elif not pane.tiles:
        painter.setPen(QColor(theme.muted))
        painter.drawText(
            area.adjusted(24, 0, -24, 0), CENTRED, text if pane.details else "Not a page of results"
        )


def _set_font(painter: QPainter, size_px: int, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(size_px)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
