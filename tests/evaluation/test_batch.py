"""Batch runs and the ablation, on a collection whose evidence is known."""

import json

import pandas as pd
import pytest
from defusedxml import ElementTree
from PIL import Image

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.collection.media import Cue
from lelantus.collection.writer import Writer
from lelantus.study.judgements import read_judgements
from tests.collection.media import photo, slides, subtitles

TOPICS = (
    "0149 Find shots of a tennis match\n0150 Find shots of a helicopter\n0151 Find shots of a submarine\n"
)
QRELS = "149 0 shot1_1 1\n150 0 shot1_7 1\n151 0 shot2_1 1\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Tennis is in the subtitles, a helicopter only on screen, and a submarine only in Chinese speech."""
    home = tmp_path_factory.mktemp("batch")
    slides(home / "media" / "a.mp4", range(7), shot_s=1)
    slides(home / "media" / "b.mp4", [7], shot_s=1)
    subtitles(home / "media" / "a.srt", [(0.1, 0.9, "a tennis match")])
    names = ["one/cat.jpg", "two/cat.jpg", "dog.jpg", "big dog.jpg"]
    photos = [photo(home / "media" / name, seed) for seed, name in enumerate(names, 10)]
    for media in ([home / "media" / "a.mp4"], [home / "media" / "b.mp4"], photos):
        ingest(media, home / "collection")
    with Writer(home / "collection") as writer:
        writer.add_aliases({f"shot1_{row + 1}": row for row in range(7)} | {"shot2_1": 7})
        writer.set_screen_text(1, "ocr", [[]] * 6 + [["Helicopter rescue"]])
        writer.set_speech(2, "zh", [Cue(0, 1, "这是潜水艇")], "speech")
    return home / "collection"


@pytest.fixture
def scores(lelantus):
    return lambda *arguments: json.loads(lelantus("evaluate", *arguments, "--json").out)


@pytest.mark.parametrize("name", ["run.txt", "run.xml"])
def test_a_run_matches_official_qrels(lelantus, folder, written, scores, tmp_path, name):
    outcome = lelantus("batch", folder, written("topics.txt", TOPICS), "--out", tmp_path / name)
    assert "no results: 0151" in outcome.err
    found = scores(tmp_path / name, written("qrels", QRELS), "--all-topics")
    assert (found["runid"], found["map"]) == ("lelantus", pytest.approx(2 / 3))


def test_keywords_make_a_manual_run(lelantus, folder, written):
    topics, keywords = written("topics.txt", TOPICS), written("keywords.txt", "151 u-boat; 潛水艇\n")
    xml = lelantus("batch", folder, topics, "--keywords", keywords, "--format", "xml", "--name", "R&D").out
    (run,) = ElementTree.fromstring(xml)
    assert (run.get("class"), run.get("pid")) == ("M", "R&D")
    assert (run[2].get("tNum"), run[2][0].attrib) == ("0151", {"seqNum": "1", "shotId": "shot2_1"})
    assert "shot2_1" not in lelantus("batch", folder, topics, "--keywords", keywords, "--automatic").out
    assert (
        "7, which is no topic" in lelantus("batch", folder, topics, "--keywords", written("k", "7: boat")).err
    )


def test_switches_and_the_limit_apply(lelantus, folder, written):
    out = lelantus("batch", folder, written("topics.txt", TOPICS), "--off", "all-text", "--limit", 1).out
    assert out == "0149 Q0 shot1_1 1 1 lelantus\n"


def test_example_pictures_lead_in_both_kinds_of_topic_file(lelantus, folder, written, tmp_path):
    photo(tmp_path / "example.png", 12)
    table = written("topics.csv", "id,text,examples\n1,something,example.png\n")
    xml = written(
        "topics.xml",
        '<videoTopics><videoTopic num="2"><textDescription text="something"/>'
        '<videoExample src="a.mp4" start="00m03.100s" stop="00m03.900s"/></videoTopic></videoTopics>',
    )
    assert lelantus("batch", folder, table).out.startswith("1 Q0 dog.jpg 1 ")
    assert lelantus("batch", folder, xml).out.startswith("2 Q0 shot1_4 1 ")
    assert (
        "line 2: there is no picture"
        in lelantus("batch", folder, written("t", "id,text,examples\n1,a,b.png")).err
    )


def test_photos_are_named_as_labels_name_them(lelantus, folder, written, scores, tmp_path):
    labels = written(
        "labels.csv", "image,label\none/cat.jpg,cat\ntwo/cat.jpg,cat\ndog.jpg,dog\nbig dog.jpg,dog\n"
    )
    lelantus("batch", folder, labels, "--out", tmp_path / "files")
    lelantus("batch", folder, labels, "--out", tmp_path / "ids", "--ids")
    assert scores(tmp_path / "files", labels)["num_rel_ret"] == 3
    for run in ("files", "ids"):
        assert scores(tmp_path / run, labels, "--collection", folder)["map"] == 1


def test_a_video_named_in_qrels_stands_for_its_shots(folder, written, scores):
    run, qrels = (
        written("run", "1 Q0 shot1_2 1 1 r\n"),
        written("qrels", "1 0 a.mp4 1\n1 0 elsewhere.mp4 1\n"),
    )
    found = scores(run, qrels, "--collection", folder)
    assert (found["num_rel"], found["num_rel_ret"]) == (8, 1)


def test_only_the_wanted_topics_are_looked_up(folder, written):
    """The name under the other topic could be either of two files."""
    with Collection(folder) as collection:
        truth = read_judgements(written("qrels", "1 0 dog.jpg 1\n2 0 cat.jpg 1\n"), collection, ["1"])
    assert len(truth) == 1


def test_the_ablation_credits_each_kind_of_evidence(lelantus, folder, written, tmp_path):
    files = written("topics.txt", TOPICS + "0152 unjudged\n"), written("qrels", QRELS)
    options = "--keywords", written("keywords.txt", "0151 潜水艇; غواصة"), "--out", tmp_path / "out"
    outcome = lelantus("ablation", folder, *files, *options, "--json")
    result = json.loads(outcome.out)
    runs = {run["run"]: run for run in result["runs"]}
    found = [runs[name]["map"] for name in ("Auto.Baseline", "Auto.E", "Manu.E", "Manu.EC", "Manu.ECA.QCU")]
    assert found == pytest.approx([1 / 3, 2 / 3, 2 / 3, 1, 1])
    assert [runs["Auto.E"][name] for name in ("sports", "general object", "scene")] == [1, 0.5, None]
    assert result["depths"][-1] == pytest.approx({"depth": 12, "map": 2 / 3, "perfect_map": 2 / 3})
    assert "no judgements: 1" in outcome.err
    assert pd.read_csv(tmp_path / "out" / "ablation.csv")["run"].tolist() == list(runs)
    assert "Perfectly re-ranked" in (tmp_path / "out" / "map-by-depth.svg").read_text(encoding="utf-8")
    assert Image.open(tmp_path / "out" / "map-by-depth.png").width > 1000


def test_the_ablation_as_a_table_with_a_sampled_pool(lelantus, folder, written):
    out = lelantus(
        "ablation", folder, written("topics.txt", TOPICS), written("qrels", "149 0 shot1_1 1 1\n")
    ).out
    assert "xinfAP" in out and "sports (1)" in out and "Manu" not in out
