"""Evidence from embeddings: what a picture shows, compared with words and with other pictures.

The scales put unrelated shots about 1 apart, so that a weight near 1 is natural for each.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from analysis.ranking.feedback import feedback_direction
from lelantus.search.evidence import Evidence, Find, Scope, Score, just
from lelantus.search.sentences import FUNCTION_WORDS
from lelantus.search.space import Measure, space_of
from lelantus.search.vectors import nearest

if TYPE_CHECKING:
    from lelantus.collection.models.siglip import Encoder

WORDS_SCALE = 45
PICTURES_SCALE = 6
EXPANSION_SHOTS = 50
EXPANSION_SHARPNESS = 0.7
ALL_REGIONS_UP_TO = 5000
REGION_SHOTS = 400
"""In a larger collection, only so many of the best shots have their crops read."""
_LATIN = re.compile("[a-zA-Z]")
_MULTILINGUAL = re.compile("multilingual|i18n|siglip2", re.IGNORECASE)


def encoder(scope: Scope) -> "Encoder":
    from lelantus.collection.models import siglip

    return siglip.encoder(scope.collection.feature_model("embedding", scope.snapshot))


def warm_up(scope: Scope) -> None:
    space_of(scope)
    encoder(scope).texts([prompt("horse")])


def prompt(text: str) -> str:
    """In the form of the noun bank's, so that the form cancels out."""
    text = text.strip(" .")
    counted = text[:1].isdigit() or text.partition(" ")[0].lower() in FUNCTION_WORDS
    return f"a photo of {text}." if counted else f"a photo of a {text}."


def can_read(scope: Scope, text: str) -> bool:
    """The default model knows no other script, and would answer with shots at random."""
    model = scope.collection.feature_model("embedding", scope.snapshot)
    return bool(_LATIN.search(text) or _MULTILINGUAL.search(model))


def of_words(
    scope: Scope, text: str, count: int, allowed: np.ndarray | None, marked: float
) -> list[Evidence]:
    """`marked` is the total weight of the shots known to be relevant."""
    space = space_of(scope)
    query = WORDS_SCALE * space.of_text(encoder(scope).texts([prompt(text)])[0])
    score = scope.over("embedding", space.along(query))
    found = nearest(scope.collection, scope.snapshot, query, count, allowed)
    evidence = [Evidence("meaning", "Picture shows the words", score, just(found))]
    if not scope.settings.fusion:
        return evidence

    scores = score(found)
    # Other pictures of a thing are much like its best pictures. Real marks take the place of that guess.
    if len(found):
        first = np.argsort(-scores, kind="stable")[:EXPANSION_SHOTS]
        shares = np.exp(EXPANSION_SHARPNESS * (scores[first] - scores[first[0]]))
        typical = (shares / shares.sum()) @ space.directions(scope.features("embedding", found[first]))
        alike = space.along(PICTURES_SCALE / (1 + marked) * (space.metric @ typical.astype(np.float32)))
        evidence.append(
            Evidence("best pictures", "Like the best pictures for the words", scope.over("embedding", alike))
        )
    if scope.reach("regions") and _same_model(scope, "regions"):
        few = scope.snapshot.shots <= ALL_REGIONS_UP_TO or len(found) <= REGION_SHOTS
        evidence.append(
            _of_regions(scope, space.along(query), score, -np.inf if few else np.sort(scores)[-REGION_SHOTS])
        )
    return evidence


def _of_regions(scope: Scope, measure: Measure, whole: Score, lowest: float) -> Evidence:
    """How much better the best crop fits than the whole picture, in which a small thing is lost."""

    def best(regions: np.ndarray) -> np.ndarray:
        width = len(space_of(scope).centre)
        return measure(regions.reshape(-1, width)).reshape(len(regions), -1).max(axis=1)

    def score(rows: np.ndarray) -> np.ndarray:
        gains = -whole(rows)
        tried = (rows < scope.reach("regions")) & (-gains >= lowest)
        gains[tried] += scope.over("regions", best)(rows[tried])
        return np.where(tried, gains, 0)

    return Evidence("regions", "A part of it fits the words", score)


def of_examples(scope: Scope, vectors: Sequence[np.ndarray]) -> Evidence:
    space = space_of(scope)
    query = PICTURES_SCALE * (space.metric @ space.directions(np.array(vectors)).mean(axis=0))
    score = scope.over("embedding", space.along(query))
    return Evidence("example", "Subject like the example's", score, _near(scope, query))


def of_feedback(scope: Scope, rows: np.ndarray, weights: np.ndarray) -> Evidence:
    space = space_of(scope)
    marked = space.directions(scope.features("embedding", rows))
    query = PICTURES_SCALE * feedback_direction(marked, weights, space.metric)
    score = scope.over("embedding", space.along(query))
    return Evidence("feedback", "Subject like the marked shots'", score, _near(scope, query))


def of_faces(scope: Scope, faces: np.ndarray) -> Evidence:
    """By the most alike of the examples, since one person's faces differ widely with pose and light."""
    space = space_of(scope, "face_embedding")
    queries = space.directions(faces)

    def likeness(found: np.ndarray) -> np.ndarray:
        alike = np.max([space.along(query)(found) for query in queries], axis=0)
        return np.where(found.any(axis=1), 1 + alike, 0)

    def find(count: int, allowed: np.ndarray | None) -> np.ndarray:
        has_face = np.zeros(scope.snapshot.shots, bool)
        has_face[: scope.reach("faces")] = scope.collection.features("faces", scope.snapshot)[:, 0] != 0
        wanted = has_face if allowed is None else has_face & allowed
        return nearest(
            scope.collection, scope.snapshot, queries.mean(axis=0), count, wanted, "face_embedding"
        )

    return Evidence("same face", "Face like the example's", scope.over("face_embedding", likeness), find)


def _near(scope: Scope, query: np.ndarray) -> Find:
    return lambda count, allowed: nearest(scope.collection, scope.snapshot, query, count, allowed)


def _same_model(scope: Scope, feature_set: str) -> bool:
    model, its_model = (
        scope.collection.feature_model(name, scope.snapshot) for name in ("embedding", feature_set)
    )
    return its_model == model
