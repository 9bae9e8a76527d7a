import pytest

from lelantus.collection import Collection
from lelantus.collection.writer import Writer
from lelantus.ui.application import application
from tests.run.lab import Lab
from tests.sources.gazepoint_server import GazepointServer
from tests.study.making import make_collection


@pytest.fixture(scope="session")
def small_collection(tmp_path_factory):
    """With some text, for lack of which the set-up would warn."""
    path = make_collection(tmp_path_factory.mktemp("run"))
    with Collection(path) as collection, Writer(path) as writer:
        writer.set_screen_text(collection.videos()[0][0], "added", [["Speckles"]])
    return path


@pytest.fixture
def lab(qtbot, tmp_path, small_collection, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    application()
    with GazepointServer() as server:
        lab = Lab(tmp_path, small_collection, server)
        yield lab
        lab.close()
