import json
import sys
from functools import partial

import pandas as pd
import pytest

from analysis.protocol import reproduce
from lelantus.progress import Cancelled
from lelantus.results import open_results
from lelantus.results.reproduce import TABLES, reproduce_protocol
from tests.outcome.studies import Report, beside
from tests.results import scripted

SMALL = {"max_splits": 1, "tree_counts": (3, 6), "cluster_counts": (4,), "jobs": 1, "download": False}


def test_the_command_writes_every_table_and_plot(scripted_study, lelantus, tmp_path, monkeypatch):
    monkeypatch.setattr("lelantus.results.reproduce.reproduce", partial(reproduce, **SMALL))
    out = tmp_path / "out"
    run = lelantus("study", "reproduce", scripted_study.path, "--out", out, "--seed", 3)
    assert "Gaze forest" in run.out
    assert set(pd.read_csv(out / "clustering.csv")["method"]) == {"kmeans", "forest", "gaze-forest", "auto"}
    assert set(pd.read_csv(out / "annotation.csv")["case"]) == {1, 2, 3}
    described = set(pd.read_csv(out / "protocol_dictionary.csv")["column"])
    assert all(set(pd.read_csv(out / f"{name}.csv")) <= described for name in TABLES)
    report = Report(out / "protocol.html")
    assert len(report.drawings) == len(list(out.glob("*.svg"))) == len(list(out.glob("*.png"))) == 8
    assert "seed 3" in report.text
    assert "No number of topics" not in report.text
    assert {"K-means", "Plain forest", "Gaze forest", "Lelantus"} <= set(report.cells)


def test_one_participant_is_told_what_the_protocol_needs(scripted_study, lelantus, tmp_path):
    study = beside(scripted_study, topics=["cats", "dogs"])
    assert "no trial" in lelantus("study", "reproduce", study.path, "--out", tmp_path / "out").err
    scripted.take_part(study, "P01")
    run = lelantus("study", "reproduce", study.path, "--out", tmp_path / "out")
    assert run.code == 0
    assert "at least two participants" in run.out
    run = lelantus("study", "reproduce", study.path, "--out", tmp_path / "out", "--json")
    assert json.loads(run.out).items() >= {"seed": 0, "data_kind": "real", "annotation": []}.items()
    assert "at least two participants" in Report(tmp_path / "out" / "protocol.html").text


def test_the_command_passes_on_its_scheduler(scripted_study, lelantus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "analysis.parallel.cluster", None)
    run = lelantus("study", "reproduce", scripted_study.path, "--out", tmp_path / "out", "--scheduler", "")
    assert (run.code, "needs Dask" in run.err, list((tmp_path / "out").iterdir())) == (1, True, [])


def test_cancelling_writes_nothing_and_other_files_are_never_replaced(scripted_study, lelantus, tmp_path):
    def cancel(fraction, message):
        raise Cancelled

    with open_results(scripted_study.path) as results, pytest.raises(Cancelled):
        reproduce_protocol(results, tmp_path / "out", progress=cancel)
    assert not list((tmp_path / "out").iterdir())
    (tmp_path / "out" / "splits.csv").write_text("mine")
    run = lelantus("study", "reproduce", scripted_study.path, "--out", tmp_path / "out")
    assert run.code != 0
    assert "splits.csv exists" in run.err
    assert (tmp_path / "out" / "splits.csv").read_text() == "mine"
