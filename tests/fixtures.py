"""Generated material that tests of every layer share, built once for a whole run."""

import os
import pickle
import shutil
import sys

import pytest
from filelock import FileLock


@pytest.fixture(scope="session")
def _demo_folder(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "demo"
    with FileLock(f"{folder}.lock"):
        if not (folder / "truth.pickle").exists():
            from lelantus.collection.ingest import ingest
            from lelantus.demo.footage import generate_footage

            true_shots = generate_footage(folder / "videos", video_count=4)
            ingest([folder / "videos"], folder / "collection")
            (folder / "truth.pickle").write_bytes(pickle.dumps(true_shots))
    return folder


@pytest.fixture(scope="session")
def demo_truth(_demo_folder):
    """The TrueShots of demo_collection."""
    return pickle.loads((_demo_folder / "truth.pickle").read_bytes())


@pytest.fixture(scope="session")
def demo_collection(_demo_folder):
    """The path of a collection of four drawn videos. Do not change it."""
    return _demo_folder / "collection"


@pytest.fixture(scope="session")
def _simulated_template(_demo_folder, demo_collection, demo_truth):
    with FileLock(f"{_demo_folder}.lock"):
        if not (_demo_folder / "study").exists():
            from lelantus.demo.build import create_study
            from lelantus.study.simulate import simulate

            simulate(create_study(_demo_folder / "study", demo_collection, demo_truth), 4)
    return _demo_folder


@pytest.fixture
def simulated_study(_simulated_template, tmp_path):
    """The path of this test's own copy of a study: four simulated participants, four topics, qrels."""
    for name in ("collection", "study"):
        shutil.copytree(_simulated_template / name, tmp_path / "simulated" / name)
    return tmp_path / "simulated" / "study"


@pytest.fixture(autouse=True)
def _own_preferences(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path_factory.getbasetemp() / "config"))


@pytest.fixture(autouse=True)
def _no_message_left_open():
    """A message box outlives its hidden window, and the next test would take it for its own."""
    yield
    if widgets := sys.modules.get("PySide6.QtWidgets"):
        for widget in widgets.QApplication.topLevelWidgets():
            if isinstance(widget, widgets.QMessageBox):
                widget.close()
