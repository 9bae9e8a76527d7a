import itertools

import pytest
from PIL import Image

from lelantus.collection import Collection
from lelantus.collection.ingest import ingest


@pytest.fixture(scope="session")
def tiny_collection(tmp_path_factory):
    """Each keyframe is one flat colour, so that a grab of the window says which shot is where."""
    folder = tmp_path_factory.mktemp("flat")
    sizes = itertools.cycle([(160, 90), (160, 90), (120, 90), (60, 90)])
    for index, colour in enumerate(itertools.product((20, 90, 160, 230), (20, 90, 160, 230), (50, 130, 200))):
        Image.new("RGB", next(sizes), colour).save(folder / f"{index:02}.png")
    ingest(sorted(folder.glob("*.png")), folder / "collection")
    with Collection(folder / "collection") as collection:
        yield collection
