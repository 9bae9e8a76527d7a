"""A stretch of a recording as a strip of marks, which can be clicked and dragged."""

from collections.abc import Container, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from lelantus.results.replay import Mark, MarkKind
from lelantus.ui.panel.replay.pictures import painted
from lelantus.ui.panel.replay.screen import faded
from lelantus.ui.search.cards import LEFT_MIDDLE
from lelantus.ui.search.lettering import set_font
from lelantus.ui.theme import colours
from lelantus.ui.widgets import clock_text, tip

BAND_PX, LANE_PX, EDGE_PX, TOP_PX = 24, 12, 6, 5
NEAR_PX = 4
TONES: dict[str, str] = {"submission": "good", "pause": "warning", "gap": "bad", "query": "accent"}
"""The theme's colour for each kind of mark."""


class Timeline(QWidget):
    """Marks of the kind `band` are named blocks. Submissions, pauses and gaps lie in a lane below them."""

    sought = Signal(float)

    def __init__(self, band: MarkKind, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedHeight(TOP_PX + BAND_PX + LANE_PX + 2)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.span_ms, self.t_ms, self.dragging = (0.0, 1.0), 0.0, False
        self.marks: Sequence[Mark] = ()
        self._band = band
        self._left_out: Container[float] = ()
        self._kept: tuple[object, QImage] = (None, QImage())

    def set_marks(
        self, marks: Sequence[Mark], start_ms: float, end_ms: float, left_out: Container[float] = ()
    ) -> None:
        """`left_out` holds the start of each block that is to be dimmed."""
        kinds = (self._band, "submission", "pause", "gap")
        self.marks = [
            mark
            for mark in marks
            if mark.kind in kinds and mark.end_ms >= start_ms and mark.start_ms <= end_ms
        ]
        self.span_ms, self._left_out, self._kept = (
            (start_ms, max(end_ms, start_ms + 1)),
            left_out,
            (None, QImage()),
        )
        self.update()

    def show_time(self, t_ms: float) -> None:
        self.t_ms = t_ms
        self.update()

    def x_of(self, t_ms: float) -> float:
        start_ms, end_ms = self.span_ms
        share = min(max((t_ms - start_ms) / (end_ms - start_ms), 0), 1)
        return EDGE_PX + share * (self.width() - 2 * EDGE_PX)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.dragging = event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self.sought.emit(self._time_at(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.dragging = False

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        x = event.pos().x()
        near = [
            m.text
            for m in self.marks
            if self.x_of(m.start_ms) - NEAR_PX <= x <= self.x_of(m.end_ms) + NEAR_PX
        ]
        words = dict.fromkeys([clock_text(self._time_at(x) / 1000), *near])
        QToolTip.showText(event.globalPos(), tip(" · ".join(words)), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        key = (self.size(), self.devicePixelRatioF(), colours())
        if key != self._kept[0]:
            self._kept = (key, painted(self.size(), self._paint_marks, self.devicePixelRatioF()))
        x, colour = self.x_of(self.t_ms), QColor(colours().text)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._kept[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 2))
            painter.setBrush(colour)
            painter.drawLine(QPointF(x, 4), QPointF(x, self.height()))
            painter.drawEllipse(QPointF(x, 4), 3, 3)

    def _time_at(self, x: float) -> float:
        start_ms, end_ms = self.span_ms
        return start_ms + min(max((x - EDGE_PX) / (self.width() - 2 * EDGE_PX), 0), 1) * (end_ms - start_ms)

    def _paint_marks(self, painter: QPainter) -> None:
        theme, lane_top = colours(), TOP_PX + BAND_PX + 3
        painter.fillRect(self.rect(), QColor(theme.surface))
        _fill(painter, QRectF(EDGE_PX, TOP_PX, self.width() - 2 * EDGE_PX, BAND_PX), QColor(theme.window), 4)
        set_font(painter, 12)
        for mark in self.marks:
            left, right = self.x_of(mark.start_ms), self.x_of(mark.end_ms)
            if mark.kind == self._band:
                self._paint_block(painter, QRectF(left, TOP_PX, max(right - left - 1.5, 1), BAND_PX), mark)
            else:
                thin_px = 1.0 if self._band == "trial" and mark.kind == "submission" else 2.5
                area = QRectF(left - thin_px / 2, lane_top, right - left + thin_px, LANE_PX - 3)
                _fill(painter, area, QColor(getattr(theme, TONES[mark.kind])), 1)

    def _paint_block(self, painter: QPainter, area: QRectF, mark: Mark) -> None:
        theme, dimmed = colours(), mark.start_ms in self._left_out
        colour = theme.muted if mark.kind == "trial" else theme.accent
        _fill(painter, area, faded(colour, 0.08 if dimmed else 0.26), 4)
        if area.width() > 34:
            painter.setPen(QColor(theme.muted if dimmed else theme.text))
            text = painter.fontMetrics().elidedText(
                mark.text, Qt.TextElideMode.ElideRight, int(area.width()) - 9
            )
            painter.drawText(area.adjusted(6, 0, 0, 0), LEFT_MIDDLE, text)


class Legend(QWidget):
    NAMES = (("query", "Query"), ("submission", "Submission"), ("pause", "Pause"), ("gap", "No gaze"))

    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(sum(self.fontMetrics().horizontalAdvance(name) + 28 for _, name in self.NAMES), 20)

    def paintEvent(self, event: QPaintEvent) -> None:
        x = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for kind, name in self.NAMES:
                colour = faded(getattr(colours(), TONES[kind]), 0.4 if kind == "query" else 1)
                _fill(painter, QRectF(x, 5, 10, 10), colour, 2)
                painter.setPen(QColor(colours().muted))
                painter.drawText(QRectF(x + 15, 0, 200, 20), LEFT_MIDDLE, name)
                x += painter.fontMetrics().horizontalAdvance(name) + 28


def _fill(painter: QPainter, area: QRectF, colour: QColor, radius_px: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, radius_px, radius_px)
