"""Evidence from embeddings: what a picture means, compared with words and with other pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lelantus.search.evidence import Evidence, Find, Scope
from lelantus.search.vectors import nearest


def encoder(scope: Scope) -> Any:
    from lelantus.collection.models import siglip

    return siglip.encoder(scope.collection.feature_model("embedding", scope.snapshot))


def warm_up(scope: Scope) -> None:
    encoder(scope).texts(["a photo."])


def near(scope: Scope, queries: np.ndarray, feature_set: str = "embedding") -> Find:
    return lambda count, allowed: nearest(
        scope.collection, scope.snapshot, queries, count, allowed, feature_set
    )


def of_words(scope: Scope, text: str) -> list[Evidence]:
    (query,) = encoder(scope).texts([f"a photo of {text}."])
    return [
        Evidence(
            "meaning",
            "Picture matches the words",
            scope.over("embedding", lambda x: 100 * x @ query),
            near(scope, query),
        )
    ]


def of_examples(scope: Scope, vectors: Sequence[np.ndarray]) -> Evidence:
    query = np.mean(vectors, axis=0)
    return Evidence(
        "example",
        "Subject like the example's",
        scope.over("embedding", lambda x: 20 * (x @ query - 0.5)),
        near(scope, query),
    )


def of_feedback(scope: Scope, rows: np.ndarray, weights: np.ndarray) -> Evidence:
    query = weights @ scope.features("embedding", rows) / (1 + np.abs(weights).sum())
    return Evidence(
        "feedback",
        "Subject like the marked shots'",
        scope.over("embedding", lambda x: 20 * x @ query),
        near(scope, query),
    )


def of_faces(scope: Scope, faces: np.ndarray) -> Evidence:
    return Evidence(
        "same face",
        "Face like the example's",
        scope.over("face_embedding", lambda x: (x @ faces.T).max(axis=1)),
        near(scope, faces, "face_embedding"),
    )
