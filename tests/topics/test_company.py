import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from analysis.topics import AutoTopics, find_topics
from analysis.topics.metrics import ami, nmi
from benchmarks._querylogs import fair_log, read_public_log
from benchmarks._searches import QUERIES
from benchmarks.topics import tables_of


def one_word_log(seed, together=True):
    """Neither meaning, spelling nor shots tell that these words belong together."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"u{user}", topic, place, word)
        for user in range(8)
        for topic, queries in QUERIES.items()
        for place, word in enumerate(rng.permutation([q for q in queries.split(",") if " " not in q][:7]))
    ]
    log = pd.DataFrame(rows, columns=["user", "topic", "order", "query"])
    return fair_log(log, seed, keep_tasks_together=together)


@pytest.mark.parametrize("seed", range(3))
def test_with_no_model_words_are_known_by_their_company(bare_machine, seed):
    log = one_word_log(seed)
    topics = find_topics(*tables_of(log), download=False)
    assert len(topics.labels) == 4 and ami(log["topic"], topics.clusters) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_chance_company_is_not_trusted(bare_machine, seed):
    subsessions, views = tables_of(one_word_log(seed, together=False))
    assert not AutoTopics(download=False).fit(subsessions, views=views).company_


def test_the_word_that_finds_the_shots_names_the_topic(bare_machine):
    log = one_word_log(0)
    names = ["truck", "ocean", "kitchen", "newspaper"]
    shots = log["topic"].where(log["query"].isin(names), "")
    assert sorted(find_topics(*tables_of(log.assign(shots=shots)), download=False).labels.values()) == sorted(
        names
    )


def test_another_count_needs_no_second_fit(bare_machine):
    subsessions, views = tables_of(one_word_log(0))
    free, given = (AutoTopics(n_clusters=n, download=False).fit(subsessions, views=views) for n in (None, 6))
    assert np.array_equal(free.with_count(6), given.labels_) and given.labels_.max() == 5


@pytest.mark.parametrize(
    ("n", "topics", "found"), [(1, 1, 1), (9, 1, 3), (9, 3, 1), (12, 2, 40), (200, 5, 8)]
)
def test_agreement_is_scikit_learns(n, topics, found):
    rng = np.random.default_rng(0)
    truth = rng.integers(topics, size=n)
    for clusters in ((truth + rng.integers(found, size=n) // 2) % found - 1, truth + 1):
        for ours, theirs in ((nmi, normalized_mutual_info_score), (ami, adjusted_mutual_info_score)):
            assert ours(truth, clusters) == pytest.approx(
                theirs(truth, clusters, average_method="geometric"), abs=1e-9
            )


def test_the_papers_methods_do_not_settle_on_two_or_three_clusters(public_data, gloss):
    log = read_public_log(public_data("querylogs") / "vbs2018_queries.csv")[["query", "topic"]]
    assert nmi(log["topic"], find_topics(*tables_of(log), method="kmeans").clusters) > 0.5
