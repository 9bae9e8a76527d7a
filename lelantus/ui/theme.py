"""Colours, icons and the style sheet, in light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

ASSETS = Path(str(files("lelantus_assets").joinpath("style.qss"))).parent
FONT_FAMILIES = ["Inter", "Segoe UI", "SF Pro Text", "Noto Sans", "Ubuntu", "DejaVu Sans"]


@dataclass(frozen=True)
class Colours:
    name: str
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    warning: str
    bad: str
    bad_soft: str


LIGHT = Colours(
    name="light",
    window="#f3f5f9",
    surface="#ffffff",
    raised="#e9ecf3",
    border="#d6dbe6",
    text="#1b2130",
    muted="#606a80",
    accent="#3d63dd",
    accent_soft="#e4ebff",
    on_accent="#ffffff",
    good="#16804a",
    warning="#a85a00",
    bad="#c9302c",
    bad_soft="#fde7e6",
)
DARK = Colours(
    name="dark",
    window="#11141b",
    surface="#1a1e28",
    raised="#252b39",
    border="#323a4d",
    text="#e7eaf2",
    muted="#97a1b6",
    accent="#5b82f5",
    accent_soft="#222d4d",
    on_accent="#ffffff",
    good="#3dbb7a",
    warning="#f0a93b",
    bad="#ff7a73",
    bad_soft="#442327",
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
_current = LIGHT


def colours() -> Colours:
    """Ask at each paint, since the theme can change."""
    return _current


def set_theme(name: str | None = None) -> None:
    """`light`, `dark`, or by default whichever the system uses."""
    global _current
    app = cast(QApplication, QApplication.instance())
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current = THEMES.get(name or "", DARK if system_is_dark else LIGHT)
    font = app.font()
    font.setFamilies(FONT_FAMILIES)
    font.setPixelSize(13)
    app.setFont(font)
    app.setPalette(_palette(_current))
    sheet = Template((ASSETS / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(_current), icons=(ASSETS / "icons").as_posix()))


def icon(name: str, colour: str | None = None) -> QIcon:
    """A file of assets/icons, by default in the colour of text."""
    return _tinted_icon(name, colour or _current.text)


@cache
def _tinted_icon(name: str, colour: str) -> QIcon:
    drawing = (ASSETS / "icons" / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(96, 96)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return QIcon(pixmap)


def _palette(theme: Colours) -> QPalette:
    palette, role = QPalette(QColor(theme.surface), QColor(theme.window)), QPalette.ColorRole
    for colour, roles in [
        (theme.surface, [role.Base, role.ToolTipBase]),
        (theme.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText]),
        (theme.muted, [role.PlaceholderText]),
        (theme.accent, [role.Highlight, role.Link, role.Accent]),
        (theme.on_accent, [role.HighlightedText]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette
