import pytest

from analysis import resources
from analysis.words.gloss import load_gloss_vectors
from analysis.words.sentences import load_sentence_encoder


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def own_cache(shared_cache, monkeypatch):
    monkeypatch.setenv("LELANTUS_CACHE", str(shared_cache))
    monkeypatch.delenv("LELANTUS_MODELS", raising=False)


@pytest.fixture
def gloss(public_data):
    public_data("nltk_data")
    return load_gloss_vectors(download=False)


@pytest.fixture
def sentence_model(need):
    try:
        return load_sentence_encoder()
    except resources.MissingResource as missing:
        need(False, str(missing))


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """No model, no WordNet and an empty cache."""
    monkeypatch.setenv("LELANTUS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("nltk.data.path", [])
