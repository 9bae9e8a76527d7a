import numpy as np
import pandas as pd
import pytest

from analysis.topics import KeyframeVectors
from analysis.topics.affinity import affinity_matrix, query_similarity
from analysis.topics.jaccard import enhanced_jaccard
from benchmarks.topics import word_pair_correlation

# On a line, within 1: a is near c and d, b only near d, and twin near a.
PLACES = {"c": -0.9, "a": 0.0, "twin": 0.1, "d": 0.9, "b": 1.8, "far": 9.0}
KEYFRAMES = KeyframeVectors({shot: np.array([x]) for shot, x in PLACES.items()}, 1.0)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        pytest.param({"a", "b"}, {"c", "d"}, 1, id="the paper's example"),
        pytest.param({"a", "b"}, {"c", "far"}, 1 / 3, id="one match"),
        pytest.param({"a", "twin"}, {"d"}, 1, id="duplicates within a set"),
        pytest.param({"no vector", "a"}, {"no vector"}, 1 / 2, id="a shot without a vector"),
        pytest.param(set(), set(), 0, id="empty"),
    ],
)
def test_enhanced_jaccard(first, second, expected):
    scores = enhanced_jaccard([first, second], KEYFRAMES)
    assert scores[0, 1] == scores[1, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "target"), [("mc30", 0.85), ("rg65", 0.72)])
def test_gloss_vectors_agree_with_people(gloss, public_data, name, target):
    assert word_pair_correlation(gloss, public_data("wordpairs") / f"{name}.csv") >= target


def test_queries_average_their_words_best_matches_both_ways(gloss):
    scores = query_similarity(["cars", "the automobile", "Car soup", "soup", "xqzzy", "xqzzys", ""], gloss)
    assert scores[0, 1] == pytest.approx(1)
    assert scores[0, 2] == pytest.approx((1 + (1 + scores[0, 3]) / 2) / 2)
    assert scores[4, 5] > 0.4 > scores[4, 0]
    assert not scores[6].any()


def test_affinity_adds_clicked_shots_only(gloss):
    subsessions = pd.DataFrame({"subsession": ["x", "y", "z"], "query": "boat"})
    views = pd.DataFrame({"subsession": [*"xyz", "other"], "shot": "a", "clicked": [True, True, False, True]})
    affinity, notes = affinity_matrix(subsessions, views, download=False)
    assert np.allclose(affinity[0], [2, 2, 1]) and not notes
