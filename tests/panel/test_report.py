import shutil
import threading
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QFileDialog

from analysis.protocol import reproduce
from lelantus.ui.background import ProgressDialog
from tests.outcome.studies import Report
from tests.outcome.test_reproduce import SMALL
from tests.panel.driving import answer, choose, click, pick, settle, show, words
from tests.ui.driving import wait_until

TITLE = "Report and exports"


@pytest.fixture
def opened(monkeypatch):
    """The files that were handed to the desktop."""
    paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: paths.append(Path(url.toLocalFile())))
    return paths


@pytest.fixture
def out(tmp_path, monkeypatch):
    """The folder that the researcher chooses."""
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    return tmp_path / "out"


def test_the_report_opens_and_its_methods_can_be_copied(analysed, opened):
    view = show(analysed, TITLE)
    wait_until(lambda: not view.chart.image.isNull())
    assert "for your lab to fill in" in words(view)
    click(analysed, "Copy")
    click(analysed, "Open the report")
    assert opened == [analysed.state.path / "results" / "report.html"]
    report, copied = Report(opened[0]), QApplication.clipboard().text()
    assert "[lab to fill in: lighting]" in copied
    assert all(paragraph in report.text for paragraph in copied.split("\n\n"))
    assert len(report.drawings) == view.figures.count()


def test_exports_and_figures_follow_the_filters(analysed, out):
    view = show(analysed, TITLE)
    choose(analysed, "participants", "P01")
    view.export_buttons["csv"].click()
    settle(analysed)
    assert set(pd.read_csv(out / "missed_shots.csv")["participant"]) == {"P01"}
    assert "withdrawal does not reach" in words(view)
    click(analysed, "Save all…")
    assert len(list(out.glob("*.svg"))) == len(list(out.glob("*.png"))) == view.figures.count()


def test_exporting_annotations_first_analyses_everyone_and_the_views_know_it(
    open_panel, scripted_study, out, unscored
):
    shutil.rmtree(scripted_study.path / "results" / "analyses")
    panel = open_panel(scripted_study.path)
    choose(panel, "topics", "cats")
    show(panel, TITLE).export_buttons["annotations"].click()
    settle(panel)
    assert set(pd.read_csv(out / "annotations.csv")["topic"]) == {"cats"}
    assert panel.state.findings
    choose(panel, "topics", None)
    assert show(panel, "Annotations").topics.count() == 4


def test_a_report_that_a_withdrawal_deleted_is_no_longer_offered(analysed, opened):
    view = show(analysed, TITLE)
    click(analysed, "Open the report")
    assert "Saved the report" in words(view)
    pick(show(analysed, "Overview").people, 0)
    answer("Delete for good")
    click(analysed, "Withdraw…")
    assert "Saved the report" not in words(show(analysed, TITLE))


def test_the_protocol_runs_from_the_view(analysed, out, opened, monkeypatch):
    monkeypatch.setattr("lelantus.results.reproduce.reproduce", partial(reproduce, **SMALL))
    show(analysed, TITLE).seed.setValue(7)
    click(analysed, "Reproduce…")
    assert opened == [out / "protocol.html"]
    assert "seed 7" in Report(opened[0]).text


def test_the_protocol_can_be_cancelled(analysed, out, opened, monkeypatch):
    cancelled = threading.Event()

    def held(*tables, **options):
        cancelled.wait(60)
        return reproduce(*tables, **options, **SMALL)

    monkeypatch.setattr("lelantus.results.reproduce.reproduce", held)
    show(analysed, TITLE).reproduce_button.click()
    wait_until(lambda: isinstance(QApplication.activeModalWidget(), ProgressDialog))
    QApplication.activeModalWidget().reject()
    cancelled.set()
    settle(analysed)
    assert not opened
    assert not list(out.glob("*"))
