"""Scores of the ready-made concepts, from a picture's embedding alone."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from lelantus.collection.concepts.vocabulary import BROADCAST, CONCEPTS, PHRASES, TITLE_CARD
from lelantus.collection.models import siglip

TEMPLATE = "a photo of {}."
SHIPPED_VECTORS = Path(__file__).with_name("phrases.npz")
"""The phrases under the default model, so that nobody waits for them."""

SHARPNESS = 30
# docs/methods/concepts.md says how these were set.
AGAINST_ALL = (2.1, -3.8)
AGAINST_RIVALS = (4.0, 0.0)
"""Slope and intercept, from a concept's margin over its competitors to log-odds."""
TITLE_VETO = 2.0
OFFSETS = {
    name: offset
    for offset, names in {
        3.0: "sky, vehicle",
        2.5: "animal, book",
        2.0: "aerial, building, child, grass, road, urban, water",
        1.5: "car, face, forest, handbag, person, potted plant, truck",
        1.0: "backpack, bottle, chair, crowd, cup, dining table, food, graphics, mountain, "
        "outdoor, sports, title card",
        -1.0: "indoor, man-made object, toilet",
        -1.5: "close-up, high angle",
        -2.0: "low angle",
        -3.0: "nature",
    }.items()
    for name in names.split(", ")
}
"""Added for concepts that are commoner or rarer than the fit of their phrases suggests."""


def version() -> str:
    """Changes whenever the scores would."""
    recipe = (CONCEPTS, PHRASES, TEMPLATE, SHARPNESS, AGAINST_ALL, AGAINST_RIVALS, TITLE_VETO, OFFSETS)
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
    found = margins(embeddings, vectors) * slopes + intercepts + [OFFSETS.get(name, 0) for name in CONCEPTS]
    # A title or a black frame fits every phrase alike, which would pass for even odds of being outdoors.
    title = found[:, list(CONCEPTS).index(TITLE_CARD), None]
    of_scenes = [concept.group != BROADCAST for concept in CONCEPTS.values()]
    return found - TITLE_VETO * np.logaddexp(0, 2 * (title + 1)) * of_scenes


@cache
def _memberships() -> tuple[np.ndarray, np.ndarray]:
    """[phrase, concept] weights that average over a concept's own phrases, and over its competitors."""
    concepts = CONCEPTS.values()
    own = [[phrase in each.phrases for each in concepts] for phrase in PHRASES]
    competitors = [
        [phrase in (each.rivals or PHRASES) and phrase not in each.phrases for each in concepts]
        for phrase in PHRASES
    ]
    return own / np.sum(own, axis=0), competitors / np.sum(competitors, axis=0)
