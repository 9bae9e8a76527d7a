import json

import numpy as np
import pytest

from analysis.motion import DIRECTIONS
from benchmarks.cuts import labelled_cuts, peer_cuts, score
from benchmarks.motion import FIXED_CAMERAS, passes
from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.qualities import METHODS
from lelantus.collection.subtitles import read_subtitles
from lelantus.search import NEAR_DUPLICATE_DISTANCE, Searcher
from tests.collection.media import keyframe

pytestmark = pytest.mark.xdist_group("public videos")


@pytest.fixture(scope="module")
def collection(public_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    report = ingest([public_data("videos")], folder)
    assert (len(report.added), report.failures, report.warnings) == (24, {}, [])
    with Collection(folder) as collection:
        yield collection


def test_cuts_reach_the_target_and_the_peer(collection, public_data):
    truth = labelled_cuts(public_data("videos"))
    ours = {
        path: [shot.start_s for shot in collection.shots(collection.resolve(path.name))[1:]] for path in truth
    }
    assert score(truth, ours)["f1"] >= max(0.93, score(truth, peer_cuts(list(truth)))["f1"])


def test_unedited_footage_is_only_split_by_length(collection):
    names = ["cockatoo", "car-detection", "simpl-small", "bottle-detection", "tree", "vtest", "manifesto"]
    assert [len(collection.resolve(name)) for name in names] == [1, 2, 2, 2, 2, 4, 5]
    assert max(shot.end_s - shot.start_s for shot in collection.all_shots()) <= 20.001


def test_fixed_cameras_are_static_and_moving_ones_are_not(collection):
    def motion(name):
        return collection.features_at(
            "motion", collection.snapshot(), collection.rows(collection.resolve(name))
        )

    for name in FIXED_CAMERAS:
        assert passes(motion(name), "static-camera")
        assert not any(passes(motion(name), move + method) for move in DIRECTIONS for method in METHODS)
    assert all(passes(motion(name), "moving-camera") for name in ("cockatoo", "simpl-small"))
    assert passes(motion("bigbuckbunny"), "tilt-up", "relaxed")
    assert passes(motion("bunny-rotated"), "pan-left", "relaxed")


def test_every_cue_of_the_manifesto_finds_its_moment(collection, public_data):
    cues = read_subtitles(public_data("videos") / "unlicensed" / "manifesto.srt")
    for cue in (cue for cue in cues if len(cue.text.split()) > 3 and cue.start_s < 87):
        for query in (cue.text, f'"{cue.text}"'):
            ranking = Searcher(collection).text(query)
            shot = collection.shot(ranking.shot_ids[0])
            assert shot.video.name == "manifesto.mp4"
            assert max(cue.start_s, shot.start_s) <= ranking.moments_s[shot.id] < min(cue.end_s, shot.end_s)


def test_embedded_subtitles_are_searchable(public_data, tmp_path, lelantus):
    video = tmp_path / "clip.mp4"
    video.write_bytes((public_data("videos") / "unlicensed" / "nasa_13013.mp4").read_bytes())
    cue = read_subtitles(public_data("videos") / "unlicensed" / "nasa_13013.srt")[1]
    lelantus("ingest", video, "--collection", tmp_path / "c")
    best = json.loads(lelantus("search", tmp_path / "c", f'"{cue.text}"', "--json").out)[0]
    assert best["moment_s"] == pytest.approx(cue.start_s, abs=0.1)


def test_keyframes_have_the_display_shape(collection):
    plain, rotated, narrow, interlaced = (
        keyframe(collection, collection.resolve(name)[0])
        for name in ("bigbuckbunny", "bunny-rotated", "carphone_pristine", "tears-interlaced")
    )
    assert np.abs(np.rot90(plain).astype(int) - rotated).mean() < 4
    assert narrow.shape[1] / narrow.shape[0] == pytest.approx(176 / 144 * 128 / 117, rel=0.01)
    assert interlaced.shape[1] / interlaced.shape[0] == pytest.approx(720 / 576 * 221 / 125, rel=0.01)


def test_the_same_shot_in_another_codec_is_a_near_duplicate(collection):
    searcher = Searcher(collection)
    shot_id = collection.resolve("big_buck_bunny_0_30")[1]
    twin = collection.resolve("big-buck-bunny-480p-30sec")[1]
    assert searcher.similar(shot_id, 2).shot_ids == [shot_id, twin]
    first, second = searcher.near_duplicate_vectors([shot_id, twin])
    assert np.linalg.norm(first - second) <= NEAR_DUPLICATE_DISTANCE


def test_every_subtitle_file_is_read_without_markup(public_data):
    for path in (public_data("videos") / "subtitles-only").iterdir():
        cues = read_subtitles(path)
        assert len(cues) > 3, path
        assert not [cue for cue in cues if any(mark in cue.text for mark in ("<", "-->", "\ufffd"))], path
