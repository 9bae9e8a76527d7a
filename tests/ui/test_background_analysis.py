"""Analysers at work behind the search window. A taught concept needs no model, so that one really runs."""

from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QLabel

from lelantus.collection import Collection
from lelantus.collection.analysers import analyser, status
from lelantus.collection.analysers.base import EXTRA_FIX
from lelantus.collection.ingest import ingest
from lelantus.collection.understanding import CRASHED
from lelantus.collection.writer import Writer
from lelantus.search.concepts import teach
from lelantus.ui.search.analysis_bar import AnalysisDialog
from lelantus.ui.search.window import NOTHING_YET, SearchWindow
from tests.study.making import make_collection, make_pictures
from tests.ui.driving import click, search, wait, wait_until


@pytest.fixture
def collection(tmp_path):
    return make_collection(tmp_path)


@pytest.fixture
def behind(collection, tmp_path):
    """The collection has pictures that a taught concept has not scored yet."""
    ingest([make_pictures(tmp_path / "more", [f"{n}.jpg" for n in range(12)], seed=1)], collection)
    with Collection(collection) as opened:
        teach(collection, "speckle", opened.shot_ids()[:4])
    ingest([make_pictures(tmp_path / "later", ["x.jpg", "y.jpg"], seed=2)], collection)


def shots_left(window):
    return sum(each.total - each.done for each in status(window.collection) if each.name == "concepts")


@pytest.fixture
def open_window(qtbot, collection, tmp_path, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path / "config"))

    def open(analysers):
        monkeypatch.setenv("LELANTUS_ANALYSERS", analysers)
        window = SearchWindow(collection)
        qtbot.addWidget(window)
        window.show()
        return window

    return open


def test_without_the_extra_the_window_says_what_would_be_gained_and_how(open_window, monkeypatch):
    embedding = analyser("embedding")
    monkeypatch.setattr(embedding, "packages", ("a_package_that_is_not_installed",))
    window = open_window("embedding")
    wait_until(window.analysis.isVisible)
    assert window.analysis.text.text() == f"{embedding.gain} {EXTRA_FIX}" and not window.analysis.work
    window.analysis.details.click()
    wait_until(lambda: window.findChild(AnalysisDialog))
    assert EXTRA_FIX in [each.text() for each in window.findChild(AnalysisDialog).findChildren(QLabel)]
    window.analysis.close_button.click()
    assert not window.analysis.isVisible()


def test_analysis_runs_behind_the_search_but_never_during_a_recording(behind, open_window, tmp_path):
    window = open_window("concepts")
    wait_until(lambda: window.analysis.work)
    process = window.analysis.work.process
    assert window.analysis.stop_button.isVisible() and shots_left(window) == 2
    window.record(tmp_path / "search.sqlite")
    process.wait(30)
    wait_until(lambda: window.page.session.log is window.recorder)
    wait(500)
    assert not window.analysis.work and not window.analysis.isVisible() and shots_left(window) == 2

    window.stop_recording()
    wait_until(lambda: window.analysis.work)
    click(window.page, 0)
    wait_until(lambda: not window.analysis.isVisible())
    assert shots_left(window) == 0


def test_stopping_is_remembered_and_a_crash_is_told(behind, open_window):
    window = open_window("concepts")
    wait_until(window.analysis.stop_button.isVisible)
    window.analysis.stop_button.click()
    window.close()

    bar = open_window("concepts").analysis
    wait_until(bar.start_button.isVisible)
    assert not bar.work
    bar.start_button.click()
    bar.work.process.kill()
    wait_until(lambda: CRASHED in bar.text.text() and bar.start_button.isVisible())


def test_a_query_made_too_early_says_so_and_gets_its_results_when_there_are_any(open_window, collection):
    window = open_window("none")
    page = window.page
    window.analysis.work = SimpleNamespace(message="Speech", fraction=0.1, problems=None, stop=lambda: None)
    window.analysis.start()
    search(page, "zebra")
    wait_until(lambda: page.results.note == NOTHING_YET)
    with Writer(collection) as writer:
        writer.set_screen_text(window.collection.videos()[0][0], "added", [["Zebra crossing"]])
    wait_until(lambda: page.session.view.shot_ids)
    assert page.heading.text() == "Results for “zebra”"
