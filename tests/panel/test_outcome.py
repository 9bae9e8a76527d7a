from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.outcome.studies import drawn_texts
from tests.panel.driving import choose, click, settle, show, words
from tests.ui.driving import wait_until


def pick(panel, box, value):
    assert box.findData(value) >= 0
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())
    settle(panel)


def test_scores_follow_the_measure_the_grouping_and_the_filters(analysed, tmp_path, monkeypatch):
    view = show(analysed, "Search outcome")
    trials = analysed.state.results.analysed_trials
    assert view.figures["average_precision"].value.text() == f"{trials['average_precision'].mean():.2f}"
    assert view.summary.texts("Condition") == ["large", "plain"]
    pick(analysed, view.measure, "answer_ease")
    assert view.differences.texts("Design")[0].startswith("Paired")
    assert " to " in " ".join(view.differences.texts("Hedges’ g (95% interval)")[0].split())
    pick(analysed, view.by, "topic")
    wait_until(lambda: not view.chart.image.isNull())
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "ease"), "SVG drawing (*.svg)")
    )
    click(analysed, "Save figure…")
    wait_until((tmp_path / "ease.svg").exists)
    assert {"How easy was it?", "boats"} <= set(drawn_texts((tmp_path / "ease.svg").read_bytes()))
    choose(analysed, "participants", "P02")
    assert view.trials.texts("Participant") == ["P02"] * 4
    assert "With one participant" in words(view)


def test_a_missed_shot_opens_its_moment_of_the_replay(analysed, qtbot):
    view = show(analysed, "Search outcome")
    view.tabs.setCurrentIndex(1)
    settle(analysed)
    missed = analysed.state.results.outcome.missed_shots
    assert len(view.gallery.cards) == len(missed)
    pick(analysed, view.reason, "looked at and passed over")
    assert len(view.gallery.cards) == (missed["reason"] == "looked at and passed over").sum()
    assert "it was looked at for" in view.why.text()
    with qtbot.waitSignal(analysed.state.moment_requested) as asked:
        QTest.keyClick(view.gallery, Qt.Key_Return)
    settle(analysed)
    looks = analysed.state.results.looks
    look = looks[(looks["recording"] == asked.args[0]) & (looks["onset_ms"] == asked.args[1])]
    assert look["shot"].tolist() == [view.gallery.cards[0].shot]
    assert analysed.current_view is analysed.views["Replay"]


def test_with_every_trial_excluded_it_says_so(open_panel, scripted_study):
    for recording in scripted_study.recordings():
        scripted_study.exclusions.exclude(recording.header.id, reason="Pilot")
    panel = open_panel(scripted_study.path)
    view = show(panel, "Search outcome")
    view.tabs.setCurrentIndex(1)
    settle(panel)
    assert "No search outcome" in words(view)
