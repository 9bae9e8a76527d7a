import pandas as pd
import pytest

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest
from lelantus.errors import UserError
from lelantus.study import Study
from lelantus.study.judgements import read_judgements, write_qrels
from tests.study.making import make_pictures


@pytest.fixture
def new(lelantus, tmp_path, small_collection):
    def run(*arguments, collection=small_collection):
        return lelantus("study", "new", tmp_path / "study", "--collection", collection, *arguments)

    return run


@pytest.fixture
def collection(small_collection):
    with Collection(small_collection) as opened:
        yield opened


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def topics_of(tmp_path):
    return [(topic.id, topic.text) for topic in Study(tmp_path / "study").protocol.topics]


def by_file(truth, collection):
    return {(topic, collection.shot(shot).video.stem): relevant for topic, shot, relevant in truth.to_numpy()}


def test_typed_topics(new, tmp_path, collection):
    assert new("--topic", "Cats", "--topic", "<b>=1</b>", "--tracker", "Tobii", "--minutes", "1.5").code == 0
    study = Study(tmp_path / "study")
    assert topics_of(tmp_path) == [("1", "Cats"), ("2", "<b>=1</b>")]
    assert (study.protocol.tracker.name, study.protocol.time_per_topic_s) == ("tobii", 90)
    assert study.truth(collection) is None


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ((), "needs topics"),
        (("--topic", "a", "--tracker", "webcam"), "tracker.name"),
        (("--topic", "a", "--minutes", "0"), "greater than 0"),
        (("--label", "dog"), "--labels"),
        (("--topics", "nowhere.txt"), "nowhere.txt"),
        (("--topic", "a", "--qrels", "nowhere.txt"), "nowhere.txt"),
    ],
)
def test_a_mistake_gives_one_line_and_no_folder(new, tmp_path, arguments, told):
    outcome = new(*arguments)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert told in outcome.err
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    "text",
    [
        "1 a café, outdoors\n2 3 people\n",
        "My topics\r\n\r\n1.\ta café, outdoors  \r\n\r\n2.\t3 people",
        '1,"a café, outdoors"\n2,3 people\n',
        "ID;Description\n1;a café, outdoors\n;\n2;3 people\n",
        "a café, outdoors\n3 people\n",
        "Notes\tText\nhard\ta café, outdoors\n\t3 people\n",
    ],
)
def test_lists_of_topics_as_people_write_them(new, tmp_path, text):
    assert new("--topics", written(tmp_path / "topics.txt", text, "utf-16")).code == 0
    assert topics_of(tmp_path) == [("1", "a café, outdoors"), ("2", "3 people")]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("501 a dog\n502 a cat\non a mat\n", "line 3"),
        ("501 a dog\n501 a cat\n", "two topics with the id 501"),
        ("<videoTopics><videoTopic>", "topic XML"),
        ("501\ta dog\thard\n", "columns are unclear"),
        ("<html/>", "0 topics"),
    ],
)
def test_a_doubtful_topic_file_is_refused(new, tmp_path, text, told):
    assert told in new("--topics", written(tmp_path / "topics.txt", text)).err


def test_a_topic_does_not_pass_for_a_header(new, tmp_path):
    new("--topics", written(tmp_path / "topics.txt", "a slide with charts, text\na map, at night\n"))
    assert topics_of(tmp_path) == [("1", "a slide with charts, text"), ("2", "a map, at night")]


def test_trecvids_plain_topic_files(lelantus, public_data, tmp_path, small_collection):
    for file in public_data("trecvid/topics").iterdir():
        lelantus("study", "new", tmp_path / file.name, "--collection", small_collection, "--topics", file)
        lines = [line.split() for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
        topics = Study(tmp_path / file.name).protocol.topics
        assert [[topic.id, *topic.text.split()] for topic in topics] == lines


def test_trecvids_xml_with_its_examples_and_qrels(new, tmp_path, public_data):
    video = min(public_data("videos").rglob("*.mp4"), key=lambda path: path.stat().st_size)
    ingest([video], tmp_path / "videos")
    make_pictures(tmp_path, ["door.jpg"])
    xml = f"""<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE videoTopics SYSTEM "videoTopics.dtd">
        <videoTopics><videoTopic num="0221"><textDescription text="Find a door &amp; a key"/>
        <imageExample src="http://example.invalid/door.jpg"/><imageExample src="http://example.invalid/no.jpg"/>
        <videoExample src="{video.stem}.mpg" start="00m00.100s" stop="00m00.200s" desc=""/>
        </videoTopic></videoTopics>"""
    with Collection(tmp_path / "videos") as videos:
        shot = videos.shot_ids()[0]
        qrels = written(tmp_path / "qrels", f"221 0 {shot} 1\n")
        outcome = new("--topics", written(tmp_path / "t.xml", xml), "--qrels", qrels, collection=videos.path)
        study = Study(tmp_path / "study")
        assert topics_of(tmp_path) == [("0221", "Find a door & a key")]
        assert [path.read_bytes() for path in study.enrol("P1", "real").tasks[1].examples] == [
            (tmp_path / "door.jpg").read_bytes(),
            videos.keyframe_jpeg(shot),
        ]
        assert "no.jpg" in outcome.err
        assert study.truth(videos).to_numpy().tolist() == [["0221", shot, True]]


def test_labels_become_topics_and_truth_that_judging_overlays(new, tmp_path, collection):
    text = "Image;Label\na.jpg;Hot dog\nB.JPG;hot dog\nb.jpg;cat\nc.jpg;bird\nz.jpg;cat\n"
    labels = written(tmp_path / "labels.csv", text)
    assert "Try: bird" in new("--labels", labels, "--label", "birds").err
    assert "not in the collection: 1" in new("--labels", labels, "--label", "hot dog", "--label", "Cat").err
    study = Study(tmp_path / "study")
    judged = {"topic": ["hot_dog", "cat"], "shot": collection.resolve("a") + collection.resolve("d")}
    write_qrels(pd.DataFrame(judged | {"relevant": [False, True]}), study.judged_path)
    truth = study.truth(collection)
    assert by_file(truth, collection) == {
        ("hot_dog", "a"): False,
        ("hot_dog", "b"): True,
        ("cat", "b"): True,
        ("cat", "d"): True,
    }
    assert truth.attrs["complete"] == {"hot_dog", "cat"}


@pytest.mark.parametrize(
    "text",
    [
        "7 0 a.jpg 2\n7 0 b.jpg 0\n",
        "7\t0\ta\t1\t1\r\n7\t0\tb\t1\t0\r\n\r\n7\t0\tc\t2\t-1\r\n",
        "topic,shot,relevant\n7,a.jpg,TRUE\n7,b.jpg,no\n7,c.jpg,\n",
    ],
)
def test_judgements_leave_unlisted_shots_unjudged(tmp_path, collection, text):
    truth = read_judgements(written(tmp_path / "qrels.txt", text), collection)
    assert by_file(truth, collection) == {("7", "a"): True, ("7", "b"): False}
    assert not truth.attrs["complete"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("7 0 a.jpg 1\n7 Q0 b.jpg 1 0.5 run\n", "line 2"),
        ("7 0 a.jpg maybe\n", "'maybe'"),
        ("7 0 shot1_1 1\n", "such as shot1_1"),
    ],
)
def test_judgements_that_do_not_fit_are_refused(tmp_path, collection, text, told):
    with pytest.raises(UserError, match=told):
        read_judgements(written(tmp_path / "qrels.txt", text), collection)
