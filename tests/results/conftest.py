import shutil

import pytest

from lelantus.results import open_results
from lelantus.study import Study
from tests.results import scripted
from tests.study.making import make_study


@pytest.fixture(scope="session")
def _scripted_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripted")
    collection = scripted.make_collection(folder)
    labels = [f"{animal} {number:02}.jpg,{animal}" for animal in scripted.ANIMALS for number in range(10)]
    (folder / "labels.csv").write_text("\n".join(["image,label", *labels]))
    study = make_study(
        folder / "study",
        collection,
        detector=scripted.DETECTOR,
        qrels=folder / "labels.csv",
        topics=[{"id": animal, "text": f"Find {animal}"} for animal in scripted.ANIMALS],
        conditions=[{"name": "plain"}, {"name": "large", "features": {"tile_px": 300}}],
        questionnaires={"after_topic": [{"id": "ease", "text": "How easy was it?"}]},
    )
    for code in ("P01", "P02", "P03"):
        scripted.take_part(study, code)
    with open_results(study.path) as results:
        results.analyse(n_clusters=4, download=False)
    return folder


@pytest.fixture(scope="session")
def animal_collection(_scripted_template):
    """Do not change it."""
    return _scripted_template / "collection"


@pytest.fixture
def scripted_study(_scripted_template, tmp_path):
    """This test's own copy of an analysed study: three scripted participants, marked real, on four topics."""
    return Study(shutil.copytree(_scripted_template, tmp_path / "scripted") / "study")
