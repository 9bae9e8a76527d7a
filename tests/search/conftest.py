import shutil

import pytest

from lelantus.collection import Collection
from lelantus.collection.models import siglip
from tests.search import newsroom


@pytest.fixture(scope="session")
def _newsroom(tmp_path_factory):
    return newsroom.add(tmp_path_factory.mktemp("newsroom") / "collection", newsroom.VIDEOS)


@pytest.fixture
def room(_newsroom, tmp_path, monkeypatch):
    """The synthetic collection, with its stand-in for the model. `room.at("news", 2)` is a shot's id."""
    monkeypatch.setattr(siglip, "encoder", lambda name: newsroom.StandInEncoder())
    with Collection(shutil.copytree(_newsroom, tmp_path / "collection")) as collection:
        collection.at = lambda video, index: collection.resolve(video)[index]
        yield collection
