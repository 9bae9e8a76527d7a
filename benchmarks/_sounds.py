"""Generated sound without speech, and videos that carry a given sound."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from lelantus.collection.audio import SAMPLE_RATE_HZ


def speechless(length_s: int, seed: int = 0) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    times_s = np.arange(length_s * SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ
    white = random.normal(0, 0.1, len(times_s))
    rumble = np.convolve(white, np.ones(40) / 6, "same") * (1 + np.sin(2 * np.pi * 0.7 * times_s)) / 2
    pitch_hz = 220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12], 3 * length_s)[(3 * times_s).astype(int)] / 12)
    phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + 0.01 * np.sin(2 * np.pi * 5 * times_s))) / SAMPLE_RATE_HZ
    tune = sum(np.sin(overtone * phase) / overtone for overtone in range(1, 9)) * np.exp(
        -3 * (3 * times_s % 1)
    )
    return {
        "silence": 0 * white,
        "hiss": white,
        "rumble": rumble,
        "tone": 0.3 * np.sin(2 * np.pi * 1000 * times_s),
        "tune": 0.2 * tune,
    }


def video_with_sound(path: Path, tracks: Mapping[str, np.ndarray], sound_starts_s: float = 0) -> Path:
    """A grey picture, with a track for each three-letter language code."""
    with av.open(str(path), "w") as container:
        pictures: Any = container.add_stream("mpeg4", rate=2, width=64, height=48)
        streams: list[Any] = [container.add_stream("flac", SAMPLE_RATE_HZ, layout="mono") for _ in tracks]
        for stream, language in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        length_s = sound_starts_s + max(map(len, tracks.values())) / SAMPLE_RATE_HZ
        for _ in range(int(2 * length_s) + 1):
            grey = av.VideoFrame.from_ndarray(np.full((48, 64, 3), 128, np.uint8), "rgb24")
            container.mux(pictures.encode(grey))
        container.mux(pictures.encode())
        for stream, samples in zip(streams, tracks.values(), strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.time_base = SAMPLE_RATE_HZ, Fraction(1, SAMPLE_RATE_HZ)
            frame.pts = round(sound_starts_s * SAMPLE_RATE_HZ)
            container.mux([*stream.encode(frame), *stream.encode()])
    return path
