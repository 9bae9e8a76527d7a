"""A page of pictures with a heat map or scanpaths over it, for the window and for saving."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QLinearGradient, QPainter, QPen

from lelantus.results.attention import Page
from lelantus.session.geometry import Grid
from lelantus.ui.panel.replay.screen import faded, fixation_radius_px
from lelantus.ui.panel.tables import seconds
from lelantus.ui.search.cards import LEFT_MIDDLE
from lelantus.ui.search.layout_painter import set_font
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import Thumbnail
from lelantus.ui.widgets import clock_text

HEAT_SCALE = [
    (0.0, (70, 20, 170, 0)),
    (0.12, (110, 20, 190, 105)),
    (0.35, (215, 50, 135, 160)),
    (0.65, (252, 140, 55, 185)),
    (1.0, (250, 250, 70, 200)),
]
"""Lightness rises all the way, so that it reads in grey and with any colour vision."""
PATH_COLOURS = ["#e8336d", "#0072b2", "#009e73", "#d55e00", "#7b4fd6", "#a67c00", "#0097a7", "#5d6675"]
FOOTER_PX = 22


class Scanpath(NamedTuple):
    participant: str
    recording: str
    looks: np.ndarray
    """Rows of place, x and y in the picture, dwell, and the time of the look's middle."""


class Drawing:
    """Holds no widget, so any thread may make and paint it. With a `spread` it is a heat map."""

    def __init__(self, page: Page, aspect: float, spread: float | None) -> None:
        self.page, self.aspect, self.is_heat = page, aspect, spread is not None
        self.is_keyframe = not page.title
        self.dwell_ms = page.looks.groupby("place")["dwell_ms"].sum().to_dict()
        self.heat = page.heat(spread, 160 if self.is_keyframe else 64) if spread else {}
        self.peak_ms = max((float(image.max()) for image in self.heat.values()), default=0.0)
        self.paths = [] if spread else [_scanpath(looks) for looks in page.scanpaths(len(PATH_COLOURS))]
        self._one_person = len({path.recording for path in self.paths}) == 1
        self.summary = _summary(page, 0 if spread else page.looks["visit"].nunique() - len(self.paths))

    def grid(self, width_px: int, height_px: int) -> Grid:
        """Always the columns that people had, so that a scanpath keeps its shape."""
        if self.is_keyframe:
            (aspect,) = self.page.aspects.values()
            width_px = min(width_px, int((height_px - 8) * aspect) + 8)
            return Grid(width_px, height_px, 1, width_px, aspect, 0, 0, 0)
        tile_px = (width_px + 8) // self.page.columns - 8
        count = max(self.page.shots, default=-1) + 1
        return Grid(width_px, height_px, count, tile_px, self.aspect, FOOTER_PX, 8, 0)

    def picture(self, grid: Grid, place: int) -> QRectF:
        return QRectF(*grid.picture(place, self.page.aspects[self.page.shots[place]]))

    def circles(self, grid: Grid, path: Scanpath) -> list[tuple[QPointF, float]]:
        """The centre and radius of each look."""
        scale = min(max(grid.card_width_px / 260, 0.6), 0.9)
        found = []
        for place, x, y, dwell_ms, _ in path.looks.tolist():
            area = self.picture(grid, int(place))
            centre = area.topLeft() + QPointF(x * area.width(), y * area.height())
            found.append((centre, fixation_radius_px(dwell_ms) * scale))
        return found

    def paint(
        self, painter: QPainter, grid: Grid, scroll_px: int, thumbnail_of: Callable[[str], Thumbnail | None]
    ) -> None:
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(0, -scroll_px)
        for place in grid.visible(scroll_px):
            self._paint_card(painter, grid, place, thumbnail_of)
        for path, colour in zip(self.paths, PATH_COLOURS, strict=False):
            _paint_path(painter, self.circles(grid, path), colour, self._one_person or self.is_keyframe)
        painter.restore()

    def paint_legend(self, painter: QPainter, area: QRectF) -> None:
        set_font(painter, 12)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x, middle = area.x(), area.center().y()

        def write(text: str) -> float:
            painter.setPen(QColor(colours().muted))
            painter.drawText(QRectF(x, area.y(), area.right() - x, area.height()), LEFT_MIDDLE, text)
            return x + painter.fontMetrics().horizontalAdvance(text) + 8

        if self.peak_ms:
            x = write("Looking time  0")
            gradient = QLinearGradient(x, 0, x + 140, 0)
            for stop, parts in HEAT_SCALE:
                gradient.setColorAt(stop, QColor(*parts))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(gradient)
            painter.drawRoundedRect(QRectF(x, middle - 4, 140, 8), 4, 4)
            x += 148
            write(seconds(self.peak_ms))
        for path, colour in zip(self.paths, PATH_COLOURS, strict=False):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(QPointF(x + 5, middle), 5, 5)
            x += 14
            x = (
                write(f"At {clock_text(path.looks[0, 4] / 1000)}" if self._one_person else path.participant)
                + 2
            )

    def _paint_card(
        self, painter: QPainter, grid: Grid, place: int, thumbnail_of: Callable[[str], Thumbnail | None]
    ) -> None:
        theme, box, shot = colours(), QRectF(*grid.picture_box(place)), self.page.shots.get(place)
        painter.setPen(QColor(theme.border))
        painter.setBrush(QColor(theme.surface))
        painter.drawRoundedRect(QRectF(*grid.card(place)).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        painter.fillRect(box, QColor(theme.raised))
        set_font(painter, 12)
        painter.setPen(QColor(theme.muted))
        thumbnail = thumbnail_of(shot) if shot else None
        if thumbnail and not thumbnail.image.isNull():
            painter.drawImage(self.picture(grid, place), thumbnail.image)
            # A veil, so that a picture's own colours are not taken for attention.
            painter.fillRect(
                self.picture(grid, place), faded("#0b0e14", 0.2) if self.is_heat else faded("white", 0.25)
            )
        elif thumbnail or not shot:
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "No picture" if shot else "Not shown")
        if place in self.heat and self.peak_ms:
            painter.drawImage(self.picture(grid, place), _coloured(self.heat[place] / self.peak_ms))
        if grid.footer_px:
            footer = QRectF(box.x() + 4, box.bottom() + 2, box.width() - 8, grid.footer_px)
            painter.drawText(footer, LEFT_MIDDLE, f"{place + 1:,}")
            if place in self.dwell_ms:
                painter.setPen(QColor(theme.text))
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(footer, right, seconds(self.dwell_ms[place]))


