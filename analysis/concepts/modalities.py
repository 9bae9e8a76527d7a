"""A classifier for each modality: logistic regression over features that suit it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from analysis.concepts.base import Detector, balanced_weights
from analysis.concepts.logistic import fit_linear
from analysis.concepts.shots import Passage
from analysis.errors import AnalysisError

PENALTY = 5e-4
MAX_TERMS = 20_000


class CentredFeatures(TransformerMixin, BaseEstimator):
    """For embeddings, which are made to be separated by planes."""

    def fit(self, X: np.ndarray, y: None = None) -> "CentredFeatures":
        self.mean_ = X.mean(axis=0)
        self.scale_ = float(np.sqrt(X.var(axis=0).sum())) or 1.0
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (X - self.mean_) / np.float32(self.scale_)


class KernelFeatures(TransformerMixin, BaseEstimator):
    """Nyström's approximation of a Gaussian kernel over standardised values, kept as plain arrays."""

    def __init__(self, landmarks: int = 300, random_state: int | None = 0) -> None:
        self.landmarks = landmarks
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: None = None) -> "KernelFeatures":
        self.mean_, self.scales_ = X.mean(axis=0), X.std(axis=0).clip(1e-3) * X.shape[1] ** 0.5
        chosen = check_random_state(self.random_state).permutation(len(X))[: self.landmarks]
        self.landmarks_ = (X[chosen] - self.mean_) / self.scales_
        sizes, axes = np.linalg.eigh(rbf_kernel(self.landmarks_.astype(float), gamma=1))
        self.whitening_ = (axes / np.sqrt(sizes.clip(1e-3))).astype(np.float32)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return rbf_kernel((X - self.mean_) / self.scales_, self.landmarks_, gamma=1) @ self.whitening_


class TextFeatures(TransformerMixin, BaseEstimator):
    """Section B.3: TF-IDF of the words and word pairs of all of a shot's passages, joined.

    The switches give the paper's poorer conditions: English alone, and one source for each language.
    """

    def __init__(self, multilingual: bool = True, multi_source: bool = True) -> None:
        self.multilingual = multilingual
        self.multi_source = multi_source

    def fit(self, X: Sequence[Sequence[Passage]], y: None = None) -> "TextFeatures":
        counter = self._counter(None)
        # The empty document's stand-in keeps the vocabulary from being empty.
        counts = counter.fit_transform([*map(self._joined, X), "_"])
        shots_with = np.asarray((counts > 0).sum(axis=0)).ravel()
        kept = np.argsort(-shots_with, kind="stable")[: np.clip((shots_with > 1).sum(), 1, MAX_TERMS)]
        self.terms_ = counter.get_feature_names_out()[kept].tolist()
        self.rarities_ = np.log((1 + len(X)) / shots_with[kept]).astype(np.float32)
        return self

    def transform(self, X: Sequence[Sequence[Passage]]) -> Any:
        counts = self._counter(self.terms_).transform(map(self._joined, X))
        return normalize(counts.log1p().multiply(self.rarities_).tocsr())

    def _counter(self, terms: list[str] | None) -> CountVectorizer:
        word = r"[^\s.,;:!?\"()]+"
        return CountVectorizer(token_pattern=word, ngram_range=(1, 2), vocabulary=terms, dtype=np.float32)

    def _joined(self, passages: Sequence[Passage]) -> str:
        languages = (True, False) if self.multilingual else (True,)
        texts = [[each.text for each in passages if each.english == english] for english in languages]
        return "\n".join(text for sources in texts for text in sources[: None if self.multi_source else 1])


def features_for(modality: str, random_state: int | None) -> Any:
    if modality == "text":
        return TextFeatures()
    return CentredFeatures() if modality == "embedding" else KernelFeatures(random_state=random_state)


def field(shots: np.ndarray, modality: str) -> np.ndarray:
    if modality not in (shots.dtype.names or ()):
        raise AnalysisError(f"These shots have no {modality}. Give it to describe_shots.")
    return np.ascontiguousarray(shots[modality])


class ModalityClassifier(Detector):
    """Its log-odds are for even prior odds. `features` replaces the modality's usual transformer."""

    def __init__(
        self,
        modality: str = "embedding",
        features: Any = None,
        penalty: float = PENALTY,
        random_state: int | None = 0,
    ) -> None:
        self.modality = modality
        self.features = features
        self.penalty = penalty
        self.random_state = random_state

    def _fit(self, inputs: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> None:
        self.features_ = clone(self.features or features_for(self.modality, self.random_state))
        design = self.features_.fit_transform(field(inputs, self.modality))
        self.coef_, self.intercept_ = fit_linear(design, labels, balanced_weights(labels), self.penalty)

    def _log_odds(self, inputs: np.ndarray) -> np.ndarray:
        return self.features_.transform(field(inputs, self.modality)) @ self.coef_ + self.intercept_
