import pytest

from lelantus.ui.application import application
from tests.run.lab import Lab
from tests.sources.gazepoint_server import GazepointServer
from tests.study.making import make_collection


@pytest.fixture(scope="session")
def small_collection(tmp_path_factory):
    return make_collection(tmp_path_factory.mktemp("run"))


@pytest.fixture
def lab(qtbot, tmp_path, small_collection, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    application()
    with GazepointServer() as server:
        lab = Lab(tmp_path, small_collection, server)
        yield lab
        lab.close()
