import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.media import Spans
from lelantus.collection.reference import ShotReference
from lelantus.collection.segmenting import GivenShots
from lelantus.errors import EXPECTED_ERRORS, UserError
from tests.collection.media import keyframe, photo, scene, shots_of, slides

HEADER = "startframe\tstarttime\tendframe\tendtime\r\n"
ROWS = "0\t0.0\t24\t0.96\r\n25\t1.0\t49\t1.96\r\n100\t4.0\t149\t5.96\r\n"


@pytest.fixture
def folder(tmp_path):
    slides(tmp_path / "videos" / "00008.mp4", [1, 2, 3])
    (tmp_path / "msb").mkdir()
    (tmp_path / "msb" / "00008.tsv").write_text(HEADER + ROWS, newline="")
    return tmp_path


def adopt(folder, **options):
    return ingest([folder / "videos"], folder / "c", **{"shot_reference": folder / "msb"} | options)


def test_shots_are_the_references_and_answer_to_its_names(folder, lelantus):
    photo(folder / "videos" / "still.png", 9)
    lelantus("ingest", folder / "videos", "--collection", folder / "c", "--shot-reference", folder / "msb")
    shots = json.loads(lelantus("shots", folder / "c", "--json").out)
    assert [(shot["alias"], shot["start_s"], shot["end_s"]) for shot in shots] == [
        ("shot00008_1", 0, 0.96),
        ("shot00008_2", 1, 1.96),
        ("shot00008_3", 4, 5.96),
        (None, 0, 0),
    ]
    assert "shot00008_3" in lelantus("shots", folder / "c").out
    with Collection(folder / "c") as collection:
        assert collection.resolve("Shot00008_3") == [shots[2]["shot"]]
        assert np.abs(keyframe(collection, shots[2]["shot"]) - scene(3, (128, 72)).astype(int)).mean() < 15


def test_later_ingests_keep_to_it(folder):
    adopt(folder)
    unlisted, short = (slides(folder / "videos" / f"{name}.mp4", [name]) for name in (10, 11))
    twin = shutil.copy(folder / "videos" / "00008.mp4", folder / "videos" / "00012.mp4")
    namesake = slides(folder / "videos" / "more" / "00008.mp4", [5, 6, 7])
    for name in ("11", "00012"):
        (folder / "msb" / f"{name}.tsv").write_text(HEADER + ROWS)
    (folder / "msb" / "README.txt").write_text("These are the shots.")
    report = adopt(folder, shot_reference=None)
    assert (report.added, twin in report.skipped) == ([short], True)
    assert "no video called 10" in report.failures[unlisted]
    assert "already has" in report.failures[namesake]
    assert "2 of the 3 shots" in report.warnings[0]
    with Collection(folder / "c") as collection:
        assert collection.resolve("shot00012_2") == collection.resolve("shot00008_2") != []
        assert (len(collection.resolve("shot11_2")), collection.resolve("shot11_3")) == (1, [])
    shutil.rmtree(folder / "msb")
    with pytest.raises(UserError, match="--shot-reference"):
        adopt(folder, shot_reference=None)


def test_it_is_chosen_at_the_first_ingest(folder):
    (folder / "other.tsv").write_text(HEADER + ROWS)
    assert adopt(folder, shot_reference=folder / "other.tsv").shots == 0
    adopt(folder, shot_reference=None)
    assert [shot.start_s for shot in shots_of(folder / "c")] == [0, 2, 4]
    with pytest.raises(UserError, match="new collection"):
        adopt(folder)


def test_frame_numbers_alone_will_do(folder):
    (folder / "msb" / "00008.tsv").write_text("startframe,endframe\n0,74\n75,149\n")
    adopt(folder)
    assert [(shot.start_s, shot.end_s) for shot in shots_of(folder / "c")] == [(0, 3), (3, 6)]


def read(folder, text, video="00008.mp4"):
    (folder / "all.csv").write_text(text, encoding="utf-8")
    return ShotReference(folder / "all.csv").shots_of(folder / video)


@pytest.mark.parametrize(
    "text",
    [
        "video,segment,start,startframe,end,endframe\n00008,1,0,0,1500,44\n00008,2.0,1500,44,3000,89\nb,1,0,0,9,1\n",
        "\ufeffShots\n\nVideo;Start time;End time\n8;0;1,5\n8;1,5;3\n",
        "file,shot,start_ms,end_ms\nday/00008.MP4,SHOT00008_2,1500,3000\nday/00008.MP4,shot00008_1,0,1500\n",
    ],
)
def test_one_table_may_hold_all_videos(tmp_path, text):
    assert read(tmp_path, text) == (Spans([(0, 1.5), (1.5, 3)]), [["shot00008_1"], ["shot00008_2"]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 10\n11 20\n", "no header"),
        ("video,start,end\n8,0,1000\n", "no unit"),
        ("video,start_s,end_s\n8,0,1\n8,3,2\n", "line 3"),
        ("video,start_s,end_s\n8,0,\n", "line 2"),
        ("video,start_s,end_s\n8,0,soon\n", "not a number"),
        ("video,shot,start_s,end_s\n8,1,0,1\n8,1,1,2\n", "twice"),
        ("video,shot,start_s,end_s\n8,n/a,0,1\n", "no shot's number"),
        ("video,start_s,end_s\n" + "".join(f"8,{n},99\n" for n in range(20)), "overlaps"),
    ],
)
def test_a_faulty_reference_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(EXPECTED_ERRORS, match=cause):
        read(tmp_path, text)


def test_the_public_references_are_read(public_data, tmp_path):
    reference = ShotReference(public_data("trecvid") / "shot_reference")
    spans, aliases = reference.shots_of(tmp_path / "00286.mp4")
    assert (spans.limits[1], aliases[1]) == ((3.269, 3.47), ["shot00286_2"])
    spans, aliases = reference.shots_of(tmp_path / "Tulamben2_Jun2022_0005.mp4")
    assert (spans.limits[-1], aliases[-1]) == ((15, 15.52), ["shottulamben2_jun2022_0005_16"])


@given(
    st.lists(st.tuples(st.floats(0, 5), st.floats(0.001, 4)), min_size=1, max_size=6),
    st.sampled_from([1, 25]),
)
def test_each_given_shot_gets_a_frame_that_is_on_show_in_it(shots, rate):
    limits = sorted((start_s, start_s + length_s) for start_s, length_s in shots)
    given_shots, pieces, thumbnail = GivenShots(Spans(limits), rate), [], np.zeros((2, 2, 3), np.uint8)
    for number in range(6 * rate):
        pieces += given_shots.add(number / rate, (number + 1) / rate, thumbnail, lambda n=number: lambda: n)
    pieces += given_shots.finish()
    assert [piece[:2] for piece in pieces] == limits
    assert all(
        piece.picture / rate <= piece.end_s and (piece.picture + 1) / rate >= piece.start_s
        for piece in pieces
    )
