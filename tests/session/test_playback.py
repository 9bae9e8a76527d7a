import queue

import av
import cv2
import numpy as np
import pytest

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.session.playback import Playback
from tests.collection.media import keyframe

RATE = 25


def first_picture(path, start_s, length_s):
    outcomes = queue.Queue()
    Playback(path, start_s, length_s, outcomes.put, outcomes.put, paused=True)
    return outcomes.get(timeout=60)


def clock_video(path, codec, greys):
    """One second of each grey."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=RATE)
        stream.width, stream.height = 128, 96
        for grey in np.repeat(greys, RATE):
            picture = np.full((96, 128, 3), grey, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        ("mp4", "libx264"),
        ("mkv", "libx264"),
        ("ts", "libx264"),
        ("mpg", "mpeg2video"),
        ("m2v", "mpeg2video"),
        ("avi", "mpeg4"),
        ("flv", "flv"),
        ("wmv", "wmv2"),
    ],
)
def test_each_container_plays_from_the_moment_asked_for(tmp_path, suffix, codec):
    greys = range(20, 240, 30)
    path = clock_video(tmp_path / f"clock.{suffix}", codec, greys)
    for start_s in (0, 0.5, 3.2, 5.8, 7.85):
        assert first_picture(path, start_s, len(greys)).mean() == pytest.approx(greys[int(start_s)], abs=8)


@pytest.mark.parametrize("suffix", ["mpg", "ts"])
def test_recordings_that_were_joined_play_on_one_clock(tmp_path, suffix):
    greys = range(20, 240, 20)
    parts = [
        clock_video(tmp_path / f"{n}.{suffix}", "mpeg2video", part)
        for n, part in enumerate([greys[:5], greys[5:]])
    ]
    joined = tmp_path / f"joined.{suffix}"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    for start_s in (1.5, 4.5, 5.5, 7.5, 10.5):
        assert first_picture(joined, start_s, len(greys)).mean() == pytest.approx(greys[int(start_s)], abs=8)


@pytest.mark.parametrize(
    "name", ["unlicensed/cockatoo.mp4", "derived/tears-interlaced.mpg", "derived/bunny-rotated.mp4"]
)
def test_playing_from_a_keyframe_shows_that_keyframe(public_data, tmp_path, name):
    ingest([public_data("videos") / name], tmp_path)
    with Collection(tmp_path) as collection:
        shot = collection.shot(collection.shot_ids()[-1])
        stored = keyframe(collection, shot.id).astype(float)
    played = cv2.resize(
        first_picture(shot.video, shot.keyframe_s, shot.end_s),
        stored.shape[1::-1],
        interpolation=cv2.INTER_AREA,
    )
    assert np.abs(played - stored).mean() < 5


def test_a_file_that_is_no_longer_a_video_says_so(tmp_path):
    (tmp_path / "a.mp4").write_text("gone")
    assert "a.mp4 cannot be played" in first_picture(tmp_path / "a.mp4", 1, 2)
