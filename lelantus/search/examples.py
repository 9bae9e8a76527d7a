"""Evidence from shots and pictures that the searcher points to: examples, faces and feedback."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from analysis.resources import MissingResource
from lelantus.collection.spaces import TYPICAL_L1
from lelantus.errors import UserError
from lelantus.search import looks, meaning
from lelantus.search.evidence import FIRST, Evidence, Scope, just, listed
from lelantus.search.request import Request

MAX_EXAMPLES = 50
MAX_FEEDBACK = 500
NEARBY_SHOTS = 2
TOO_MANY = f"A search can have at most {MAX_EXAMPLES} examples. Give fewer."
NO_FACES = "That shot has not been searched for faces yet. Run lelantus understand --analysers faces."


def of_examples(scope: Scope, request: Request) -> list[Evidence]:
    if len(request.shots) + len(request.images) > MAX_EXAMPLES:
        raise UserError(TOO_MANY)
    rows = np.array(scope.collection.rows(request.shots), np.int64)
    pictures = [_read(image) for image in request.images]
    if not len(rows) and not pictures:
        return []
    descriptors = _descriptors(scope, rows, pictures)
    vectors = _embeddings(scope, rows, pictures) if scope.has_embeddings else []
    evidence = [meaning.of_examples(scope, vectors)] if vectors else []
    if scope.settings.fusion:
        finding = not vectors or scope.reach("embedding") < scope.snapshot.shots
        evidence += looks.of_examples(scope, descriptors, finding, alone=not vectors)
    elif not vectors:
        return [looks.unfused(scope, descriptors)]
    if not request.text and not request.keywords:
        evidence.append(Evidence(FIRST, "The example itself", listed(rows), just(rows)))
    return evidence


def of_faces(scope: Scope, shot_ids: Sequence[str]) -> list[Evidence]:
    if not shot_ids:
        return []
    if len(shot_ids) > MAX_EXAMPLES:
        raise UserError(TOO_MANY)
    rows = np.array(scope.collection.rows(shot_ids), np.int64)
    if rows.max() >= scope.reach("face_embedding"):
        raise UserError(NO_FACES)
    faces = scope.features("face_embedding", rows)
    faces = faces[faces.any(axis=1)]
    if not len(faces):
        raise UserError("No face was found in that shot. Choose one that shows the face clearly.")
    return [meaning.of_faces(scope, faces)]


def of_feedback(scope: Scope, feedback: Mapping[str, float]) -> list[Evidence]:
    if not all(-1 <= weight <= 1 for weight in feedback.values()):
        raise UserError("Feedback must lie between -1 and 1.")
    # The strongest marks say nearly all that there is to learn, and the cost grows with their cube.
    strongest = sorted(
        (shot for shot in feedback if feedback[shot]),
        key=lambda shot: (feedback[shot] < 0, -abs(feedback[shot])),
    )
    marked = strongest[:MAX_FEEDBACK]
    if not marked:
        return []
    rows, weights = (
        np.array(scope.collection.rows(marked)),
        np.array([feedback[shot] for shot in marked], float),
    )
    evidence = [_nearby(scope, rows[weights > 0], weights[weights > 0])] if scope.settings.fusion else []
    embedded = rows < scope.reach("embedding")
    if scope.has_embeddings and embedded.any():
        evidence.append(meaning.of_feedback(scope, rows[embedded], weights[embedded]))
    if not scope.has_embeddings or not embedded.all():
        evidence.append(looks.of_feedback(scope, rows, weights))
    return evidence


def _nearby(scope: Scope, rows: np.ndarray, weights: np.ndarray) -> Evidence:
    """A subject tends to stay on screen for several shots."""
    steps = [step for step in range(-NEARBY_SHOTS, NEARBY_SHOTS + 1) if step]
    around, shares = scope.around(rows, steps), weights[:, None] / np.abs(steps)
    inside = around >= 0
    return Evidence(
        "feedback nearby", "Near a marked shot", listed(around[inside], shares[inside]), just(around[inside])
    )


def _descriptors(scope: Scope, rows: np.ndarray, pictures: list[np.ndarray]) -> looks.Descriptors:
    stored = looks.descriptors_at(scope, rows)
    if not pictures:
        return stored
    from lelantus.collection.descriptors import describe

    described = [describe(picture) for picture in pictures]
    return {name: np.vstack([stored[name], *(one[name] for one in described)]) for name in TYPICAL_L1}


def _embeddings(scope: Scope, rows: np.ndarray, pictures: list[np.ndarray]) -> list[np.ndarray]:
    embedded = rows < scope.reach("embedding")
    vectors = list(scope.features("embedding", rows[embedded]))
    waiting = [
        _read(scope.collection.keyframe_jpeg(shot)) for shot in scope.collection.ids_at(rows[~embedded])
    ]
    if pictures or waiting:
        try:
            vectors += list(meaning.encoder(scope).pictures(pictures + waiting))
        except MissingResource as error:
            scope.notes.append(f"The picture was matched by colour and texture, not by its subject. {error}")
    return vectors


def _read(image: Path | bytes) -> np.ndarray:
    from lelantus.collection.pictures import read_picture

    try:
        if not isinstance(image, bytes):
            return read_picture(Path(image))
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "picture").write_bytes(image)
            return read_picture(path)
    except (UserError, OSError) as error:
        name = "this picture" if isinstance(image, bytes) else image
        raise UserError(f"Cannot search by {name}: {getattr(error, 'strerror', None) or error}.") from error
