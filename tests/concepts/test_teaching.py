import json
import shutil

import numpy as np
import pytest

from lelantus.collection import Collection
from lelantus.collection.analysers import analyser, understand
from lelantus.collection.concepts import records
from lelantus.collection.media import Cue
from lelantus.collection.pack import pack
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Cancelled
from lelantus.search import concepts
from tests.concepts.making import add_features, add_pictures, meaning, passing

REDS = [f"red {n}" for n in range(12)]
OTHERS = [f"other {n}" for n in range(48)]
NAMES = REDS + OTHERS


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Every fourth picture's caption says that it is marked, though nothing in it does."""
    path = tmp_path_factory.mktemp("teaching") / "collection"
    return add_pictures(path, NAMES, captions=lambda name: "marked" if name in NAMES[::4] else "plain")


@pytest.fixture
def path(template, tmp_path):
    return shutil.copytree(template, tmp_path / "collection")


def ids(path, names):
    with Collection(path) as collection:
        return [collection.resolve(f"{name}.jpg")[0] for name in names]


def label_file(path, rows, name="labels.csv"):
    file = path.parent / name
    file.write_text("\n".join(["image,label", *(f"{picture}.jpg,{label}" for picture, label in rows)]))
    return file


def embed(path, names, model="google/siglip-base-patch16-224", name="embedding"):
    noise = np.random.default_rng(len(names)).normal(0, 0.002, (len(names), 768))
    rows = noise + [meaning("fire" if each.startswith("red") else "snow") for each in names]
    add_features(path, name, rows, model)


def test_three_examples_and_no_models_are_enough(path):
    summary = concepts.teach(path, "Red things", ids(path, REDS[:3]))
    found = passing(path, "red thing")
    assert found <= set(REDS) and len(found) >= 9
    assert passing(path, "not Red-Things, thirds") == set(NAMES[1::2]) - found
    assert "from 3 examples" in str(summary) and summary.passing == {"Red things": len(found)}
    with Collection(path) as collection:
        assert concepts.matched(collection, collection.snapshot(), "some red things") == ["Red things"]


def test_shots_that_come_later_are_scored_and_a_snapshot_keeps_what_it_pinned(path, lelantus):
    concepts.teach(path, "red", ids(path, REDS[:8]))
    with Collection(path) as collection:
        pinned = collection.snapshot()
    add_pictures(path, ["red later", "other later"])
    assert understand(path, "concepts").analysed == {"concepts": 2}
    assert passing(path, "red") == {*REDS, "red later"}

    concepts.teach(path, "red", ids(path, OTHERS[:20]), ids(path, REDS))
    assert not passing(path, "red") & set(REDS)
    assert lelantus("concepts", "forget", path, "REDS").out == "Forgot “red”.\n"
    with pytest.raises(UserError, match="no filter 'red'"):
        passing(path, "red")
    assert "no taught concept" in lelantus("concepts", "forget", path, "red").err
    with Collection(path) as collection:
        pack(collection, path.parent / "packed")
    for copy in (path, path.parent / "packed"):
        assert passing(copy, "red", snapshot=pinned) == set(REDS)


def test_it_is_learnt_again_when_embeddings_come_and_then_knows_where_shots_end(path):
    concepts.teach(path, "red", ids(path, REDS[:3]))
    embed(path, NAMES)
    with Collection(path) as collection:
        (lesson,) = records.lessons(collection, collection.snapshot())
        assert lesson.method == "embedding" and not analyser("concepts").pending(collection)
    embed(path, [*OTHERS[:2], *REDS[2:], "red", *OTHERS[1:]], name="end_embedding")
    assert passing(path, "red") == set(REDS)
    assert passing(path, "ends on red") == {*REDS[2:], OTHERS[0]}


def test_a_taught_concept_replaces_the_ready_made_one_until_forgotten(path):
    embed(path, NAMES)
    assert "replaces the ready-made “snow”" in str(concepts.teach(path, "Snow", ids(path, REDS[:3])))
    assert passing(path, "snow") == set(REDS)
    concepts.forget(path, "snow")
    assert passing(path, "snow") == set(OTHERS)


