"""Section B.2: combining the modalities, after their classifiers are fitted or while they are."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, logit
from sklearn.base import clone

from analysis.concepts.base import Detector, balanced_weights
from analysis.concepts.logistic import fit_linear, log_loss, minimise
from analysis.concepts.modalities import PENALTY, ModalityClassifier, features_for, field
from analysis.concepts.shots import modalities_of
from analysis.concepts.splits import folds
from analysis.errors import AnalysisError

RULES = {
    "mean": lambda outputs: expit(outputs).mean(axis=-1),
    "max": lambda outputs: expit(outputs).max(axis=-1),
    "product": lambda outputs: np.exp(log_expit(outputs).mean(axis=-1)),
}
"""The paper's rules that need no training. The product's root is taken, which keeps its order."""
OWN_WEIGHT_PENALTY = 10.0


def held_out_outputs(
    detector: Detector, shots: np.ndarray, labels: np.ndarray, parts: Sequence[np.ndarray]
) -> np.ndarray:
    """Each shot's log-odds from a copy of the detector that has not seen it."""
    outputs = np.zeros(labels.shape)
    for held in parts:
        outputs[held] = clone(detector).fit(shots[~held], labels[~held]).decision_function(shots[held])
    return outputs


class LocalFusion(Detector):
    """Fixed classifiers, combined by logistic regression on their held-out outputs, or by one of RULES.

    A concept's weights are never negative, and lean towards those of all, since most have few examples.
    """

    def __init__(
        self,
        modalities: Sequence[str] | None = None,
        rule: str = "logistic",
        penalty: float = PENALTY,
        random_state: int | None = 0,
    ) -> None:
        self.modalities = modalities
        self.rule = rule
        self.penalty = penalty
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        if self.rule != "logistic" and self.rule not in RULES:
            raise AnalysisError(
                f"There is no fusion rule {self.rule!r}. Choose logistic, {', '.join(RULES)}."
            )
        self.classifiers_ = [
            ModalityClassifier(modality, penalty=self.penalty, random_state=self.random_state).fit(
                inputs, labels
            )
            for modality in self.modalities or modalities_of(inputs)
        ]
        if self.rule == "logistic":
            parts = list(folds(labels, groups, 3, self.random_state))
            outputs = np.stack(
                [held_out_outputs(each, inputs, labels, parts) for each in self.classifiers_], -1
            )
            self.weights_, self.intercept_ = _fusion_weights(outputs, labels)
            self._held_out = self._fused(outputs)

    def held_out_log_odds(self) -> np.ndarray:
        """Of the training shots, as if they were new. A second layer learns from these."""
        return self._held_out

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self._fused(np.stack([each.decision_function(inputs) for each in self.classifiers_], -1))

    def _fused(self, outputs: np.ndarray) -> np.ndarray:
        if self.rule in RULES:
            return logit(RULES[self.rule](outputs.astype(float)).clip(1e-12, 1 - 1e-12))
        return np.einsum("ncm,cm->nc", outputs, self.weights_) + self.intercept_


