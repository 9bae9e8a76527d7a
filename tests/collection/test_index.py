"""The index of a large collection, on synthetic vectors."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from analysis.quantiser import Quantiser
from lelantus.collection import Collection, matrices
from lelantus.collection.analysers import understand
from lelantus.collection.analysers.index import ANALYSER
from lelantus.collection.spaces import SPACES, TYPICAL_L1
from lelantus.collection.writer import Writer
from lelantus.search import vectors, visual
from lelantus.search.index import code_index

WIDTH = 64
ROWS = SPACES["embedding"].index_from_rows + 1001


def draw(count, seed, width=WIDTH):
    mixing = np.random.default_rng(0).normal(size=(width, width)) / np.arange(1, width + 1)[:, None] ** 0.5
    return (np.random.default_rng(seed).normal(size=(count, width)) @ mixing).astype(np.float32)


def add(path, embeddings, model="one", new_shots=True):
    with Writer(path) as writer:
        writer.append_features("embedding", model, embeddings.astype(np.float16))
        if new_shots:
            writer.shots += len(embeddings)
            for number, (name, typical) in enumerate(TYPICAL_L1.items()):
                values = 128 + draw(len(embeddings), number + writer.shots, 16) * typical / 150
                writer.append_features(name, "mpeg7", values.clip(0, 255).astype(np.uint8))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    path = tmp_path_factory.mktemp("indexed") / "collection"
    add(path, draw(ROWS, 1))
    assert understand(path, "index").analysed == {"index": ROWS}
    return path


@pytest.fixture
def path(indexed, tmp_path):
    return shutil.copytree(indexed, tmp_path / "collection")


def recall(collection, queries):
    snapshot = collection.snapshot()
    scores = queries @ collection.features("embedding", snapshot).astype(np.float32).T
    found = [vectors.top(collection, snapshot, query, 10)[0] for query in queries]
    return np.mean([np.isin(np.argsort(-each)[:10], rows) for each, rows in zip(scores, found, strict=True)])


def has_index(collection):
    return code_index(collection, collection.snapshot(), SPACES["embedding"]) is not None


def test_the_index_finds_what_a_scan_finds(path):
    with Collection(path) as collection:
        assert has_index(collection)
        assert ANALYSER.pending(collection) == 0
        assert recall(collection, draw(20, 2)) >= 0.98


@pytest.mark.parametrize("share", [0, 0.002, 0.5])
def test_only_allowed_shots_are_candidates_however_few(path, share):
    allowed, query = np.random.default_rng(3).random(ROWS) < share, draw(1, 4)[0]
    with Collection(path) as collection:
        rows = vectors.nearest(collection, collection.snapshot(), query, 200, allowed)
    best = np.flatnonzero(allowed)[np.argsort(-draw(ROWS, 1)[allowed] @ query)[:20]]
    assert allowed[rows].all()
    assert np.isin(best, rows).all()


def test_later_shots_are_found_before_and_after_indexing_but_not_through_a_snapshot(path):
    query = draw(1, 5)[0]
    with Collection(path) as collection:
        pinned = collection.snapshot()
        before = vectors.top(collection, pinned, query, 10)[0]
        add(path, np.vstack([draw(30, 6), 5 * query]))
        assert vectors.top(collection, collection.snapshot(), query, 10)[0][0] == ROWS + 30
        assert understand(path, "index").analysed == {"index": 31}
        assert vectors.top(collection, collection.snapshot(), query, 10)[0][0] == ROWS + 30
        assert np.array_equal(vectors.top(collection, pinned, query, 10)[0], before)


def test_another_model_never_uses_the_earlier_index(path):
    add(path, draw(ROWS, 7), "two", new_shots=False)
    with Collection(path) as collection:
        assert not has_index(collection)
        assert recall(collection, draw(3, 8)) == 1
        understand(path, "index")
        assert has_index(collection)
        assert recall(collection, draw(20, 8)) >= 0.98


def test_descriptors_are_indexed_too(path, monkeypatch):
    monkeypatch.setitem(SPACES, "descriptors", SPACES["descriptors"]._replace(index_from_rows=ROWS))
    understand(path, "index")
    with Collection(path) as collection:
        snapshot = collection.snapshot()
        assert code_index(collection, snapshot, SPACES["descriptors"]).rows == ROWS
        every = {name: collection.features(name, snapshot) for name in TYPICAL_L1}
        example = {name: matrix[17] for name, matrix in every.items()}
        best = np.argsort(-visual.similarities(example, every))[:10]
        assert np.isin(best, visual.nearest_by_descriptors(collection, snapshot, example, 20)).all()


@pytest.mark.parametrize("sample", [np.zeros((50, 8)), np.tile(np.eye(8)[:2], (25, 1))])
def test_vectors_that_hardly_vary_can_be_quantised(sample):
    quantiser = Quantiser.from_bytes(Quantiser.fit(sample.astype(np.float32), 4).to_bytes())
    assert len(np.unique(quantiser.encode(sample), axis=0)) == len(np.unique(sample, axis=0))
    assert np.isfinite(quantiser.product_tables(sample[:1])).all()


@given(
    arrays(np.float16, (9, 5), elements=st.floats(width=16, allow_nan=False, allow_infinity=False)),
    st.one_of(st.lists(st.integers(0, 8)), st.builds(range, st.integers(0, 4), st.integers(4, 9))),
    st.sampled_from([0, 10**6]),
)
def test_rows_come_out_exactly_whether_mapped_or_read(tmp_path_factory, values, rows, mapped_up_to_bytes):
    file = tmp_path_factory.mktemp("matrix") / "values.bin"
    values.tofile(file)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrices, "MAPPED_UP_TO_BYTES", mapped_up_to_bytes)
        found = matrices.gather(np.memmap(file, np.float16, "r", shape=values.shape), rows)
    assert found.tobytes() == values[list(rows)].astype(np.float32).tobytes()