def test_validation_finds_a_concept_that_is_only_spoken(path):
    with Writer(path) as writer:
        for video in range(1, len(NAMES) + 1):
            said = "今天的足球比赛" if video % 3 == 0 else f"今天的新闻 {video}"
            writer.set_speech(video, "zh", [Cue(-1, 1, said)], "speech")
    summary = concepts.teach(path, "football", ids(path, NAMES[2:45:3]), ids(path, NAMES[::3]))
    assert summary.precisions[summary.method] > summary.precisions["colour"] + 0.2
    assert passing(path, "football") == set(NAMES[2::3])


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [
        ("red", 2, "at least 3 shots"),
        ("red", 59, "3 shots that do not show it"),
        ("Zoom in", 3, "choose another"),
        ("?!", 3, "must be words"),
    ],
)
def test_what_cannot_be_taught_is_refused(path, name, count, message):
    with pytest.raises(UserError, match=message):
        concepts.teach(path, name, ids(path, NAMES[:count]))


def test_cancelling_leaves_nothing(path):
    def cancel(fraction, message):
        if "Scoring" in message:
            raise Cancelled

    with Collection(path) as collection:
        before = collection.snapshot()
        with pytest.raises(Cancelled):
            concepts.teach(path, "red", ids(path, REDS[:3]), progress=cancel)
        assert collection.snapshot() == before


def test_a_label_file_teaches_all_its_concepts_and_each_can_be_taught_again(path, lelantus):
    rows = [(name, "Red scene") for name in REDS[:5]] + [(name, "plain") for name in OTHERS[:9]]
    file = label_file(path, [*rows, (REDS[5], "red scenes"), (REDS[0], "rare"), ("gone", "plain")])
    taught = lelantus("concepts", "teach", path, "--labels", file, "--json")
    counts = [
        (each["name"], each["positives"], each["negatives"]) for each in json.loads(taught.out)["concepts"]
    ]
    assert counts == [("red scene", 6, 9), ("plain", 9, 6)]
    assert "Cannot teach “rare”" in taught.err and "not in the collection: 1" in taught.err
    lelantus("concepts", "forget", path, "plain")
    assert "method colour" in lelantus("concepts", "teach", path, "red scene", "--method", "Colour").out
    assert passing(path, "red scene") == set(REDS)
    listed = lelantus("concepts", "list", path).out
    assert "6 examples from labels.csv; colour" in listed and "plain" not in listed


def test_a_saved_basket_teaches_without_its_maybes(path, lelantus):
    rows = [
        f"{shot};{maybe}"
        for shot, maybe in zip(ids(path, NAMES[8:13]), ["FALSE"] * 4 + ["TRUE"], strict=True)
    ]
    (file := path.parent / "basket.csv").write_text("\n".join(["Shot;Maybe", *rows]))
    taught = lelantus("concepts", "teach", path, "red", "--basket", file, "--json")
    assert json.loads(taught.out)["concepts"][0]["positives"] == 4
    assert passing(path, "red") == set(REDS)
    assert "Name the concept" in lelantus("concepts", "teach", path, "--basket", file).err


def test_the_comparison_keeps_captions_out_of_labels_that_were_made_from_them(path, lelantus):
    file = label_file(path, [(name, "marked" if name in NAMES[::4] else "plain") for name in NAMES])
    doubts = label_file(path, [(name, "marked") for name in NAMES[1::4]], "doubts.csv")
    compared = lelantus("concepts", "compare", path, file, "--splits", 1, "--unjudged", doubts, "--json")
    found = json.loads(compared.out)
    methods = {each["method"] for each in found["methods"]}
    assert "text" not in methods and {"colour", "global-fusion", "rbm", "regions"} <= methods
    assert found["shots"] == {"training": 36, "validation": 12, "test": 12}
    chance = {each["concept"]: each["test"] for each in found["scores"] if each["method"] == "chance"}
    assert chance["marked"] > 0.25 and chance["plain"] == 0.75, "unjudged shots count for that label alone"
    refused = lelantus("concepts", "compare", path, file, "--use-captions")
    assert refused.code == 1 and "seem to be made from them" in refused.err


def test_captions_teach_only_when_asked_for(path, lelantus):
    shots = [word for name in NAMES[:48:4] for word in ("--shot", f"{name}.jpg")]
    assert "no method 'text'" in lelantus("concepts", "teach", path, "mark", *shots, "--method", "text").err
    taught = lelantus("concepts", "teach", path, "mark", *shots, "--method", "text", "--use-captions")
    assert "Captions were used" in taught.err and passing(path, "mark") == set(NAMES[::4])
