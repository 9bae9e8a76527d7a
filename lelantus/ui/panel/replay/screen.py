"""Paints a frame of a replay, for the window, a picture or a video."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from lelantus.results.replay import RECENT_CLICKS_MS, RECENT_FIXATIONS_MS, Frame, Replay
from lelantus.session.assistance import strip
from lelantus.session.geometry import fit
from lelantus.session.panes import pane_grid
from lelantus.ui.panel.replay.pictures import Keyframes, painted
from lelantus.ui.search.gaze_link import GAZE_COLOUR, paint_gaze
from lelantus.ui.search.layout_painter import paint_countdown, paint_layout
from lelantus.ui.search.lettering import CENTRED, set_font
from lelantus.ui.theme import colours
from lelantus.ui.thumbnails import CACHE_BYTES, Loader, Thumbnail, Thumbnails, load_image_file
from tracker.layouts import Layout, Pane, Placement, Rect, Tile

ARROW = [(0, 0), (0, 17), (4.2, 13.2), (7, 19.5), (9.8, 18.3), (7.1, 12.2), (12.5, 12.2)]
LOOK_AHEAD_MS = (400, 800, 1500)
PATIENCE_MS, IDLE_MS = 100, 30
IDLE_BATCH, IDLE_BYTES = 24, CACHE_BYTES * 3 // 4


@dataclass(frozen=True)
class Overlays:
    gaze: bool = True
    fixations: bool = True
    pointer: bool = True


def tile_loader(
    replay: Replay, keyframes: Keyframes, box_px: Callable[[], QSize | None] = lambda: None
) -> Loader:
    """Loads by `picture_name`."""

    def load(name: str) -> Thumbnail:
        role, _, shot = name.partition(" ")
        if role != "example":
            return keyframes(shot, box_px(), spoken=role == "neighbour")
        path = replay.example_file(shot)
        return load_image_file(str(path)) if path else Thumbnail(QImage())

    return load


def picture_name(tile: Tile) -> str:
    return f"{tile.role if tile.role in ('example', 'neighbour') else 'shot'} {tile.shot}"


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
        def thumbnail_of(tile: Tile) -> Thumbnail | None:
            found, reason = self._thumbnail_of(tile), tile.role == strip.ROLE and frame.reasons.get(tile.shot)
            return replace(found, title=strip.REASONS.get(reason, "")) if found and reason else found

        def paint(painter: QPainter) -> None:
            if frame.layout:
                painter.scale(scale, scale)
                paint_layout(painter, frame.layout, thumbnail_of, set(frame.basket), frame.maybes)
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
        return id(frame.layout), frame.basket, frame.maybes, pictures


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


class _Shelf(Thumbnails):
    """The pictures of one size."""

    def __init__(self, replay: Replay, keyframes: Keyframes, parent: QWidget) -> None:
        super().__init__(tile_loader(replay, keyframes, lambda: self.box_px), parent)
        self.box_px: QSize | None = None
        self.names: list[str] = []
        """Those of the frame on view."""

    @property
    def complete(self) -> bool:
        return all(map(self.get, self.names))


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
        self._shelves: list[_Shelf] = []
        """For the grids' tiles, and for the larger ones of rapid browsing."""
        self._large_tiles: tuple[Tile, ...] = ()
        self._playing = False
        self._patience = QTimer(self, interval=PATIENCE_MS, singleShot=True)
        self._patience.timeout.connect(self.update)
        # Loading ahead must not compete with painting the frame, or with the next step of a drag.
        self._idle = QTimer(self, interval=IDLE_MS, singleShot=True)
        self._idle.timeout.connect(partial(self._load_pictures, idle=True))

    @property
    def complete(self) -> bool:
        """Whether all of the frame's pictures are at hand."""
        return bool(self._shelves) and all(shelf.complete for shelf in self._shelves)

    def thumbnail(self, tile: Tile) -> Thumbnail | None:
        return self._shelves[tile in self._large_tiles].get(picture_name(tile))

    def set_replay(self, replay: Replay, keyframes: Keyframes) -> None:
        for shelf in self._shelves:
            shelf.want((), QSize())
            shelf.deleteLater()
        self._shelves = [_Shelf(replay, keyframes, self) for _ in range(2)]
        for shelf in self._shelves:
            shelf.arrived.connect(self._take_arrival)
        self._replay, self.frame = replay, None
        self._commonest = [f"shot {shot}" for shot in replay.shots_by_showings]
        self._painter = FramePainter(replay, self.thumbnail)

    def show_frame(self, frame: Frame, playing: bool = False) -> None:
        self.frame, self._playing = frame, playing
        self._large_tiles = tuple(tile for pane in _panes([frame.layout], True) for tile in pane.tiles)
        for large, shelf in enumerate(self._shelves):
            shelf.names = _picture_names(_panes([frame.layout], bool(large)))
        self._load_pictures()
        self._idle.start()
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

    def _load_pictures(self, idle: bool = False) -> None:
        """The frame's own, then those just ahead and, when idle, the recording's commonest."""
        if not (frame := self.frame):
            return
        window = placement_of(self._replay, frame.layout).window
        scale = self.devicePixelRatioF() * self._painter.place(self.rect(), frame).width() / window.width
        ahead = [self._replay.layout_at(frame.t_ms + lead_ms) for lead_ms in LOOK_AHEAD_MS if self._playing]
        for large, shelf in enumerate(self._shelves):
            panes = _panes([frame.layout, *ahead], bool(large))
            if not (size_px := _picture_size_px(panes)):
                continue
            shelf.box_px = box_px = (QSize(*size_px) * scale).expandedTo(QSize(1, 1))
            names = _picture_names(panes)
            if idle and not (large or self._playing or shelf.busy):
                fitting = self._commonest[: IDLE_BYTES // (4 * box_px.width() * box_px.height())]
                names += islice((name for name in fitting if not shelf.get(name)), IDLE_BATCH)
            shelf.want(names, box_px)

    def _take_arrival(self) -> None:
        if self.complete:
            if self.frame and not self._painter.is_current(self.frame):
                self.update()
            self._patience.stop()
            if not any(shelf.busy for shelf in self._shelves):
                self._idle.start()
        elif not self._patience.isActive():
            self._patience.start()


def _panes(layouts: list[Layout | None], large: bool) -> list[Pane]:
    """Each layout's from front to back."""
    panes = (pane for layout in layouts if layout for pane in reversed(layout.panes))
    return [pane for pane in panes if (pane.name == "rapid") == large]


def _picture_names(panes: list[Pane]) -> list[str]:
    return [picture_name(tile) for pane in panes for tile in pane.tiles]


def _picture_size_px(panes: list[Pane]) -> tuple[int, int] | None:
    """That of the results, or else of the first pane that has pictures."""
    for pane in sorted(panes, key=lambda pane: pane.name != "results"):
        if grid := pane_grid(pane):
            return grid.picture_size_px
        if boxes := pane.details.get("boxes"):
            return boxes[0][2], boxes[0][3]
    return None
