"""A video's sound as a stream of samples, on the same clock as its shots."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import av
import numpy as np

from lelantus.collection.video import demux, open_video

SAMPLE_RATE_HZ = 16_000
MAX_DRIFT_S = 0.2
_NO_LANGUAGE = (None, "", "und", "unk", "mis", "zxx")


def sound_tracks(path: Path) -> list[int]:
    """The track that a player would choose, and then one for each other language that the file names."""
    with open_video(path) as container:
        best = container.streams.best("audio")
        streams = [stream for stream in container.streams.audio if stream.codec_context]
        streams.sort(
            key=lambda stream: (not stream.disposition & av.stream.Disposition.default, stream != best)
        )
        tracks: dict[str | None, int] = {}
        for stream in streams:
            if not tracks or stream.language not in _NO_LANGUAGE:
                tracks.setdefault(stream.language, stream.index)
        return list(tracks.values())


def read_sound(
    path: Path,
    track: int,
    start_s: float,
    end_s: float,
    report: Callable[[float], None] = lambda time_s: None,
) -> Iterator[np.ndarray]:
    """Mono float32 from `start_s` on, in pieces of a second at most. A gap in the track becomes silence."""
    first, end = round(start_s * SAMPLE_RATE_HZ), round(end_s * SAMPLE_RATE_HZ)
    position = 0
    # Decoding from the beginning takes seconds an hour, and unlike seeking is exact in every format.
    with open_video(path) as container:
        for samples in _without_gaps(container, track):
            if position + len(samples) > first:
                yield samples[max(first - position, 0) : end - position]
            if (position + len(samples)) // SAMPLE_RATE_HZ > position // SAMPLE_RATE_HZ:
                report(position / SAMPLE_RATE_HZ)
            position += len(samples)
            if position >= end:
                return


def _without_gaps(container: Any, track: int) -> Iterator[np.ndarray]:
    # As for the pictures, an MPEG stream's clock may restart, and players close that gap.
    max_jump_s = 10 if container.format.name in ("mpeg", "mpegts") else np.inf
    shift_s, position_s = -(container.start_time or 0) / av.time_base, 0.0
    resampler, shape = None, None
    for frame in _frames(container, track):
        late_s = 0.0 if frame.time is None else frame.time + shift_s - position_s
        if resampler and not -1 < late_s < max_jump_s:
            shift_s, late_s = shift_s - late_s, 0.0
        if late_s < -MAX_DRIFT_S:
            continue
        if late_s > MAX_DRIFT_S:
            missing = round(late_s * SAMPLE_RATE_HZ)
            for filled in range(0, missing, SAMPLE_RATE_HZ):
                yield np.zeros(min(missing - filled, SAMPLE_RATE_HZ), np.float32)
            position_s += late_s
        position_s += frame.samples / frame.sample_rate
        # A broadcast changes between stereo and surround sound midway.
        its_shape = frame.format.name, frame.layout.name, frame.sample_rate
        if resampler is None or its_shape != shape:
            resampler, shape = av.AudioResampler("flt", "mono", SAMPLE_RATE_HZ), its_shape
        frame.pts = None
        for resampled in resampler.resample(frame):
            yield np.nan_to_num(resampled.to_ndarray()[0])


def _frames(container: Any, track: int) -> Iterator[av.AudioFrame]:
    """It reads on past damage, in the container as well as in the sound."""
    with suppress(av.FFmpegError, IndexError):
        for packet in demux(container, [container.streams[track]]):
            if packet.size:  # An empty one would end the decoder.
                with suppress(av.FFmpegError):
                    yield from packet.decode()
