"""Images from outside the collection: chosen, dropped or pasted."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from lelantus.errors import UserError

MAX_IMAGES = 10


def holds_image(data: QMimeData | None) -> bool:
    """Text that is copied from an office program comes with a picture of itself, and is meant as text."""
    if data is None:
        return False
    return bool(_files(data)) or (
        data.hasImage() and (data.hasUrls() or not data.text().strip() or "://" in data.text())
    )


def reader_for(data: QMimeData) -> Callable[[], tuple[bytes, ...]]:
    """Takes what it needs now, since the data is gone after the event. The reader can run on any thread."""
    if files := _files(data):
        return lambda: read_images(files)
    image = QImage(data.imageData()).convertToFormat(QImage.Format.Format_RGBA8888)
    return lambda: _read_pixels(image)


def read_images(files: list[Path]) -> tuple[bytes, ...]:
    """As JPEG of a keyframe's size. These very bytes are searched by, and kept in the recording."""
    from lelantus.collection.pictures import read_picture, to_jpeg

    if len(files) > MAX_IMAGES:
        raise UserError(f"Search by at most {MAX_IMAGES} images at once.")
    jpegs = []
    for file in files:
        try:
            jpegs.append(to_jpeg(read_picture(file)))
        except (UserError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UserError(f"Cannot search by {file.name}: {cause}.") from error
    return tuple(jpegs)


def _files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _read_pixels(image: QImage) -> tuple[bytes, ...]:
    if image.isNull():
        raise UserError("That image cannot be read. Save it as JPEG or PNG, and drop the file.")
    with TemporaryDirectory() as folder:
        file = Path(folder) / "pasted.tiff"
        Image.frombytes("RGBA", (image.width(), image.height()), bytes(image.constBits())).save(file)
        return read_images([file])
