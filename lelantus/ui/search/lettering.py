"""Text in the views that paint themselves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainter

CENTRED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


def set_font(painter: QPainter, size_px: int, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(size_px)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
