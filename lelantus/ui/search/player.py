"""Plays a video from one of its shots, in a panel over the results."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QSlider, QWidget

from lelantus.collection import Collection, Shot
from lelantus.errors import UserError
from lelantus.session.geometry import fit
from lelantus.ui import system_libraries
from lelantus.ui.background import Job, on_ui_thread
from lelantus.ui.thumbnails import keyframe_loader, load_image_file
from lelantus.ui.widgets import Button, ElidedLabel, clock_text, column, frame, label, row
from tracker.layouts import Rect

if TYPE_CHECKING:
    from lelantus.session.playback import Playback
    from lelantus.ui.search.sound import Sound

SEEK_STEP_S = 5
END_MARGIN_S = 0.3


class _Picture(QWidget):
    """Frames are painted here, not by a native video widget, so that we know where they are."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.aspect = QImage(), 1.0
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def place(self) -> Rect:
        return fit(Rect(0, 0, self.width(), self.height()), self.aspect)

    def set_image(self, image: QImage) -> None:
        if not image.isNull():
            self.image = image
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(*self.place()), self.image)


class _SeekBar(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click goes to that moment, where a plain slider would take one step towards it."""
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderPosition(round(self.maximum() * event.position().x() / self.width()))
        super().mousePressEvent(event)


class Player(QFrame):
    closed = Signal()

    def __init__(self, parent: QWidget, log: Callable[..., object]) -> None:
        super().__init__(parent)
        self.setObjectName("player")
        self.setProperty("look", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.shot: Shot | None = None
        self.playback: Playback | None = None
        self.playing = False
        self.picture, self.problem = _Picture(), label(look="alert", wrap=True)
        self._log = log
        self._duration_s = 0.0
        self._sound: Sound | None = None
        self._sound_pending = False
        self._title, self._time = ElidedLabel(look="heading"), label(look="muted")
        self._toggle = Button("", self._play_or_pause, icon_name="pause", tip="Play or pause (Space)")
        self._slider = _SeekBar(Qt.Orientation.Horizontal)
        self._slider.setSingleStep(1000)
        self._slider.setPageStep(SEEK_STEP_S * 1000)
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._slider.actionTriggered.connect(lambda: self._seek(self._slider.sliderPosition() / 1000))
        self._controls = frame(row(self._toggle, self._slider, self._time, 4))
        top = row(self._title, Button("", self.closed.emit, icon_name="close", tip="Close (Esc)"))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.picture, self.problem, self._controls, margin=12))
        self.hide()

    def play(self, collection: Collection, shot_id: str, start_s: float) -> None:
        self.stop()
        shot = self.shot = collection.shot(shot_id)
        keyframe = keyframe_loader(collection)(shot_id)
        # Ingest has measured the length, which a file may leave out or overstate.
        self._duration_s = collection.shot(collection.video_shot_ids(shot_id)[-1]).end_s
        self._slider.setMaximum(round(self._duration_s * 1000))
        self._title.setText(shot.video.name)
        # The keyframe has the shape in which the video should be seen, whatever its pixels' shape.
        self.picture.aspect = keyframe.aspect
        self.picture.set_image(keyframe.image)
        self._controls.setVisible(not shot.is_image and shot.video.is_file())
        self._say(None)
        self.show()
        self.setFocus()
        if not shot.video.is_file():
            self._say(f"{shot.video} is not there any more. If it has moved, ingest it from its new place.")
        elif shot.is_image:
            Job(self, lambda _: load_image_file(str(shot.video)).image, partial(self._show_still, shot))
        else:
            self._start(shot, start_s, playing=True)

    def stop(self) -> None:
        self._halt()
        self.shot = self.playback = None
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if event.key() == Qt.Key.Key_P:
            self.closed.emit()
        elif event.key() == Qt.Key.Key_Space:
            self._play_or_pause()
        elif direction and self.playback:
            self._seek(self.playback.position_s + direction * SEEK_STEP_S)
        else:
            event.ignore()

    def _show_still(self, shot: Shot, image: QImage) -> None:
        if shot == self.shot:
            self.picture.set_image(image)

    def _start(self, shot: Shot, start_s: float, playing: bool) -> None:
        from lelantus.session.playback import Playback

        def show(picture: NDArray[np.uint8]) -> None:
            if self.playback is playback:
                self._show_frame(shot, playback, picture)

        def end(problem: str | None) -> None:
            if self.playback is playback:
                if self.playing and not problem:
                    self._show_position(self._duration_s)
                self._halt()
                self._say(problem or self.problem.text())

        self._halt()
        callbacks = on_ui_thread(self, show), on_ui_thread(self, end)
        playback = self.playback = Playback(
            shot.video, start_s, self._duration_s, *callbacks, paused=not playing
        )
        self.playing = self._sound_pending = playing
        self._toggle.set_icon("pause" if playing else "play")
        self._show_position(start_s)

    def _halt(self) -> None:
        self.playing = self._sound_pending = False
        self._toggle.set_icon("play")
        if self.playback:
            self.playback.stop()
        if self._sound:
            self._sound.silence()

    def _show_frame(self, shot: Shot, playback: "Playback", picture: NDArray[np.uint8]) -> None:
        height, width, _ = picture.shape
        self.picture.set_image(
            QImage(picture.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        )
        self._show_position(playback.position_s)
        if self._sound_pending:
            self._sound_pending = False
            self._start_sound(shot, playback)

    def _show_position(self, position_s: float) -> None:
        if not self._slider.isSliderDown():
            self._slider.setValue(round(position_s * 1000))
        self._time.setText(f"{clock_text(position_s)} / {clock_text(self._duration_s)}")

    def _start_sound(self, shot: Shot, playback: "Playback") -> None:
        try:
            system_libraries.require(system_libraries.SOUND_LIBRARIES)
        except UserError as error:
            self._say(f"There is no sound. {error}")
            return
        from lelantus.ui.search.sound import Sound

        self._sound = self._sound or Sound(self)
        self._sound.play_from(shot.video, playback.position_s)

    def _play_or_pause(self) -> None:
        if self.shot and self.playback:
            at_s = self.playback.position_s
            self._log("play_pause", shot=self.shot.id, paused=self.playing, at_s=at_s)
            if self.playing:
                self._halt()
            else:
                at_end = at_s > self._duration_s - END_MARGIN_S
                self._start(self.shot, self.shot.start_s if at_end else at_s, playing=True)

    def _seek(self, to_s: float) -> None:
        if self.shot and self.playback:
            to_s = max(0, min(to_s, self._duration_s - END_MARGIN_S / 2))
            self._log("play_seek", shot=self.shot.id, to_s=to_s)
            self._start(self.shot, to_s, self.playing)

    def _say(self, problem: str | None) -> None:
        self.problem.setText(problem or "")
        self.problem.setVisible(bool(problem))
