"""The participant's view with their gaze on it, redrawn from the record so that it costs them no frame."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter

from lelantus.study.run import Run
from lelantus.ui.run.pictures import ScreenPicture, paint_head, paint_target, paint_validation, place
from lelantus.ui.search.gaze_link import paint_gaze
from lelantus.ui.search.layout_painter import CENTRED, paint_layout
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import Thumbnails, keyframe_loader, load_image_file
from tracker.layouts import Layout

THUMBNAIL_PX = QSize(240, 240)
DOING = {
    "consent": "Reading the consent",
    "welcome_back": "About to resume",
    "starting": "Starting the recording",
    "questions": "Answering questions",
    "instructions": "Reading the instructions",
    "calibration": "Calibrating",
    "drift": "Checking for drift",
    "topic": "Reading the topic",
    "search": "Searching",
    "saving": "Saving",
    "over": "The run is over",
}


class ParticipantView(ScreenPicture):
    def __init__(self, run: Run, latest_layout: Callable[[], Layout | None]) -> None:
        screen = run.protocol.screen
        super().__init__(screen.width_px / screen.height_px, self._paint_step, lambda: run.calibration)
        self._run, self._latest_layout = run, latest_layout
        self._keyframes = Thumbnails(keyframe_loader(run.sitting.collection), self)
        self._examples = Thumbnails(load_image_file, self)

    def _paint_step(self, painter: QPainter, area: QRectF) -> None:
        run, layout = self._run, self._latest_layout()
        phase = run.calibration.phase if run.calibration else None
        if run.step.kind == "search" and layout:
            self._paint_search(painter, area, layout)
        elif phase == "position":
            paint_head(painter, area, run.recorder.status)
        elif run.calibration and phase == "targets":
            paint_target(painter, area, run.calibration)
        elif run.calibration and phase == "result":
            paint_validation(painter, area, run.calibration)
        else:
            painter.setPen(QColor(colours().muted))
            painter.drawText(area, CENTRED, DOING[run.step.kind])
        # Until they have agreed, nobody watches where they look.
        if (gaze := run.recorder.status.gaze) and run.step.kind != "consent":
            paint_gaze(painter, place(area, gaze), 12)

    def _paint_search(self, painter: QPainter, area: QRectF, layout: Layout) -> None:
        def cache(role: str) -> Thumbnails:
            return self._examples if role == "example" else self._keyframes

        tiles = [tile for pane in layout.panes for tile in pane.tiles]
        for each in (self._keyframes, self._examples):
            each.want([tile.shot for tile in tiles if cache(tile.role) is each], THUMBNAIL_PX)
        painter.save()
        painter.translate(area.topLeft())
        window = layout.placement.window
        painter.scale(area.width() / window.width, area.height() / window.height)
        basket = self._run.session.saved_basket() if self._run.session else []
        maybes = self._run.session.maybes if self._run.session else ()
        paint_layout(painter, layout, lambda tile: cache(tile.role).get(tile.shot), basket, maybes)
        painter.restore()
