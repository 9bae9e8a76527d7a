"""The running of analysers, with a stand-in for the model."""

import json
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from lelantus.collection import Collection, nouns
from lelantus.collection.analysers import ANALYSERS, analyser, base, status, understand
from lelantus.collection.ingest import ingest
from lelantus.collection.models import siglip
from lelantus.collection.writer import Writer
from lelantus.progress import Cancelled
from tests.collection.media import photo, shots_of

PHOTOS = 10


@pytest.fixture
def folder(tmp_path):
    ingest([photo(tmp_path / "photos" / f"{n}.jpg", n) for n in range(PHOTOS)], tmp_path / "collection")
    return tmp_path / "collection"


@pytest.fixture
def described(monkeypatch):
    """The rows that the stand-in for the embedding has been given. Each one's vector is its number."""
    seen = []

    def describe(collection, rows):
        seen.extend(rows)
        return {"embedding": np.array(rows, np.float16)[:, None]}

    monkeypatch.setattr(analyser("embedding"), "packages", ())
    monkeypatch.setattr(analyser("embedding"), "load", lambda model: describe)
    words = SimpleNamespace(texts=lambda texts: np.ones((len(texts), 1), np.float32))
    monkeypatch.setattr(siglip, "bulk_encoder", lambda model: words)
    monkeypatch.setattr(base, "COMMIT_EVERY_S", -1)
    return seen


def stored(folder):
    with Collection(folder) as collection:
        snapshot = collection.snapshot()
        return (
            collection.features("embedding", snapshot)[:, 0].tolist()
            if "embedding" in snapshot.features
            else []
        )


def test_it_resumes_after_cancelling_and_after_more_is_ingested(folder, described, tmp_path, monkeypatch):
    monkeypatch.setattr(base, "COMMIT_EVERY_S", 1000)

    def cancel(fraction, message):
        if described:
            raise Cancelled

    shots = shots_of(folder)
    with pytest.raises(Cancelled):
        understand(folder, "embedding", cancel)
    assert 0 < len(stored(folder)) < PHOTOS
    ingest([photo(tmp_path / "later.jpg", 99)], folder)
    assert not understand(folder, "embedding").problems()
    assert stored(folder) == described == list(range(PHOTOS + 1))
    assert shots_of(folder)[:PHOTOS] == shots


def test_others_read_and_write_while_it_runs_and_it_tells_the_time_left(folder, described):
    visible, messages = [], []

    def look(fraction, message):
        with Writer(folder):
            visible.append(len(stored(folder)))
        messages.append(message)

    understand(folder, "embedding", look)
    assert {4, 8, PHOTOS} <= set(visible)
    assert "Embedding: 8 of 10 shots, under a minute left" in messages


def test_it_waits_for_another_writer(folder, described):
    other, waits = Writer(folder), []

    def let_go(fraction, message):
        if "waiting" in message:
            waits.append(other.__exit__(None, None, None))

    understand(folder, "embedding", let_go)
    assert len(waits) == 1
    assert stored(folder) == list(range(PHOTOS))


def test_two_runs_at_once_store_each_shot_once(folder, described):
    def start_another(fraction, message):
        if len(described) == 4:
            understand(folder, "embedding")

    understand(folder, "embedding", start_another)
    assert stored(folder) == list(range(PHOTOS))


def test_a_collection_keeps_its_model_until_another_is_named(folder, described, monkeypatch):
    monkeypatch.setenv("LELANTUS_EMBEDDING_MODEL", "lab/first")
    understand(folder, "embedding")
    monkeypatch.delenv("LELANTUS_EMBEDDING_MODEL")
    assert not understand(folder, "embedding").analysed
    with Collection(folder) as collection:
        pinned = collection.snapshot()
        monkeypatch.setenv("LELANTUS_EMBEDDING_MODEL", "lab/second")
        assert understand(folder, "embedding").analysed == {"embedding": PHOTOS}
        assert status(collection)[0].model == "lab/second"
        assert not nouns.missing_bank(collection, "lab/second")
        assert collection.feature_model("embedding", pinned) == "lab/first"


def test_one_that_fails_or_is_missing_does_not_stop_the_rest(folder, described, lelantus, monkeypatch):
    def fail(collection_path, progress):
        raise RuntimeError("out of\nmemory")

    monkeypatch.setattr(analyser("embedding"), "run", fail)
    monkeypatch.setattr(analyser("objects"), "packages", ("a_package_that_is_absent",))
    monkeypatch.setattr(analyser("regions"), "packages", ())
    monkeypatch.setattr(
        analyser("regions"), "load", lambda _: lambda _, rows: {"regions": np.ones((len(rows), 4))}
    )
    outcome = lelantus("understand", folder, "--analysers", "embedding, objects,regions", "--json")
    assert outcome.code == 1
    assert "embedding stopped: RuntimeError: out of memory" in outcome.err
    assert analyser("objects").gain in outcome.err
    assert 'pip install ".[models]"' in outcome.err
    done = {state["name"]: state["done"] for state in json.loads(outcome.out)}
    assert (done["embedding"], done["concepts"], done["objects"], done["regions"]) == (0, 0, 0, PHOTOS)


def test_status_changes_nothing_and_a_wrong_name_lists_the_right_ones(folder, described, lelantus):
    outcome = lelantus("understand", folder, "--status", "--analysers", "embedding")
    assert (outcome.code, described) == (0, [])
    assert "0 of 10" in outcome.out
    refusal = lelantus("understand", folder, "--analysers", "embeding")
    assert (refusal.code, refusal.err.count("\n")) == (1, 1)
    assert all(name in refusal.err for name in ANALYSERS)


def test_without_the_hub_it_says_how_to_fetch_and_search_still_works(folder, tmp_path):
    script = f"""
from lelantus.collection import Collection, analysers
from lelantus.search import Searcher
import sys
analysers.analyser("embedding").packages = ()
print(analysers.understand({str(folder)!r}, "embedding").problems())
assert Searcher(Collection({str(folder)!r})).text("3").shot_ids
analysers.status(Collection({str(folder)!r}))
assert "torch" not in sys.modules
"""
    with socket.socket() as deaf:  # Bound but not listening, so it refuses.
        deaf.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        settings = os.environ | hub | {"LELANTUS_MODELS": ""}
        done = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True, text=True)
    assert "lelantus models fetch" in done.stdout
    assert done.returncode == 0, done.stderr
