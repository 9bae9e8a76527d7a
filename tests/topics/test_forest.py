import math
from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest

from analysis.topics import trees
from analysis.topics.forest import GazeForest, exact_distance, with_synthetic_rows
from analysis.topics.homogeneity import gaze_of, inverse_homogeneity, new_pool
from analysis.topics.scaling import classical_scaling, clusters_from_proximities
from benchmarks._searches import simulated_study
from benchmarks.forest import trained_svm
from tests.topics.reference_forest import Reference


@pytest.fixture(scope="module")
def svm():
    """Scaled so that mean |d| lies on both sides of 1. Far above it, h is 1 and would go untested."""
    trained = trained_svm()
    return SimpleNamespace(decision_function=lambda features: 0.45 * trained.decision_function(features))


@pytest.fixture(scope="module")
def study():
    """48 subsessions, some without gaze, and an affinity with many ties."""
    subsessions, views = simulated_study(3, (4, 4), fixated=10, n_shots=150)
    views = views[~views["subsession"].isin(["s3", "s20", "s21"])].round({"dwell_ms": 0})
    topics = subsessions["topic"].to_numpy()
    noise = np.random.default_rng(0).random((len(topics), len(topics)))
    return subsessions, views, ((topics[:, None] == topics) + noise + noise.T).round(1)


def reference_for(study, svm):
    subsessions, views, affinity = study
    features = with_synthetic_rows(affinity, np.random.default_rng(0))
    rows = np.take_along_axis(features.values, features.ranks.astype(int), axis=1).T
    assert np.allclose(rows[: len(affinity)], affinity)
    assert np.allclose(np.sort(rows[len(affinity) :], axis=0), np.sort(affinity, axis=0))
    return Reference(rows, subsessions, views, svm), features


def agreement(study, svm, *, exact, n_trees):
    """The share of the reference's nodes at which the fast forest picks the same feature and threshold."""
    reference, features = reference_for(study, svm)
    n = reference.n
    criterion = GazeForest(svm=svm, exact=exact).criterion(gaze_of(*study[:2]))
    scratch = trees.new_scratch(n, new_pool(criterion.gaze))
    callback = exact_distance(svm, scratch.pool)

    def fast(node, order, rng):
        weights = np.bincount(node, minlength=2 * n) << np.repeat([32, 0], n)
        rows, order = np.unique(node).astype(np.uint32), order.astype(np.uint32)
        settings = (math.isqrt(n), deepcopy(rng), criterion, scratch, callback)
        return trees.choose_split(features, rows, weights, order, *settings)

    splits = [
        pair for tree in range(n_trees) for pair in reference.grow(np.random.default_rng(tree), fast)[1]
    ]
    assert len(splits) > 10 * n_trees
    return np.mean(
        [
            (feature, np.count_nonzero(features.values[feature].astype(float) <= threshold) - 1) == ours
            for (feature, threshold), ours in splits
        ]
    )


def test_exact_homogeneity_picks_every_split_of_the_reference(study, svm):
    assert agreement(study, svm, exact=True, n_trees=6) == 1


def test_the_table_picks_99_percent_of_them(study, svm):
    assert agreement(study, svm, exact=False, n_trees=16) >= 0.99


@pytest.mark.parametrize("with_gaze", [True, False])
def test_whole_trees_give_the_proximities_of_the_reference(study, svm, with_gaze):
    svm = svm if with_gaze else None
    reference, _ = reference_for(study, svm)
    leaves = [reference.grow(np.random.default_rng([0, tree, 1]))[0] for tree in range(3)]
    forest = GazeForest(svm=svm, n_trees=3, exact=True).fit(study[2], gaze=gaze_of(*study[:2]))
    assert np.allclose(forest.proximities(), np.mean([leaf[:, None] == leaf for leaf in leaves], axis=0))


def test_the_first_trees_depend_on_gaze_but_not_on_size_or_threads(study, svm):
    def forest(**settings):
        return GazeForest(**settings).fit(study[2], gaze=gaze_of(*study[:2]))

    first = forest(svm=svm, n_trees=10).proximities()
    assert np.array_equal(first, forest(svm=svm, n_trees=40, n_jobs=2).proximities(10))
    assert not np.array_equal(first, forest(n_trees=10).proximities())


def test_homogeneity_does_not_underflow():
    assert math.isfinite(inverse_homogeneity(0.0, 4000.0, 4000.0) * 1e4)


def test_scaling_keeps_the_dissimilarities_and_finds_blocks():
    blocks = np.repeat([0, 1, 2], [5, 4, 3])
    proximities = 0.6 * (blocks[:, None] == blocks) + 0.4 * np.eye(12)
    points = classical_scaling(proximities, 11)
    assert np.allclose(np.linalg.norm(points[:, None] - points, axis=2), np.sqrt(1 - proximities), atol=1e-6)
    assert np.array_equal(clusters_from_proximities(proximities, [2, 3, 4])[3], blocks)
