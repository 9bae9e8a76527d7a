"""Keyframes: upright RGB arrays with square pixels, no larger than a tile needs."""

import warnings
from pathlib import Path

import cv2
import numpy as np

from lelantus.errors import UserError

KEYFRAME_SIDE_PX = 480
JPEG_QUALITY = 85
MAX_IMAGE_PIXELS = 150_000_000
BAR_LEVEL = 24


def keyframe_size(width: float, height: float, side_px: int = KEYFRAME_SIDE_PX) -> tuple[int, int]:
    scale = min(1.0, side_px / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def inside_bars(grey: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns within black bars. Unlike a scene's shadows, bars are equal and straight."""
    lit = grey > BAR_LEVEL
    x, y, width, height = cv2.boundingRect(lit.view(np.uint8))

    def within(lines: np.ndarray, first: int, count: int) -> slice:
        bar = min(first, len(lines) - first - count)
        if not 0 < bar < 0.36 * len(lines) or lines[[bar + 1, -bar - 2]].mean() < 0.25:
            return slice(0, len(lines))
        return slice(bar + 1, len(lines) - bar - 1)

    return within(lit, y, height), within(lit.T, x, width)


def to_jpeg(picture: np.ndarray) -> bytes:
    _, data = cv2.imencode(
        ".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
    )
    return data.tobytes()


def read_picture(path: Path, side_px: int = KEYFRAME_SIDE_PX) -> np.ndarray:
    from PIL import Image, ImageOps

    too_large = UserError(f"it has more than {MAX_IMAGE_PIXELS // 10**6} million pixels; scale it down")
    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image: Image.Image = Image.open(file)
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            image.draft("RGB", keyframe_size(*image.size, side_px))  # JPEG then decodes at a lower scale.
            ImageOps.exif_transpose(image, in_place=True)
            image.load()
    except Image.DecompressionBombError as error:
        raise too_large from error
    except Image.UnidentifiedImageError as error:
        raise UserError("it is not an image that can be read; save it as JPEG or PNG") from error
    if image.mode.startswith("I"):  # Pillow would clip 16-bit greys to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    picture = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return cv2.resize(picture, keyframe_size(*image.size, side_px), interpolation=cv2.INTER_AREA)
