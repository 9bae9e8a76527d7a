import json
import subprocess
import sys

import numpy as np
import pytest

from lelantus.collection import Collection
from lelantus.collection.concepts.spelling import key
from lelantus.collection.concepts.vocabulary import CONCEPTS
from lelantus.errors import UserError
from lelantus.search import concepts, filters
from tests.concepts.making import add_features, add_objects, add_pictures, meaning, passing

SHOWS = {
    "dog": ("dog", "an animal outdoors"),
    "bus": ("bus", "a vehicle", "a street"),
    "kitchen": ("a kitchen", "indoors"),
    "newsroom": ("a news anchor at a desk", "a television studio"),
    "field": ("a field", "a landscape"),
}
MOTION = {"field": {"zoom-in": 0.9, "moving-camera": 0.9}, "dog": {"zoom-in": 0.5, "moving-subject": 1}}


def build(path):
    add_features(add_pictures(path, SHOWS, MOTION), "embedding", [meaning(*each) for each in SHOWS.values()])
    return path


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    path = build(tmp_path_factory.mktemp("filters") / "collection")
    ends = SHOWS | {"field": SHOWS["bus"]}
    add_features(path, "end_embedding", [meaning(*each) for each in ends.values()])
    return path


@pytest.fixture
def own(tmp_path):
    return build(tmp_path / "collection")


def test_the_papers_concepts_and_cocos_objects_are_there(shared):
    with Collection(shared) as collection:
        names = concepts.names(collection, collection.snapshot())
    assert len(concepts.PAPER_CONCEPTS) == 14
    assert {*concepts.PAPER_CONCEPTS, "low angle", "high angle", "toothbrush"} <= set(names)


def test_no_spelling_stands_for_two_concepts():
    keys = [{key(name) for name in (each.name, *each.aliases)} for each in CONCEPTS.values()]
    assert sum(map(len, keys)) == len(set().union(*keys))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["outdoor"], "dog bus field"),
        (["  OUTDOORS "], "dog bus field"),
        (["Buses"], "bus"),
        (["puppies"], "dog"),
        (["not anchor", "indoors"], "kitchen"),
        (["-dog", "outside"], "bus field"),
        (["outdoor but no dogs"], "bus field"),
        (["zoom-in"], "field"),
        (["Zoom In"], "field"),
        (["relaxed zoom_in"], "field dog"),
        (["not relaxed zoom"], "bus kitchen newsroom"),
        (["motion"], "field dog"),
        (["Rule of thirds"], "bus newsroom"),
        (["man made objects", "outdoor"], "bus"),
        (["ends-on man-made object", "outdoor"], "bus field"),
        (["a zoom ends on a man-made object, outdoors"], "field"),
        (["outdoor, not ending on a bus"], "dog"),
        ([], " ".join(SHOWS)),
    ],
)
def test_filters_as_people_type_them(shared, typed, expected):
    assert passing(shared, *typed) == set(expected.split())


def test_every_offered_filter_reads_back_under_its_name_and_its_label(shared):
    with Collection(shared) as collection:
        snapshot = collection.snapshot()
        for each in filters.available(collection, snapshot):
            whole = filters.Filter(each.name, True, True, each.is_concept)
            parsed = filters.parse(collection, snapshot, [each.label, str(whole)])
            assert parsed == [filters.Filter(each.name), whole]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("outdor", "Did you mean outdoor"),
        ("not", "names nothing"),
        ("ends on zoom", "can end on a concept"),
        ("orange car", "no filter 'orange car'"),
        ("outdoor, not", "names nothing"),
    ],
)
def test_a_wrong_filter_is_explained(shared, typed, message):
    with pytest.raises(UserError, match=message):
        passing(shared, typed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hot dogs and a teddy bear", ["hot dog", "teddy bear"]),
        ("people with bikes outdoors", ["person", "bicycle", "outdoor"]),
        ("an orange bus without any people", ["bus"]),
        ("oranges in a bowl", ["orange", "bowl"]),
        ("training to build", []),
    ],
)
def test_the_concepts_that_a_query_names(shared, text, expected):
    with Collection(shared) as collection:
        assert concepts.matched(collection, collection.snapshot(), text) == expected


def test_scores_do_not_depend_on_the_rest_of_the_collection(own):
    with Collection(own) as collection:
        names = concepts.names(collection, collection.snapshot())
        before = concepts.table(collection, collection.snapshot(), names)
        add_pictures(own, [f"dog {n}" for n in range(9)])
        assert not concepts.scores(collection, collection.snapshot(), "dog", [9, 5]).any(), "not analysed yet"
        add_features(own, "embedding", [meaning("dog")] * 9)
        after = concepts.table(collection, collection.snapshot(), names, [4, 3, 2, 1, 0, 9])
    assert np.array_equal(after[4::-1], before) and after[5, names.index("dog")] > 0.9


def test_detectors_count_where_they_have_run(own):
    add_objects(own, ["dog", "cup"], [[0, 0], [0, 0], [0, 254]])
    add_features(own, "faces", [[0, 0, 0], [1, 0.85, 0.01]], "faces")
    assert passing(own, "cup") == {"kitchen"}
    assert passing(own, "face") == {"bus"}
    assert passing(own, "dog") == set()
    assert passing(own, "anchor") == {"newsroom"}


def test_without_models_motion_filters_work_and_concepts_say_what_they_need(tmp_path, lelantus):
    path = add_pictures(tmp_path / "collection", SHOWS, MOTION)
    assert passing(path, "static camera, motion") == {"dog"}
    with pytest.raises(UserError, match="needs the models"):
        passing(path, "outdoors")
    listed = lelantus("concepts", "list", path, "--json")
    assert {each["name"]: each["shots"] for each in json.loads(listed.out)}["zoom"] == 1
    assert "lelantus understand" in listed.err


def test_filtering_loads_no_model_and_no_heavy_library(shared):
    script = f"""
import sys
from lelantus.collection import Collection
from lelantus.search import filters
collection = Collection({str(shared)!r})
print(filters.apply(collection, collection.snapshot(), ["zoom ends on a bus"])[0].sum())
print(sorted({{"torch", "sklearn", "scipy", "pandas", "tokenizers"}} & set(sys.modules)))"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["1", "[]"]
