import shutil

import pytest

from lelantus.errors import UserError
from lelantus.session.recording import Recording
from tests.study.making import changed, take_part, write_run


def test_a_backup_is_one_file_that_follows_its_recording(study, tmp_path):
    path = take_part(study, "P01", trials=2, end=None).path
    early = path.read_bytes()
    backup = study.back_up(path)
    write_run(study.resume("P01")).close()
    assert study.back_up(path) == study.back_up(path) == backup
    assert list((tmp_path / "backup").iterdir()) == [backup]
    whole = path.read_bytes()
    assert backup.read_bytes() == whole
    path.write_bytes(early)
    assert study.back_up(path) != backup
    assert backup.read_bytes() == whole


def test_other_files_and_good_backups_are_never_overwritten(study, tmp_path):
    path = take_part(study, "P01").path
    (tmp_path / "backup" / path.name).write_text("Something else")
    backup = study.back_up(path)
    assert (tmp_path / "backup" / path.name).read_text() == "Something else"
    whole = path.read_bytes()
    path.write_bytes(whole[:-9000] + bytes(9000))
    with pytest.raises(UserError, match="damaged"):
        study.back_up(path)
    assert backup.read_bytes() == whole


def test_a_failed_backup_is_told_and_made_up_for(study, tmp_path):
    path = take_part(study, "P01").path
    (tmp_path / "backup").rmdir()
    (tmp_path / "backup").write_text("In the way")
    with pytest.raises(UserError, match="saved in the study, but has no backup"):
        study.back_up(path)
    assert len(study.recover()) == 1
    (tmp_path / "backup").unlink()
    assert study.recover() == []
    assert (tmp_path / "backup" / path.name).read_bytes() == path.read_bytes()
    study.save(changed(study.protocol, backup_folder=None))
    assert study.back_up(path) is None


def test_what_a_crash_left_is_folded_in_and_backed_up(study, tmp_path):
    enrolment = study.enrol("P01", "real")
    study.begin(enrolment)
    writer = write_run(enrolment, trials=3, end=None)
    crashed = shutil.copytree(study.recordings_path, tmp_path / "crashed")
    writer.abandon()
    shutil.copytree(crashed, study.recordings_path, dirs_exist_ok=True)
    assert len(list(study.recordings_path.iterdir())) == 2
    assert study.recover() == []
    assert list(study.recordings_path.iterdir()) == [enrolment.path]
    (backup,) = (tmp_path / "backup").iterdir()
    assert len(Recording(backup).samples()) == 2000


def test_withdrawal_deletes_every_copy_and_keeps_strays_out(study, tmp_path):
    stays, leaves = take_part(study, "P01"), take_part(study, "P02")
    study.recover()
    study.exclusions.exclude(leaves.header.id, "1", "Coughed")
    study.exclusions.exclude(topic="2", reason="Ambiguous")
    shutil.copy(leaves.path, study.recordings_path / "renamed.db")
    stray = shutil.copy(leaves.path, tmp_path)
    away = (tmp_path / "backup").rename(tmp_path / "unplugged")
    with pytest.raises(UserError, match="nothing was deleted"):
        study.withdraw(leaves.header.id)
    away.rename(tmp_path / "backup")
    study.withdraw(leaves.header.id)
    for folder in (study.recordings_path, tmp_path / "backup"):
        assert [path.name for path in folder.iterdir()] == [stays.path.name]
    assert [each.reason for each in study.exclusions.read()] == ["Ambiguous"]
    assert not any(b"P02" in path.read_bytes() for path in study.path.rglob("*.json"))
    assert study.suggest_code() == "P03"
    assert study.enrol("P03", "real").slot == 2
    shutil.copy(stray, study.recordings_path)
    assert [recording.header.id for recording in study.recordings()] == [stays.header.id]
    assert [each.cause for each in study.left_out()] == ["withdrawn"]
    with pytest.raises(UserError, match="no recording"):
        study.withdraw("P01")


def test_a_study_whose_backup_folder_was_never_used_can_withdraw(study):
    study.withdraw(take_part(study, "P01").header.id)
    assert study.recordings() == []


def test_withdrawal_reaches_earlier_backup_folders_and_broken_copies(study, tmp_path):
    leaves = take_part(study, "P01")
    study.back_up(leaves.path)
    study.save(changed(study.protocol, backup_folder=tmp_path / "second"))
    study.back_up(leaves.path).write_bytes(leaves.path.read_bytes()[:3000])
    assert study.withdraw(leaves.header.id) == []
    assert list(tmp_path.rglob("*.sqlite*")) == []


def test_a_missing_disk_is_not_replaced_by_a_folder_on_this_one(study, tmp_path):
    study.save(changed(study.protocol, backup_folder=tmp_path / "usb" / "backup"))
    shutil.rmtree(tmp_path / "usb")
    with pytest.raises(UserError, match="no backup"):
        study.back_up(take_part(study, "P01").path)
    assert not (tmp_path / "usb").exists()
