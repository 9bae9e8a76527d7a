import json
import sqlite3
from contextlib import closing

import pytest

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.results import open_results
from lelantus.results.teaching import from_annotations
from lelantus.search import concepts
from lelantus.session.task import Task
from tests.results import scripted


def taught(collection_path):
    with Collection(collection_path) as collection:
        return concepts.taught(collection, collection.snapshot())


def test_annotations_teach_and_a_withdrawal_erases_what_they_taught(scripted_study, lelantus):
    study, collection = scripted_study.path, scripted_study.collection_path
    with open_results(study) as results:
        findings = results.latest_analysis()
        *accepted, rejected = findings.all_annotations.query("group == 'topic:cats'")["shot"]
        for shot in [*accepted, rejected]:
            findings.judge("topic:cats", shot, shot != rejected)
        judgements = from_annotations(findings).judgements
        assert set(judgements) == set(scripted.ANIMALS)
        assert judgements["cats"] == dict.fromkeys(accepted, True) | {rejected: False}
        findings.kind = "simulated"
        with pytest.raises(UserError, match="--not-real"):
            from_annotations(findings)
    teach = ("concepts", "teach", collection, "mine", "--study", study)
    assert "--topic" in lelantus(*teach).err
    for _ in range(2):
        (concept,) = json.loads(lelantus(*teach, "--topic", "Cat", "--json").out)["concepts"]
        assert (concept["positives"], concept["negatives"]) == (len(accepted), 1)
    concepts.teach(collection, "kept", accepted)

    assert lelantus("study", "withdraw", study, "P02", "--yes").code == 0
    assert taught(collection) == ["kept"]
    with closing(sqlite3.connect(collection / "collection.db")) as database:
        query = "SELECT count(content) FROM documents WHERE name LIKE 'taught-%'"
        assert database.execute(query).fetchone() == (1,)


def test_a_recordings_basket_teaches_without_what_was_doubted_or_taken_back(scripted_study, lelantus):
    collection, file = scripted_study.collection_path, scripted_study.path.parent / "own.lelantus"
    with scripted.recording(file, collection) as script:
        for trial, topic in enumerate(["cats", "dogs"], 1):
            script.begin(Task(trial=trial, topic=topic))
            script.do("search", "text", topic)
            *sure, doubted, taken_back = script.session.view.shot_ids[: 4 + trial]
            for shot in [*sure, doubted, taken_back]:
                script.do("submit", shot, maybe=shot == doubted)
            script.do("unsubmit", taken_back)
            script.end()
    teach = ("concepts", "teach", collection, "mine", "--basket", file)
    assert "has several topics" in lelantus(*teach).err
    done = lelantus(*teach, "--topic", "DOGS", "--json")
    assert json.loads(done.out)["concepts"][0]["positives"] == 4
    assert taught(collection) == ["mine"]
