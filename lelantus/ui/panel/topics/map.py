"""A map on which similar subsessions lie together, coloured by topic."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from lelantus.ui.theme import colours
from lelantus.ui.widgets import set_tip

PALETTE = (
    "#4c78e8",
    "#f08c2e",
    "#2fa86f",
    "#e0527a",
    "#9467d8",
    "#1fb0c4",
    "#c9a411",
    "#a8694a",
    "#d667d0",
    "#7fae2b",
)
UNASSIGNED_COLOUR = "#9aa3b5"
DOT_PX, MARGIN_PX, LABEL_PX = 4.5, 64, 170
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def colour_of(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)] if cluster >= 0 else UNASSIGNED_COLOUR


class TopicMap(QWidget):
    picked = Signal(int, bool)
    """A subsession's row, or -1, and whether it is added to the selection."""
    opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumSize(280, 280)
        self.setAccessibleName("Map of topics")
        self._table = pd.DataFrame({"x": [], "y": [], "cluster": [], "label": []})
        self._lit: set[int] = set()

    def set_subsessions(self, table: pd.DataFrame) -> None:
        self._table = table
        self.update()

    def light(self, clusters: set[int]) -> None:
        self._lit = clusters
        self.update()

    def places(self) -> np.ndarray:
        """In pixels. Subsessions on one spot, as with the same query, are fanned out around it."""
        points = self._table[["x", "y"]].to_numpy(float)
        if not len(points):
            return points
        size = np.array([self.width(), self.height()])
        low, span = points.min(axis=0), np.ptp(points, axis=0)
        places = size / 2 + (points - low - span / 2) / span.clip(1e-9) * (size - 2 * MARGIN_PX)
        cells = pd.DataFrame(places // (2 * DOT_PX)).groupby([0, 1])
        turn = cells.cumcount().to_numpy()
        step_px = min(1.25 * DOT_PX, (MARGIN_PX - 24) / np.sqrt(turn.max() + 1))
        offsets = (
            np.sqrt(turn) * step_px * np.array([np.cos(turn * GOLDEN_ANGLE), np.sin(turn * GOLDEN_ANGLE)])
        )
        return places + offsets.T

    def paintEvent(self, event: QPaintEvent) -> None:
        places, clusters = self.places(), self._table["cluster"].to_numpy(int)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().surface), 1))
            for (x, y), cluster in zip(places.tolist(), clusters.tolist(), strict=True):
                painter.setOpacity(1 if cluster in self._lit or not self._lit else 0.25)
                painter.setBrush(QColor(colour_of(cluster)))
                painter.drawEllipse(QPointF(x, y), DOT_PX, DOT_PX)
            painter.setOpacity(1)
            self._paint_labels(painter, places, clusters)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self._row_at(event.position())
        row = self._table.iloc[at] if at >= 0 else None
        set_tip(self, "" if row is None else f"{row['query']} ({row['participant']})")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit(self._row_at(event.position()), event.modifiers() != Qt.KeyboardModifier.NoModifier)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (at := self._row_at(event.position())) >= 0:
            self.opened.emit(at)

    def _row_at(self, point: QPointF) -> int:
        distances_px = np.hypot(*(self.places() - [point.x(), point.y()]).T)
        return int(distances_px.argmin()) if len(distances_px) and distances_px.min() <= 2 * DOT_PX else -1

    def _paint_labels(self, painter: QPainter, places: np.ndarray, clusters: np.ndarray) -> None:
        """Chosen and large topics first. One that would cover another goes without."""
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        taken: list[QRectF] = []
        for cluster in sorted(set(clusters[clusters >= 0]), key=lambda each: (each not in self._lit, each)):
            rows = np.flatnonzero(clusters == cluster)
            text = painter.fontMetrics().elidedText(
                self._table["label"].iloc[rows[0]], Qt.TextElideMode.ElideRight, LABEL_PX
            )
            x, width_px = np.median(places[rows, 0]), painter.fontMetrics().horizontalAdvance(text) + 16
            left = np.clip(x - width_px / 2, 4, self.width() - width_px - 4)
            above, below = np.percentile(places[rows, 1], [30, 70])
            boxes = (
                QRectF(left, np.clip(top, 2, self.height() - 24), width_px, 22)
                for top in (above - 36, below + 14)
            )
            if box := next((each for each in boxes if not any(map(each.intersects, taken))), None):
                taken.append(box)
                painter.setPen(QColor(colour_of(cluster)))
                painter.setBrush(QColor(colours().surface))
                painter.drawRoundedRect(box, 11, 11)
                painter.setPen(QColor(colours().text))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
