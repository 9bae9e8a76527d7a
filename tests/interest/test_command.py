import json

import pytest

from tests.results import scripted
from tests.results.conftest import _scripted_template, scripted_study  # noqa: F401
from tests.topics.conftest import bare_machine  # noqa: F401

pytestmark = pytest.mark.usefixtures("bare_machine")


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    def unreachable(*arguments, **named):
        raise OSError("offline")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("analysis.resources.urlopen", unreachable)


def test_the_summary_fits_a_screen_and_names_shots_by_their_files(scripted_study, lelantus):  # noqa: F811
    outcome = lelantus("analyse", scripted_study.recordings()[0].path, "--method", "KMeans")
    lines = outcome.out.splitlines()
    assert outcome.code == 0 and len(lines) < 30 and "Annotations, by the paper's SVM" in lines
    assert "boats" in outcome.out and ".jpg (" in outcome.out and "one participant" in outcome.out


def test_the_papers_methods_take_the_studys_count(scripted_study, lelantus):  # noqa: F811
    outcome = lelantus("analyse", scripted_study.recordings()[0].path, "--method", "gaze-forest", "--json")
    record = json.loads(outcome.out)
    assert len(record["discovered_topics"]) == 4 and "study's number of topics" in " ".join(record["notes"])


@pytest.mark.parametrize(
    ("gaze", "submits", "note"), [(True, False, "Nothing was submitted"), (False, True, "There is no gaze")]
)
def test_free_search_gets_what_can_be_computed(scripted_study, lelantus, tmp_path, gaze, submits, note):  # noqa: F811
    path = tmp_path / "free.sqlite"
    with scripted.recording(path, scripted_study.collection_path) as script:
        script.begin()
        for query in ("boats", "boat"):
            script.do("search", "text", query)
            if gaze:
                script.look(1, 900)
                script.look(2, 150)
            if submits:
                script.do("submit", script.desk.results.tiles[len(query) % 2].shot)
            script.away()
        script.end()
    outcome = lelantus("analyse", path)
    assert outcome.code == 0 and note in outcome.out and "boat" in outcome.out
