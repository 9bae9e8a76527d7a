"""One decode of a video: its shots, keyframes, descriptors and embedded subtitles."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2

from lelantus.collection.describing import describe_shot
from lelantus.collection.frames import FrameScaler
from lelantus.collection.media import Cue, DescribedShot, Media, Spans, video_id_of
from lelantus.collection.motion import CameraFollower
from lelantus.collection.segmenting import GivenShots, Segmenter
from lelantus.errors import UserError

MAX_FRAME_PIXELS = 8192 * 4608
MAX_DURATION_S = 48 * 3600
MAX_ERRORS_IN_A_ROW = 10_000
READ_ERRORS = av.FFmpegError, IndexError  # PyAV raises IndexError for a stream that appears midway.
# Before version 19, which needs Python 3.11, PyAV refuses a file whose tags are not UTF-8.
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def open_video(path: Path) -> Any:
    # A playlist must not make FFmpeg reach for the network.
    options = {"protocol_whitelist": "file"}
    try:
        return av.open(str(path), container_options=options, **_LENIENT_TAGS)
    except av.FFmpegError as error:
        raise UserError(f"it is damaged, incomplete or not a video ({error.strerror})") from error


def demux(container: Any, streams: list[Any]) -> Iterator[Any]:
    """The streams' packets. FFmpeg also fails on a bad packet of another stream, and can then read on."""
    errors = 0
    while True:
        try:
            for packet in container.demux(streams):
                errors = 0
                yield packet
            return
        except (av.InvalidDataError, IndexError):
            errors += 1
            if errors == MAX_ERRORS_IN_A_ROW:
                raise


def read_video(
    path: Path, cutting: float | Spans, threads: int, report: Callable[[float], None]
) -> Iterator[DescribedShot | Media]:
    """Each shot once it is final, and last the video without them.

    `cutting` is the longest shot in seconds, or the shots themselves if they are given.
    """
    cv2.setNumThreads(1)
    with open_video(path) as container:
        decoder = Decoder(container, threads, report)
        decoder.stream.codec_context.flags2 |= av.codec.context.Flags2.export_mvs
        scaler = FrameScaler(float(decoder.stream.sample_aspect_ratio or 1))
        segmenter = GivenShots(cutting, decoder.rate) if isinstance(cutting, Spans) else Segmenter(cutting)
        camera = None
        for frame, start_s, end_s in decoder.frames():
            camera = camera or CameraFollower(scaler, frame)
            thumbnail = scaler.thumbnail(frame)
            camera.add(frame, start_s, thumbnail)
            for piece in segmenter.add(start_s, end_s, thumbnail, partial(scaler.hold, frame)):
                yield describe_shot(*piece, camera.describe(piece.start_s, piece.end_s))
        if camera is None:
            raise UserError("none of its frames can be decoded")
        for piece in segmenter.finish():
            yield describe_shot(*piece, camera.describe(piece.start_s, piece.end_s))
        warnings = decoder.warnings() + (segmenter.warnings() if isinstance(segmenter, GivenShots) else [])
        yield Media(video_id_of(path, partial(report, 1.0)), False, [], decoder.subtitles(), warnings)


