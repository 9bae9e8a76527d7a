"""`lelantus analyse`."""

import json

import pytest

from analysis.topics import METHODS
from lelantus.cli.commands.analyse import Kind, Method
from lelantus.cli.commands.export import Format
from lelantus.results.exports import FORMATS
from lelantus.results.selection import KINDS


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def test_the_commands_offer_every_choice():
    offered = [tuple(choice.value for choice in choices) for choices in (Method, Kind, Format)]
    assert offered == [METHODS, KINDS, tuple(FORMATS)]


def test_simulated_searchers_give_annotations_that_beat_chance(simulated_study, lelantus):
    outcome = lelantus("analyse", simulated_study, "--json")
    record = json.loads(outcome.out)
    assert (record["data_kind"], record["participants"], len(record["topics"])) == ("simulated", 4, 4)
    assert record["annotations"] == sum(len(topic["annotations"]) for topic in record["topics"])
    assert record["precision"] > 2 * max(row["chance"] for row in record["evaluation"])
    assert {"dwell threshold", "clicks only"} < {row["model"] for row in record["evaluation"]}
    assert record["discovered_topics"] and "simulated" in record["notes"][0]


def test_the_table_names_topics_problems_and_baselines(scripted_study, lelantus):
    damaged = scripted_study.recordings_path / "P09_0123456789ab.sqlite"
    damaged.write_bytes(b"junk")
    outcome = lelantus("analyse", scripted_study.path, "--clusters", 4)
    assert outcome.code == 0 and damaged.name in outcome.err
    for text in ("Real data: 3 participants, 12 trials", "boats", "NMI 1.00", "dwell threshold"):
        assert text in outcome.out


def test_a_saved_model_is_applied_elsewhere(scripted_study, lelantus, tmp_path):
    model, other = tmp_path / "model.json", tmp_path / "thesis.txt"
    other.write_text("mine")
    assert "no interest model" in lelantus("analyse", scripted_study.path, "--save-model", other).err
    assert lelantus("analyse", scripted_study.path, "--clusters", 4, "--save-model", model).code == 0
    one, again = scripted_study.recordings()[0].path, tmp_path / "again.json"
    assert json.loads(lelantus("analyse", one, "--model", model, "--save-model", again, "--json").out)[
        "topics"
    ]
    assert again.read_text() == model.read_text()
    assert "not a saved interest model" in lelantus("analyse", one, "--model", other).err
    assert other.read_text() == "mine"


def test_a_wrong_path_gets_one_line(scripted_study, lelantus):
    for path in (scripted_study.collection_path, scripted_study.path.with_name("labels.csv")):
        outcome = lelantus("analyse", path)
        assert (outcome.code, outcome.err.count("\n")) == (1, 1) and path.name in outcome.err
