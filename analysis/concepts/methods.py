"""Every method by name, and the rule by which validation picks one."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from sklearn.base import clone

from analysis.concepts import context
from analysis.concepts.base import Detector
from analysis.concepts.fusion import GlobalFusion, LocalFusion
from analysis.concepts.modalities import ModalityClassifier, TextFeatures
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
    """Local fusion, followed by a multi-concept model that has learnt from its held-out outputs."""

    def __init__(self, model: Detector | None = None, random_state: int | None = 0) -> None:
        self.model = model
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        self.fit_over(LocalFusion(random_state=self.random_state).fit(inputs, labels, groups), labels)

    def fit_over(self, fusion: LocalFusion, labels: np.ndarray) -> "InContext":
        """Use a fusion that was fitted to these labels already."""
        self.fusion_ = fusion
        self.model_ = clone(self.model or CONTEXTS["crf"]()).fit(fusion.held_out_log_odds(), labels)
        return self

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self.model_.decision_function(self.fusion_.decision_function(inputs))


def make_method(name: str, random_state: int | None = 0) -> Detector:
    if name in MODALITIES:
        return ModalityClassifier(name, random_state=random_state)
    if name in CONTEXTS:
        return InContext(CONTEXTS[name](), random_state)
    if name == PLAIN_TEXT:
        return ModalityClassifier("text", TextFeatures(multilingual=False, multi_source=False))
    others = {"local-fusion": LocalFusion, "global-fusion": GlobalFusion, REGIONS: CommonRelationships}
    if name not in others:
        raise AnalysisError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return others[name](random_state=random_state)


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
    names: Sequence[str], shots: np.ndarray, labels: np.ndarray, groups: np.ndarray, random_state: int | None
) -> Iterator[tuple[str, Detector]]:
    """As fitting each on its own would, but the local fusion that many rest on is fitted once."""
    fusion = None
    for name in names:
        method = make_method(name, random_state)
        if isinstance(method, LocalFusion | InContext):
            fusion = fusion or LocalFusion(random_state=random_state).fit(shots, labels, groups)
        if fusion and isinstance(method, InContext):
            method.fit_over(fusion, labels).one_concept_ = False
            yield name, method
        else:
            yield (
                name,
                fusion if fusion and isinstance(method, LocalFusion) else method.fit(shots, labels, groups),
            )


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
