"""The head's position, the target and a validation, drawn for the participant and for the console."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from lelantus.session.recorder.channel import Status
from lelantus.study.run.calibration import Calibration
from lelantus.study.run.checks import WELL_PLACED, head_advice
from lelantus.ui.theme import colours
from tracker.quality import Eye, Figures, PointQuality
from tracker.sources.base import Point

EYE_COLOURS: dict[Eye, str] = {"left": "#e8833a", "right": "#2f9bd6", "both": "#9a6fe0"}
EYE_NAMES: dict[Eye, str] = {"left": "Left", "right": "Right", "both": "Both"}
FIGURE_NAMES = ("Accuracy", "RMS-S2S", "STD", "Data loss")
TARGET_PX = (8, 26)
LINE_PX = 14


def figure_texts(figures: Figures) -> list[str]:
    angles = (figures.accuracy_deg, figures.rms_s2s_deg, figures.std_deg)
    return [*("–" if angle is None else f"{angle:.2f}°" for angle in angles), f"{figures.data_loss:.0%}"]


def place(area: QRectF, point: Point) -> QPointF:
    return QPointF(area.x() + point[0] * area.width(), area.y() + point[1] * area.height())


def screen_area(bounds: QRectF, aspect: float) -> QRectF:
    width = min(bounds.width(), bounds.height() * aspect)
    area = QRectF(0, 0, width, width / aspect)
    area.moveCenter(bounds.center())
    return area


def paint_target(painter: QPainter, area: QRectF, calibration: Calibration) -> None:
    point, size = calibration.dot()
    centre, radius_px = place(area, point), TARGET_PX[0] + size * (TARGET_PX[1] - TARGET_PX[0])
    painter.setPen(Qt.PenStyle.NoPen)
    for colour, each_px in ((colours().accent, radius_px), (colours().on_accent, 2.5)):
        painter.setBrush(QColor(colour))
        painter.drawEllipse(centre, each_px, each_px)


def paint_head(painter: QPainter, area: QRectF, status: Status) -> None:
    """A face as in a mirror, to be fitted into an outline."""
    theme, head, radius_px = colours(), status.head, area.height() * 0.27
    eyes = [eye for eye in (head.left, head.right) if eye] if head else []
    if eyes or status.gaze:
        x, y, z = (sum(values) / len(eyes) for values in zip(*eyes, strict=True)) if eyes else (0.5,) * 3
        centre, size_px = place(area, (x, y)), radius_px * min(max(1.5 - z, 0.4), 1.8)
        is_good = head_advice(head, status.gaze is not None) == WELL_PLACED
        face = QColor(theme.good if is_good else theme.warning)
        face.setAlphaF(0.35)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(face)
        painter.drawEllipse(centre, size_px * 0.8, size_px)
        painter.setBrush(QColor(theme.text))
        for side, seen in zip((-1, 1), (head.left, head.right) if head and eyes else (1, 1), strict=True):
            height_px = size_px * (0.09 if seen else 0.015)
            painter.drawEllipse(centre + QPointF(side * 0.32, -0.12) * size_px, size_px * 0.09, height_px)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.muted), 2, Qt.PenStyle.DashLine))
    painter.drawEllipse(area.center(), radius_px * 0.8, radius_px)


def paint_validation(painter: QPainter, area: QRectF, calibration: Calibration) -> None:
    """Each target with each eye's samples, and beneath it that eye's figures in the order of FIGURE_NAMES."""
    font = painter.font()
    font.setPixelSize(11)
    painter.setFont(font)
    for point in calibration.validation.points if calibration.validation else ():
        centre = place(area, point.target)
        if point.target in calibration.to_redo:
            painter.setPen(QPen(QColor(colours().bad), 2))
            painter.setBrush(QColor(colours().bad_soft))
            painter.drawEllipse(centre, 15, 15)
        _paint_eyes(painter, area, point)
        painter.setPen(QPen(QColor(colours().text), 1.2))
        for arm in (QPointF(7, 0), QPointF(0, 7)):
            painter.drawLine(centre - arm, centre + arm)


def _paint_eyes(painter: QPainter, area: QRectF, point: PointQuality) -> None:
    centre = place(area, point.target)
    for line, eye in enumerate(eye for eye in point.eyes if eye != "both" or len(point.eyes) == 1):
        quality, colour = point.eyes[eye], QColor(EYE_COLOURS[eye])
        painter.setPen(QPen(colour, 3, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints([place(area, gaze) for gaze in quality.gaze])
        painter.setPen(colour)
        if quality.mean_gaze:
            painter.drawLine(centre, place(area, quality.mean_gaze))
        box = QRectF(centre.x() - 100, centre.y() + 17 + line * LINE_PX, 200, LINE_PX)
        text = "  ".join([EYE_NAMES[eye][0], *figure_texts(quality)])
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


class ScreenPicture(QWidget):
    """A small copy of the tracked screen. A click near a validated point marks it to be done again."""

    def __init__(
        self,
        aspect: float,
        paint: Callable[[QPainter, QRectF], None],
        calibration: Callable[[], Calibration | None] = lambda: None,
    ) -> None:
        super().__init__()
        self._aspect, self._paint, self._calibration = aspect, paint, calibration
        self.setMinimumSize(400, 240)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def area(self) -> QRectF:
        return screen_area(QRectF(self.rect()).adjusted(1, 1, -1, -1), self._aspect)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().border))
            painter.setBrush(QColor(colours().surface))
            painter.drawRoundedRect(self.area(), 6, 6)
            painter.setClipRect(self.area())
            self._paint(painter, self.area())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        calibration = self._calibration()
        if calibration and calibration.phase == "result" and calibration.validation:
            for point in calibration.validation.points:
                if math.hypot(*(place(self.area(), point.target) - event.position()).toTuple()) < 36:
                    calibration.choose(point.target)
            self.update()