class Decoder:
    """The frames of a file's main video stream, on a player's clock. It reads on past damage."""

    def __init__(self, container: Any, threads: int, report: Callable[[float], None]) -> None:
        covers = av.stream.Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & covers]
        if not streams or container.format.name == "tty":  # FFmpeg offers to animate any text file.
            raise UserError("it has no video, only sound" if container.streams.audio else "it has no video")
        best = container.streams.best("video")
        self.stream = best if best in streams else streams[0]
        context = self.stream.codec_context
        if context is None:
            raise UserError("there is no decoder for its codec; convert it to H.264")
        if context.width * context.height > MAX_FRAME_PIXELS:
            raise UserError("its frames are larger than 8K; scale it down")
        context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        context.thread_type, context.thread_count = "AUTO", threads
        self.rate = float(self.stream.guessed_rate or self.stream.average_rate or 25)
        self.end_s = 0.0
        self._container = container
        self._report = report
        self._origin_s = (container.start_time or 0) / av.time_base
        self._cues: dict[int, list[Cue]] = {
            stream.index: [] for stream in container.streams.subtitles if stream.codec_context
        }
        self._tick_s = float(self.stream.time_base)
        self._errors = 0
        # MPEG streams that were joined or recorded off air restart their clock; players close the gap.
        self.clock_may_restart = container.format.name in ("mpeg", "mpegts")
        container_s = (container.duration or 0) / av.time_base
        self.stated_length_s: float = (self.stream.duration or 0) * self._tick_s or container_s

    def frames(self) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Each frame with the times at which it appears and is replaced, which always advance."""
        step_s = 1 / self.rate
        max_jump_s = 10 if self.clock_may_restart else math.inf
        held, held_s, shift_s = None, 0.0, -self._origin_s
        for frame in self._decode():
            stamp = frame.pts if frame.pts is not None else frame.dts
            time_s = held_s + step_s if stamp is None else stamp * self._tick_s + shift_s
            if held is None:
                held, held_s = frame, 0.0 if stamp is None else max(time_s, 0.0)
                continue
            if not -1 < time_s - held_s < max_jump_s:
                shift_s += held_s + step_s - time_s
                time_s = held_s + step_s
            time_s = max(time_s, held_s + 0.001)
            if time_s > MAX_DURATION_S:
                raise UserError(f"it runs for more than {MAX_DURATION_S // 3600} hours; split it")
            yield held, held_s, time_s
            held, held_s = frame, time_s
        if held is not None:
            self.end_s = min(held_s + max(held.duration * self._tick_s or step_s, 0.001), MAX_DURATION_S + 1)
            yield held, held_s, self.end_s

    def subtitles(self) -> dict[str, list[Cue]]:
        if not any(self._cues.values()):
            return {}
        from lelantus.collection.subtitles import tidy, without_ass_codes

        tracks: dict[str, list[Cue]] = {}
        for index, cues in self._cues.items():
            if (tidied := tidy(map(without_ass_codes, cues))) and tidied not in tracks.values():
                tracks[f"embedded subtitles {index}"] = tidied
        return tracks

    def warnings(self) -> list[str]:
        promised_s = self.stated_length_s
        if self._container.format.name == "avi":  # FFmpeg shortens its length to fit the file.
            promised_s = max(promised_s, self.stream.frames * self._tick_s)
        if self.end_s < 0.9 * promised_s - 1:
            return [f"it seems cut short: its pictures end at {self.end_s:.1f} s of {promised_s:.1f} s."]
        return ["it is damaged in places; what could be decoded was kept."] if self._errors else []

    def _decode(self) -> Iterator[av.VideoFrame]:
        streams = [self.stream, *(self._container.streams[index] for index in self._cues)]
        size, read_size = max(self._container.size, 1), 0
        try:
            for packet in demux(self._container, streams):
                if not packet.size:  # A repeated frame in Theora, or the end; to a decoder, always the end.
                    continue
                read_size = max(read_size + packet.size, packet.pos or 0)
                self._report(min(read_size / size, 1.0))
                try:
                    if packet.stream.index == self.stream.index:
                        yield from packet.decode()
                    else:
                        self._read_cue(packet)
                except av.FFmpegError:
                    self._errors += 1
        except READ_ERRORS:
            self._errors += 1
        try:
            yield from self.stream.codec_context.decode(None)
        except av.FFmpegError:
            self._errors += 1

    def _read_cue(self, packet: Any) -> None:
        # An ASS event's ninth field is its text. PyAV's own `dialogue` fails beyond ASCII before version 18.
        lines = [part.ass.split(b",", 8)[-1] for part in packet.decode() if part.type == b"ass"]
        if lines and packet.pts is not None:
            start_s = float(packet.pts * packet.time_base) - self._origin_s
            end_s = start_s + float((packet.duration or 0) * packet.time_base)
            text = b"\n".join(lines).decode(errors="replace")
            self._cues[packet.stream.index].append(Cue(round(start_s, 3), round(end_s, 3), text))
