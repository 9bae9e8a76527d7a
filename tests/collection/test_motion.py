import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.motion import DIRECTIONS, fit_camera
from benchmarks.cuts import write_video
from benchmarks.motion import Clip, encode, film, passes
from tests.collection.media import scene, shots_in

PHOTOS = [scene(seed, (480, 360)) for seed in range(3)]


def frames_of(clip):
    return film(clip, PHOTOS, np.random.default_rng(0))


def rows_of(clip, folder, codec="h264", variant=2, threads=1):
    path = encode(folder / "clip", clip, frames_of(clip), variant, [codec])[codec]
    return np.array([shot.features["motion"] for shot in shots_in(path, threads=threads)])


def moves(rows, method="", threshold="precise"):
    names = [*DIRECTIONS, *([] if method else ["static-camera"])]
    return {name for name in names if passes(rows, name + method, threshold)}


@pytest.mark.parametrize(
    "speeds", [*(0.15 * np.eye(3)), *(-0.15 * np.eye(3)), (0, 0, 0), (0.2, 0, -0.2)], ids=str
)
@pytest.mark.parametrize(("codec", "variant"), [("h264", 2), ("mpeg2", 1), ("vp9", 0)])
def test_each_move_is_found_behind_a_moving_subject(speeds, codec, variant, tmp_path):
    clip = Clip(tuple(speeds), length_s=1.4, subjects=(0.15,))
    rows = rows_of(clip, tmp_path, codec, variant)
    assert moves(rows) == clip.truth
    assert moves(rows, "-by-flow") == clip.truth - {"static-camera"}
    assert moves(rows, "-by-vectors") == (set() if codec == "vp9" else moves(rows, "-by-flow"))


@pytest.mark.parametrize("extra", ["pauses", "overlay", "letterbox", "exposure", "shake", "rotated"])
def test_a_pan_stays_a_pan(extra, tmp_path):
    rows = rows_of(Clip((-0.2, 0, 0), length_s=1.4, extras=frozenset([extra])), tmp_path)
    assert moves(rows) == moves(rows, "-by-vectors") == {"pan-left"}


def test_a_shaking_camera_moves_in_no_direction_and_a_subject_is_told_from_the_camera(tmp_path):
    shaking = rows_of(Clip(extras=frozenset(["shake"])), tmp_path)
    assert (moves(shaking), passes(shaking, "moving-camera")) == (set(), True)
    assert not passes(rows_of(Clip((0.2, 0, 0)), tmp_path), "moving-subject")
    assert passes(rows_of(Clip(subjects=(0.15,)), tmp_path), "moving-subject")


def test_a_slight_move_passes_only_the_relaxed_threshold(tmp_path):
    rows = rows_of(Clip((0.013, 0, 0)), tmp_path)
    assert (moves(rows), moves(rows, threshold="relaxed")) == (set(), {"pan-right"})


def test_a_move_stays_in_its_own_shot(tmp_path):
    clips = [Clip((0.4, 0, 0), length_s=1.2), Clip(length_s=1.2), Clip((0, 0, 0.3), length_s=1.2)]
    random = np.random.default_rng(0)
    frames = [
        frame for clip, photo in zip(clips, PHOTOS, strict=True) for frame in film(clip, [photo], random)
    ]
    shots = shots_in(write_video(tmp_path / "edit.mp4", frames))
    assert [moves(shot.features["motion"][None]) for shot in shots] == [clip.truth for clip in clips]


@pytest.mark.parametrize("size", [(2, 2), (16, 640), (640, 16)])
def test_any_frame_size_will_do(size, tmp_path):
    (shot,) = shots_in(write_video(tmp_path / "odd.mp4", [scene(1, size)] * 30))
    assert moves(shot.features["motion"][None]) == {"static-camera"}


@given(st.tuples(*[st.floats(-0.05, 0.05)] * 4), st.integers(0, 1000))
def test_em_recovers_the_camera_among_outliers(move, seed):
    pan, tilt, zoom, roll = move
    random = np.random.default_rng(seed)

    def scattered(deviation):
        return random.normal(0, deviation, (100, 2)) @ (1, 1j)

    points = random.uniform(-0.5, 0.5, (100, 2)) @ (1, 1j)
    vectors = -complex(pan, tilt) + complex(zoom, roll) * points + scattered(0.0005)
    vectors[:35] = scattered(0.1)[:35]
    (fit,) = fit_camera(points[None], vectors[None], np.ones((1, 100)), 0.0005)
    assert fit["move"] == pytest.approx(move, abs=0.001)
    assert fit["trust"] == 1
    # Still vectors may be a logo's, and weigh less, which raises the outliers' share.
    assert 0.3 <= fit["outliers"] <= (0.5 if (abs(vectors) < 0.001).sum() > 3 else 0.36)
    assert fit_camera(points[None], scattered(0.1)[None], np.ones((1, 100)), 0.0005)["trust"] == 0
