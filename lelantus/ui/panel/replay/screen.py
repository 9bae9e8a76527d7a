"""Paints a frame of a replay, for the window, a picture or a video."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from lelantus.results.replay import RECENT_CLICKS_MS, RECENT_FIXATIONS_MS, Frame, Replay
from lelantus.session.geometry import fit
from lelantus.session.panes import pane_grid
from lelantus.ui.panel.replay.pictures import Keyframes, painted
from lelantus.ui.search.gaze_link import GAZE_COLOUR, paint_gaze
from lelantus.ui.search.layout_painter import CENTRED, paint_countdown, paint_layout, set_font
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import CACHE_BYTES, Loader, Thumbnail, Thumbnails, load_image_file
from tracker.layouts import Layout, Placement, Rect, Tile

ARROW = [(0, 0), (0, 17), (4.2, 13.2), (7, 19.5), (9.8, 18.3), (7.1, 12.2), (12.5, 12.2)]
LOOK_AHEAD_MS = (400, 800, 1500)
PATIENCE_MS = 100
IDLE_BATCH, IDLE_BYTES = 8, CACHE_BYTES * 3 // 4


@dataclass(frozen=True)
class Overlays:
    gaze: bool = True
    fixations: bool = True
    pointer: bool = True


def tile_loader(replay: Replay, keyframes: Loader) -> Loader:
    """Loads by `picture_name`."""

    def load(name: str) -> Thumbnail:
        role, _, shot = name.partition(" ")
        if role != "example":
            return keyframes(shot)
        path = replay.example_file(shot)
        return load_image_file(str(path)) if path else Thumbnail(QImage())

    return load


def picture_name(tile: Tile) -> str:
    return f"{'example' if tile.role == 'example' else 'shot'} {tile.shot}"


def placement_of(replay: Replay, layout: Layout | None) -> Placement:
    size_px = replay.screen.width_px, replay.screen.height_px
    return layout.placement if layout else Placement(Rect(0, 0, *size_px), *size_px)


class FramePainter:
    """The window changes far less often than gaze, so its picture is kept until it does."""

    def __init__(self, replay: Replay, thumbnail_of: Callable[[Tile], Thumbnail | None]) -> None:
        self._replay, self._thumbnail_of = replay, thumbnail_of
        self._kept = QImage()
        self._kept_look: object = None
        self._kept_content: object = None

    def is_current(self, frame: Frame) -> bool:
        """False once a picture of the frame has arrived, or arrived at another size."""
        return self._kept_content == self._content(frame)

    def place(self, area: QRect, frame: Frame) -> QRect:
        """Where the recorded window goes."""
        window = placement_of(self._replay, frame.layout).window
        box = Rect(area.x(), area.y(), area.width(), area.height())
        return QRect(*map(int, fit(box, window.width / window.height)))

    def paint(self, painter: QPainter, area: QRect, frame: Frame, overlays: Overlays) -> None:
        placement, place = placement_of(self._replay, frame.layout), self.place(area, frame)
        scale = place.width() / placement.window.width

        def locate(x: float, y: float) -> QPointF:
            x_px, y_px = placement.to_window(min(max(x, -1), 2), min(max(y, -1), 2))
            return QPointF(x_px * scale, y_px * scale)

        painter.save()
        painter.setClipRect(place)
        painter.translate(place.topLeft())
        painter.drawImage(
            0, 0, self._window(frame, place.size(), scale, painter.device().devicePixelRatioF())
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if frame.layout and frame.trial:
            painter.save()
            painter.scale(scale, scale)
            paint_countdown(painter, frame.layout, frame.used_ms, frame.trial.duration_s)
            painter.restore()
        size = max(scale, 0.7)
        if overlays.fixations:
            _paint_fixations(painter, frame, locate, size)
        if overlays.gaze and frame.gaze:
            paint_gaze(painter, locate(*frame.gaze), 24 * size)
        if overlays.pointer:
            _paint_pointer(painter, frame, locate, size)
        painter.restore()

    def _window(self, frame: Frame, size: QSize, scale: float, pixel_ratio: float) -> QImage:
        def paint(painter: QPainter) -> None:
            if frame.layout:
                painter.scale(scale, scale)
                paint_layout(painter, frame.layout, self._thumbnail_of, set(frame.basket))
            else:
                set_font(painter, 15)
                painter.setPen(QColor(colours().muted))
                painter.drawText(QRectF(0, 0, size.width(), size.height()), CENTRED, "Not a page of results")

        look, content = (size, pixel_ratio, colours()), self._content(frame)
        if (look, content) != (self._kept_look, self._kept_content):
            self._kept, self._kept_look, self._kept_content = painted(size, paint, pixel_ratio), look, content
        return self._kept

    def _content(self, frame: Frame) -> object:
        tiles = [tile for pane in (frame.layout.panes if frame.layout else ()) for tile in pane.tiles]
        pictures = [each and each.image.cacheKey() for each in map(self._thumbnail_of, tiles)]
        return id(frame.layout), frame.basket, pictures


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(min(max(opacity, 0.0), 1.0))
    return result


def fixation_radius_px(duration_ms: float) -> float:
    """The area grows with the duration."""
    return min(5 + 0.65 * math.sqrt(duration_ms), 36.0)


def _paint_fixations(painter: QPainter, frame: Frame, locate: Callable[..., QPointF], size: float) -> None:
    previous = None
    for x, y, duration_ms, age_ms in frame.fixations.tolist():
        centre, strength = locate(x, y), 1 - age_ms / RECENT_FIXATIONS_MS
        if previous is not None:
            painter.setPen(QPen(faded(GAZE_COLOUR, 0.9 * strength), 2.5 * size))
            painter.drawLine(previous, centre)
        painter.setPen(QPen(faded("white", strength), 1.5))
        painter.setBrush(faded(GAZE_COLOUR, 0.65 * strength))
        radius_px = fixation_radius_px(duration_ms) * size
        painter.drawEllipse(centre, radius_px, radius_px)
        previous = centre


def _paint_pointer(painter: QPainter, frame: Frame, locate: Callable[..., QPointF], size: float) -> None:
    for x, y, age_ms in frame.clicks.tolist():
        age = age_ms / RECENT_CLICKS_MS
        painter.setPen(QPen(faded(colours().accent, 1 - age), 3))
        painter.setBrush(faded(colours().accent, 0.35 * (1 - age)))
        painter.drawEllipse(locate(x, y), (14 + 22 * age) * size, (14 + 22 * age) * size)
    if frame.pointer:
        tip = locate(*frame.pointer)
        painter.setPen(QPen(QColor("white"), 1.3))
        painter.setBrush(QColor("black"))
        painter.drawPolygon(QPolygonF([tip + QPointF(x, y) * 1.3 * size for x, y in ARROW]))


class ReplayScreen(QWidget):
    """After a jump, the last frame stays for a moment while pictures load, so that nothing flickers."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The participant's screen")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.frame: Frame | None = None
        self.overlays = Overlays()
        self.thumbnails: Thumbnails | None = None
        self._playing = False
        self._names: list[str] = []
        self._box_px: QSize | None = None
        self._patience = QTimer(self, interval=PATIENCE_MS, singleShot=True)
        self._patience.timeout.connect(self.update)

    @property
    def complete(self) -> bool:
        """Whether all of the frame's pictures are at hand."""
        return self.thumbnails is not None and all(map(self.thumbnails.get, self._names))

    def set_replay(self, replay: Replay, keyframes: Keyframes) -> None:
        if self.thumbnails:
            self.thumbnails.deleteLater()
        load = tile_loader(replay, lambda shot: keyframes(shot, self._box_px))
        self.thumbnails = thumbnails = Thumbnails(load, self)
        thumbnails.arrived.connect(self._take_arrival)
        self._replay, self.frame = replay, None
        self._commonest = [f"shot {shot}" for shot in replay.shots_by_showings]
        self._painter = FramePainter(replay, lambda tile: thumbnails.get(picture_name(tile)))

    def show_frame(self, frame: Frame, playing: bool = False) -> None:
        self.frame, self._playing = frame, playing
        self._names = _picture_names([frame.layout])
        self._load_pictures()
        if self.complete or playing:
            self._patience.stop()
            self.update()
        elif not self._patience.isActive():
            self._patience.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._load_pictures()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.frame:
            area = self.rect().adjusted(1, 1, -1, -1)
            with QPainter(self) as painter:
                outline = self._painter.place(area, self.frame).adjusted(-1, -1, 1, 1)
                painter.fillRect(outline, QColor(colours().border))
                self._painter.paint(painter, area, self.frame, self.overlays)

    def _load_pictures(self) -> None:
        """The frame's own, then those just ahead and, when idle, the recording's commonest."""
        frame, thumbnails = self.frame, self.thumbnails
        panes = frame.layout.panes if frame and frame.layout else ()
        grid = next((pane_grid(pane) for pane in panes if pane.name == "results"), None)
        if not (frame and thumbnails and grid):
            return
        window = placement_of(self._replay, frame.layout).window
        scale = self.devicePixelRatioF() * self._painter.place(self.rect(), frame).width() / window.width
        box_px, more = QSize(*grid.picture_size_px) * scale, []
        if self._playing:
            more = _picture_names([self._replay.layout_at(frame.t_ms + lead_ms) for lead_ms in LOOK_AHEAD_MS])
        elif self.complete and not thumbnails.busy:
            fitting = self._commonest[: IDLE_BYTES // (4 * box_px.width() * box_px.height() + 1)]
            more = list(islice((name for name in fitting if not thumbnails.get(name)), IDLE_BATCH))
        self._box_px = box_px
        thumbnails.want([*self._names, *more], box_px)

    def _take_arrival(self) -> None:
        if self.complete:
            if self.frame and not self._painter.is_current(self.frame):
                self.update()
            self._patience.stop()
            if self.thumbnails and not self.thumbnails.busy:
                self._load_pictures()
        elif not self._patience.isActive():
            self._patience.start()


def _picture_names(layouts: list[Layout | None]) -> list[str]:
    panes = [pane for layout in layouts if layout for pane in reversed(layout.panes)]
    return [picture_name(tile) for pane in panes for tile in pane.tiles]
