import pytest

from analysis.resources import MissingResource
from lelantus.collection.analysers import analyser


@pytest.fixture(scope="session")
def need_models(need):
    """need_models("objects") makes sure of an analyser's packages and models."""

    def check(*names):
        for step in map(analyser, names):
            need(not step.missing(), step.missing())
            try:
                for model in step.models:
                    if not model.optional:
                        model.folder()
            except MissingResource as missing:
                need(False, str(missing))

    return check


@pytest.fixture(scope="session")
def coco_photos(public_data):
    numbers = {"zebra": (34, 154), "pizza": (194, 450), "refrigerator": (802,)}
    folder = public_data("coco") / "images"
    return {folder / f"{number:012}.jpg": label for label in numbers for number in numbers[label]}
