import pytest

from tests.results.conftest import _scripted_template, scripted_study  # noqa: F401


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
