import pytest

from lelantus.collection import Collection
from lelantus.collection.models import siglip
from tests.search import newsroom
from tests.ui.conftest import _styled  # noqa: F401

KINDS = ("horse", "cow", "goat", "duck", "hen", "pig")


@pytest.fixture(scope="session")
def farm_path(tmp_path_factory):
    """Synthetic. Each kind has a picture and an embedding of its own, and "1984" finds every shot alike."""
    videos = {
        f"{kind}{number:02}": [newsroom.Take(f"{kind} {kind}", "an animal in 1984", set=10 + place)]
        for number in range(25)
        for place, kind in enumerate(KINDS)
    }
    return newsroom.add(tmp_path_factory.mktemp("farm") / "collection", videos)


@pytest.fixture
def farm(farm_path, monkeypatch):
    """`farm.kind[shot]` is what a shot shows."""
    monkeypatch.setattr(siglip, "encoder", lambda name: newsroom.StandInEncoder())
    with Collection(farm_path) as collection:
        collection.kind = {shot.id: shot.video.stem[:-2] for shot in collection.all_shots()}
        yield collection
