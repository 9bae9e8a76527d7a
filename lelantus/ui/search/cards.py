"""Paints one card of a grid. The live view and replay both use this."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from lelantus.session.geometry import CARD_PADDING_PX, FOOTER_PX, Grid
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import Thumbnail
from tracker.layouts import Rect

BUTTON_PX = 28
BUTTON_ICONS = {"play": "play", "video": "film", "neighbours": "neighbours", "more": "more", "submit": "plus"}
LEFT_MIDDLE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class CardState:
    buttons: Sequence[str] = ("submit",)
    hovered_button: str | None = None
    submitted: bool = False
    highlighted: bool = False
    maybe: bool = False
    group: str | None = None
    """The label of the card's group, if the results are grouped."""
    continues_group: bool = False
    """The card before it is of the same group."""


def button_rects(grid: Grid, index: int, buttons: Sequence[str]) -> dict[str, Rect]:
    """In the footer, so that nothing is ever drawn over a picture."""
    box = grid.picture_box(index)
    width_px = min(BUTTON_PX, box.width // max(len(buttons), 1))
    left = box.right - len(buttons) * width_px
    return {
        name: Rect(left + place * width_px, box.bottom + 3, width_px, BUTTON_PX)
        for place, name in enumerate(buttons)
    }


def paint_card(
    painter: QPainter,
    grid: Grid,
    index: int,
    thumbnail: Thumbnail | None,
    picture: Rect | None,
    state: CardState,
) -> None:
    # Qt lays text out in fixed point, which overflows far down a million shots. So each row is painted at 0.
    row, index = divmod(index, grid.columns)
    painter.translate(0, row * grid.row_px)
    _paint_card(painter, grid, index, thumbnail, picture and picture.moved(0, -row * grid.row_px), state)
    painter.translate(0, -row * grid.row_px)


def _paint_card(
    painter: QPainter,
    grid: Grid,
    index: int,
    thumbnail: Thumbnail | None,
    picture: Rect | None,
    state: CardState,
) -> None:
    theme = colours()
    if state.continues_group:
        card = grid.card(index)
        link = QRectF(card.x - grid.gap_px, card.y + card.height / 2 - 18, grid.gap_px, 6)
        painter.fillRect(link, QColor(theme.accent))
    outline = _done_colour(state) if state.submitted else theme.accent if state.highlighted else None
    inset = 1 if outline else 0.5
    painter.setPen(QPen(QColor(outline or theme.border), 2 * inset))
    painter.setBrush(QColor(theme.accent_soft if state.highlighted else theme.surface))
    painter.drawRoundedRect(QRectF(*grid.card(index)).adjusted(inset, inset, -inset, -inset), 6, 6)
    painter.fillRect(QRectF(*grid.picture_box(index)), QColor(theme.raised))
    if thumbnail and picture:
        painter.drawImage(QRectF(*picture), thumbnail.image)
    if grid.footer_px:
        _paint_footer(painter, grid, index, thumbnail, state)


def _done_colour(state: CardState) -> str:
    return colours().warning if state.maybe else colours().good


def _paint_footer(
    painter: QPainter, grid: Grid, index: int, thumbnail: Thumbnail | None, state: CardState
) -> None:
    theme, box = colours(), grid.picture_box(index)
    for name, rect in button_rects(grid, index, state.buttons).items():
        done, hovered = name == "submit" and state.submitted, name == state.hovered_button
        area = QRectF(*rect)
        if done or hovered or name == "submit":
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(
                QColor(_done_colour(state) if done else theme.accent if hovered else theme.raised)
            )
            painter.drawRoundedRect(area.adjusted(2, 2, -2, -2), 6, 6)
        drawing = ("maybe" if state.maybe else "check") if done else BUTTON_ICONS[name]
        symbol = icon(drawing, theme.on_accent if done or hovered else theme.text)
        symbol.paint(painter, round(area.center().x()) - 8, round(area.center().y()) - 8, 16, 16)
    if not thumbnail:
        return
    title = QRectF(box.x + 5, box.bottom + 2, box.width - len(state.buttons) * BUTTON_PX - 7, FOOTER_PX)
    group = None if state.continues_group else state.group
    painter.setPen(QColor(theme.accent if group else theme.muted))
    text = painter.fontMetrics().elidedText(
        group or thumbnail.title, Qt.TextElideMode.ElideRight, int(title.width())
    )
    painter.drawText(title, LEFT_MIDDLE, text)
    if grid.footer_px > FOOTER_PX:
        line_px = painter.fontMetrics().lineSpacing()
        height_px = (grid.footer_px - FOOTER_PX - CARD_PADDING_PX) // line_px * line_px
        painter.setPen(QColor(theme.text if thumbnail.transcript else theme.muted))
        area = QRectF(title.x(), title.bottom(), box.width - 10, height_px)
        painter.drawText(area, Qt.TextFlag.TextWordWrap, thumbnail.transcript[:400] or "No transcript")
