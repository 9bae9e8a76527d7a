"""With the real SigLIP."""

import cv2
import numpy as np
import pytest

from analysis.resources import MissingResource
from benchmarks.cuts import RATE, write_video
from lelantus.collection import Collection
from lelantus.collection.analysers import analyser, understand
from lelantus.collection.concepts import ready
from lelantus.collection.concepts.vocabulary import PHRASES
from lelantus.collection.ingest import ingest
from lelantus.collection.models import siglip
from lelantus.collection.pictures import read_picture
from lelantus.search import Request, Searcher
from tests.concepts.making import passing


@pytest.fixture(autouse=True)
def _siglip(need):
    need(not analyser("embedding").missing(), "the models extra is not installed")
    try:
        siglip.MODEL.folder(siglip.MODEL.default)
    except MissingResource as error:
        need(False, str(error))


def test_the_shipped_vectors_are_the_models():
    fresh = ready.encode_phrases(siglip.MODEL.default, [PHRASES[0], PHRASES[-1]])
    assert ((ready.phrase_vectors(siglip.MODEL.default)[[0, -1]] * fresh).sum(axis=1) > 0.999).all()


def zoom(photo, centre, last_scale):
    """Three seconds from the whole of a photo's width towards a point, given as shares of its size."""
    size, frames = np.array(photo.shape[1::-1]), []
    for done in np.linspace(0, 1, 3 * RATE):
        scale = last_scale**done
        to_go = (1 / scale - 1 / last_scale) / (1 - 1 / last_scale)
        middle = size * (centre + (0.5 - np.array(centre)) * to_go)
        pixels = scale * max(320 / size[0], 240 / size[1])
        matrix = np.column_stack([pixels * np.eye(2), (160, 120) - pixels * middle])
        frames.append(cv2.warpAffine(photo, matrix, (320, 240), borderMode=cv2.BORDER_REFLECT))
    return frames


def test_the_papers_wish(tmp_path, public_data):
    """Each decoy lacks one of: a zoom, a man-made object at its end, and being outdoors."""
    photos = {
        name: read_picture(public_data("coco") / "images" / f"{number:012}.jpg")
        for name, number in {"plane": 472, "bear": 249346, "toilet": 191381}.items()
    }
    to_plane = zoom(photos["plane"], (0.685, 0.32), 3.5)
    clips = {
        "wish": to_plane,
        "away": to_plane[::-1],
        "still": to_plane[-1:] * RATE,
        "bear": zoom(photos["bear"], (0.47, 0.6), 1.6),
        "toilet": zoom(photos["toilet"], (0.45, 0.4), 1.6),
    }
    (tmp_path / "videos").mkdir()
    for name, frames in clips.items():
        write_video(tmp_path / "videos" / f"{name}.mp4", frames)
    path = tmp_path / "collection"
    ingest([tmp_path / "videos"], path)
    assert not understand(path, "embedding,endings,concepts").problems()

    assert passing(path, "zoom") == set(clips) - {"still"}
    wish = "a zoom ends on a man-made object, outdoors"
    assert passing(path, wish) == {"wish"}
    with Collection(path) as collection:
        ranking = Searcher(collection).search(Request(filters=(wish,)))
        assert [shot.video.stem for shot in collection.shots(ranking.shot_ids)] == ["wish"]
