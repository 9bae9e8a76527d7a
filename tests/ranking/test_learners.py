import numpy as np
import pytest
from scipy.special import log_expit
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct
from sklearn.linear_model import LogisticRegression

from analysis.errors import AnalysisError
from analysis.ranking.context import ContextAnalysis
from analysis.ranking.feedback import NOISE, REJECTED_TARGET, feedback_direction
from analysis.ranking.logistic import RankingLogisticRegression


@pytest.fixture
def case():
    """Four topics of 80 items with 8 relevant, each topic's outputs on a level of its own."""
    random = np.random.default_rng(0)
    topics, relevant = np.repeat(np.arange(4), 80), np.tile(np.arange(80) < 8, 4)
    outputs = random.normal(size=(320, 3)) + relevant[:, None] * [1.5, 0.7, 0]
    return outputs + random.normal(0, 5, (4, 3))[topics], relevant, topics


def pairs(outputs, relevant, topics):
    return np.array(
        [
            good - bad
            for topic in set(topics)
            for good in outputs[(topics == topic) & relevant]
            for bad in outputs[(topics == topic) & ~relevant]
        ]
    )


def test_the_pairwise_loss_is_logistic_regression_on_all_pairs(case):
    gaps, penalty = pairs(*case), 0.1
    peer = LogisticRegression(fit_intercept=False, C=4 / (2 * len(gaps) * penalty), tol=1e-8)
    peer.fit(np.vstack([gaps, -gaps]), np.repeat([1, 0], len(gaps)))
    ours = RankingLogisticRegression(loss="pairwise", penalty=penalty).fit(*case)
    assert ours.coef_ == pytest.approx(peer.coef_[0], abs=1e-3)


def test_the_approximation_nearly_minimises_the_pairwise_loss(case):
    exact, shifted = (
        RankingLogisticRegression(loss=loss).fit(*case).coef_ for loss in ("pairwise", "shifted")
    )
    least, reached = (-log_expit(pairs(*case) @ weights).mean() for weights in (exact, shifted))
    assert reached < 1.03 * least
    assert exact @ shifted / np.linalg.norm(exact) / np.linalg.norm(shifted) > 0.99


def test_weights_correct_the_scores_that_items_have_already(case):
    outputs, relevant, topics = case
    learner = RankingLogisticRegression(penalty=0).fit(*case)
    corrections = clone(learner).fit(outputs, relevant, topics, outputs[:, 0]).coef_
    assert corrections + np.array([1, 0, 0]) == pytest.approx(learner.coef_, abs=1e-3)
    assert learner.decision_function(outputs) == pytest.approx(outputs @ learner.coef_)


def test_there_must_be_something_to_tell_apart(case):
    outputs, relevant, _ = case
    with pytest.raises(AnalysisError, match="Judge more"):
        RankingLogisticRegression().fit(outputs, relevant, relevant)


def test_context_analysis_weighs_what_goes_with_the_first_results():
    random = np.random.default_rng(0)
    relevant = np.arange(300) < 45
    outputs = random.random((300, 6)) < np.where(
        relevant[:, None], [0.9, 0.05, *[0.3] * 4], [0.2, 0.6, *[0.3] * 4]
    )
    initial = 2 * relevant + random.normal(size=300)
    analysis = ContextAnalysis(kept=2).fit(outputs, initial)
    assert np.sign(analysis.coef_).tolist() == [1, -1, 0, 0, 0, 0]
    before, after = (
        relevant[np.argsort(-scores)[:45]].sum() for scores in (initial, initial + outputs @ analysis.coef_)
    )
    assert after > before
    assert not ContextAnalysis().fit(np.ones((5, 2)), np.zeros(5)).coef_.any()


def test_feedback_is_a_gaussian_process_with_noisier_weak_marks():
    random = np.random.default_rng(0)
    marked, others, weights = (
        random.normal(size=(4, 6)),
        random.normal(size=(9, 6)),
        np.array([1, 0.2, -1, -0.5]),
    )
    peer = GaussianProcessRegressor(DotProduct(0, "fixed"), alpha=NOISE / abs(weights))
    peer.fit(marked, np.where(weights > 0, 1, REJECTED_TARGET))
    assert others @ feedback_direction(marked, weights, np.eye(6)) == pytest.approx(peer.predict(others))
