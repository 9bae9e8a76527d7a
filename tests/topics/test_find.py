import numpy as np
import pandas as pd
import pytest

from analysis.errors import AnalysisError
from analysis.topics import METHODS, AutoTopics, find_topics, linkage
from analysis.topics.metrics import ami, nmi
from benchmarks._querylogs import fair_log, read_public_log
from benchmarks._searches import QUERIES, simulated_study
from benchmarks.topics import fair_scores, tables_of

pytestmark = pytest.mark.usefixtures("sentence_model")


@pytest.fixture(scope="module")
def sentences(public_data):
    log = read_public_log(public_data("querylogs") / "robust_uqv_queries.csv")
    return log[log["topic"].isin(log["topic"].unique()[::8])]


def test_auto_meets_its_targets_on_real_keyword_queries(public_data):
    scores = fair_scores(read_public_log(public_data("querylogs") / "vbs2018_queries.csv"), seeds=3)
    assert scores["nmi"] >= 0.90 and scores["ami"] >= 0.88


@pytest.mark.parametrize("together", [True, False])
def test_order_is_trusted_only_where_it_holds(sentences, together):
    log = fair_log(sentences, 0, keep_tasks_together=together)
    subsessions, views = tables_of(log)
    auto = AutoTopics().fit(subsessions, views=views)
    assert (auto.stay_ > 0.3) == together
    assert ami(log["topic"], auto.labels_) > 0.93


def test_random_clicks_are_not_trusted(sentences):
    shots = np.random.default_rng(0).integers(60, size=len(sentences)).astype(str)
    subsessions, views = tables_of(sentences[["query"]].assign(shots=shots))
    auto = AutoTopics().fit(subsessions, views=views)
    assert auto.interest_weight_ < 0.15
    assert ami(sentences["topic"], auto.labels_) > 0.93


@pytest.mark.parametrize("timed", [True, False])
def test_row_order_is_no_evidence(timed):
    subsessions, views = simulated_study(3)
    subsessions = subsessions if timed else subsessions.assign(start_ms=np.nan)
    shuffled = subsessions.sample(frac=1, random_state=0)
    first, second = find_topics(subsessions, views), find_topics(shuffled, views[::-1])
    assert np.array_equal(first.clusters[shuffled.index], second.clusters) and first.labels == second.labels


@pytest.mark.parametrize(("participants", "target"), [(1, 0.75), (8, 0.9), (24, 0.9)])
def test_auto_finds_a_simulated_studys_topics(participants, target):
    subsessions, views = simulated_study(participants, seed=7)
    topics = find_topics(subsessions.drop(columns="topic"), views)
    stray = subsessions["stray"].to_numpy()
    assert ami(subsessions["topic"][~stray], topics.clusters[~stray]) > target
    assert (topics.clusters[stray] == -1).mean() > 4 * (topics.clusters[~stray] == -1).mean()
    for cluster in range(4):
        truth = subsessions["topic"][topics.clusters == cluster].mode()[0]
        assert topics.labels[cluster] in QUERIES[truth].split(",")


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_the_count_asked_for(gloss, method):
    subsessions, views = simulated_study(4)
    topics = find_topics(subsessions, views, method=method, n_clusters=4, n_trees=100)
    assert list(topics.labels) == [0, 1, 2, 3] and topics.positions.shape == (len(subsessions), 2)
    assert nmi(subsessions["topic"], topics.clusters) > 0.2
    assert any("plain forest" in note for note in topics.notes) == (method == "gaze-forest")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_clusters", [None, 9])
@pytest.mark.parametrize(
    "queries", [[], ["car"], ["car"] * 5, ["", ""], ["?", "car"], ["car", "soup", "Car"]]
)
def test_tiny_logs(gloss, method, n_clusters, queries):
    log = pd.DataFrame({"query": queries, "time": map(str, range(len(queries)))}, dtype=str)
    topics = find_topics(*tables_of(log), method=method, n_clusters=n_clusters, n_trees=20)
    assert topics.positions.shape == (len(queries), 2) and np.isfinite(topics.positions).all()
    assert set(topics.labels) == set(topics.clusters) - {-1} and topics.notes
    assert len({c for query, c in zip(queries, topics.clusters, strict=True) if query.lower() == "car"}) <= 1


def test_auto_runs_on_what_it_has(gloss, monkeypatch, tmp_path, request):
    subsessions, views = simulated_study(8, n_shots=400, seed=4)  # A collection of the demo's size.
    monkeypatch.setenv("LELANTUS_SENTENCE_MODEL", "lelantus/absent")
    with_wordnet = find_topics(subsessions, views, download=False)
    request.getfixturevalue("bare_machine")
    with_nothing = find_topics(subsessions, views, download=False)
    assert "by WordNet" in with_wordnet.notes[0] and "no WordNet" in with_nothing.notes[0]
    for topics in (with_wordnet, with_nothing):
        assert ami(subsessions["topic"], topics.clusters) > 0.7


def test_large_logs_are_clustered_cell_by_cell(sentences, monkeypatch):
    monkeypatch.setattr(linkage, "MAX_LEAVES", 150)
    monkeypatch.setattr(linkage, "_SMALL_CELL", 60)
    assert ami(sentences["topic"], find_topics(*tables_of(sentences[["query"]])).clusters) > 0.93


def test_the_papers_methods_refuse_a_log_too_large_for_them():
    with pytest.raises(AnalysisError, match="Use the method auto"):
        find_topics(*tables_of(pd.DataFrame({"query": ["car"] * 5001})), method="forest")
