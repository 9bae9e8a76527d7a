"""Decodes a video in real time, on a thread, on the same clock as its shots."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from lelantus.collection.video import OPEN_OPTIONS, Decoder
from lelantus.errors import UserError

MAX_SIDE_PX = 1600
SEEK_MARGINS_S = (0, 3, 30)
"""Files with no index land after the moment asked for, so seeking is tried from further back."""
MAX_LATE_S = 0.08
MAX_FREEZE_S = 0.25


class Playback:
    """Calls `on_frame` with each RGB picture, and at the end `on_end` with a problem or None."""

    def __init__(
        self,
        path: Path,
        start_s: float,
        on_frame: Callable[[NDArray[np.uint8]], None],
        on_end: Callable[[str | None], None],
        paused: bool = False,
    ) -> None:
        self.position_s, self.duration_s = start_s, 0.0
        self._on_frame, self._on_end = on_frame, on_end
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=[path, paused], name="playback").start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, path: Path, paused: bool) -> None:
        try:
            with av.open(str(path), options=OPEN_OPTIONS, metadata_errors="replace") as container:
                self.duration_s = (container.duration or 0) / av.time_base
                self._play(self._frames_from(container, self.position_s), paused)
        except (av.FFmpegError, UserError) as error:
            self._on_end(f"{path.name} cannot be played: {error}")
        else:
            self._on_end(None)

    def _play(self, frames: Iterator[tuple[av.VideoFrame, float]], paused: bool) -> None:
        zero_s, shown_s = None, 0.0
        for frame, time_s in frames:
            zero_s = time.perf_counter() - time_s if zero_s is None else zero_s
            early_s = zero_s + time_s - time.perf_counter()
            if self._stopped.wait(max(early_s, 0)) or not threading.main_thread().is_alive():
                return
            if early_s > -MAX_LATE_S or time.perf_counter() - shown_s > MAX_FREEZE_S:
                self.position_s, shown_s = time_s, time.perf_counter()
                self._on_frame(_upright_picture(frame))
            if paused:
                return

    def _frames_from(self, container: Any, start_s: float) -> Iterator[tuple[av.VideoFrame, float]]:
        for margin_s in (*SEEK_MARGINS_S, start_s):
            from_s = max(start_s - margin_s, 0)
            if start_s:
                with suppress(av.FFmpegError):
                    container.seek((container.start_time or 0) + int(from_s * av.time_base))
            for index, (frame, begin_s, end_s) in enumerate(Decoder(container, 2, lambda _: None).frames()):
                if self._stopped.is_set():
                    return
                if index == 0 and from_s and begin_s > start_s + 0.001:
                    break
                if end_s > start_s + 0.001:
                    yield frame, max(begin_s, start_s)
            else:
                return


def _upright_picture(frame: av.VideoFrame) -> NDArray[np.uint8]:
    scale = min(1, MAX_SIDE_PX / max(frame.width, frame.height))
    height = frame.height if frame.interlaced_frame else max(1, round(frame.height * scale))
    picture = frame.to_ndarray(format="rgb24", width=max(1, round(frame.width * scale)), height=height)
    field = picture[::2] if frame.interlaced_frame else picture
    return np.ascontiguousarray(np.rot90(field, round(frame.rotation / 90)), dtype=np.uint8)
