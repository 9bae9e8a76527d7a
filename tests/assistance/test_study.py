"""Simulated studies of the synthetic farm, from the command line to the panel."""

import json

import pytest

from analysis.resources import MissingResource
from lelantus.collection.models import siglip
from lelantus.results import open_results
from lelantus.study.creating import new_study
from lelantus.ui.panel import PanelWindow
from tests.panel.driving import settle, show, words


@pytest.fixture
def make_study(farm, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    def make(label, **features):
        labels = tmp_path / "labels.csv"
        rows = [f"horse{number:02}.mp4,{label}" for number in range(25)]
        labels.write_text("\n".join(["image,label", *rows]))
        settings = {"conditions": [{"name": "only", "features": features}], "time_per_topic_s": 40}
        settings["tracker"] = {"name": "mouse"}
        return new_study(tmp_path / "study", farm.path, labels=labels, chosen_labels=[label], **settings)[
            0
        ].path

    return make


def test_simulated_searchers_use_the_strip_in_a_condition_with_assistance(lelantus, make_study):
    study = make_study("animal", gaze_rerank=True, gaze_strip=True)
    assert lelantus("study", "simulate", study, "--participants", 1).code == 0
    with open_results(study) as results:
        assert {"rerank", "suggest"} <= set(results.actions["kind"])
        assert results.looks.query("role == 'suggestion'")["counted"].value_counts().index.tolist() == [False]
        shown = results.looks.query("role == 'result'").merge(results.rankings, on=["query_number", "rank"])
        assert len(shown) > 20 and (shown["shot_x"] == shown["shot_y"]).all()


def test_where_words_find_nothing_they_browse_and_say_so(lelantus, make_study):
    study = make_study("stallion", embeddings=False)
    outcome = lelantus("study", "simulate", study, "--participants", 1)
    assert outcome.code == 0 and "stallion" in outcome.err and "browsed" in outcome.err
    with open_results(study) as results:
        assert len(results.submissions) > 0


def test_content_is_weighed_and_shown_and_a_damaged_analysis_says_so(
    lelantus, make_study, qtbot, monkeypatch
):
    study = make_study("horse")
    lelantus("study", "simulate", study, "--participants", 2)
    with open_results(study) as results:
        table = results.analyse(download=False).annotations
        assert (table["content_evidence"] > 0).equals(table["relevant"].astype(bool))
        assert table["query_likeness"].notna().all()
        with monkeypatch.context() as patch:
            patch.setattr(siglip, "encoder", no_model)
            findings = results.analyse(download=False)
        assert findings.annotations["query_likeness"].isna().all()
        assert findings.annotations["shot_likeness"].notna().all()
        assert any("not with the queries" in note for note in findings.notes)

    def panel_text():
        window = PanelWindow(study)
        qtbot.addWidget(window)
        window.show()
        settle(window)
        text = words(show(window, "Annotations"))
        window.close()
        return text

    assert "Its content confirms it" in panel_text()
    for file in (study / "results" / "analyses").glob("*/analysis.npz"):
        file.write_bytes(file.read_bytes()[:2000])
    text = panel_text()
    assert "missing or damaged" in text and "Not analysed yet" not in text

    latest = study / "results" / "analyses" / "latest-simulated.json"
    for content, reason in (
        (json.dumps(json.loads(latest.read_text()) | {"version": 0}), "Another version"),
        ("{", "damaged"),
    ):
        latest.write_text(content)
        with open_results(study) as results:
            assert results.latest_analysis() is None and reason in results.analysis_problem


def no_model(name):
    raise MissingResource("The model is not on this machine.")
