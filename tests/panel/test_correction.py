from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lelantus.results import Correction, open_results
from tests.panel.driving import click, show, words


def type_into(editor, text):
    editor.selectAll()
    QTest.keyClicks(editor, text)


def figures(view, title="Now"):
    return dict(zip(view.effect.texts("What the settings give"), view.effect.texts(title), strict=True))


def test_a_correction_derives_everything_again_and_leaves_the_record(analysed, scripted_study):
    raw = {each.path: each.path.read_bytes() for each in scripted_study.recordings()}
    view = show(analysed, "Correction")
    assert figures(view)["Looks that count"] == "144"
    type_into(view.looks.editors["min_fixation_ms"], "400")
    assert view.status.text() == "Not applied yet."
    click(analysed, "Apply")
    assert figures(view)["Looks that count"] == "72"
    assert figures(view, "Before the last change")["Looks that count"] == "144"
    assert "have changed since this analysis" in words(show(analysed, "Annotations"))
    show(analysed, "Correction")
    click(analysed, "Remove the correction")
    assert figures(view)["Looks that count"] == "144"
    assert view.looks.editors["min_fixation_ms"].text() == "100"
    assert raw == {path: path.read_bytes() for path in raw}


def test_the_detector_and_the_drift_offsets_are_kept_with_the_study(analysed, scripted_study):
    view = show(analysed, "Correction")
    before = view.chart.now.sum()
    assert view.drift.texts("Participant") == ["P01", "P02", "P03"]
    view.own.click()
    view.offsets.editors["apply_drift"].click()
    method = view.detector.editors["method"]
    QTest.keyClick(method, Qt.Key_Home)
    QTest.keyClick(method, Qt.Key_End)
    assert view.detector.editors["dispersion_deg"].isVisible()
    assert not view.detector.editors["velocity_deg_s"].isVisible()
    type_into(view.detector.editors["min_duration_ms"], "500")
    click(analysed, "Apply")
    assert 0 < view.chart.now.sum() < before
    with open_results(scripted_study.path) as results:
        kept = results.correction
    assert (kept.apply_drift, kept.detector.method, kept.detector.min_duration_ms) == (True, "idt", 500)


def test_a_mistake_is_named_and_cannot_be_applied(analysed):
    view = show(analysed, "Correction")
    type_into(view.looks.editors["min_fixation_ms"], "=1+1")
    assert "Shortest look that counts" in view.status.text()
    assert not view.apply.isEnabled() and analysed.state.results.correction == Correction()
