import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from tests.outcome.studies import beside
from tests.panel.driving import choose, click, settle, show, words
from tests.results import scripted
from tests.ui.driving import wait_until


@pytest.fixture
def study(scripted_study):
    study = beside(scripted_study, topics=[{"id": "cats", "text": "<b>Find</b> cats"}, "dogs"])
    for code in ("P01", "P02"):
        scripted.take_part(study, code)
    return study


def saved(study):
    return {line.split()[2]: int(line.split()[3]) for line in study.judged_path.read_text().splitlines()}


def test_keys_judge_move_on_and_take_back(open_panel, study):
    panel = open_panel(study.path)
    view = show(panel, "Judging")
    pool = [card.shot for card in view.gallery.cards]
    assert "<b>Find</b> cats" in words(view)
    wait_until(lambda: view.picture.thumbnail is not None)
    QTest.keyClicks(view.gallery, "rnrr")
    settle(panel)
    assert saved(study) == dict(zip(pool, [1, 0, 1, 1], strict=False))
    assert (view.shot, view.count.text()) == (pool[4], f"4 of {len(pool)} judged, 3 relevant")
    panel.activateWindow()
    wait_until(panel.isActiveWindow)
    QTest.keyClick(view.gallery, Qt.Key_Z, Qt.ControlModifier)
    assert view.shot == pool[3]
    view.gallery.go_to(0)
    QTest.keyClick(view.gallery, Qt.Key_Backspace)
    view.gallery.go_to(1)
    QTest.keyClicks(view.gallery, "r")
    view.undo_button.click()
    settle(panel)
    assert saved(study) == {pool[1]: 0, pool[2]: 1}
    assert view.verdict.text() == "Not relevant"


def test_the_pool_is_blind_whatever_the_filters(open_panel, study):
    panel = open_panel(study.path)
    view = show(panel, "Judging")
    cards = list(view.gallery.cards)
    choose(panel, "participants", "P02")
    assert list(view.gallery.cards) == cards
    assert not any(name in words(view) + str(cards) for name in ("P01", "P02", "standard"))
    choose(panel, "topics", "dogs")
    assert (view.topics.count(), view.question.text()) == (1, "Find dogs")


def test_a_judged_pool_gives_qrels_and_scores(open_panel, study, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "my.qrels"), ""))
    panel = open_panel(study.path)
    outcome = show(panel, "Search outcome")
    outcome.tabs.setCurrentIndex(1)
    settle(panel)
    assert "No shot has been judged" in words(outcome)
    assert not outcome.gallery.cards
    click(panel, "Judge shots")
    view = panel.current_view
    view.pool_depth.setValue(0)
    settle(panel)
    QTest.keyClicks(view.gallery, "rr")
    click(panel, "Next topic")
    assert view.topic == "dogs"
    click(panel, "Save qrels…")
    assert [line.split()[::3] for line in (tmp_path / "my.qrels").read_text().splitlines()] == [
        ["cats", "1"]
    ] * 2
    outcome = show(panel, "Search outcome")
    assert outcome.summary.texts("Mean") == ["1.00", "–"]
    assert "without scores: dogs" in words(outcome)


def test_a_shot_can_be_played_before_it_is_judged(analysed):
    view = show(analysed, "Judging")
    wait_until(lambda: view.picture.thumbnail is not None)
    assert view.verdict.text().endswith("by the study’s file")
    QTest.keyClicks(view.gallery, "p")
    assert (view.player.shot.id, view.picture.isVisible()) == (view.shot, False)
    QTest.keyClick(view.player, Qt.Key_Escape)
    assert (view.player.isVisible(), view.picture.isVisible()) == (False, True)
