import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.panel.driving import answer, choose, click, pick, settle, show, words
from tests.study.making import changed
from tests.ui.driving import wait_until


@pytest.fixture
def overview(analysed):
    return show(analysed, "Overview")


def turn_to(view, table):
    view.tabs.setCurrentWidget(table.parentWidget())
    return table


def test_a_study_with_no_analysis_opens_on_its_participants(panel):
    view = panel.current_view
    assert view.people.texts("Participant") == ["sim01", "sim02", "sim03", "sim04"]
    assert view.people.texts("Topics done") == ["4 of 4"] * 4
    assert view.topics.texts("Participants") == ["4"] * 4
    assert all(text.endswith("°") for text in view.topics.texts("Accuracy"))


def test_quality_beyond_the_limits_is_pointed_out_but_still_counts(open_panel, scripted_study):
    protocol = scripted_study.protocol
    strict = protocol.calibration.model_dump() | {"limits": {"rms_s2s_deg": 1e-6}}
    scripted_study.save(changed(protocol, calibration=strict), "<b>x</b>")
    view = show(open_panel(scripted_study.path), "Overview")
    assert view.people.texts("Status") == ["Counted, but noisy"] * 3
    assert view.amendments.texts("Reason") == ["<b>x</b>"]
    assert view.amendments.texts("From") == ["The next participant"]


@pytest.mark.parametrize(("table", "trials_left"), [("people", "8"), ("trials", "11"), ("topics", "9")])
def test_an_exclusion_needs_a_reason_and_can_be_undone(analysed, overview, table, trials_left):
    table = turn_to(overview, getattr(overview, table))
    pick(table, 1)
    answer("Exclude", "  ")
    click(analysed, "Exclude…")
    assert overview.figures["Trials"].value.text() == "12"
    answer("Exclude", "=1+1 <b>x</b>")
    click(analysed, "Exclude…")
    assert overview.figures["Trials"].value.text() == trials_left
    assert table.texts("Status")[1] == "Excluded: =1+1 <b>x</b>"
    assert overview.exclusions.texts("Reason") == ["=1+1 <b>x</b>"]
    click(analysed, "Include again")
    assert overview.figures["Trials"].value.text() == "12"


def test_a_sorted_table_excludes_the_row_that_was_chosen(analysed, overview, scripted_study):
    overview.people.sortByColumn(0, Qt.DescendingOrder)
    pick(overview.people, 0)
    answer("Exclude", "Glasses")
    click(analysed, "Exclude…")
    (exclusion,) = scripted_study.exclusions.read()
    assert exclusion.recording_id == scripted_study.recordings()[2].header.id
    pick(turn_to(overview, overview.exclusions), 0)
    click(analysed, "Include again")
    assert not scripted_study.exclusions.read()


def test_withdrawal_asks_first_and_takes_the_analysis_with_it(analysed, overview, scripted_study):
    choose(analysed, "participants", "P02")
    pick(overview.people, 0)
    said = answer("Cancel")
    click(analysed, "Withdraw…")
    assert "Withdraw P02?" in said[0] and len(scripted_study.recordings()) == 3
    answer("Delete for good")
    click(analysed, "Withdraw…")
    assert overview.people.texts("Participant") == ["P01", "P03"]
    assert not list(scripted_study.path.rglob("P02*"))
    assert "Not analysed yet" in words(show(analysed, "Annotations"))


def test_a_damaged_recording_is_named_and_can_be_withdrawn(open_panel, scripted_study):
    path = scripted_study.recordings()[1].path
    path.write_bytes(path.read_bytes()[:9000])
    panel = open_panel(scripted_study.path)
    view = show(panel, "Overview")
    assert view.people.texts("Participant") == ["P01", "P03"]
    assert f"{path.name} (damaged)" in words(view)
    pick(turn_to(view, view.problems), 0)
    answer("Delete for good")
    click(panel, "Withdraw…")
    assert not path.exists() and not view.alert.isVisible()


def test_a_recording_that_is_copied_in_appears_by_itself(open_panel, scripted_study, tmp_path):
    path = scripted_study.recordings()[2].path
    elsewhere = shutil.move(path, tmp_path)
    panel = open_panel(scripted_study.path)
    view = show(panel, "Overview")
    assert view.people.texts("Participant") == ["P01", "P02"]
    panel.watcher.timer.setInterval(20)
    shutil.copy(elsewhere, path)
    wait_until(lambda: view.people.texts("Participant") == ["P01", "P02", "P03"])
    settle(panel)


def test_a_packed_study_opens_elsewhere_with_its_keyframes(
    analysed, overview, open_panel, tmp_path, monkeypatch
):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "packed"), ""))
    click(analysed, "Pack the study…")
    assert "Packed 3 recordings" in words(overview)
    analysed.close()
    shutil.rmtree(tmp_path / "scripted", ignore_errors=True)
    gallery = open_panel(tmp_path / "packed").current_view.gallery
    wait_until(lambda: gallery.thumbnail(gallery.cards[0].shot))
    assert not gallery.thumbnail(gallery.cards[0].shot).image.isNull()
