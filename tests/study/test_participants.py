import shutil

import pytest

from lelantus.errors import UserError
from lelantus.study import Study
from tests.study.making import changed, make_study, take_part, write_run

CONDITIONS = [
    {"name": "text", "features": {"similar": False, "playback": False}},
    {"name": "visual", "features": {"text_search": False, "playback": False}},
]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_enrolling_writes_nothing_and_gives_the_tutorial_first(study):
    study.save(changed(study.protocol, conditions=CONDITIONS))
    before = files_in(study.path)
    enrolment = study.enrol(" P01 ", "real")
    assert files_in(study.path) == before
    assert not study.frozen
    tutorial, *tasks = enrolment.tasks
    assert (tutorial.tutorial, tutorial.topic) == (True, None)
    assert (tutorial.features.text_search, tutorial.features.similar) == (True, True)
    assert not tutorial.features.playback
    assert [(task.trial, task.topic, task.condition) for task in tasks] == [
        (2, "1", "text"),
        (3, "2", "text"),
        (4, "4", "visual"),
        (5, "3", "visual"),
    ]
    assert enrolment.header.id in enrolment.path.name


@pytest.mark.parametrize("code", ["", "../P1", "P 1", "=1+1", "-x", "P" * 41])
def test_a_code_must_fit_a_file_name(study, code):
    with pytest.raises(UserError, match="participant code"):
        study.enrol(code, "real")


def test_a_used_code_is_refused_even_if_its_file_is_damaged(study):
    waiting = study.enrol("p01", "real")
    first = take_part(study, "P01")
    with pytest.raises(UserError, match="has been used"):
        study.begin(waiting)
    with pytest.raises(UserError, match=r"P02.*--resume"):
        study.enrol("p01", "real")
    first.path.write_bytes(b"rubbish")
    with pytest.raises(UserError, match="has been used"):
        study.enrol("P01", "real")
    assert study.suggest_code() == "P02"


def test_states_and_progress(study):
    take_part(study, "A")
    take_part(study, "B", trials=2, end="stopped")
    take_part(study, "C", trials=4, end=None)
    study.exclusions.exclude(take_part(study, "D").header.id, reason="Fell asleep")
    assert [(p.code, p.slot, p.trials_done, p.trials_total, p.state) for p in study.participants()] == [
        ("A", 1, 4, 4, "finished"),
        ("B", 2, 1, 4, "stopped"),
        ("C", 3, 2, 4, "resumable"),
        ("D", 4, 4, 4, "excluded"),
    ]
    for code, told in [("A", "has finished"), ("B", "chose to stop"), ("D", "excluded"), ("E", "resumed: C")]:
        with pytest.raises(UserError, match=told):
            study.resume(code)


def test_an_excluded_participants_slot_is_reused_and_other_kinds_take_none(study):
    take_part(study, "P1")
    second = take_part(study, "P2")
    take_part(study, "P3")
    assert take_part(study, "sim1", "simulated").slot == take_part(study, "M1", "mouse").slot == 1
    study.exclusions.exclude(second.header.id, "1", "Sneezed")
    assert study.enrol("P4", "real").slot == 4
    study.exclusions.exclude(second.header.id, reason="Glasses")
    assert take_part(study, "P4").tasks == second.tasks
    assert study.enrol("P5", "real").slot == 4


def test_resuming_keeps_the_protocol_that_the_participant_began_with(study):
    first = take_part(study, "P01", trials=3, end=None)
    study.save(changed(study.protocol, time_per_topic_s=60, topics=study.protocol.topics[2:]), "Too long")
    again = Study(study.path).resume("p01")
    assert (again.path, again.header, again.tasks) == (first.path, first.header, first.tasks)
    assert [(trial.end_reason, list(trial.basket)) for trial in again.earlier.values()][1:] == [
        ("time", ["a-shot"]),
        (None, ["a-shot"]),
    ]
    study.begin(again)
    write_run(again).close()
    assert [(p.trials_done, p.state) for p in study.participants()] == [(4, "finished")]
    assert len(study.amendments()) == 1


def test_copied_recordings_appear_once_and_equal_codes_stay_apart(study, tmp_path):
    elsewhere = Study(shutil.copytree(study.path, tmp_path / "elsewhere"))
    ours = take_part(study, "P01", trials=2, end=None)
    theirs = take_part(elsewhere, "P01", trials=2, end=None)
    shutil.copytree(elsewhere.recordings_path, study.recordings_path / "lab 2")
    (study.recordings_path / "notes.txt").write_text("Not a recording")
    with pytest.raises(UserError, match=f"{ours.header.id}.*{theirs.header.id}"):
        study.resume("P01")
    stale = shutil.copy(ours.path, study.recordings_path / "copy.bak")
    write_run(study.resume(ours.header.id)).close()
    assert [(p.recording_id, p.state) for p in study.participants()] == [
        (ours.header.id, "finished"),
        (theirs.header.id, "resumable"),
    ]
    assert [(each.path, each.cause) for each in study.left_out()] == [(stale, "duplicate")]


def test_unusable_files_are_named_and_the_rest_opens(study, tmp_path, small_collection):
    take_part(study, "good")
    damaged = take_part(study, "bad").path
    damaged.write_bytes(damaged.read_bytes()[:5000])
    other = make_study(
        tmp_path / "other", small_collection, name="Other", topics=[{"id": 1, "text": "Kites"}]
    )
    foreign = shutil.copy(take_part(other, "foreign").path, study.recordings_path)
    busy = study.enrol("busy", "real")
    writer = write_run(busy)
    inventory = study.inventory()
    with pytest.raises(UserError, match="being recorded"):
        study.withdraw(busy.header.id)
    writer.close()
    assert [recording.header.participant for recording in inventory.recordings] == ["good"]
    assert {str(each.path): each.cause for each in inventory.left_out} == {
        str(damaged): "damaged",
        str(busy.path): "in use",
        foreign: "another study",
    }
    assert all(each.path.name in each.message for each in inventory.left_out)


def test_a_second_instance_is_told_so(study):
    with (
        study.lock(),
        pytest.raises(UserError, match="Another Lelantus is running"),
        Study(study.path).lock(),
    ):
        pass
    with Study(study.path).lock():
        assert study.recordings() == []


def test_exclusions_cover_a_participant_a_topic_or_a_trial_and_can_be_undone(study):
    study.exclusions.exclude("a", reason="Glasses")
    study.exclusions.exclude(topic="2", reason="Ambiguous")
    study.exclusions.exclude("b", "3", "Fire alarm")
    exclusions = Study(study.path).exclusions
    asked = [("a", "1"), ("b", "2"), ("b", "3"), ("b", "1"), ("b", None), ("c", "3")]
    assert [exclusions.reason_for(*each) for each in asked] == [
        *("Glasses", "Ambiguous", "Fire alarm"),
        *(None, None, None),
    ]
    study.exclusions.include("a")
    assert [exclusions.reason_for("a", topic) for topic in "12"] == [None, "Ambiguous"]
    with pytest.raises(UserError, match="needs a reason"):
        exclusions.exclude("a", reason=" ")
    exclusions.path.write_text('[{"recording": "a"}]')
    with pytest.raises(UserError, match=r"exclusions\.json"):
        exclusions.exclude("a", reason="Glasses")
    assert exclusions.path.read_text() == '[{"recording": "a"}]'
