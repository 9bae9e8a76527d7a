"""Section B.1: models that correct each concept's score by those of the others.

Here `X` holds the detectors' log-odds, a column for each concept, on shots that they have not seen.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, logsumexp

from analysis.concepts import inference
from analysis.concepts.association import CHI_SQUARED_THRESHOLD, associated_sets, chi_squared, pair_counts
from analysis.concepts.base import Detector, average_precisions
from analysis.concepts.logistic import minimise
from analysis.errors import AnalysisError

MAX_EXACT_CONCEPTS = 16
MAX_LOG_ODDS = 15.0
MIN_VARIANCE = 0.05
COUPLING_PENALTY = 1.0
Parameters = dict[str, np.ndarray]


class Conditional(NamedTuple):
    """P(y | x) ∝ exp((biases + x·weights)·y + Σ over i < j of couplings[i, j] y_i y_j)."""

    biases: np.ndarray
    weights: np.ndarray
    couplings: np.ndarray


class MultiConceptModel(Detector):
    """χ² pruning leaves sets of associated concepts, each with its own model. The rest keep their scores.

    `penalty` draws the links between different concepts towards 0. With `gibbs_sweeps`, inference is sampled.
    """

    def __init__(
        self,
        threshold: float = CHI_SQUARED_THRESHOLD,
        max_concepts: int = 11,
        penalty: float = 30.0,
        gibbs_sweeps: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.threshold = threshold
        self.max_concepts = max_concepts
        self.penalty = penalty
        self.gibbs_sweeps = gibbs_sweeps
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        if self.max_concepts > MAX_EXACT_CONCEPTS:
            raise AnalysisError(
                f"Learning sums over every state, so max_concepts is at most {MAX_EXACT_CONCEPTS}."
            )
        self.sets_ = associated_sets(chi_squared(labels), self.threshold, self.max_concepts)
        log_odds = _columns(inputs)
        self.mean_, self.scale_ = log_odds.mean(axis=0), log_odds.std(axis=0).clip(1e-3)
        observed = (log_odds - self.mean_) / self.scale_
        # A missing label is taken at the detector's own probability, so that the shot's others still count.
        filled = np.where(np.isnan(labels), expit(log_odds), labels)
        self.parameters_ = [self._learn(observed[:, members], filled[:, members]) for members in self.sets_]

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        log_odds = _columns(inputs)
        observed = (log_odds - self.mean_) / self.scale_
        for members, parameters in zip(self.sets_, self.parameters_, strict=True):
            biases, weights, couplings = self._conditional(parameters)
            fields = biases + observed[:, members] @ weights
            if self.gibbs_sweeps:
                log_odds[:, members] = inference.gibbs(
                    fields, couplings, self.gibbs_sweeps, self.random_state
                )
            else:
                log_odds[:, members] = inference.exact(fields, couplings).log_odds
        return log_odds

    def _penalties(self, count: int) -> np.ndarray:
        """For the weights [observation, concept]. A concept's own detector is left almost free."""
        return np.where(np.eye(count), 0.01, self.penalty)

    def _learn(self, observed: np.ndarray, labels: np.ndarray) -> Parameters:
        raise NotImplementedError

    def _conditional(self, parameters: Parameters) -> Conditional:
        return Conditional(*(parameters[name] for name in Conditional._fields))


class BayesNetYtoX(MultiConceptModel):
    """Figure 1a: independent concepts cause Gaussian observations, x ~ N(offsets + effects·y, variances)."""

    def _learn(self, observed: np.ndarray, labels: np.ndarray) -> Parameters:
        priors = (labels.sum(axis=0) + 0.5) / (len(labels) + 1)
        centred = labels - labels.mean(axis=0)
        effects = np.array(
            [
                np.linalg.solve(centred.T @ centred + np.diag(penalties), centred.T @ values)
                for values, penalties in zip(observed.T, self._penalties(len(priors)), strict=True)
            ]
        )
        residuals = observed - labels @ effects.T
        variances = residuals.var(axis=0).clip(MIN_VARIANCE)
        return {
            "priors": priors,
            "effects": effects,
            "offsets": residuals.mean(axis=0),
            "variances": variances,
        }

    def _conditional(self, parameters: Parameters) -> Conditional:
        weights = parameters["effects"] / parameters["variances"][:, None]
        overlaps = parameters["effects"].T @ weights
        own = np.diag(overlaps)
        biases = logit(parameters["priors"]) - parameters["offsets"] @ weights - own / 2
        return Conditional(biases, weights, np.diag(own) - overlaps)


class ConditionalRandomField(MultiConceptModel):
    """Figure 1e: every observation bears on every concept, and the concepts on each other."""

    _coupled = True

    def _learn(self, observed: np.ndarray, labels: np.ndarray) -> Parameters:
        count = labels.shape[1]
        penalties, linked = self._penalties(count), (1 - np.eye(count)) * self._coupled

        def cost(
            biases: np.ndarray, weights: np.ndarray, couplings: np.ndarray
        ) -> tuple[float, list[np.ndarray]]:
            fields = biases + observed @ weights
            posterior = inference.exact(fields, couplings)
            energy = (fields * labels).sum() + inference.pair_energies(labels, couplings).sum()
            prior = (penalties * weights**2).sum() / 2 + COUPLING_PENALTY * (couplings**2).sum() / 4
            errors = expit(posterior.log_odds) - labels
            return posterior.log_partition.sum() - energy + prior, [
                errors.sum(axis=0),
                observed.T @ errors + penalties * weights,
                linked * (posterior.pairs - labels.T @ labels + COUPLING_PENALTY * couplings) / 2,
            ]

        starts = [_base_rates(labels), np.eye(count), np.zeros((count, count))]
        return dict(zip(Conditional._fields, minimise(cost, starts), strict=True))


