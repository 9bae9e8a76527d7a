from collections import Counter
from itertools import groupby, pairwise

import av
import cv2
import numpy as np
import pysubs2
import pytest

from lelantus.demo.footage import TOPICS, generate_footage
from lelantus.progress import Cancelled


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    return generate_footage(tmp_path_factory.mktemp("footage"))


@pytest.fixture(scope="module")
def videos(shots):
    return [(video, list(group)) for video, group in groupby(shots, key=lambda shot: shot.video)]


@pytest.fixture(scope="module")
def decoded(videos):
    """The shots and the frames, at half size, of the first three videos."""

    def frames(video):
        with av.open(str(video)) as container:
            return [frame.to_ndarray(format="rgb24")[::2, ::2].copy() for frame in container.decode(video=0)]

    return [(shots, frames(video)) for video, shots in videos[:3]]


def difference(first, second):
    return cv2.absdiff(first, second).mean()


def test_topics_lie_among_distractors_and_near_misses(shots, videos):
    counts = Counter(shot.topic for shot in shots)
    assert len(videos) == 12
    assert all(14 <= counts[topic.id] <= 18 for topic in TOPICS)
    assert counts[None] >= 100
    assert {"wild horses", "empty table", "bookshelves"} < {shot.scene for shot in shots if not shot.topic}
    assert {shot.topic for shot in videos[0][1]} == {None, "horses", "map", "books", "food"}


def test_shots_tile_each_file(videos):
    for video, shots in videos:
        with av.open(str(video)) as container:
            stream = container.streams.video[0]
            assert (stream.codec_context.name, stream.width, stream.height) == ("h264", 480, 270)
            assert shots[-1].end_s == pytest.approx(stream.frames / stream.average_rate)
            assert all(shot.first_frame == round(shot.start_s * stream.average_rate) for shot in shots)
        assert (shots[0].start_s, shots[0].transition) == (0, "start")
        assert all(before.end_s == after.start_s for before, after in pairwise(shots))


def test_transitions_are_where_the_truth_says(decoded):
    for shots, frames in decoded:
        assert {shot.transition for shot in shots[1:]} == {"cut", "fade", "dissolve"}
        for shot in shots[1:]:
            first = shot.first_frame
            before, after = frames[first - 4], frames[first + 4]
            assert difference(before, after) > 25
            if shot.transition == "cut":
                assert difference(frames[first - 1], frames[first]) > 25
            elif shot.transition == "fade":
                assert frames[first].mean() < 3
            else:
                halfway = cv2.addWeighted(before, 0.5, after, 0.5, 0)
                assert difference(frames[first], halfway) < difference(before, after) / 3


def test_the_camera_moves_as_the_truth_says(decoded):
    seen = set()
    for shots, frames in decoded:
        for shot in shots:
            early, late = (cv2.cvtColor(frames[shot.first_frame + n], cv2.COLOR_RGB2GRAY) for n in (5, 14))
            corners = cv2.goodFeaturesToTrack(early, 100, 0.01, 5)
            moved = cv2.calcOpticalFlowPyrLK(early, late, corners, None)[0]
            motion = cv2.estimateAffinePartial2D(corners - (120, 67), moved - (120, 67))[0]
            growth, right, down = (motion[0, 0] - 1) * 100, *motion[:, 2]
            evidence = {
                "static": 1,
                "zoom in": growth,
                "zoom out": -growth,
                "pan left": right,
                "pan right": -right,
                "tilt up": down,
                "tilt down": -down,
            }
            assert max(evidence, key=evidence.get) == shot.camera
            seen.add(shot.camera)
    assert seen == set(evidence)


def test_subtitles_hold_each_shots_narration(videos):
    for index, (video, shots) in enumerate(videos):
        assert video.with_suffix(".srt").exists() == (index != 1)
        if index == 1:
            with av.open(str(video)) as container:
                cues = [
                    (packet.pts * packet.time_base, subtitle.dialogue.decode())
                    for packet in container.demux(subtitles=0)
                    if packet.size > 2
                    for subtitle in packet.decode()
                ]
        else:
            cues = [(cue.start / 1000, cue.text) for cue in pysubs2.load(str(video.with_suffix(".srt")))]
        for shot, (start_s, text) in zip(shots, cues, strict=True):
            assert shot.start_s <= start_s < shot.end_s
            assert text == shot.narration


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.id)
def test_narration_follows_the_picture_loosely(shots, topic):
    assert all(any(word in shot.narration.lower() for shot in shots) for word in topic.keywords)
    mentioned = np.array([any(word in shot.narration.lower() for word in topic.keywords) for shot in shots])
    relevant = np.array([shot.topic == topic.id for shot in shots])
    assert 0.4 < mentioned[relevant].mean() < 1
    assert 0 < mentioned[~relevant].mean() < 0.1


def test_the_seed_determines_the_files(shots, tmp_path):
    same = generate_footage(tmp_path / "same", video_count=1)
    other = generate_footage(tmp_path / "other", video_count=1, seed=1)
    assert same[0].video.read_bytes() == shots[0].video.read_bytes() != other[0].video.read_bytes()
    assert [shot.narration for shot in same] == [shot.narration for shot in shots[: len(same)]]


def test_cancelling_stops_between_videos(tmp_path):
    def cancel_after_one(fraction, message):
        if fraction > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        generate_footage(tmp_path, progress=cancel_after_one)
    assert len(list(tmp_path.glob("*.mp4"))) == 1


@pytest.mark.parametrize("video_count", [0, 13])
def test_an_impossible_count_is_refused(tmp_path, video_count):
    with pytest.raises(ValueError, match="from 1 to 12"):
        generate_footage(tmp_path, video_count=video_count)
