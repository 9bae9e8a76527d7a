"""Keyframes and their captions, read and scaled off the UI thread."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.ui.background import on_ui_thread
from lelantus.ui.widgets import clock_text

CACHE_BYTES = 96 * 1024**2
_loaders = ThreadPoolExecutor(2, "thumbnails")


@dataclass(frozen=True)
class Thumbnail:
    image: QImage
    """Null if the picture cannot be read."""
    aspect: float = 1.0
    """Of the picture before scaling rounded it."""
    title: str = ""
    transcript: str = ""


Loader = Callable[[str], Thumbnail]


def load_keyframe(
    collection: Collection, shot_id: str, box_px: QSize | None = None, spoken: bool = True
) -> Thumbnail:
    """Whole, or just large enough to fill a box. It comes sooner without its transcript.

    OpenCV leaves the interpreter free meanwhile. QImageReader on a QBuffer would call back into Python, and
    on a thread that can hang the window.
    """
    import cv2

    from lelantus.collection.pictures import KEYFRAME_SIDE_PX

    jpeg, shot = np.frombuffer(collection.keyframe_jpeg(shot_id), np.uint8), collection.shot(shot_id)
    wanted_px = max(box_px.width(), box_px.height()) if box_px else KEYFRAME_SIDE_PX
    for shrink, flag in (
        (4, cv2.IMREAD_REDUCED_COLOR_4),
        (2, cv2.IMREAD_REDUCED_COLOR_2),
        (1, cv2.IMREAD_COLOR),
    ):
        if shrink > 1 and wanted_px * shrink > KEYFRAME_SIDE_PX:
            continue
        if (pixels := cv2.imdecode(jpeg, flag)) is None:
            raise UserError(f"The keyframe of {shot_id} is damaged.")
        height, width = pixels.shape[:2]
        bgra = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
        # Only a keyframe that is smaller than most goes round again.
        if box_px is None or width >= box_px.width() or height >= box_px.height():
            break
    image = QImage(bgra.data, width, height, QImage.Format.Format_RGB32).copy()
    title = shot.video.stem if shot.is_image else f"{clock_text(shot.start_s)}  {shot.video.stem}"
    return Thumbnail(image, width / height, title, collection.transcript(shot_id) if spoken else "")


def keyframe_loader(collection: Collection) -> Loader:
    return partial(load_keyframe, collection)


def load_image_file(path: str) -> Thumbnail:
    reader = QImageReader(path)
    reader.setAutoTransform(True)
    image = reader.read()
    return Thumbnail(image, image.width() / max(image.height(), 1))


class Thumbnails(QObject):
    """A cache for one view, which shows its pictures at one size."""

    arrived = Signal()

    def __init__(self, loader: Loader, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._loader = loader
        self._cache: OrderedDict[str, tuple[QSize, Thumbnail]] = OrderedDict()
        self._cached_bytes = 0
        self._wanted: set[str] = set()
        self._loading: set[str] = set()
        self._deliver = on_ui_thread(self, self._store)

    @property
    def busy(self) -> bool:
        return bool(self._loading)

    def get(self, name: str) -> Thumbnail | None:
        """What is at hand, which after a resize may still have the earlier size."""
        entry = self._cache.get(name)
        return entry[1] if entry else None

    def want(self, names: Iterable[str], box_px: QSize) -> None:
        """Loads these in order, to fit a box of device pixels, and gives up on any asked for before."""
        names = list(names)
        self._wanted = set(names)
        for name in names:
            if name in self._cache:
                self._cache.move_to_end(name)
            if name not in self._loading and self._cache.get(name, (None,))[0] != box_px:
                self._loading.add(name)
                _loaders.submit(self._load, name, box_px)

    def _load(self, name: str, box_px: QSize) -> None:
        thumbnail = None
        try:
            if name in self._wanted:
                thumbnail = Thumbnail(QImage(), title="No picture")
                thumbnail = _scaled(self._loader(name), box_px)
        except (*EXPECTED_ERRORS, KeyError):
            pass  # The card says that it has no picture.
        finally:
            self._deliver(name, box_px, thumbnail)

    def _store(self, name: str, box_px: QSize, thumbnail: Thumbnail | None) -> None:
        if thumbnail is None and name in self._wanted:
            # It was given up, and wanted again before that became known here.
            _loaders.submit(self._load, name, box_px)
            return
        self._loading.discard(name)
        if thumbnail:
            self._drop(name)
            self._cache[name] = (box_px, thumbnail)
            self._cached_bytes += thumbnail.image.sizeInBytes()
        while self._cached_bytes > CACHE_BYTES and next(iter(self._cache)) not in self._wanted:
            self._drop(next(iter(self._cache)))
        if name in self._wanted:
            self.arrived.emit()

    def _drop(self, name: str) -> None:
        if entry := self._cache.pop(name, None):
            self._cached_bytes -= entry[1].image.sizeInBytes()


def _scaled(thumbnail: Thumbnail, box_px: QSize) -> Thumbnail:
    if thumbnail.image.isNull():
        return thumbnail
    smooth = Qt.TransformationMode.SmoothTransformation
    image = thumbnail.image.scaled(box_px, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    return Thumbnail(image, thumbnail.aspect, thumbnail.title, thumbnail.transcript)
