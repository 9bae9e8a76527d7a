"""A page for each phase of a calibration."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout

from lelantus.session.geometry import TOOLBAR_PX
from lelantus.study.run import Run
from lelantus.study.run.calibration import Calibration
from lelantus.study.run.checks import WELL_PLACED, head_advice
from lelantus.ui.run.pages import CONSOLE_KEY, CardPage, Page, paragraph, primary
from lelantus.ui.run.pictures import (
    EYE_COLOURS,
    EYE_NAMES,
    FIGURE_NAMES,
    TARGET_PX,
    ScreenPicture,
    figure_texts,
    paint_head,
    paint_target,
    paint_validation,
    place,
)
from lelantus.ui.theme import colours
from lelantus.ui.widgets import Button, Part, column, frame, label, row, set_look
from tracker.quality import Validation


def calibration_page(run: Run, calibration: Calibration) -> Page:
    if calibration.phase == "position":
        return PositionPage(run, calibration)
    if calibration.phase == "tracker_window":
        return CardPage("Calibrating", paragraph("Follow the dot in the eye tracker's own window."))
    return ResultPage(calibration) if calibration.phase == "result" else TargetPage(calibration)


class PositionPage(CardPage):
    def __init__(self, run: Run, calibration: Calibration) -> None:
        self._run, self._advice = run, label()
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._advice.setStyleSheet("font-size: 17px")
        self._picture = ScreenPicture(
            2.2, lambda painter, area: paint_head(painter, area, run.recorder.status)
        )
        self._picture.setFixedHeight(318)
        text = "Sit comfortably, with the face in the outline. Then follow a dot with your eyes only."
        parts = (paragraph(text), self._picture, self._advice)
        super().__init__("Take your position", *parts, buttons=(primary("Start", calibration.start),))

    def refresh(self) -> None:
        status = self._run.recorder.status
        advice = head_advice(status.head, status.gaze is not None)
        self._advice.setText(advice)
        set_look(self._advice, "good" if advice == WELL_PLACED else "warning")
        self._picture.update()


class TargetPage(Page):
    """Fills the window, on the task's background, so that pupils are as wide as they will be in the task."""

    def __init__(self, calibration: Calibration) -> None:
        super().__init__()
        self._calibration, self._dirty, self._leading_in = calibration, QRect(), True
        self.setCursor(Qt.CursorShape.BlankCursor)

    def refresh(self) -> None:
        leading_in = self._calibration.target is None
        if leading_in != self._leading_in:
            self._leading_in = leading_in
            self.update()
        # The dot moves on between this and the painting, so there is room around it.
        dirty = QRect(0, 0, 16 * TARGET_PX[1], 16 * TARGET_PX[1])
        dirty.moveCenter(place(QRectF(self.rect()), self._calibration.dot()[0]).toPoint())
        self.update(dirty.united(self._dirty))
        self._dirty = dirty

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), QColor(colours().window))
            paint_target(painter, QRectF(self.rect()), self._calibration)
            if self._leading_in:
                font = painter.font()
                font.setPixelSize(20)
                painter.setFont(font)
                painter.setPen(QColor(colours().text))
                text = "Look at the centre of the dot, and follow it."
                painter.drawText(self.rect().adjusted(0, 140, 0, 0), Qt.AlignmentFlag.AlignCenter, text)


class ResultPage(Page):
    """It offers no way past a failure: that is the console's."""

    def __init__(self, calibration: Calibration) -> None:
        super().__init__()
        self._calibration = calibration
        self._picture = ScreenPicture(
            calibration.screen.width_px / calibration.screen.height_px,
            lambda painter, area: paint_validation(painter, area, calibration),
            lambda: calibration,
        )
        self._redo = Button("Redo the marked points", calibration.redo)
        passed = not calibration.failures
        parts: list[Part] = [label("Ready" if passed else "Not accurate enough yet", "title", wrap=True)]
        if calibration.validation:
            legend = "Under each point: the same four figures for each eye. Click a point to mark it."
            parts += [figures_table(calibration.validation), label(legend, "muted", wrap=True)]
        if calibration.failures:
            parts.append(label("\n".join(calibration.failures), "alert", wrap=True))
        if calibration.tile_warning:
            parts.append(label(calibration.tile_warning, "warning", wrap=True))
        again = Button("Calibrate again", calibration.start_again, look="" if passed else "primary")
        help_text = f"If it keeps failing, call the experimenter (console: {CONSOLE_KEY})."
        last = primary("Continue", calibration.accept) if passed else label(help_text, "muted", wrap=True)
        side = frame(column(*parts, None, self._redo, again, last, spacing=12, margin=24), "card")
        side.setFixedWidth(430)
        self.setLayout(column(TOOLBAR_PX, row(self._picture, side, spacing=24, margin=24), spacing=0))
        self.refresh()

    def refresh(self) -> None:
        self._redo.setEnabled(self._calibration.can_redo)
        self._picture.update()


def figures_table(validation: Validation) -> QGridLayout:
    table = QGridLayout()
    for index, name in enumerate(FIGURE_NAMES, 1):
        table.addWidget(label(name, "muted"), 0, index, Qt.AlignmentFlag.AlignRight)
    for line, (eye, figures) in enumerate(validation.eyes.items(), 1):
        heading = label(EYE_NAMES[eye])
        heading.setStyleSheet(f"color: {EYE_COLOURS[eye]}; font-weight: 600")
        table.addWidget(heading, line, 0)
        for index, text in enumerate(figure_texts(figures), 1):
            table.addWidget(label(text), line, index, Qt.AlignmentFlag.AlignRight)
    return table
