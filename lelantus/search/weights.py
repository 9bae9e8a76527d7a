"""How much each kind of evidence counts, for each class of query."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from lelantus.collection import Collection, Snapshot
from lelantus.errors import UserError

Weights = Mapping[str, Mapping[str, float]]
"""By query class, then by the name of the evidence. What is not named counts 0."""

DOCUMENT = "ranking-weights"
RECORDINGS_DOCUMENT = "ranking-weights-recordings"

# docs/methods/search.md says where each of these comes from.
_COMMON = {
    "text": 6.0,
    "most words": 16.0,
    "keywords": 4.0,
    "added words": 2.0,
    "meaning": 1.0,
    "best pictures": 0.5,
    "regions": 0.5,
    "named concepts": 0.5,
    "detected concepts": 2.5,
    "example": 0.35,
    "colour": 0.3,
    "texture": 0.1,
    "edges": 0.1,
    "same face": 8.0,
    "feedback": 0.4,
    "feedback look": 3.0,
    "feedback nearby": 1.0,
    "context": 1.0,
    "filters": 0.3,
}
_PERSON_X = {
    "concept face": 1.5,
    "concept anchor": -6.0,
    "concept graphics": -3.0,
    "concept commercial": -1.0,
}
_STACKED = {
    "previous text": 1.0,
    "previous concept anchor": 0.5,
    "previous same face": 1.0,
    "next same face": 1.0,
}
DEFAULT_WEIGHTS: Weights = {
    "named person": _COMMON
    | {"text": 8.0, "meaning": 0.5, "best pictures": 0.0, "regions": 0.0}
    | _PERSON_X
    | _STACKED,
    "named object": _COMMON | {"concept anchor": -1.0},
    "general object": _COMMON | {"regions": 0.7},
    "sports": _COMMON | {"concept sports": 1.0, "concept anchor": -1.0},
    "scene": _COMMON | {"regions": 0.2},
}
UNFUSED_WEIGHTS = dict.fromkeys([*_COMMON, "look"], 1.0)

LEAST_WEIGHTS = {
    name: weight / 20 for name, weight in _COMMON.items() if name not in ("best pictures", "regions")
}
"""Learning goes no lower: evidence that adds nothing beside others must still work where it stands alone."""

_STORED = TypeAdapter(dict[str, dict[str, FiniteFloat]])


def stored_weights(collection: Collection, snapshot: Snapshot) -> Weights:
    content = collection.document(DOCUMENT, snapshot)
    try:
        return {**DEFAULT_WEIGHTS, **_STORED.validate_json(content or b"{}")}
    except ValidationError as error:
        raise UserError(
            f"The ranking weights of {collection.path} are damaged. Run lelantus weights --reset."
        ) from error


def store_weights(collection_path: Path, weights: Weights | None, recordings: Sequence[str] = ()) -> None:
    """None goes back to the defaults. A study that has begun keeps the weights that it pinned."""
    from lelantus.collection.writer import Writer

    with Writer(collection_path) as writer:
        writer.set_document(RECORDINGS_DOCUMENT, " ".join(recordings).encode() or None)
        writer.set_document(
            DOCUMENT, (weights and _STORED.dump_json(_STORED.validate_python(weights))) or None
        )


def forget_weights_from(collection_path: Path, recording_id: str) -> None:
    """Go back to the defaults, if the stored weights were learnt from this recording."""
    with Collection(collection_path) as collection:
        recordings = collection.document(RECORDINGS_DOCUMENT, collection.snapshot()) or b""
    if recording_id in recordings.decode().split():
        store_weights(collection_path, None)
