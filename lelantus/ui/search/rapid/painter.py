"""Paints the rapid view's panes from what they log. The live view and replay both use this."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from lelantus.session.rapid.geometry import BORDER_PX, KEY_STRIP_PX, card_of, hint_boxes
from lelantus.ui.search.cards import LEFT_MIDDLE
from lelantus.ui.search.lettering import CENTRED, set_font
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import Thumbnail
from tracker.layouts import Pane, Rect, Tile

RAPID_PANES = ("rapid_status", "rapid", "rapid_keys")
RIGHT_MIDDLE = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
KEY_PX, CARD_PX = 24, 520
MARK_LOOKS = {
    "relevant": ("good", "Relevant"),
    "maybe": ("warning", "Maybe"),
    "flagged": ("warning", "Unchecked"),
    "saving": ("accent", ""),
}
"""A word goes with each colour, for those who cannot tell green from amber."""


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
        card, (tone, word) = QRectF(*card_of(box, bool(keys))), MARK_LOOKS.get(mark, ("border", ""))
        colour, width_px = QColor(getattr(theme, tone)), BORDER_PX - 1 if mark else 1
        painter.fillRect(card, QColor(theme.border) if mark == "flagged" else colour)
        painter.fillRect(card.adjusted(width_px, width_px, -width_px, -width_px), QColor(theme.surface))
        painter.fillRect(QRectF(*box), QColor(theme.raised))
        if mark == "flagged":
            painter.setPen(QPen(colour, width_px, Qt.PenStyle.DashLine, j=Qt.PenJoinStyle.MiterJoin))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(card.adjusted(width_px / 2, width_px / 2, -width_px / 2, -width_px / 2))
        if keys:
            strip = QRectF(box.x + 4, box.bottom + 5, box.width - 10, KEY_STRIP_PX - 8)
            set_font(painter, 15, bold=True)
            _paint_key(painter, QRectF(strip.x(), strip.y(), KEY_PX + 4, KEY_PX), keys[index])
            if word:
                set_font(painter, 13, bold=True)
                painter.setPen(colour)
                painter.drawText(strip.adjusted(KEY_PX + 8, 0, 0, 0), RIGHT_MIDDLE, word)
    for tile in pane.tiles:
        if thumbnail := thumbnail_of(tile):
            painter.drawImage(QRectF(*tile.rect), thumbnail.image)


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
