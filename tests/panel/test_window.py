import shutil
import threading

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lelantus.study import Study
from lelantus.ui.panel import PanelWindow
from lelantus.ui.panel.tables import FrameTable
from tests.panel.driving import answer, choose, click, settle, show, words
from tests.results import scripted
from tests.ui.driving import wait_until

OWN_VIEWS = ("Overview", "Correction", "Topics", "Annotations")


def opened_window(name):
    return next(
        (w for w in QApplication.topLevelWidgets() if type(w).__name__ == name and w.isVisible()), None
    )


def test_it_appears_before_the_results_and_builds_only_the_view_on_show(qtbot, scripted_study):
    window = PanelWindow(scripted_study.path)
    qtbot.addWidget(window)
    window.show()
    assert "Opening study" in words(window) and not window.views
    settle(window)
    assert list(window.views) == ["Overview"] and window.state.findings
    assert not window.filters.marker.isVisible()


def test_filters_reach_every_view_when_it_is_next_shown(analysed):
    overview = show(analysed, "Overview")
    topics = show(analysed, "Topics")
    choose(analysed, "participants", "P02")
    choose(analysed, "topics", "dogs")
    assert set(topics.subsessions.texts("Participant")) == {"P02"}
    assert len(overview.trials.texts("Topic")) == 15  # As it was, with the practice trials.
    assert show(analysed, "Overview").trials.texts("Topic") == ["dogs"]
    assert show(analysed, "Annotations").sheet.summary["label"].tolist() == ["dogs"]
    QTest.mouseClick(analysed.filters.clear, Qt.LeftButton)
    choose(analysed, "conditions", "large")
    assert show(analysed, "Overview").trials.texts("Condition") == ["large"] * 6


def test_filters_that_leave_nothing_break_no_view(analysed, scripted_study):
    scripted_study.exclusions.exclude(scripted_study.recordings()[0].header.id, reason="Slept")
    choose(analysed, "participants", "P01")
    for title in OWN_VIEWS:
        assert show(analysed, title).content.isVisible(), words(analysed)
        analysed.grab()


def test_other_kinds_of_data_are_marked_and_kept_apart(open_panel, scripted_study):
    scripted.take_part(scripted_study, "M01", "mouse")
    panel = open_panel(scripted_study.path)
    overview = show(panel, "Overview")
    assert overview.people.texts("Status").count("Not counted: mouse data") == 1
    choose(panel, "kind", "mouse")
    assert panel.filters.marker.isVisible() and panel.filters.marker.text() == "Mouse, not gaze"
    assert overview.figures["Participants"].value.text() == "1"
    assert "Not analysed yet" in words(show(panel, "Annotations"))


def test_an_empty_study_says_what_to_do_and_can_be_simulated(open_panel, simulated_study):
    for file in (simulated_study / "recordings").iterdir():
        file.unlink()
    panel = open_panel(simulated_study)
    assert "No recordings yet" in words(panel)
    answer("OK", "1")
    click(panel, "Simulate participants", panel.notice)
    assert panel.current_view.people.texts("Participant") == ["sim01"]
    assert panel.filters.marker.text() == "Simulated data"


def test_one_recording_opens_and_can_be_analysed(open_panel, scripted_study, tmp_path):
    path = tmp_path / "free.sqlite"
    with scripted.recording(path, scripted_study.collection_path) as script:
        script.begin()
        for query in ("cats", "dogs"):
            script.do("search", "text", query)
            script.look(2, 200)
            script.do("submit", script.look(1, 800))
        script.end()
    panel = open_panel(path)
    assert panel.current_view.people.texts("Participant") == ["P01"]
    assert not panel.tools["Run a participant"].isVisible()
    assert "Only a study can be judged" in words(show(panel, "Judging"))
    assert not panel.current_view.empty.buttons
    show(panel, "Annotations")
    click(panel, "Analyse")
    panel.state.reload()
    for title in OWN_VIEWS:
        assert show(panel, title).content.isVisible(), words(panel)
    assert show(panel, "Annotations").gallery.cards


def test_what_cannot_be_opened_says_why_and_can_be_tried_again(open_panel, scripted_study):
    shutil.copy(scripted_study.file, scripted_study.path / "kept")
    scripted_study.file.write_text("name = ")
    panel = open_panel(scripted_study.path)
    assert "study.toml" in words(panel.notice)
    shutil.copy(scripted_study.path / "kept", scripted_study.file)
    click(panel, "Try again")
    assert show(panel, "Annotations").gallery.cards


def test_the_latest_request_wins_and_a_decision_outlives_the_window(analysed, scripted_study):
    state, gate, answers = analysed.state, threading.Event(), []
    state.compute(analysed, gate.wait, answers.append)
    for number in range(3):
        state.compute(analysed, lambda number=number: number, answers.append)
    gate.set()
    settle(analysed)
    assert answers == [2]
    gate.clear()
    state.compute(analysed, gate.wait, answers.append)
    state.save(lambda: scripted_study.exclusions.exclude(topic="cats", reason="Too easy"))
    analysed.close()
    gate.set()
    wait_until(lambda: Study(scripted_study.path).exclusions.reason_for(topic="cats"))
    assert answers == [2]


def test_the_buttons_open_the_other_windows(analysed):
    for text, name in [
        ("Search the collection", "SearchWindow"),
        ("Edit the study", "DesignerWindow"),
        ("Run a participant", "SetupDialog"),
    ]:
        click(analysed, text)
        assert opened_window(name).close()


def test_a_participant_never_sees_the_panel(analysed):
    click(analysed, "Run a participant")
    setup = opened_window("SetupDialog")
    wait_until(setup.dry_run.isEnabled)
    setup.dry_run.click()
    setup.with_mouse.click()
    setup.start.click()
    wait_until(lambda: setup.start.text() == "Start anyway")  # This collection has no text to search.
    setup.start.click()
    wait_until(lambda: opened_window("RunWindow"))
    assert not analysed.isVisible()
    opened_window("RunWindow").console.close_requested.emit()
    assert analysed.isVisible()
    settle(analysed)


def test_a_table_sorts_by_value_and_keeps_text_as_text(qtbot):
    table = FrameTable({"query": "Query", "count": "Count"})
    qtbot.addWidget(table)
    markup = "<b>x</b> and enough words for a tip"
    table.set_frame(
        pd.DataFrame({"query": ["=1+1", markup, None], "count": pd.array([10, None, 9], "Int64")})
    )
    table.sortByColumn(1, Qt.AscendingOrder)
    assert table.texts("Count") == ["9", "10", "–"]
    assert table.texts("Query") == ["–", "=1+1", markup]
    assert "&lt;b&gt;x" in table.model().index(2, 0).data(Qt.ToolTipRole)
    table.selectRow(1)
    assert table.selected()["query"].tolist() == ["=1+1"]
    QTest.keyClick(table, Qt.Key_C, Qt.ControlModifier)
    assert QApplication.clipboard().text() == "'=1+1"


def test_it_fits_a_small_laptop(analysed, scripted_study):
    scripted_study.exclusions.exclude(topic="cats", reason="Brings out the banner")
    analysed.state.update()
    for title in OWN_VIEWS:
        show(analysed, title)
    analysed.resize(1280, 680)
    settle(analysed)
    assert (analysed.width(), analysed.height()) == (1280, 680)
