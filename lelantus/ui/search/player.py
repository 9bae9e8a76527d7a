"""Plays a video from one of its shots, in a panel over the results."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt, QUrl, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QSlider, QWidget

from lelantus.collection import Shot
from lelantus.errors import UserError
from lelantus.session.geometry import fit
from lelantus.ui import system_libraries
from lelantus.ui.background import Job
from lelantus.ui.thumbnails import Thumbnail, load_image_file
from lelantus.ui.widgets import Button, ElidedLabel, clock_text, column, frame, label, row
from tracker.layouts import Rect

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer, QVideoFrame

SEEK_STEP_MS = 5000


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


class Player(QFrame):
    closed = Signal()

    def __init__(self, parent: QWidget, log: Callable[..., object]) -> None:
        super().__init__(parent)
        self.setObjectName("player")
        self.setProperty("look", "panel")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.shot: Shot | None = None
        self.media: QMediaPlayer | None = None
        self.picture, self.problem = _Picture(), label(look="alert", wrap=True)
        self._log = log
        self._start_ms: int | None = None
        self._title, self._time = ElidedLabel(look="heading"), label(look="muted")
        self._toggle = Button("", self._play_or_pause, icon_name="pause", tip="Play or pause (Space)")
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._slider.setPageStep(SEEK_STEP_MS)
        self._slider.actionTriggered.connect(lambda: self._seek(self._slider.sliderPosition()))
        self._controls = frame(row(self._toggle, self._slider, self._time))
        top = row(self._title, Button("", self.closed.emit, icon_name="close", tip="Close (Esc)"))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.picture, self.problem, self._controls, margin=12))
        self.hide()

    def play(self, shot: Shot, start_s: float, keyframe: Thumbnail) -> None:
        self.stop()
        self.shot = shot
        self._title.setText(shot.video.name)
        # The keyframe has the shape in which the video should be seen, whatever its pixels' shape.
        self.picture.aspect = keyframe.aspect
        self.picture.set_image(keyframe.image)
        self._controls.setVisible(not shot.is_image)
        self.problem.hide()
        self.show()
        self.setFocus()
        if not shot.video.is_file():
            self._fail(f"{shot.video} is not there any more. If it has moved, ingest it from its new place.")
        elif shot.is_image:
            Job(
                self,
                lambda _: load_image_file(str(shot.video)).image,
                lambda image: self._show_still(shot, image),
            )
        else:
            self._start(shot, start_s)

    def stop(self) -> None:
        self.shot = None
        if self.media:
            self.media.stop()
            self.media.setSource(QUrl())
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_P):
            self.closed.emit()
        elif event.key() == Qt.Key.Key_Space:
            self._play_or_pause()
        elif direction and self.media:
            self._seek(self.media.position() + direction * SEEK_STEP_MS)
        else:
            event.ignore()

    def _show_still(self, shot: Shot, image: QImage) -> None:
        if shot == self.shot:
            self.picture.set_image(image)

    def _start(self, shot: Shot, start_s: float) -> None:
        try:
            self.media = self.media or self._make_media()
        except UserError as error:
            self._fail(str(error))
            return
        self._start_ms = round(start_s * 1000)
        self.media.setSource(QUrl.fromLocalFile(shot.video))

    def _make_media(self) -> "QMediaPlayer":
        system_libraries.require(system_libraries.PLAYBACK_LIBRARIES)
        from PySide6.QtMultimedia import QAudioOutput, QMediaPlayer, QVideoSink

        media, sink = QMediaPlayer(self), QVideoSink(self)
        media.setAudioOutput(QAudioOutput(self))
        media.setVideoSink(sink)
        sink.videoFrameChanged.connect(self._show_frame)
        media.mediaStatusChanged.connect(self._start_once_loaded)
        media.durationChanged.connect(self._slider.setMaximum)
        media.positionChanged.connect(self._show_position)
        media.playingChanged.connect(lambda playing: self._toggle.set_icon("pause" if playing else "play"))
        media.errorOccurred.connect(lambda _, message: self._fail(f"This video cannot be played: {message}"))
        return media

    def _start_once_loaded(self, status: "QMediaPlayer.MediaStatus") -> None:
        if self.media and self.shot and self._start_ms is not None and status == type(status).LoadedMedia:
            start_ms, self._start_ms = self._start_ms, None
            self.media.setPosition(start_ms)
            self.media.play()

    def _show_frame(self, video_frame: "QVideoFrame") -> None:
        if self.shot and not self.shot.is_image:
            self.picture.set_image(video_frame.toImage())

    def _show_position(self, position_ms: int) -> None:
        if not self._slider.isSliderDown():
            self._slider.setValue(position_ms)
        self._time.setText(f"{clock_text(position_ms / 1000)} / {clock_text(self._slider.maximum() / 1000)}")

    def _play_or_pause(self) -> None:
        if self.media and self.shot and not self.shot.is_image:
            playing = self.media.isPlaying()
            self.media.pause() if playing else self.media.play()
            self._log("play_pause", shot=self.shot.id, paused=playing, at_s=self.media.position() / 1000)

    def _seek(self, position_ms: int) -> None:
        if self.media and self.shot and not self.shot.is_image:
            self.media.setPosition(max(0, position_ms))
            self._log("play_seek", shot=self.shot.id, to_s=max(0, position_ms) / 1000)

    def _fail(self, message: str) -> None:
        self.problem.setText(message)
        self.problem.show()
        self._controls.hide()