def _fusion_weights(outputs: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every shot weighs the same here, so the result is calibrated for the concepts' true frequencies."""
    judged = (~np.isnan(labels)).astype(float)
    count, modalities = outputs.shape[1:]
    base_rates = logit(((labels == 1).sum(axis=0) + 0.5) / (judged.sum(axis=0) + 1))

    def cost(weights: np.ndarray, shifts: np.ndarray) -> tuple[float, list[np.ndarray]]:
        loss, errors = log_loss(
            np.einsum("ncm,cm->nc", outputs, weights) + base_rates + shifts, labels, judged
        )
        shared = weights.mean(axis=0)
        own, pull = weights - shared, shared - 1 / modalities
        loss += (OWN_WEIGHT_PENALTY * (own**2).sum() + pull @ pull + 0.1 * shifts @ shifts) / 2
        gradient = np.einsum("nc,ncm->cm", errors, outputs) + OWN_WEIGHT_PENALTY * own + pull / count
        return loss, [gradient, errors.sum(axis=0) + 0.1 * shifts]

    starts = [np.full((count, modalities), 1 / modalities), np.zeros(count)]
    weights, shifts = minimise(cost, starts, lowest=[1e-3, -np.inf], steps=60)
    return weights, base_rates + shifts


class GlobalFusion(Detector):
    """The paper's Figure 2: each stage adds a classifier fitted to what the sum so far gets wrong.

    For each concept, a held-out third picks the stage's modality, and stops it when no modality lowers the
    exponential loss. The stages are then fitted again on all the shots. `stages_` names them, or has "".
    """

    def __init__(
        self,
        modalities: Sequence[str] | None = None,
        max_stages: int = 4,
        penalty: float = PENALTY,
        random_state: int | None = 0,
    ) -> None:
        self.modalities = modalities
        self.max_stages = max_stages
        self.penalty = penalty
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        features = {
            name: features_for(name, self.random_state) for name in self.modalities or modalities_of(inputs)
        }
        designs = {name: each.fit_transform(field(inputs, name)) for name, each in features.items()}
        self.stages_ = self._choose_stages(designs, labels, next(folds(labels, groups, 3, self.random_state)))
        total, self.intercept_ = np.zeros(labels.shape), np.zeros(labels.shape[1], np.float32)
        self.coefs_: dict[str, np.ndarray] = {}
        for stage in self.stages_:
            for name in dict.fromkeys(filter(None, stage)):
                its = np.equal(stage, name)
                coef, intercept = self._fit_stage(designs[name], labels[:, its], total[:, its])
                total[:, its] += designs[name] @ coef + intercept
                # Stages of one modality are linear in the same features, so they add up to one classifier.
                self.coefs_.setdefault(name, np.zeros((len(coef), len(its)), np.float32))[:, its] += coef
                self.intercept_[its] += intercept
        self.features_ = {name: features[name] for name in self.coefs_}

    def _choose_stages(
        self, designs: dict[str, np.ndarray], labels: np.ndarray, held: np.ndarray
    ) -> list[list[str]]:
        names = np.array(list(designs))
        stages: list[list[str]] = []
        total, lowest = np.zeros(labels.shape), np.full(labels.shape[1], np.inf)
        going = np.arange(labels.shape[1])
        while len(going) and len(stages) < self.max_stages:
            its_labels, so_far = labels[:, going], total[:, going]
            fits = [
                self._fit_stage(design[~held], its_labels[~held], so_far[~held])
                for design in designs.values()
            ]
            sums = np.array(
                [
                    so_far + design @ coef + intercept
                    for design, (coef, intercept) in zip(designs.values(), fits, strict=True)
                ]
            )
            losses = _exponential_weights(its_labels[held], sums[:, held]).sum(axis=1)
            best, better = losses.argmin(axis=0), losses.min(axis=0) < lowest[going]
            total[:, going], lowest[going] = sums[best, :, np.arange(len(going))].T, losses.min(axis=0)
            stage = np.full(labels.shape[1], "", names.dtype)
            stage[going[better]], going = names[best[better]], going[better]
            stages += [stage.tolist()] if len(going) else []
        return stages

    def _fit_stage(
        self, design: np.ndarray, labels: np.ndarray, total: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = _exponential_weights(labels, total)
        return fit_linear(design, labels, weights / weights.sum(axis=0).clip(1e-12), self.penalty)

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        parts = (
            self.features_[name].transform(field(inputs, name)) @ coef for name, coef in self.coefs_.items()
        )
        return sum(parts, np.tile(self.intercept_, (len(inputs), 1)))


def _exponential_weights(labels: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
    """exp(−yF), where F is half the log-odds: the value at which the exponential loss is least."""
    return balanced_weights(labels) * np.exp(np.where(labels == 1, -log_odds, log_odds) / 2)
