"""Keyframes in, and pictures out. Replay and attention both use this."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Protocol

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QFileDialog, QWidget

from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.results import Results
from lelantus.study.files import drafting
from lelantus.ui.search.lettering import set_font
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import Thumbnail, load_keyframe
from lelantus.ui.widgets import clock_text, show_problem

CAPTION_PX = 52


class Keyframes(Protocol):
    def __call__(self, shot: str, /, box_px: QSize | None = None, spoken: bool = True) -> Thumbnail:
        """Whole, or just large enough to fill a box. It comes sooner without its transcript."""


def keyframes_of(results: Results) -> Keyframes:
    """Call on the results' thread. A shot that the collection lacks keeps its name, without a picture."""
    collection, footage = results.collection, results.corpus.footage
    places = dict(
        zip(footage.index, zip(footage["video_file"], footage["start_s"], strict=True), strict=True)
    )

    def load(shot: str, /, box_px: QSize | None = None, spoken: bool = True) -> Thumbnail:
        try:
            if collection is not None:
                return load_keyframe(collection, shot, box_px, spoken)
        except (*EXPECTED_ERRORS, KeyError):
            pass
        return Thumbnail(QImage(), title=shot_title(*places[shot]) if shot in places else "No picture")

    return load


def shot_title(video_file: str, start_s: float) -> str:
    """A Windows path has both kinds of separator, so it reads any machine's."""
    name = PureWindowsPath(video_file).stem
    return f"{name}, {clock_text(start_s)}" if start_s else name


def paint_caption(painter: QPainter, area: QRectF, text: str, note: str) -> None:
    """The note says that data is not real gaze. It stays in the picture wherever that goes."""
    theme, inner = colours(), area.adjusted(16, 7, -16, -7)
    painter.fillRect(area, QColor(theme.surface))
    lines = [(text, theme.text, Qt.AlignmentFlag.AlignTop if note else Qt.AlignmentFlag.AlignVCenter)]
    for words, colour, side in [*lines, (note, theme.warning, Qt.AlignmentFlag.AlignBottom)]:
        set_font(painter, 14, bold=True)
        painter.setPen(QColor(colour))
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideMiddle, int(inner.width()))
        painter.drawText(inner, side, words)


def ask_for_file(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives each suffix's description."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    suggestion = re.sub(r"[^\w]+", "-", name).strip("-")[:80] + next(iter(kinds))
    chosen, kind = QFileDialog.getSaveFileName(parent, title, suggestion, ";;".join(filters))
    if not chosen:
        return None
    if Path(chosen).suffix.lower() in kinds:
        return Path(chosen)
    path = Path(chosen + filters.get(kind, next(iter(kinds))))
    # The dialog asked about replacing the name as it was typed, not this one.
    if path.exists():
        show_problem(parent, title, f"{path} already exists. Choose it by its full name to replace it.")
        return None
    return path


def painted(size: QSize, paint: Callable[[QPainter], object], scale: float = 1.0) -> QImage:
    image = QImage(size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(QColor(colours().window))
    with QPainter(image) as painter:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        paint(painter)
    return image


def save_png(image: QImage, path: Path) -> None:
    with drafting(path) as draft:
        if not image.save(str(draft), "PNG"):  # type: ignore[call-overload]
            raise UserError(f"{path} cannot be written. Choose another folder, or make room on the disk.")


def scaled(thumbnail: Thumbnail, width_px: float, height_px: float) -> Thumbnail:
    """A painter's own scaling skips pixels when it shrinks much."""
    if thumbnail.image.isNull():
        return thumbnail
    mode = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
    return replace(thumbnail, image=thumbnail.image.scaled(int(width_px), int(height_px), *mode))
