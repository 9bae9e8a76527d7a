"""Decodes a video in real time, on a thread, on the same clock as its shots."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from lelantus.collection.frames import upright_picture
from lelantus.collection.seeking import from_beginning, seek
from lelantus.collection.video import open_video
from lelantus.errors import UserError

MAX_SIDE_PX = 1600
MAX_LATE_S = 0.08
MAX_FREEZE_S = 0.25


class Playback:
    """Calls `on_frame` with each RGB picture, and at the end `on_end` with a problem or None.

    `length_s` is where the video's last shot ends.
    """

    def __init__(
        self,
        path: Path,
        start_s: float,
        length_s: float,
        on_frame: Callable[[NDArray[np.uint8]], None],
        on_end: Callable[[str | None], None],
        paused: bool = False,
    ) -> None:
        self.position_s, self._length_s = start_s, length_s
        self._scaler = VideoReformatter()
        self._on_frame, self._on_end = on_frame, on_end
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=[path, paused], name="playback").start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, path: Path, paused: bool) -> None:
        try:
            with closing(self._frames_from(path, self.position_s)) as frames:
                self._play(frames, paused)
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
                self._on_frame(self._picture(frame))
            if paused:
                return

    def _frames_from(self, path: Path, start_s: float) -> Generator[tuple[av.VideoFrame, float], None, None]:
        with ExitStack() as files:
            frames = seek(files.enter_context(open_video(path)), start_s, self._length_s) if start_s else None
            for frame, begin_s, end_s in frames or from_beginning(files.enter_context(open_video(path))):
                if self._stopped.is_set():
                    return
                if end_s > start_s + 0.001:
                    yield frame, max(begin_s, start_s)

    def _picture(self, frame: av.VideoFrame) -> NDArray[np.uint8]:
        scale = min(1, MAX_SIDE_PX / max(frame.width, frame.height))
        width, height = (max(1, round(side * scale)) for side in (frame.width, frame.height))
        return upright_picture(frame, width, height, self._scaler)
