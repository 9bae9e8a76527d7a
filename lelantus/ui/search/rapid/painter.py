"""Paints the rapid view's panes from what they log. The live view and replay both use this."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from lelantus.session.rapid.geometry import BORDER_PX, KEY_STRIP_PX, card_of, hint_boxes
from lelantus.ui.search.cards import LEFT_MIDDLE
from lelantus.ui.search.lettering import CENTRED, set_font
from lelantus.ui.theme import colours, icon
from lelantus.ui.thumbnails import Thumbnail
from tracker.layouts import Pane, Rect, Tile

RAPID_PANES = ("rapid_status", "rapid", "rapid_keys")
RIGHT_MIDDLE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
KEY_PX, CARD_PX = 24, 520
SYMBOL_PX, ROOM_FOR_WORD_PX = 16, 150
MARK_LOOKS = {
    "": ("border", "", ""),
    "saving": ("accent", "", ""),
    "relevant": ("good", "check", "Relevant"),
    "maybe": ("warning", "maybe", "Maybe"),
    "flagged": ("warning", "", "Unchecked"),
}
"""A colour, and a symbol and a word for those who cannot tell green from amber."""


def paint_rapid(painter: QPainter, pane: Pane, thumbnail_of: Callable[[Tile], Thumbnail | None]) -> None:
    painter.save()
    painter.translate(pane.rect.x, pane.rect.y)
    area = QRectF(0, 0, pane.rect.width, pane.rect.height)
    painter.fillRect(area, QColor(colours().surface if pane.name == "rapid_keys" else colours().window))
    if pane.name == "rapid_status":
        _paint_status(painter, pane, area)
    elif pane.name == "rapid_keys":
        _paint_hints(painter, pane, area)
    elif "boxes" in pane.details:
        _paint_pictures(painter, pane, thumbnail_of)
    else:
        _paint_card(painter, pane, area)
    painter.restore()


def _paint_status(painter: QPainter, pane: Pane, area: QRectF) -> None:
    theme, inner, facts = colours(), area.adjusted(16, 0, -16, -4), pane.details["facts"]
    for colour, share in ((theme.border, 1.0), (theme.accent, pane.details["share"])):
        painter.fillRect(QRectF(16, area.height() - 4, round(inner.width() * share), 3), QColor(colour))
    set_font(painter, 13)
    painter.setPen(QColor(theme.muted))
    painter.drawText(inner, RIGHT_MIDDLE, facts)
    inner.setWidth(inner.width() - painter.fontMetrics().horizontalAdvance(facts) - 16)
    set_font(painter, 14, bold=True)
    painter.setPen(QColor(theme.text))
    painter.drawText(inner, LEFT_MIDDLE | Qt.TextFlag.TextWordWrap, pane.details["text"])


def _paint_hints(painter: QPainter, pane: Pane, area: QRectF) -> None:
    hints = pane.details["hints"]
    painter.fillRect(QRectF(0, 0, area.width(), 1), QColor(colours().border))
    set_font(painter, 13)
    metrics = painter.fontMetrics()
    for (key, label), box in zip(hints, hint_boxes(pane.rect, len(hints)), strict=True):
        key_px, label_px = max(KEY_PX, metrics.horizontalAdvance(key) + 12), metrics.horizontalAdvance(label)
        left = box.x + (box.width - key_px - 6 - label_px) // 2
        _paint_key(painter, QRectF(left, box.y + (box.height - KEY_PX) // 2, key_px, KEY_PX), key)
        painter.setPen(QColor(colours().muted))
        painter.drawText(QRectF(left + key_px + 6, box.y, label_px + 2, box.height), LEFT_MIDDLE, label)


def _paint_pictures(painter: QPainter, pane: Pane, thumbnail_of: Callable[[Tile], Thumbnail | None]) -> None:
    """Square corners, since filling round ones takes several times as long."""
    theme, keys = colours(), pane.details.get("keys")
    for index, (place, mark) in enumerate(zip(pane.details["boxes"], pane.details["marks"], strict=True)):
        box = Rect(*place)
        card = QRectF(*card_of(box, pane.details["strip_px"]))
        colour, width_px = QColor(getattr(theme, MARK_LOOKS[mark][0])), BORDER_PX - 1 if mark else 1
        painter.fillRect(card, QColor(theme.border) if mark == "flagged" else colour)
        painter.fillRect(card.adjusted(width_px, width_px, -width_px, -width_px), QColor(theme.surface))
        painter.fillRect(QRectF(*box), QColor(theme.raised))
        if mark == "flagged":
            painter.setPen(QPen(colour, width_px, Qt.PenStyle.DashLine, j=Qt.PenJoinStyle.MiterJoin))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(card.adjusted(width_px / 2, width_px / 2, -width_px / 2, -width_px / 2))
        if keys:
            _paint_strip(painter, box, pane.details["strip_px"][0] > 0, keys[index], mark)
    for tile in pane.tiles:
        if thumbnail := thumbnail_of(tile):
            painter.drawImage(QRectF(*tile.rect), thumbnail.image)


def _paint_strip(painter: QPainter, box: Rect, beside: bool, key: str, mark: str) -> None:
    tone, symbol, word = MARK_LOOKS[mark]
    colour, inset_px = getattr(colours(), tone), (KEY_PX - SYMBOL_PX) // 2
    x, y = (box.x - KEY_STRIP_PX + 2, box.y + 2) if beside else (box.x + 2, box.bottom + 6)
    set_font(painter, 15, bold=True)
    _paint_key(painter, QRectF(x, y, KEY_PX, KEY_PX), key)
    x, y = (x, box.bottom - KEY_PX) if beside else (box.right - KEY_PX, y)
    if symbol:
        icon(symbol, colour).paint(painter, int(x) + inset_px, int(y) + inset_px, SYMBOL_PX, SYMBOL_PX)
    if word and not beside and box.width >= ROOM_FOR_WORD_PX:
        set_font(painter, 13, bold=True)
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(box.x, y, box.width - (KEY_PX if symbol else 6), KEY_PX), RIGHT_MIDDLE, word)


def _paint_key(painter: QPainter, area: QRectF, name: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colours().border))
    painter.setBrush(QColor(colours().raised))
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QColor(colours().text))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name)


def _paint_card(painter: QPainter, pane: Pane, area: QRectF) -> None:
    theme, width_px = colours(), min(CARD_PX, area.width() - 48)
    column = QRectF((area.width() - width_px) / 2, 0, width_px, area.height())
    parts = []
    for name, size_px, colour in (
        ("title", 22, theme.text),
        ("text", 15, theme.muted),
        ("warning", 13, theme.warning),
    ):
        if words := pane.details.get(name):
            set_font(painter, size_px, bold=name != "text")
            parts.append(
                (words, painter.font(), colour, painter.boundingRect(column, CENTRED, words).height() + 20)
            )
    top = (area.height() - sum(height_px for *_, height_px in parts)) / 2
    for words, font, colour, height_px in parts:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(column.x(), top, width_px, height_px), CENTRED, words)
        top += height_px
