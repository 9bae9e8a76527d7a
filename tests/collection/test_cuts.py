import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.cuts import RATE, edit, filmed, with_flashes, write_video
from lelantus.collection.cuts import THUMBNAIL_SIZE
from lelantus.collection.segmenting import Segmenter
from tests.collection.media import scene, shots_in, timed_video


def cuts_in(path, max_shot_s=1000):
    return [shot.start_s for shot in shots_in(path, max_shot_s)[1:]]


def cuts_of(frames, folder):
    return cuts_in(write_video(folder / "clip.mp4", frames))


def moving(seed, **options):
    return filmed(scene(seed), np.random.default_rng(seed), **options)


@pytest.mark.parametrize(
    ("kind", "length"),
    [("cut", 0), ("dissolve", 10), ("dissolve", 50), ("fade", 12), ("fade", 50), ("white fade", 25)],
)
def test_each_transition_is_one_cut(kind, length, tmp_path):
    frames, transitions = edit(map(moving, (1, 2, 3)), [kind] * 2, [length] * 2)
    cuts_s = cuts_of(frames, tmp_path)
    assert len(cuts_s) == 2
    for cut_s, transition in zip(cuts_s, transitions, strict=True):
        assert transition.start_s - 0.001 <= cut_s <= transition.end_s + 0.001


def lit(frames, gains):
    return [cv2.convertScaleAbs(frame, alpha=gain) for frame, gain in zip(frames, gains, strict=True)]


@pytest.mark.parametrize(
    "frames",
    [
        pytest.param(lambda: with_flashes(moving(4), np.random.default_rng(0)), id="flashes"),
        pytest.param(lambda: moving(5, whip=True), id="whip pan"),
        pytest.param(lambda: lit(moving(6), [0.5] * 60 + [1] * 65), id="lamp switched on"),
        pytest.param(lambda: lit(moving(7), np.interp(range(125), [40, 70], [1, 0.5])), id="cloud"),
        pytest.param(
            lambda: lit(moving(8), np.interp(range(125), [5, 30, 95, 120], [0, 1, 1, 0])), id="ends"
        ),
        pytest.param(lambda: [frame for frame in moving(9)[::5] for _ in range(5)], id="stop motion"),
    ],
)
def test_one_shot_has_no_cut(frames, tmp_path):
    assert cuts_of(frames(), tmp_path) == []


def test_plain_colours_are_shots(tmp_path):
    colours = [(200, 30, 30), (30, 30, 200), (0, 0, 0), (128, 128, 128), (255, 255, 255), (30, 200, 30)]
    frames = [np.full((72, 128, 3), colour, np.uint8) for colour in colours for _ in range(RATE)]
    assert cuts_of(frames, tmp_path) == [1, 2, 3, 4, 5]


def test_letterboxed_dark_shots_are_told_apart(tmp_path):
    pictures = [np.pad(scene(seed, (256, 96)) // 4, ((24, 24), (0, 0), (0, 0))) for seed in range(3)]
    assert cuts_of([picture for picture in pictures for _ in range(RATE)], tmp_path) == [1, 2]


def test_variable_frame_rate_keeps_true_times(tmp_path):
    times_ms = [*range(0, 1000, 20), *range(1000, 4000, 250), *range(4000, 5000, 40)]
    pictures = [scene((time_ms >= 1500) + (time_ms >= 4400)) for time_ms in times_ms]
    assert cuts_in(timed_video(tmp_path / "clip.mkv", pictures, times_ms)) == [1.5, 4.4]


THUMBNAILS = [scene(seed, THUMBNAIL_SIZE) for seed in range(3)] + [np.zeros((36, 64, 3), np.uint8)]


def segment(frames, max_shot_s):
    segmenter, time_s = Segmenter(max_shot_s), 0.0
    for thumbnail, duration_s in frames:
        yield from segmenter.add(time_s, time_s + duration_s, thumbnail, lambda kept=thumbnail: kept.copy)
        time_s += duration_s
    yield from segmenter.finish()


@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.integers(1, 12), st.sampled_from([0.001, 0.04, 0.3, 7, 45])),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([1, 5, 20]),
)
def test_shots_tile_the_video_within_the_maximum(runs, max_shot_s):
    frames = [(THUMBNAILS[index], duration_s) for index, count, duration_s in runs for _ in range(count)]
    shots = list(segment(frames, max_shot_s))
    assert [shot.start_s for shot in shots] == [0, *(shot.end_s for shot in shots[:-1])]
    assert shots[-1].end_s == pytest.approx(sum(duration_s for _, duration_s in frames))
    for shot in shots:
        assert 0 < shot.end_s - shot.start_s <= max_shot_s + 0.001
        assert shot.start_s <= shot.keyframe_s <= shot.end_s


def test_memory_does_not_grow_with_length():
    def peak_bytes(seconds):
        tracemalloc.start()
        list(segment(((THUMBNAILS[0].copy(), 0.2) for _ in range(5 * seconds)), 3600))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(400) < 1.5 * peak_bytes(40)
