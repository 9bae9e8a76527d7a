"""The five multi-concept models, against sums over every state of the paper's own formulas."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logsumexp, softmax
from scipy.stats import bernoulli, chi2_contingency, norm
from sklearn.base import clone

from analysis.concepts import context, inference
from analysis.concepts.association import associated_sets, chi_squared
from analysis.concepts.base import average_precisions
from analysis.errors import AnalysisError


def synthetic(count, seed):
    """Concepts 0 to 2 go together, 3 and 4 shun them, and 5 is alone. Detector 0 is poor."""
    random = np.random.default_rng(seed)
    scene = random.random(count) < 0.4
    chances = np.where(scene[:, None], [0.85, 0.9, 0.8, 0.05, 0.1, 0.3], [0.05, 0.05, 0.1, 0.6, 0.5, 0.3])
    labels = (random.random(chances.shape) < chances).astype(float)
    strengths = np.array([0.5, 2.5, 2, 2, 1.5, 2])
    return strengths * (strengths * (labels - 0.5) + random.normal(size=labels.shape)) - 0.5, labels


def causes(x, y, priors, effects, offsets, variances):
    return bernoulli.logpmf(y, priors).sum() + norm.logpdf(x, offsets + effects @ y, variances**0.5).sum()


def regressions(x, y, biases, weights, couplings):
    return bernoulli.logpmf(y, expit(biases + x @ weights)).sum()


def links(y, couplings):
    return sum(couplings[i, j] * y[i] * y[j] for j in range(len(y)) for i in range(j))


def harmonium(x, y, precisions, offsets, biases, weights, couplings):
    return -(precisions * x**2).sum() / 2 + offsets @ x + (biases + x @ weights) @ y


def markov(x, y, precisions, offsets, biases, weights, couplings):
    gaussian = -(precisions * x**2).sum() / 2 + offsets @ x
    return gaussian + (biases + np.diag(weights) * x) @ y + links(y, couplings)


def conditional(x, y, biases, weights, couplings):
    return (biases + x @ weights) @ y + links(y, couplings)


FORMULAS = {
    context.BayesNetYtoX: causes,
    context.BayesNetXtoY: regressions,
    context.RestrictedBoltzmannMachine: harmonium,
    context.MarkovRandomField: markov,
    context.ConditionalRandomField: conditional,
}


@pytest.mark.parametrize("kind", FORMULAS)
def test_inference_agrees_with_enumeration(kind):
    model, (new, _) = kind().fit(*synthetic(600, 0)), synthetic(6, 1)
    assert model.sets_ == [[0, 1, 2, 3, 4]]
    states = np.array(list(product([0, 1], repeat=5)))
    enumerated = [
        softmax([FORMULAS[kind](x, y, **model.parameters_[0]) for y in states]) @ states
        for x in ((new - model.mean_) / model.scale_)[:, :5]
    ]
    assert model.predict_proba(new)[:, :5] == pytest.approx(np.array(enumerated), abs=1e-9)
    assert model.decision_function(new)[:, 5] == pytest.approx(new[:, 5]), "a pruned concept keeps its score"
    sampled = model.set_params(gibbs_sweeps=3000).predict_proba(new)
    assert sampled[:, :5] == pytest.approx(np.array(enumerated), abs=0.05)


@given(count=st.integers(1, 9), seed=st.integers(0, 99), size=st.sampled_from([0.1, 3, 30]))
def test_exact_inference_for_any_fields(count, seed, size):
    random = np.random.default_rng(seed)
    fields, upper = size * random.normal(size=(3, count)), np.triu(random.normal(0, 3, (count, count)), 1)
    states = np.array(list(product([0, 1], repeat=count)))
    energies = fields @ states.T + np.einsum("si,ij,sj->s", states, upper, states)
    found, shares = inference.exact(fields, upper + upper.T), softmax(energies, axis=1)
    assert expit(found.log_odds) == pytest.approx(shares @ states, abs=1e-9)
    assert found.log_partition == pytest.approx(logsumexp(energies, axis=1))
    assert found.pairs == pytest.approx((states.T * shares.sum(axis=0)) @ states, abs=1e-9)


def test_the_causal_network_explains_away_a_detector_that_fires_on_another_concept():
    """Its concepts are independent beforehand, so this is all that it can gain."""
    (outputs, labels), (new, truth) = synthetic(1500, 0), synthetic(1500, 1)
    outputs[:, 3] += 5 * labels[:, 1]
    new[:, 3] += 5 * truth[:, 1]
    corrected = context.BayesNetYtoX().fit(outputs, labels).decision_function(new)
    assert average_precisions(truth, corrected)[3] > average_precisions(truth, new)[3] + 0.2


@pytest.mark.parametrize("kind", [*list(FORMULAS)[1:], context.WeightedSmoothing])
def test_context_helps_a_poor_detector_despite_unjudged_labels(kind):
    (outputs, labels), (new, truth) = synthetic(1500, 0), synthetic(1500, 1)
    labels[np.random.default_rng(0).random(labels.shape) < 0.05] = np.nan
    model = clone(kind()).fit(outputs, labels)
    before, after = average_precisions(truth, new), average_precisions(truth, model.decision_function(new))
    assert after[0] > before[0] + 0.2
    assert after.mean() > before.mean() + 0.02
    assert model.predict_proba(new).mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=0.07)


def test_a_markov_field_recovers_the_model_that_made_its_data():
    random = np.random.default_rng(0)
    states = np.array(list(product([0, 1], repeat=3)))
    couplings, gaps = np.array([[0, 2, -1.5], [2, 0, 0], [-1.5, 0, 0]]), np.array([1.0, 2, 3])
    chances = softmax([links(y, couplings) - y.sum() / 2 for y in states])
    labels = states[random.choice(8, 8000, p=chances)]
    model = context.MarkovRandomField().fit(labels * gaps + random.normal(size=labels.shape), labels)
    assert model.parameters_[0]["couplings"] == pytest.approx(couplings, abs=0.2)
    assert np.diag(model.parameters_[0]["weights"]) / model.scale_ == pytest.approx(gaps, abs=0.15)


def test_chi_squared_is_scipys_over_the_shots_judged_for_both():
    _, labels = synthetic(300, 0)
    labels[:40, 0] = np.nan
    counts = np.histogram2d(labels[40:, 0], labels[40:, 3], 2)[0]
    assert chi_squared(labels)[0, 3] == pytest.approx(chi2_contingency(counts).statistic)


def test_sets_are_joined_strongest_first_up_to_their_limit():
    scores = np.zeros((6, 6))
    scores[[0, 1, 2, 3, 4], [1, 2, 3, 4, 5]] = 90, 80, 20, 70, 5
    assert associated_sets(scores + scores.T, 10, max_size=3) == [[0, 1, 2], [3, 4]]
    with pytest.raises(AnalysisError, match="at most 16"):
        context.MarkovRandomField(max_concepts=40).fit(*synthetic(50, 0))