class BayesNetXtoY(ConditionalRandomField):
    """Figure 1b: each concept is a logistic regression on all the observations."""

    _coupled = False


class MarkovRandomField(MultiConceptModel):
    """Figure 1d: a joint model, which links each concept to its own observation and to the other concepts.

    P(x, y) ∝ exp(−½ precisions·x² + offsets·x + biases·y + x·weights·y + Σ couplings y_i y_j). The Gaussian
    integrates out, so the likelihood is exact, and needs none of the paper's contrastive divergence.
    """

    _bipartite = False

    def _learn(self, observed: np.ndarray, labels: np.ndarray) -> Parameters:
        shots, count = labels.shape
        states, penalties = inference.all_states(count), self._penalties(count) / shots
        weighted = np.ones((count, count)) if self._bipartite else np.eye(count)
        linked = (1 - np.eye(count)) * (not self._bipartite)
        seen = _moments(observed, 0.0, labels, np.full(shots, 1 / shots))

        def cost(*values: np.ndarray) -> tuple[float, list[np.ndarray]]:
            precisions, offsets, biases, weights, couplings = values
            means = (offsets + states @ weights.T) / precisions
            energies = (
                states @ biases + inference.pair_energies(states, couplings) + means**2 @ precisions / 2
            )
            normaliser = logsumexp(energies)
            expected = _moments(means, 1 / precisions, states, np.exp(energies - normaliser))
            energy = sum((value * moment).sum() for value, moment in zip(values, seen, strict=True))
            prior = (penalties * weights**2).sum() / 2 + COUPLING_PENALTY / shots * (couplings**2).sum() / 4
            gradients = [ours - theirs for ours, theirs in zip(expected, seen, strict=True)]
            gradients[3] = weighted * (gradients[3] + penalties * weights)
            gradients[4] = linked * (gradients[4] + COUPLING_PENALTY / shots * couplings / 2)
            loss = normaliser - np.log(precisions).sum() / 2 - energy + prior
            return shots * loss, [shots * gradient for gradient in gradients]

        starts = [np.ones(count), np.zeros(count), _base_rates(labels), *np.zeros((2, count, count))]
        fitted = minimise(cost, starts, lowest=[0.1, *[-np.inf] * 4], steps=400)
        return dict(zip(("precisions", "offsets", *Conditional._fields), fitted, strict=True))


class RestrictedBoltzmannMachine(MarkovRandomField):
    """Figure 1c: the same joint model, with every observation linked to every concept and no other links."""

    _bipartite = True


class WeightedSmoothing(Detector):
    """Mixes each probability with what the associated concepts predict for it, weighted by their χ².

    Unless `strength` is given, it is the one that ranks the training shots best.
    """

    def __init__(self, threshold: float = CHI_SQUARED_THRESHOLD, strength: float | None = None) -> None:
        self.threshold = threshold
        self.strength = strength

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        scores, counts = chi_squared(labels), pair_counts(labels)
        shares = np.where(scores > self.threshold, scores, 0)
        shares /= shares.sum(axis=1, keepdims=True).clip(1e-9)
        # [b, i, j] is the chance of concept i where concept j has the label b.
        given = (counts[1] + 0.5) / (counts.sum(axis=0) + 1)
        self.predicted_base_ = (shares * given[0]).sum(axis=1)
        self.predicted_gain_ = shares * (given[1] - given[0]) + np.diag(~shares.any(axis=1))
        self.strength_ = self.strength
        if self.strength is None:
            self.strength_ = max(
                (0.02, 0.05, 0.1, 0.2, 0.4),
                key=lambda strength: np.nansum(average_precisions(labels, self._smoothed(inputs, strength))),
            )

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self._smoothed(inputs, self.strength_ or 0)

    def _smoothed(self, inputs: np.ndarray, strength: float) -> np.ndarray:
        own = expit(_columns(inputs))
        return logit((1 - strength) * own + strength * (self.predicted_base_ + own @ self.predicted_gain_.T))


def _columns(inputs: np.ndarray) -> np.ndarray:
    """Squashed, so that one wild output cannot swamp a Gaussian, and yet the order is kept."""
    log_odds = inputs.reshape(len(inputs), -1).astype(float)
    beyond = np.abs(log_odds) - MAX_LOG_ODDS
    return np.where(beyond > 0, np.sign(log_odds) * (MAX_LOG_ODDS + np.log1p(beyond.clip(0))), log_odds)


def _base_rates(labels: np.ndarray) -> np.ndarray:
    return logit((labels.sum(axis=0) + 0.5) / (len(labels) + 1))


def _moments(
    means: np.ndarray, variances: np.ndarray | float, states: np.ndarray, shares: np.ndarray
) -> list[np.ndarray]:
    """The expectation of what each of the joint model's parameters multiplies."""
    weighted = states * shares[:, None]
    squares = shares @ means**2 + variances
    return [-squares / 2, shares @ means, shares @ states, means.T @ weighted, states.T @ weighted / 2]
