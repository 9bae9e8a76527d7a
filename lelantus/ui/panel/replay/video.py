"""A replay as a picture or an MP4 video. Any thread may make them."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter

from lelantus.errors import UserError
from lelantus.progress import Progress
from lelantus.results.replay import Replay, trial_title
from lelantus.study.files import drafting
from lelantus.ui.panel.replay.pictures import CAPTION_PX, Keyframes, paint_caption, painted, scaled
from lelantus.ui.panel.replay.screen import FramePainter, Overlays, picture_name, placement_of, tile_loader
from lelantus.ui.thumbnails import Thumbnail
from lelantus.ui.widgets import clock_text

FRAMES_PER_S = 25
LARGEST_VIDEO = QSize(1920, 1080)
KEPT_PICTURES = 200


class Camera:
    """Gives frames at the size that the window had at `t_ms`, with a caption below."""

    def __init__(
        self,
        replay: Replay,
        keyframes: Keyframes,
        overlays: Overlays,
        t_ms: float,
        largest: QSize | None = None,
    ) -> None:
        window = placement_of(replay, replay.layout_at(t_ms)).window
        size = QSize(int(window.width), int(window.height))
        if largest:
            size = size.scaled(size.boundedTo(largest), Qt.AspectRatioMode.KeepAspectRatio)
            size = QSize(size.width() // 2 * 2, size.height() // 2 * 2)  # H.264 takes no odd sizes.
        self.size, self._area = size + QSize(0, CAPTION_PX), QRect(0, 0, size.width(), size.height())
        self._replay, self._overlays, load = replay, overlays, tile_loader(replay, keyframes)

        @lru_cache(KEPT_PICTURES)
        def fitted(name: str, width_px: float, height_px: float) -> Thumbnail:
            return scaled(load(name), width_px, height_px)

        self._painter = FramePainter(replay, lambda tile: fitted(picture_name(tile), *tile.rect[2:]))

    def image(self, t_ms: float, speed: float = 1.0) -> QImage:
        replay, frame, area = self._replay, self._replay.frame(t_ms), self._area
        parts = [replay.participant, frame.trial and trial_title(frame.trial), clock_text(t_ms / 1000)]
        text = "  ·  ".join(part for part in (*parts, speed != 1 and f"{speed:g}× speed") if part)

        def paint(painter: QPainter) -> None:
            self._painter.paint(painter, area, frame, self._overlays)
            paint_caption(painter, QRectF(0, area.height(), area.width(), CAPTION_PX), text, replay.note)

        return painted(self.size, paint)


def export_video(
    camera: Camera, path: Path, start_ms: float, end_ms: float, speed: float, progress: Progress
) -> None:
    """The file appears only once it is complete."""
    import av

    step_ms = speed * 1000 / FRAMES_PER_S
    count = int((end_ms - start_ms) / step_ms) + 1
    width_px, height_px = camera.size.width(), camera.size.height()
    try:
        with drafting(path) as draft, av.open(str(draft), "w", "mp4", {"movflags": "faststart"}) as container:
            stream = container.add_stream("libx264", FRAMES_PER_S, {"preset": "veryfast", "crf": "21"})
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt = width_px, height_px, "yuv420p"
            codec.thread_type = "FRAME"
            for number in range(count):
                done, whole = (clock_text(frames / FRAMES_PER_S) for frames in (number, count))
                progress(number / count, f"{done} of {whole}")
                image = camera.image(start_ms + number * step_ms, speed)
                pixels = np.frombuffer(image.constBits(), np.uint8).reshape(height_px, width_px, 4)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "bgra")))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise UserError(f"{path} cannot be written ({error.strerror}). Choose another folder.") from error
