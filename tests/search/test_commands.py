import json

import pytest

from lelantus.collection import Collection
from lelantus.results import open_results
from lelantus.results.weights import from_study
from lelantus.search import Searcher
from lelantus.search.weights import DEFAULT_WEIGHTS
from tests.search import newsroom
from tests.search.newsroom import Take


def found(lelantus, room, *arguments):
    outcome = lelantus("search", room.path, *arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def test_search_takes_any_mix_of_evidence(lelantus, room):
    first, second = room.resolve("stable")[:2]
    (plain,) = found(lelantus, room, "horse", "--limit", 1)
    assert list(plain) == ["shot", "video", "start_s", "end_s", "score", "moment_s"]
    assert {one["shot"] for one in found(lelantus, room, "--like", first, "--like", second)[:2]} == {
        first,
        second,
    }
    outdoors = found(
        lelantus, room, "horse", "--filter", "outdoor", "--exclude", "ride", "--group-by", "video"
    )
    assert [one["group"] for one in outdoors] == ["reverse.mp4", "news.mp4", "news.mp4"]
    fed = [one["shot"] for one in found(lelantus, room, "--relevant", first, "--not-relevant", second)]
    assert fed[0] == room.at("stable", 2) and not {first, second} & set(fed)
    assert found(lelantus, room, "--face", room.at("news", 1))[1]["shot"] == room.at("talk", 3)
    assert found(lelantus, room, "--keyword", "wasser")[0]["shot"] == room.at("talk", 5)
    assert found(lelantus, room, "Find shots of Tony Blair.", "--topic")[0]["shot"] == room.at("news", 1)
    assert [one["shot"] for one in found(lelantus, room, "horse", "--mpeg7")] == room.resolve("talk")[:3]


def test_search_says_why(lelantus, room):
    (record,) = found(lelantus, room, "pony", "--why", "--limit", 1, "--on", "context-analysis")
    assert sum(record["why"].values()) == pytest.approx(record["score"])
    outcome = lelantus("search", room.path, "pony", "--why")
    assert "Picture shows the words" in outcome.out and "general object" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search"], "something to search by"),
        (["search", "x", "--on", "magic"], "no switch"),
        (["search", "x", "--on", "fusion", "--mpeg7"], "both on and off"),
        (["search", "--filter", "outdor"], "outdoor"),
        (["search", "--relevant", "news"], "has 7 shots"),
        (["search", "x", "--exclude", "nothing"], "no shot"),
        (["weights", "--reset", "--study", "x"], "Give one of"),
    ],
)
def test_a_mistake_gets_one_line(lelantus, room, arguments, cause):
    outcome = lelantus(arguments[0], room.path, *arguments[1:])
    assert outcome.code == 1 and cause in outcome.err and outcome.err.count("\n") == 1


def test_weights_are_learnt_from_qrels_stored_and_reset(lelantus, room, tmp_path):
    """Only outdoor shots are wanted, which no topic says."""
    subjects = [f"animal{letter}" for letter in "abcdef"]
    videos = {
        f"clip{n}": [Take(subject, concepts="outdoor"), Take(subject)] * 3
        for n, subject in enumerate(subjects)
    }
    newsroom.add(room.path, videos)
    topics, qrels = tmp_path / "topics.txt", tmp_path / "qrels.txt"
    topics.write_text(
        "".join(f"{n + 501} Find shots of an {subject}\n" for n, subject in enumerate(subjects))
    )
    qrels.write_text(
        "".join(f"{n + 501} 0 {shot} 1\n" for n in range(6) for shot in room.resolve(f"clip{n}")[::2])
    )
    assert "--topics" in lelantus("weights", room.path, "--qrels", qrels).err
    pinned = room.snapshot()

    learnt = json.loads(lelantus("weights", room.path, "--qrels", qrels, "--topics", topics, "--json").out)
    precisions = learnt["held_out_map"]
    assert learnt["stored"] and precisions.pop("learnt weights") > max(precisions.values()) + 0.1
    assert learnt["weights"]["general object"]["concept outdoor"] > 1
    assert (
        Searcher(room).text("animala").shot_ids[:3]
        != Searcher(room, weights=DEFAULT_WEIGHTS).text("animala").shot_ids[:3]
    )
    assert set(Searcher(room).text("animala").shot_ids[:3]) == set(room.resolve("clip0")[::2])
    with Collection(room.path, pinned) as earlier:
        assert Searcher(earlier).text("animala") == Searcher(room, weights=DEFAULT_WEIGHTS).text("animala")
    assert "concept outdoor" in lelantus("weights", room.path).out
    assert json.loads(lelantus("weights", room.path, "--reset", "--json").out) == {"weights": DEFAULT_WEIGHTS}


def test_weights_that_are_not_shown_to_be_better_are_not_stored(lelantus, room, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(f"shot,label\n{room.at('stable', 2)},pony\n")
    outcome = lelantus("weights", room.path, "--qrels", labels)
    assert "nothing was stored" in outcome.err and "meaning alone" in outcome.out
    assert "are stored" in lelantus("weights", room.path, "--qrels", labels, "--keep").err


def test_weights_are_learnt_from_a_studys_submissions(lelantus, simulated_study):
    collection = simulated_study.parent / "collection"
    assert "--not-real" in lelantus("weights", collection, "--study", simulated_study).err
    outcome = lelantus("weights", collection, "--study", simulated_study, "--not-real", "--keep", "--json")
    learnt = json.loads(outcome.out)
    assert learnt["stored"] and learnt["weights"] != DEFAULT_WEIGHTS
    assert learnt["held_out_map"]["learnt weights"] > 0.9 * learnt["held_out_map"]["default weights"]
    with open_results(simulated_study) as results:
        topics, submitted = from_study(Searcher(results.collection), results, True), results.submissions
    pairs = {(topic.name, shot) for topic in topics for shot in topic.relevant}
    assert pairs == set(zip(submitted["topic"], submitted["shot"], strict=True))
    assert all(topic.judged and topic.judged.isdisjoint(topic.relevant) for topic in topics)
    assert json.loads(lelantus("weights", collection, "--json").out)["weights"] == learnt["weights"]
    with open_results(simulated_study) as results:
        results.withdraw("sim01").close()
    assert json.loads(lelantus("weights", collection, "--json").out)["weights"] == DEFAULT_WEIGHTS
