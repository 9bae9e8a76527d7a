import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from lelantus.collection import Collection, Snapshot
from lelantus.collection.ingest import ingest
from lelantus.collection.pack import pack
from lelantus.collection.publishing import publish, published, purge, unpublish
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.search import Searcher
from tests.collection.media import photo, slides, subtitles


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    slides(folder / "film.mp4", [1, 2, 3, 4])
    subtitles(folder / "film.srt", [(0, 1, "a grey horse"), (2.5, 4.5, "horses and boats")])
    photo(folder / "still.png", 5)
    ingest([folder], folder / "collection")
    return folder


@pytest.fixture
def collection(original, tmp_path):
    with Collection(shutil.copytree(original / "collection", tmp_path / "collection")) as collection:
        yield collection


def rankings(collection):
    searcher = Searcher(collection)
    queries = ["horse boat", "film", '"grey horse"', "zebra"]
    return [*map(searcher.text, queries), searcher.similar(collection.shot_ids()[0])]


def test_shots_are_found_by_id_position_and_name(collection, original):
    lazy = collection.shot_ids()
    ids = list(lazy)
    assert (len(lazy), lazy[-1], lazy[1:3], lazy[::-2], lazy.index(ids[3])) == (
        5,
        ids[4],
        ids[1:3],
        ids[::-2],
        3,
    )
    assert [shot.id for shot in collection.shots([ids[3], ids[0], ids[3]])] == [ids[3], ids[0], ids[3]]
    assert collection.video_shot_ids(ids[2]) == ids[:4]
    assert collection.neighbour_ids(ids[3], 2) == ids[1:4]
    assert [collection.transcript(shot_id) for shot_id in ids[1:4]] == ["horses and boats"] * 2 + [""]
    for name in ("film", "FILM.mp4", str(original / "film.mp4"), collection.shot(ids[0]).video_id):
        assert collection.resolve(name) == ids[:4]
    assert (collection.resolve(ids[1]), collection.resolve("other"), collection.resolve("")) == (
        [ids[1]],
        [],
        [],
    )
    with pytest.raises(UserError, match="no shot other"):
        collection.shot("other")


def test_threads_share_a_collection(collection):
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(rankings, [collection] * 8)) == [rankings(collection)] * 8


def test_a_snapshot_hides_every_later_change(collection, original, tmp_path):
    ids = collection.shot_ids()
    publish(collection.path, "pilot", [(ids[4], "zebra horse", 0.5)])
    snapshot = Snapshot.model_validate_json(collection.snapshot().model_dump_json())
    before = rankings(collection)

    shutil.copy(original / "film.mp4", tmp_path / "film.mp4")
    subtitles(tmp_path / "film.srt", [(6, 7, "one boat")])
    (tmp_path / "c.csv").write_text("file,caption\nstill,a boat\nhorse,a grey horse\n")
    ingest(
        [photo(tmp_path / "horse.png", 1), tmp_path / "film.mp4"],
        collection.path,
        captions=tmp_path / "c.csv",
    )
    publish(collection.path, "pilot", [(ids[0], "zebra", 1)])
    publish(collection.path, "other", [(ids[1], "boat", 1)])
    assert rankings(collection) != before
    with Writer(collection.path) as writer:
        writer.append_features("colour_layout", "a newer model", np.zeros((6, 27), np.uint8))

    with Collection(collection.path, snapshot) as pinned:
        assert rankings(pinned) == before
        assert (len(pinned), pinned.resolve("horse"), pinned.transcript(ids[0])) == (5, [], "a grey horse")
        assert collection.shot_ids()[5] not in pinned


def test_a_snapshot_refuses_an_older_or_diverged_copy(collection, original, tmp_path):
    diverged = shutil.copytree(original / "collection", tmp_path / "diverged")
    for path in (collection.path, diverged):
        publish(path, "pilot", [(collection.shot_ids()[0], "zebra", 1)])
    for path in (original / "collection", diverged):
        with pytest.raises(UserError, match="not the collection that was pinned"):
            Collection(path, collection.snapshot())


def test_a_later_step_adds_features_in_instalments(collection):
    ids = list(collection.shot_ids())
    values = np.arange(15, dtype=np.float16).reshape(5, 3)
    for _ in range(3):
        with Writer(collection.path) as writer:
            done = writer.feature_rows("embedding", "model")
            writer.append_features("embedding", "model", values[done : done + 2])
        assert np.array_equal(collection.features("embedding", collection.snapshot()), values[: done + 2])
    assert list(collection.shot_ids()) == ids


def test_publishing_replaces_and_weighs(collection):
    still, first = collection.shot_ids()[4], collection.shot_ids()[0]
    searcher = Searcher(collection)
    publish(collection.path, "study", [(first, "zebra", 0.6), (still, "zebra", 0.9)])
    assert searcher.text("zebras").shot_ids[:2] == [still, first]
    publish(collection.path, "study", [(still, "otter", 1)])
    assert (searcher.text("zebra").shot_ids, published(collection.path)) == ([], {"study": 1})
    with pytest.raises(UserError, match="no shot"):
        publish(collection.path, "study", [("other", "heron", 1)])
    assert searcher.text("otter").shot_ids == [still]
    unpublish(collection.path, "study")
    assert (searcher.text("otter").shot_ids, published(collection.path)) == ([], {})


def test_purging_leaves_no_trace_in_the_files(collection):
    shot_id = collection.shot_ids()[0]
    for version in range(3):
        for source, word in (("withdrawn", "secret"), ("kept", "public")):
            publish(collection.path, source, [(shot_id, f"w{n}{word}{version}", 1) for n in range(2000)])
    snapshot = collection.snapshot()
    purge(collection.path, "withdrawn")
    content = b"".join(path.read_bytes() for path in collection.path.glob("collection.db*"))
    assert (content.count(b"secret"), content.count(b"withdrawn")) == (0, 0)
    assert published(collection.path) == {"kept": 2000}
    with pytest.raises(UserError, match="were erased"):
        Collection(collection.path, snapshot)


@pytest.mark.parametrize("kept", [None, 2])
def test_a_pack_opens_with_the_same_snapshot(collection, tmp_path, kept):
    ids = list(collection.shot_ids())
    pack(collection, tmp_path / "away" / "pack", kept and ids[:kept])
    with Collection(tmp_path / "away" / "pack", collection.snapshot()) as packed:
        assert rankings(packed) == rankings(collection)
        same = [shot for shot in ids if packed.keyframe_jpeg(shot) == collection.keyframe_jpeg(shot)]
        assert same == ids[:kept]
    with pytest.raises(UserError, match="not empty"):
        pack(collection, tmp_path / "away")


def test_damaged_and_newer_collections_are_refused(collection):
    (collection.path / "features" / "edge_histogram-1.bin").write_bytes(b"short")
    with pytest.raises(UserError, match="cut short"):
        rankings(collection)
    with closing(sqlite3.connect(collection.path / "collection.db")) as database:
        database.execute("PRAGMA user_version = 99")
    for opening in (Collection, Writer):
        with pytest.raises(UserError, match="Upgrade"):
            opening(collection.path)


def test_opening_and_text_search_load_no_decoder(original):
    code = (
        "import sys; from lelantus.collection import Collection; from lelantus.search import Searcher;"
        "Searcher(Collection(sys.argv[1])).text('horse');"
        "assert not {'av', 'cv2', 'numba', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, original / "collection"], check=True)
