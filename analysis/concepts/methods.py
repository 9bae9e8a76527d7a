"""Every method by name, and the rule by which validation picks one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import clone

from analysis.concepts import context
from analysis.concepts.base import Detector
from analysis.concepts.fusion import GlobalFusion, LocalFusion
from analysis.concepts.modalities import PENALTY, ModalityClassifier, TextFeatures
from analysis.concepts.regions import CommonRelationships
from analysis.concepts.shots import MODALITIES, REGIONS, modalities_of
from analysis.errors import AnalysisError

CONTEXTS: dict[str, Callable[[], Detector]] = {
    "bn-y-to-x": context.BayesNetYtoX,
    "bn-x-to-y": context.BayesNetXtoY,
    "rbm": context.RestrictedBoltzmannMachine,
    "mrf": context.MarkovRandomField,
    "crf": context.ConditionalRandomField,
    "smoothing": context.WeightedSmoothing,
}
PLAIN_TEXT = "text-english-single"
METHODS = (*MODALITIES, PLAIN_TEXT, "local-fusion", "global-fusion", *CONTEXTS, REGIONS)


class InContext(Detector):
    """A local fusion, followed by a multi-concept model that has learnt from its held-out outputs."""

    def __init__(self, fusion: LocalFusion | None = None, model: Detector | None = None) -> None:
        self.fusion = fusion
        self.model = model

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        self._fit_over(clone(self.fusion or LocalFusion()).fit(inputs, labels, groups), labels)

    def _fit_over(self, fusion: LocalFusion, labels: np.ndarray) -> None:
        self.fusion_ = fusion
        self.model_ = clone(self.model or CONTEXTS["crf"]()).fit(fusion.held_out_log_odds(), labels)

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self.model_.decision_function(self.fusion_.decision_function(inputs))


def make_method(name: str, random_state: int | None = 0, penalty: float = PENALTY) -> Detector:
    settings: dict[str, Any] = {"penalty": penalty, "random_state": random_state}
    fusion, plain_text = LocalFusion(**settings), TextFeatures(multilingual=False, multi_source=False)
    methods: dict[str, Detector] = {
        **{modality: ModalityClassifier(modality, **settings) for modality in MODALITIES},
        PLAIN_TEXT: ModalityClassifier("text", plain_text, **settings),
        "local-fusion": fusion,
        "global-fusion": GlobalFusion(**settings),
        **{each: InContext(fusion, model()) for each, model in CONTEXTS.items()},
        REGIONS: CommonRelationships(random_state=random_state),
    }
    if name not in methods:
        raise AnalysisError(f"There is no method {name!r}. Choose from {', '.join(methods)}.")
    return methods[name]


def applicable(shots: np.ndarray, concepts: int) -> list[str]:
    """The methods that these shots allow."""
    modalities = modalities_of(shots)
    varied_text = "text" in modalities and any(
        len(passages) > 1 or not passages[0].english for passages in shots["text"] if passages
    )
    return [
        *modalities,
        *[PLAIN_TEXT] * varied_text,
        *["local-fusion", "global-fusion"] * (len(modalities) > 1),
        *(CONTEXTS if concepts > 1 and modalities else ()),
        *[REGIONS] * (REGIONS in (shots.dtype.names or ())),
    ]


def fit_methods(
    names: Sequence[str], shots: np.ndarray, labels: np.ndarray, groups: np.ndarray, **settings: Any
) -> Iterator[tuple[str, Detector]]:
    """As fitting each `make_method` would, but the local fusion that many rest on is fitted once."""
    fusion = cache(lambda: LocalFusion(**settings).fit(shots, labels, groups))
    for name in names:
        method = make_method(name, **settings)
        if isinstance(method, InContext):
            method.one_concept_ = False
            method._fit_over(fusion(), labels)
            yield name, method
        else:
            yield name, fusion() if isinstance(method, LocalFusion) else method.fit(shots, labels, groups)


def usual_method(names: Sequence[str]) -> str:
    return next((name for name in ("embedding", "local-fusion") if name in names), names[0])


def pick(precisions: Mapping[str, np.ndarray]) -> str:
    """From each method's average precisions on the same validation cases.

    The best of a dozen wins partly by luck, so it must beat the usual method by two standard errors.
    """
    usual = usual_method(list(precisions))
    cases = ~np.isnan(precisions[usual])
    if cases.sum() < 2:
        return usual
    gains = {name: (values - precisions[usual])[cases] for name, values in precisions.items()}
    clear = [name for name, gain in gains.items() if gain.mean() > 2 * gain.std(ddof=1) / len(gain) ** 0.5]
    return max(clear, key=lambda name: gains[name].mean(), default=usual)
