"""Scores of the ready-made concepts, from a picture's embedding alone."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from lelantus.collection.concepts.vocabulary import CONCEPTS, PHRASES
from lelantus.collection.models import siglip

TEMPLATE = "a photo of {}."
SHIPPED_VECTORS = Path(__file__).with_name("phrases.npz")
"""The phrases under the default model, so that nobody waits for them."""

SHARPNESS = 30
# docs/methods/concepts.md says how these were fitted.
AGAINST_ALL = (2.1, 7.5)
AGAINST_RIVALS = (4.0, 0.0)
"""Slope and intercept, from a concept's margin over its competitors to log-odds."""


def version() -> str:
    """Changes whenever the scores would."""
    recipe = (CONCEPTS, PHRASES, TEMPLATE, SHARPNESS, AGAINST_ALL, AGAINST_RIVALS)
    return hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]


def encode_phrases(model: str, phrases: Sequence[str] = PHRASES) -> np.ndarray:
    return siglip.encoder(model).texts([TEMPLATE.format(phrase) for phrase in phrases])


def ship_vectors() -> None:
    """To be run after a change to the phrases."""
    vectors = encode_phrases(siglip.MODEL.default).astype(np.float16)
    np.savez_compressed(SHIPPED_VECTORS, phrases=np.array(PHRASES), vectors=vectors)


@cache
def phrase_vectors(model: str) -> np.ndarray:
    if model != siglip.MODEL.default:
        return encode_phrases(model)
    with np.load(SHIPPED_VECTORS) as shipped:
        vectors = dict(zip(shipped["phrases"].tolist(), shipped["vectors"], strict=True))
    return np.array([vectors[phrase] for phrase in PHRASES], np.float32)


def margins(embeddings: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """How much better each concept's phrases fit a picture than its competitors' do.

    Only this picture and fixed phrases enter, so the rest of the collection makes no difference.
    """
    fits = SHARPNESS * (embeddings.astype(np.float32) @ vectors.T).astype(np.float64)
    shares = np.exp(fits - fits.max(axis=1, keepdims=True))
    own, competitors = _memberships()
    return np.log(shares @ own) - np.log(shares @ competitors)


def log_odds(embeddings: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """A column for each of CONCEPTS."""
    lines = [AGAINST_RIVALS if concept.rivals else AGAINST_ALL for concept in CONCEPTS.values()]
    slopes, intercepts = np.transpose(lines)
    return margins(embeddings, vectors) * slopes + intercepts


@cache
def _memberships() -> tuple[np.ndarray, np.ndarray]:
    concepts = CONCEPTS.values()
    own = [[phrase in each.phrases for each in concepts] for phrase in PHRASES]
    competitors = [
        [phrase in (each.rivals or PHRASES) and phrase not in each.phrases for each in concepts]
        for phrase in PHRASES
    ]
    return np.array(own, float), np.array(competitors, float)
