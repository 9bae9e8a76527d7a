"""Moves a camera over still pictures, joins the shots and encodes them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pysubs2

FRAME_WIDTH, FRAME_HEIGHT = 480, 270
FRAMES_PER_S = 10
HALF_TRANSITION_FRAMES = 3

# The view at a shot's start and end: its centre's x and y and its size, as shares of the picture.
CAMERAS = {
    "static": ((0.5, 0.5, 0.94), (0.5, 0.5, 0.94)),
    "pan left": ((0.56, 0.52, 0.88), (0.44, 0.52, 0.88)),
    "pan right": ((0.44, 0.52, 0.88), (0.56, 0.52, 0.88)),
    "tilt up": ((0.5, 0.57, 0.86), (0.5, 0.43, 0.86)),
    "tilt down": ((0.5, 0.43, 0.86), (0.5, 0.57, 0.86)),
    "zoom in": ((0.5, 0.5, 0.99), (0.5, 0.5, 0.82)),
    "zoom out": ((0.5, 0.5, 0.82), (0.5, 0.5, 0.99)),
}


@dataclass(frozen=True)
class Take:
    picture: np.ndarray
    first_frame: int
    frame_count: int
    camera: str
    transition: str
    narration: str

    def frame(self, index: int) -> np.ndarray:
        """The camera rests outside the take, where a dissolve still shows it."""
        start, end = np.array(CAMERAS[self.camera])
        x, y, size = start + (end - start) * min(max(index / (self.frame_count - 1), 0), 1)
        height, width = self.picture.shape[:2]
        step = size * width / FRAME_WIDTH
        view = np.array([[step, 0, (x - size / 2) * width], [0, step, (y - size / 2) * height]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            self.picture, view, (FRAME_WIDTH, FRAME_HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )


def write_video(path: Path, takes: list[Take], embed_subtitles: bool) -> None:
    """Write H.264 in MP4, with the narration in a track of its own or in an SRT file beside it."""
    subtitles = _subtitles(takes)
    with av.open(str(path), "w") as container:
        # One thread, because x264's output depends on how many it has.
        options = {"preset": "ultrafast", "crf": "22", "threads": "1", "g": str(5 * FRAMES_PER_S)}
        stream = container.add_stream("libx264", rate=FRAMES_PER_S, options=options)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = FRAME_WIDTH, FRAME_HEIGHT, "yuv420p"
        if embed_subtitles:
            _embed(container, subtitles)
        else:
            subtitles.save(str(path.with_suffix(".srt")))
        for pixels in _frames(takes):
            planes = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420).astype(np.uint8, copy=False)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())


def _frames(takes: list[Take]) -> Iterator[np.ndarray]:
    for position, take in enumerate(takes):
        following = takes[position + 1] if position + 1 < len(takes) else None
        for index in range(take.frame_count):
            if position and index < HALF_TRANSITION_FRAMES:
                yield _join(takes[position - 1], take, index)
            elif following and index >= take.frame_count - HALF_TRANSITION_FRAMES:
                yield _join(take, following, index - take.frame_count)
            else:
                yield take.frame(index)


def _join(old: Take, new: Take, index: int) -> np.ndarray:
    """A frame of the transition, counted from the new take's first, which is its middle."""
    share = 0.5 + (index + 0.5) / (2 * HALF_TRANSITION_FRAMES + 1)
    if new.transition == "dissolve":
        return cv2.addWeighted(old.frame(old.frame_count + index), 1 - share, new.frame(index), share, 0)
    frame = new.frame(index) if index >= 0 else old.frame(old.frame_count + index)
    if new.transition == "fade":
        return cv2.convertScaleAbs(frame, alpha=abs(index) / (HALF_TRANSITION_FRAMES + 1))
    return frame


def _subtitles(takes: list[Take]) -> pysubs2.SSAFile:
    subtitles, frame_ms = pysubs2.SSAFile(), 1000 // FRAMES_PER_S
    for take in takes:
        start_ms, end_ms = (
            (take.first_frame + 1) * frame_ms,
            (take.first_frame + take.frame_count - 1) * frame_ms,
        )
        subtitles.append(pysubs2.SSAEvent(start=start_ms, end=end_ms, text=take.narration))
    return subtitles


def _embed(container: av.container.OutputContainer, subtitles: pysubs2.SSAFile) -> None:
    """A 3GPP timed text sample is the text's length in two bytes, and then the text."""
    stream = container.add_stream("mov_text")
    stream.codec_context.subtitle_header = pysubs2.SSAFile().to_string("ass").encode()
    stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
    for cue in subtitles:
        text = cue.text.encode()
        packet = av.Packet(struct.pack(">H", len(text)) + text)
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts = packet.dts = cue.start
        packet.duration = cue.end - cue.start
        container.mux(packet)
