import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lelantus.collection import publishing
from lelantus.results import open_results
from tests.panel.driving import answer, choose, click, settle, show, words
from tests.results import scripted
from tests.ui.driving import wait_until


@pytest.fixture
def view(analysed, unscored):
    return analysed.current_view


def choose_item(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())


def slide(panel, percent):
    view = panel.current_view
    view.precision.slider.setValue(percent)
    wait_until(lambda: view.sheet.precision == percent / 100)
    settle(panel)
    return int(view.precision.count.value.text())


def test_it_offers_to_analyse_and_then_scores_against_the_true_labels(panel):
    view = show(panel, "Annotations")
    click(panel, "Analyse")
    with open_results(panel.state.path) as results:
        table, truth = results.latest_analysis().annotations, results.truth
    chosen = table[table["chosen"]]
    relevant = set(truth.loc[truth["relevant"], ["topic", "shot"]].itertuples(index=False, name=None))
    right = [pair in relevant for pair in zip(chosen["topic"], chosen["shot"], strict=True)]
    assert view.precision.right.value.text() == f"{sum(right) / len(right):.0%}"
    assert view.topics.count() == 4
    view.topics.setCurrentRow(2)
    shots = chosen.loc[chosen["group"] == view.topics.group, "shot"].tolist()
    assert [card.shot for card in view.gallery.cards] == shots
    assert "Baseline: a dwell threshold" in view.scores.held_out.texts("Model")

    assert slide(panel, 20) > slide(panel, 99)
    view.precision.automatic.click()
    settle(panel)
    assert view.precision.count.value.text() == str(len(chosen))

    said = answer("Cancel")
    click(panel, "Publish to the collection…")
    assert "simulated" in said[0] and not view.published.text()


def test_verdicts_by_keyboard_show_at_once_and_outlive_a_new_analysis(analysed, view, scripted_study):
    choose_item(view.shown, "All candidates")
    for key in (Qt.Key_R, Qt.Key_A, Qt.Key_A, Qt.Key_Left, Qt.Key_U):
        QTest.keyClick(view.gallery, key)
    assert [card.tone for card in view.gallery.cards[:3]] == ["bad", "good", ""]
    settle(analysed)
    assert view.gallery.current == 2
    verdicts = {card.shot: card.tone for card in view.gallery.cards if card.tone}
    assert list(verdicts.values()) == ["bad", "good"]
    scripted.take_part(scripted_study, "P04", query="=1+1 <b>x</b>")
    analysed.state.reload()
    settle(analysed)
    click(analysed, "Analyse again")
    assert {card.shot: card.tone for card in view.gallery.cards if card.tone} == verdicts
    assert any(query.startswith("=1+1 <b>x</b>") for query in view.evidence.moments.texts("Query"))


def test_the_buttons_give_a_verdict_and_take_it_back(analysed, view):
    before = int(view.precision.count.value.text())
    click(analysed, "Reject")
    assert int(view.precision.count.value.text()) == before - 1
    view.gallery.go_to(0)
    assert view.gallery.cards[0].faded and view.evidence.reject.isChecked()
    click(analysed, "Reject")
    assert int(view.precision.count.value.text()) == before


def test_the_filters_narrow_the_evidence_and_the_moment_that_it_opens(analysed, view):
    choose(analysed, "participants", "P02")
    assert set(view.evidence.moments.texts("Who")) == {"P02"}
    click(analysed, "Watch this moment")
    assert analysed.current_view.replay.participant == "P02"


def test_evidence_leads_to_that_moment_of_the_replay(analysed, view):
    moments, shot = [], view.gallery.cards[0].shot
    analysed.state.moment_requested.connect(lambda *moment: moments.append(moment))
    assert set(view.evidence.moments.texts("Who")) == {"P01", "P02", "P03"}
    click(analysed, "Watch this moment")
    assert type(analysed.current_view).__name__ == "ReplayView"
    ((recording_id, t_ms),) = moments
    with open_results(analysed.state.path) as results:
        looks = results.looks
    looks = looks[(looks["recording"] == recording_id) & (looks["shot"] == shot)]
    assert (looks["onset_ms"] - t_ms).between(0, 501).any()


def test_a_renamed_topic_is_published_and_taken_back(analysed, view, scripted_study):
    answer("Rename", "=1+1 <b>x</b>")
    view.rename.click()
    settle(analysed)
    assert "=1+1 <b>x</b>" in words(view) and "&lt;b&gt;" in view.topics.currentItem().toolTip()
    answer("Publish")
    click(analysed, "Publish to the collection…")
    assert view.published.text() == f"{view.precision.count.value.text()} annotations published"
    assert publishing.published(scripted_study.collection_path)
    click(analysed, "Take back")
    assert not publishing.published(scripted_study.collection_path) and not view.published.text()


def test_annotations_can_be_grouped_by_discovered_topic(analysed, view):
    choose_item(view.grouping, "Discovered topics")
    settle(analysed)
    assert view.topics.group.startswith("cluster:") and view.gallery.cards


def test_without_true_labels_precision_is_called_an_estimate(open_panel, scripted_study, unscored):
    lines = scripted_study.file.read_text().splitlines()
    scripted_study.file.write_text("\n".join(line for line in lines if not line.startswith("qrels")))
    panel = open_panel(scripted_study.path)
    click(panel, "Analyse again")
    assert "estimated, with no true labels" in words(panel) and "right" not in words(panel).lower()
