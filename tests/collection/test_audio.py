import av
import numpy as np
import pytest

from benchmarks._sounds import speechless, video_with_sound
from lelantus.collection.audio import SAMPLE_RATE_HZ, read_sound, sound_tracks
from tests.collection.media import slides

TONE = speechless(2)["tone"]


def sound_of(path, start_s=0, end_s=100):
    return np.concatenate(list(read_sound(path, sound_tracks(path)[0], start_s, end_s)))


def loud_s(samples):
    return np.flatnonzero(np.abs(samples) > 0.1)[[0, -1]] / SAMPLE_RATE_HZ


def test_sound_that_starts_late_keeps_the_pictures_clock(tmp_path):
    path = video_with_sound(tmp_path / "late.mkv", {"eng": TONE}, sound_starts_s=3)
    whole = sound_of(path)
    assert loud_s(whole) == pytest.approx([3, 5], abs=0.01)
    assert np.array_equal(sound_of(path, 3.5, 4), whole[56_000:64_000])


def test_a_broadcast_may_restart_its_clock_and_change_its_sound(tmp_path):
    with (tmp_path / "joined.ts").open("wb") as joined:
        for rate, layout, level in [(48_000, "stereo", 0), (32_000, "mono", 0.5)]:
            with av.open(str(tmp_path / "part.ts"), "w") as container:
                stream = container.add_stream("mp2", rate, layout=layout)
                tone = level * np.sin(np.arange(3 * rate) / 10, dtype=np.float32)
                frame = av.AudioFrame.from_ndarray(tone[None], "flt", "mono")
                frame.sample_rate, frame.pts = rate, 0
                container.mux([*stream.encode(frame), *stream.encode()])
            joined.write((tmp_path / "part.ts").read_bytes())
    assert loud_s(sound_of(tmp_path / "joined.ts")) == pytest.approx([3, 6], abs=0.15)


def test_each_language_has_one_track(tmp_path):
    assert sound_tracks(video_with_sound(tmp_path / "a.mkv", {"eng": TONE, "und": TONE, "ger": TONE})) == [
        1,
        3,
    ]
    assert sound_tracks(slides(tmp_path / "silent.mp4", [1])) == []


def test_sound_is_read_past_packets_that_fail(public_data):
    """Two encodings of one recording. The Ogg file is full of empty packets."""
    ogg, mpeg = (sound_of(public_data("videos") / "open" / f"movie-hello.{end}") for end in ("ogg", "mpeg"))
    loudness = [samples[: 8 * SAMPLE_RATE_HZ].reshape(32, -1).std(1) for samples in (ogg, mpeg)]
    assert np.corrcoef(loudness)[0, 1] > 0.95
