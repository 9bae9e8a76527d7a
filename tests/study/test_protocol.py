import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lelantus.errors import UserError
from lelantus.session.task import GROUPS, Features
from lelantus.study import Study
from tests.study.making import changed, make_pictures, make_study


def edit(study, old, new):
    text = study.file.read_text(encoding="utf-8")
    assert old in text
    study.file.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("time_per_topic_s", "time_per_topik_s", "time_per_topik_s: there is no such setting. Did you mean"),
        ('text = "Find dogs"', 'txet = "Find dogs"', "topics[2].txet"),
        ('id = "2"', 'id = "1"', "two topics have the id '1'"),
        ('id = "2"', 'id = "a b"', "topics[2].id: an id cannot hold spaces"),
        ('name = "tobii"', "", "tracker: name the tracker"),
        ("points = 9", "points = 7", "calibration.points: this should be 5, 9 or 13"),
        ("time_per_topic_s = 300", "time_per_topic_s = nan", "time_per_topic_s"),
        ('"standard"\n\n[cond', '"standard"\nqrels = "x"\n[cond', "belongs under another heading"),
        ('preset = "standard"', 'preset = "all"', "features.preset: this should be 'standard', 'lelantus'"),
        ("format = 1", "format = 2\nnovelty = 1", "Upgrade Lelantus"),
        ('"Trial run"', "Trial run", "line 5"),
        ("format = 1", r'qrels = "D:\trec\boats.txt"', "qrels: a backslash in this path"),
        ('name = "tobii"', 'name = "replay"\nfile = "C:\\temp"', "tracker: a backslash in this path"),
        ('"Trial run"', "“Trial run”", "straight quotes"),
        ("[screen]", "[screen]\nwidth_px = 3", "width_px"),
    ],
)
def test_a_mistake_gives_one_line_that_names_it(study, old, new, told):
    edit(study, old, new)
    with pytest.raises(UserError) as error:
        Study(study.path)
    assert told in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("encoding", "topic"),
    [
        ("utf-16", "Find a café"),
        ("utf-8-sig", "Find a café"),
        ("cp1252", "Find a café"),
        ("cp1252", "Finde Aufnahmen von Straßen, Brücken und Häusern"),
        ("cp1251", "Найдите кадры с лошадьми и всадниками"),
        ("gbk", "查找有人骑马或者在河边钓鱼的镜头"),
    ],
)
def test_another_encoding_gives_the_same_study(study, encoding, topic):
    edit(study, "Find dogs", topic)
    wanted = Study(study.path).protocol
    study.file.write_text(study.file.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert Study(study.path).protocol == wanted
    study.save(changed(wanted, time_per_topic_s=90))
    assert topic in study.file.read_text(encoding="utf-8")


def test_a_preset_sets_every_switch_that_is_not_given(study):
    edit(study, 'preset = "standard"', 'preset = "informedia"\nrsvp = false\nvideo = true  # Keep this.')
    (condition,) = Study(study.path).protocol.conditions
    features = condition.features
    assert (features.filters, features.rsvp, features.search_settings.embeddings) == (True, False, False)
    study.save(changed(study.protocol, time_per_topic_s=90))
    assert "video = true  # Keep this." in study.file.read_text(encoding="utf-8")
    edit(study, '"informedia"', '"lelantus"')
    features = Study(study.path).protocol.conditions[0].features
    assert not features.filters and not any(value for _, value in features.search_settings)


def test_every_switch_has_its_place_in_the_menus_and_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "study-file.md").read_text(encoding="utf-8")
    switches = [name for name, field in Features.model_fields.items() if field.annotation is bool]
    assert sorted(name for names in GROUPS.values() for name in names) == sorted(switches)
    assert [name for name in Features.model_fields if f"`{name}`" not in manual] == []


def test_a_short_file_from_notepad_is_enough(tmp_path, small_collection):
    text = (
        f"name = 'Mine'\ncollection = '{small_collection}'\ntracker = {{ name = 'lsl' }}\n"
        "screen.distance_mm = 600\ntopics = [{ id = 501, text = 'Café' }]\n"
    )
    (tmp_path / "study.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    study = Study(tmp_path / "study.toml")
    assert [(task.topic, task.text) for task in study.enrol("P1", "real").tasks[1:]] == [("501", "Café")]
    tracker = {"name": "lsl", "channels": {"x": 0, "y": "gaze y"}}
    wanted = changed(study.protocol, tracker=tracker, topics=[{"id": "a", "text": "b"}], screen_name="DP-1")
    study.save(wanted)
    assert study.protocol == changed(wanted, collection=study.protocol.collection)


def test_comments_survive_saving_and_follow_their_topic(study):
    edit(study, "[screen]\n", "[screen]\n# Measured with a tape.\n")
    edit(study, "time_per_topic_s = 300", "time_per_topic_s = 300  # as in the pilot")
    edit(study, 'text = "Find dogs"', 'text = "Find dogs"  # the hard one')
    topics = [*study.protocol.topics[:0:-1], {"id": "9", "text": "Find kites"}]
    study.save(changed(study.protocol, time_per_topic_s=90, topics=topics))
    text = study.file.read_text(encoding="utf-8")
    assert "# Measured with a tape." in text
    assert "time_per_topic_s = 90  # as in the pilot" in text
    assert 'text = "Find dogs"  # the hard one' in text
    assert [topic.id for topic in study.protocol.topics] == ["4", "3", "2", "9"]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("a\"'\\\n\r\t #=[]<é\x00\x7f", max_size=12), st.integers(0, 2))
def test_any_text_and_any_questions_come_back_as_saved(study, text, count):
    questions = [{"id": f"q{n}", "text": f"?{text}"} for n in range(count)]
    wanted = changed(study.protocol, consent=f"I\n{text}", questionnaires={"before": questions})
    study.save(wanted)
    assert Study(study.path).protocol == wanted


def test_a_study_moves_with_its_collection_and_keeps_its_examples(tmp_path, small_collection):
    shutil.copytree(small_collection, tmp_path / "lab" / "collection")
    example = make_pictures(tmp_path / "downloads", ["cat.png"]) / "cat.png"
    topics = [{"id": "1", "text": "Cats", "examples": [example]}]
    make_study(tmp_path / "lab" / "study", tmp_path / "lab" / "collection", topics=topics)
    picture = example.read_bytes()
    example.unlink()
    study = Study((tmp_path / "lab").rename(tmp_path / "moved") / "study")
    assert study.protocol.collection == "../collection"
    assert study.enrol("P1", "real").tasks[1].examples[0].read_bytes() == picture


def test_creating_overwrites_nothing_and_leaves_nothing_after_a_mistake(study, tmp_path, small_collection):
    with pytest.raises(UserError, match="a study already"):
        make_study(study.path, small_collection)
    with pytest.raises(UserError, match="not a collection"):
        make_study(tmp_path / "new", tmp_path)
    with pytest.raises(UserError, match="cannot be shown"):
        make_study(
            tmp_path / "new", small_collection, topics=[{"id": 1, "text": "a", "examples": [study.file]}]
        )
    assert not (tmp_path / "new").exists()


def test_the_manuals_example_is_a_valid_protocol(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "study-file.md").read_text(encoding="utf-8")
    (tmp_path / "study.toml").write_text(manual.split("```toml")[1].split("```")[0], encoding="utf-8")
    assert [each.features.similar for each in Study(tmp_path).protocol.conditions] == [True, False]
