"""A video's sound. Its pictures are decoded apart, so that they need no graphics card or sound system."""

from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer


class Sound(QMediaPlayer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.setAudioOutput(QAudioOutput(self))
        self._start_ms: int | None = None
        self.mediaStatusChanged.connect(self._start_once_loaded)

    def play_from(self, path: Path, start_s: float) -> None:
        if QMediaDevices.audioOutputs():
            self._start_ms = round(start_s * 1000)
            self.setSource(QUrl.fromLocalFile(path))
            self._start_once_loaded()

    def silence(self) -> None:
        self._start_ms = None
        self.stop()

    def _start_once_loaded(self) -> None:
        if self._start_ms is not None and self.mediaStatus() == QMediaPlayer.MediaStatus.LoadedMedia:
            start_ms, self._start_ms = self._start_ms, None
            self.setPosition(start_ms)
            self.play()