def _scanpath(looks: pd.DataFrame) -> Scanpath:
    numbers = looks[["place", "picture_x", "picture_y", "dwell_ms", "middle_ms"]].to_numpy(float)
    return Scanpath(looks["participant"].iloc[0], looks["recording"].iloc[0], numbers)


def _summary(page: Page, undrawn_paths: int) -> str:
    if page.looks.empty and not page.looks_elsewhere:
        return "No look fell here."
    people, count = page.looks["recording"].nunique(), len(page.looks)
    text = f"{count:,} look{'s' * (count != 1)} by {people} participant{'s' * (people != 1)}."
    if undrawn_paths:
        text += f" {len(PATH_COLOURS)} of {len(PATH_COLOURS) + undrawn_paths:,} scanpaths are drawn."
    if page.looks_elsewhere:
        text += f" Not drawn: {page.looks_elsewhere:,} on shots that only other orders of results showed."
    return text


def _coloured(shares: np.ndarray) -> QImage:
    stops, parts = zip(*HEAT_SCALE, strict=True)
    pixels = np.stack([np.interp(shares, stops, part) for part in zip(*parts, strict=True)], -1).astype(
        np.uint8
    )
    height_px, width_px = shares.shape
    return QImage(pixels.data, width_px, height_px, 4 * width_px, QImage.Format.Format_RGBA8888).copy()


def _paint_path(painter: QPainter, circles: list[tuple[QPointF, float]], colour: str, numbered: bool) -> None:
    painter.setPen(QPen(faded(colour, 0.8), 2 if numbered else 1.2))
    # Line by line, since one long path that crosses itself is very slow to fill.
    for (start, _), (end, _) in pairwise(circles):
        painter.drawLine(start, end)
    set_font(painter, 11, bold=True)
    painter.setPen(QPen(QColor("white"), 1.2))
    painter.setBrush(faded(colour, 0.85 if numbered else 0.7))
    for number, (centre, radius_px) in enumerate(circles, 1):
        radius_px = max(radius_px, 10) if numbered else 0.75 * radius_px
        painter.drawEllipse(centre, radius_px, radius_px)
        if numbered:
            painter.drawText(
                QRectF(centre.x() - 20, centre.y() - 10, 40, 20), Qt.AlignmentFlag.AlignCenter, str(number)
            )
