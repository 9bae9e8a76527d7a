import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

from analysis.comparison import compare_conditions, summarise_conditions
from analysis.metrics import average_precision, best_f1_threshold, scored_average_precision, unjudged_share

PLAIN, GAZE = np.array([0.2, 0.35, 0.3, 0.5, 0.45]), np.array([0.3, 0.4, 0.45, 0.52, 0.7])


def trials(first, second, shift=0):
    people = [*range(len(first)), *range(shift, shift + len(second))]
    conditions = ["a"] * len(first) + ["b"] * len(second)
    return pd.DataFrame({"participant": people, "condition": conditions, "ap": [*first, *second]})


def test_average_precision_counts_missed_and_unjudged_shots_against():
    judgements = {"a": 1, "b": 0, "c": 2, "missed": True, "pooled": -1}
    assert average_precision(["a", "a", "new", "b", "c"], judgements) == pytest.approx((1 + 2 / 4) / 3)
    assert average_precision([], judgements) == average_precision(["b"], {"b": 0}) == 0
    assert unjudged_share(["a", "new", "b", "pooled"], judgements) == 0.5


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 3))))
def test_scored_average_precision_agrees_with_scikit_learn_on_ties_and_weights(rows):
    relevant, scores, weights = zip((True, 2, 1), *rows, strict=True)
    expected = average_precision_score(relevant, scores, sample_weight=weights)
    assert scored_average_precision(relevant, scores, weights) == pytest.approx(expected)


def test_the_best_threshold():
    assert best_f1_threshold([1, 0, 1, 0, 0], [5, 4, 3, 2, 1]) == 3


@pytest.mark.parametrize(
    ("shift", "design", "peer"),
    [
        (0, "paired", stats.ttest_rel(GAZE, PLAIN)),
        (5, "independent", stats.ttest_ind(GAZE, PLAIN, equal_var=False)),
    ],
)
def test_the_test_follows_the_design_and_repeated_trials_add_no_certainty(shift, design, peer):
    row = compare_conditions(pd.concat([trials(PLAIN, GAZE, shift)] * 3), "ap").iloc[0]
    assert row["design"] == design and row["p_value"] == pytest.approx(peer.pvalue)
    assert (row["low"], row["high"]) == pytest.approx(tuple(peer.confidence_interval()))


def test_the_effect_size_is_hedges_g_with_a_noncentral_interval():
    row = compare_conditions(trials(PLAIN, GAZE, 5), "ap").iloc[0]
    d = (GAZE - PLAIN).mean() / np.sqrt((PLAIN.var(ddof=1) + GAZE.var(ddof=1)) / 2)
    assert row["effect_size"] == pytest.approx(d * (1 - 3 / 31), abs=0.001)
    shifts = np.array([row["effect_low"], row["effect_high"]]) * np.sqrt(2.5)
    assert stats.nct.cdf(d * np.sqrt(2.5), 8, shifts) == pytest.approx([0.975, 0.025], abs=0.001)


def test_intervals_cover_the_true_difference_when_some_people_did_one_condition():
    rng = np.random.default_rng(0)
    rows = []
    for _ in range(100):
        skill = rng.normal(size=14) * 0.8
        first, second = skill[:10] + rng.normal(0, 0.6, 10), skill[4:] + rng.normal(0.5, 0.6, 10)
        rows.append(compare_conditions(trials(first, second, 4), "ap"))
    table = pd.concat(rows)
    assert set(table["design"]) == {"partly paired"}
    for low, high in (("low", "high"), ("effect_low", "effect_high")):
        assert 0.88 <= ((table[low] < 0.5) & (table[high] > 0.5)).mean() < 1


def test_holm_correction_and_too_few_people():
    table = trials(PLAIN, GAZE)
    third = table[:5].assign(condition="c", ap=GAZE[::-1])
    compared = compare_conditions(pd.concat([table, third]), "ap")
    assert compared["p_adjusted"].min() == pytest.approx(3 * compared["p_value"].min())
    alone = compare_conditions(trials([0.1], [0.3]), "ap").iloc[0]
    assert (
        alone["difference"] == pytest.approx(0.2) and np.isnan(alone["low"]) and np.isnan(alone["p_adjusted"])
    )
    assert compare_conditions(table[:5], "ap").empty and compare_conditions(table[:0], "ap").empty


def test_each_condition_has_a_t_interval():
    row = summarise_conditions(trials(PLAIN, GAZE), "ap").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(
        tuple(stats.ttest_1samp(PLAIN, 0).confidence_interval())
    )
