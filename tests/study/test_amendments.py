import shutil

import pytest

from lelantus.collection.ingest import ingest
from lelantus.errors import UserError
from lelantus.study import Study
from tests.study.making import changed, make_collection, make_pictures, make_study, take_part, write_run


def logged(study):
    return [(each.changes, each.first_participant) for each in study.amendments()]


def test_only_a_real_recording_freezes_the_study(study):
    take_part(study, "sim01", "simulated")
    study.save(changed(study.protocol, time_per_topic_s=200))
    assert not study.frozen
    take_part(study, "P01")
    assert study.frozen
    assert study.amendments() == []
    with pytest.raises(UserError, match="reason"):
        study.save(changed(study.protocol, time_per_topic_s=100))
    assert study.protocol.time_per_topic_s == 200


def test_amendments_say_what_changed_and_from_whom(study, tmp_path):
    take_part(study, "P01")
    study.save(changed(study.protocol, backup_folder=tmp_path / "another disk"))
    study.save(changed(study.protocol, time_per_topic_s=200), "Too long")
    take_part(study, "sim01", "simulated")
    assert logged(study) == [(["time_per_topic_s: 300 → 200"], None)]
    take_part(study, "P02")
    study.file.write_bytes(study.file.read_bytes().replace(b"Find dogs", b"Find wolves"))
    assert study.changes() == ['topics[2].text: "Find dogs" → "Find wolves"']
    take_part(study, "P03")
    study.save(changed(study.protocol, time_per_topic_s=300), "Back")
    take_part(study, "P04")
    assert [each.first_participant for each in study.amendments()] == ["P02", "P03", "P04"]
    assert [each.reason[:14] for each in study.amendments()] == ["Too long", "Edited by hand", "Back"]


@pytest.mark.parametrize("frozen", [False, True])
def test_a_change_saved_during_consent_applies_from_the_next_participant(study, frozen):
    if frozen:
        take_part(study, "P00")
    reading = study.enrol("P01", "real")
    study.save(changed(study.protocol, time_per_topic_s=200), "Too long")
    study.begin(reading)
    write_run(reading).close()
    take_part(study, "P02")
    assert logged(study) == [(["time_per_topic_s: 300 → 200"], "P02")]


def test_new_material_stays_out_until_it_is_taken_in(tmp_path, small_collection):
    collection = shutil.copytree(small_collection, tmp_path / "collection")
    study = make_study(tmp_path / "study", collection)
    take_part(study, "P01", trials=2, end=None)
    ingest([make_pictures(tmp_path / "more", ["e.jpg"], seed=1)], collection)
    study.save(changed(study.protocol, name="Renamed"), "Typo")
    assert take_part(study, "P02").snapshot.shots == len(study.open_collection()) == 4
    assert study.new_material() == ["collection: 4 shots → 5 shots"]
    study.save(study.protocol, "More footage", new_material=True)
    assert take_part(study, "P03").snapshot.shots == len(study.open_collection()) == 5
    assert len(study.open_collection(study.resume("P01"))) == 4
    assert logged(study)[1:] == [(["collection: 4 shots → 5 shots"], "P03")]
    other = changed(study.protocol, collection=make_collection(tmp_path / "other"))
    for new_material in (False, True):
        with pytest.raises(UserError, match="not the collection"):
            study.save(other, "Swap", new_material)


def test_a_replaced_example_is_an_amendment(tmp_path, small_collection):
    example = make_pictures(tmp_path, ["cat.png"]) / "cat.png"
    study = make_study(tmp_path, small_collection, topics=[{"id": 1, "text": "Cats", "examples": [example]}])
    take_part(study, "P01")
    make_pictures(tmp_path, ["cat.png"], seed=1)
    take_part(study, "P02")
    assert logged(study) == [(["cat.png: the picture was replaced"], "P02")]


def test_recordings_from_another_copy_freeze_the_study_and_show_their_differences(study, tmp_path):
    elsewhere = Study(shutil.copytree(study.path, tmp_path / "elsewhere"))
    shutil.copy(take_part(elsewhere, "A1").path, study.recordings_path)
    assert study.frozen
    take_part(study, "P01")
    elsewhere.save(changed(elsewhere.protocol, time_per_topic_s=30), "Short of time")
    shutil.copy(take_part(elsewhere, "A2").path, study.recordings_path)
    assert logged(study) == [(["time_per_topic_s: 300 → 30"], "A2")]
    assert study.changes() == []
