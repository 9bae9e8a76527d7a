from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.interest.searches import Searches
from analysis.protocol import cases, reproduce
from analysis.protocol.scores import Judge, summarise
from analysis.protocol.splits import participant_splits, topic_splits
from tests.interest.simulated import simulate

SUBSESSIONS, VIEWS, TRUTH = simulate(5, 4, pages=2, pool=100)
QUICK = {"max_splits": 1, "tree_counts": [5, 10], "cluster_counts": [4], "download": False, "jobs": 1}


@pytest.fixture(scope="module")
def result():
    return reproduce(SUBSESSIONS, VIEWS, truth=TRUTH, **QUICK)


def test_the_papers_study_gets_the_papers_splits_and_a_larger_one_a_seeded_sample():
    people, rng = list("12345678"), np.random.default_rng
    assert len(set(participant_splits(people, 56, rng(0)))) == 56
    splits = topic_splits(people, list("ABCD"), 56, rng(0))
    assert len(set(splits)) == 12 and {split.participants for split in splits} == {tuple("678"), tuple("123")}
    many = [f"P{number}" for number in range(40)]
    sample = participant_splits(many, 56, rng(0))
    assert len(set(sample)) == 56 and {len(split.participants) for split in sample} == {15}
    assert sample == participant_splits(many, 56, rng(0)) != participant_splits(many, 56, rng(1))
    assert len(topic_splits(many, many, 56, rng(0))) == 56


def test_every_case_and_method_is_scored_with_an_interval(result):
    methods = {"kmeans", "forest", "gaze-forest", "auto"}
    f1 = result.annotation.query("measure == 'f1' and against == 'truth'")
    assert f1.groupby("case")["method"].agg(set).to_dict() == {1: {"known topics"}, 2: methods, 3: methods}
    assert ((f1["low"] <= f1["mean"]) & (f1["mean"] <= f1["high"])).all()
    nmi = result.clustering.query("measure == 'nmi' and case == 2")
    assert set(nmi.loc[nmi["method"] == "gaze-forest", "trees"]) == {5, 10} and set(nmi["method"]) == methods


def test_workers_change_nothing(result):
    again = reproduce(SUBSESSIONS, VIEWS, truth=TRUTH, **QUICK | {"jobs": 2})
    pd.testing.assert_frame_equal(again.splits, result.splits)


def lift_over_chance(annotation):
    table = annotation.query("against == 'submissions' and model in ['default', \"paper's SVM\"]")
    means = table.pivot(index=["case", "method", "model"], columns="measure", values="mean")
    return means["average_precision"] - means["chance"]


def test_shuffled_labels_fall_to_chance(result):
    # With one look at each shot, being submitted does not grow likelier with the number of looks.
    subsessions, views, _ = simulate(5, 4, pages=2, page_size=400, pool=2000)
    views["shot"] = np.arange(len(views))
    fixated = views["fixation_count"] > 0
    views.loc[fixated, "submitted"] = np.random.default_rng(0).permutation(views["submitted"][fixated])
    assert lift_over_chance(reproduce(subsessions, views, **QUICK).annotation).max() < 0.05
    assert lift_over_chance(result.annotation).min() > 0.15


def test_training_sees_no_test_person_or_topic_and_clustering_no_label(monkeypatch):
    trained, clustered = [], []
    fit, find = cases.fit_scorers, cases._clusterings
    monkeypatch.setattr(cases, "fit_scorers", lambda train, seed: trained.append(train) or fit(train, seed))
    monkeypatch.setattr(
        cases, "_clusterings", lambda tables, *how: clustered.append(tables) or find(tables, *how)
    )
    splits = reproduce(SUBSESSIONS, VIEWS, **QUICK).splits.drop_duplicates("split").sort_values("split")
    for train, split in zip(trained, splits.itertuples(), strict=True):
        assert not set(train.views["participant"]) & set(split.test_participants.split(", "))
        assert not set(train.views["group"]) & set(split.test_topics.split(", "))
    assert clustered
    for subsessions, views in clustered:
        assert (
            subsessions["topic"].isna().all() and (subsessions["trial"] == subsessions["participant"]).all()
        )
        assert not views["submitted"].any() and "group" not in views


def test_a_shot_under_the_wrong_cluster_is_a_wrong_annotation():
    subsessions = pd.DataFrame({"subsession": list("xyz"), "participant": "A", "topic": list("ttu")})
    views = pd.DataFrame({"subsession": list("xyz"), "shot": list("abc"), "submitted": [True, False, True]})
    test = Searches.of(subsessions.assign(duration_ms=9), views.assign(fixation_count=1, dwell_ms=200))
    scores = pd.DataFrame({"score": [2, 0, 1], "passes": [True, False, True]})
    rows = Judge(test, None).rows(test.regroup(["one"] * 3), scores, "submissions")
    values = {row["measure"]: row["value"] for row in rows}
    assert (values["precision"], values["recall"], values["classification_precision"]) == (0.5, 0.5, 1)


def test_the_interval_of_a_mean_over_all_splits_is_the_t_interval_over_people():
    values = pd.Series(np.random.default_rng(0).uniform(0.3, 0.6, 8), list("abcdefgh"))
    rows = [
        (2, split, "f1", left_out, values[[person for person in people if person != left_out]].mean())
        for split, people in enumerate(combinations(values.index, 3))
        for left_out in ("", *people)
    ]
    table = pd.DataFrame(rows, columns=["case", "split", "measure", "left_out", "value"])
    row = summarise(table, ["case"]).iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


@pytest.mark.parametrize(
    ("tables", "note", "cases_run"),
    [
        (simulate(1, 2)[:2], "two participants", set()),
        (simulate(2, 1)[:2], "two set topics", set()),
        (simulate(2, 2, submit_rate=0)[:2], "submissions", set()),
        (simulate(2, 2, pages=2)[:2], "case 3 cannot", {1, 2}),
        ((SUBSESSIONS, VIEWS.assign(fixation_count=0, dwell_ms=0)), "no gaze", {2, 3}),
    ],
    ids=["one person", "one topic", "no submissions", "two by two", "no gaze"],
)
def test_a_small_study_gets_what_can_be_run(tables, note, cases_run):
    small = reproduce(*tables, **QUICK)
    assert note in " ".join(small.notes) and set(small.splits["case"]) == cases_run
