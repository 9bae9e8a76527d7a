"""Attention by rank as bars, and by grid position as a table of shades."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from lelantus.ui.panel.replay.screen import faded
from lelantus.ui.search.layout_painter import set_font
from lelantus.ui.theme import colours
from lelantus.ui.widgets import tip

MAX_RANKS, MAX_ROWS = 100, 14
CENTRE = Qt.AlignmentFlag.AlignCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

Spots = list[tuple[QRectF, str]]
"""Areas, and what to say about each."""
Plot = Callable[[QPainter, QRectF, pd.DataFrame], Spots]


def plot_ranks(painter: QPainter, area: QRectF, rates: pd.DataFrame) -> Spots:
    rates = rates[rates.index < rates.index.min() + MAX_RANKS]
    first, last = int(rates.index.min()), int(rates.index.max())
    theme, plot = colours(), area.adjusted(48, 10, -6, -44)
    # An interval from two or three people can be so long that it would flatten every bar.
    highest = max(min(rates[["rate", "high"]].max().max(), 2 * rates["rate"].max()), 0.001)
    step = _round_step(highest / 5)
    top = math.ceil(highest / step) * step

    def y_of(rate: float) -> float:
        return plot.bottom() - min(rate / top, 1) * plot.height()

    for rate in np.arange(0, top + step / 2, step):
        painter.setPen(QColor(theme.raised if rate else theme.border))
        painter.drawLine(QPointF(plot.x(), y_of(rate)), QPointF(plot.right(), y_of(rate)))
        _write(painter, QRectF(area.x(), y_of(rate) - 9, 42, 18), f"{100 * rate:.3g}%", RIGHT)
    slot_px, spots = plot.width() / (last - first + 1), []
    every = int(_round_step(max(1, 30 / slot_px)))
    for rank, own in rates.iterrows():
        slot = QRectF(plot.x() + (rank - first) * slot_px, plot.y(), slot_px, plot.height())
        bar = QRectF(
            slot.x() + 0.12 * slot_px, y_of(own["rate"]), 0.76 * slot_px, plot.bottom() - y_of(own["rate"])
        )
        painter.fillRect(bar, faded(theme.accent, 0.85))
        if not math.isnan(own["low"]):
            painter.setPen(QPen(faded(theme.text, 0.55), 1))
            painter.drawLine(
                QPointF(bar.center().x(), y_of(own["low"])), QPointF(bar.center().x(), y_of(own["high"]))
            )
        if rank == 1 or rank % every == 0:
            _write(painter, QRectF(bar.center().x() - 25, plot.bottom() + 4, 50, 18), f"{rank:.0f}")
        spots.append((slot, f"Rank {rank:.0f}: {_described(own)}"))
    _write(painter, QRectF(plot.x(), area.bottom() - 18, plot.width(), 18), "Rank in the results")
    return spots


def plot_positions(painter: QPainter, area: QRectF, rates: pd.DataFrame) -> Spots:
    rows = sorted(rates.index.unique("row"))[:MAX_ROWS]
    rates, columns = rates.loc[rows], int(rates.index.get_level_values("column").max())
    theme, plot, highest = colours(), area.adjusted(54, 8, 0, -44), float(rates["rate"].max()) or 1.0
    width_px, height_px = plot.width() / columns, min(plot.height() / len(rows), 0.8 * plot.width() / columns)
    bottom_px, spots = plot.y() + len(rows) * height_px, []
    for place, number in enumerate(rows):
        _write(
            painter, QRectF(area.x(), plot.y() + place * height_px, 48, height_px), f"Row {number:.0f}", RIGHT
        )
    for place in range(columns):
        _write(painter, QRectF(plot.x() + place * width_px, bottom_px + 4, width_px, 18), str(place + 1))
    _write(painter, QRectF(plot.x(), bottom_px + 26, plot.width(), 18), "Column")
    for (number, column), own in rates.iterrows():
        corner = plot.x() + (column - 1) * width_px, plot.y() + rows.index(number) * height_px
        cell, strength = (
            QRectF(*corner, width_px, height_px).adjusted(1.5, 1.5, -1.5, -1.5),
            own["rate"] / highest,
        )
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(theme.accent, 0.06 + 0.94 * strength))
        painter.drawRoundedRect(cell, 4, 4)
        if width_px >= 38:
            painter.setPen(QColor(theme.on_accent if strength > 0.68 else theme.text))
            painter.drawText(cell, CENTRE, f"{own['rate']:.{int(highest < 0.2)}%}")
        spots.append((cell, f"Row {number:.0f}, column {column:.0f}: {_described(own)}"))
    return spots


def paint_plot(painter: QPainter, area: QRectF, plot: Plot, rates: pd.DataFrame) -> Spots:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    set_font(painter, 12)
    if rates.empty:
        _write(painter, area, "No look fell on pages of this kind.")
        return []
    return plot(painter, area, rates)


class Chart(QWidget):
    def __init__(self, plot: Plot, name: str) -> None:
        super().__init__()
        self.plot, self.spots = plot, Spots()
        self.rates: pd.DataFrame | None = None
        self.setAccessibleName(name)
        self.setMinimumSize(240, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def set_rates(self, rates: pd.DataFrame) -> None:
        self.rates = rates
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.rates is not None:
            with QPainter(self) as painter:
                self.spots = paint_plot(painter, QRectF(self.rect()), self.plot, self.rates)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = next((text for area, text in self.spots if area.contains(QPointF(event.pos()))), "")
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True


def _write(painter: QPainter, area: QRectF, text: str, alignment: Qt.AlignmentFlag = CENTRE) -> None:
    painter.setPen(QColor(colours().muted))
    painter.drawText(area, alignment, text)


def _round_step(least: float) -> float:
    power = 10 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _described(own: pd.Series) -> str:
    interval = "" if math.isnan(own["low"]) else f" ({own['low']:.1%} to {own['high']:.1%})"
    basis = f"Times shown: {own['shown']:,.0f}. Participants: {own['participants']:.0f}."
    return f"{own['rate']:.1%}{interval}. {basis}"
