"""Keyframes and their captions, read and scaled off the UI thread."""

import io
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from PIL import Image
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS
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


def load_keyframe(collection: Collection, shot_id: str, box_px: QSize | None = None) -> Thumbnail:
    """A JPEG that is shrunk towards `box_px` as it is decoded takes half the time.

    Not by QImageReader: on a QBuffer it calls back into Python, and on a thread that can hang the window.
    """
    shot = collection.shot(shot_id)
    with Image.open(io.BytesIO(collection.keyframe_jpeg(shot_id))) as jpeg:
        aspect = jpeg.width / jpeg.height
        if box_px is not None:
            size = QSize(*jpeg.size).scaled(box_px, Qt.AspectRatioMode.KeepAspectRatio)
            jpeg.draft("RGB", (max(size.width(), 1), max(size.height(), 1)))
        pixels = jpeg.convert("RGB").tobytes()
        image = QImage(pixels, jpeg.width, jpeg.height, 3 * jpeg.width, QImage.Format.Format_RGB888)
    title = shot.video.stem if shot.is_image else f"{clock_text(shot.start_s)}  {shot.video.stem}"
    return Thumbnail(
        image.convertToFormat(QImage.Format.Format_RGB32), aspect, title, collection.transcript(shot_id)
    )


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
