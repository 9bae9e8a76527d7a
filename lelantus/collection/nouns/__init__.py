"""A bank of generic nouns as text embeddings. It shows in which directions an embedding says what is shown.

docs/methods/search.md gives the rule that chose the nouns. Encoding them takes a minute or more, so the
default model's vectors come with the product, and another model's are stored in the collection.
"""

import io
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.progress import Progress, no_progress

FOLDER = Path(__file__).parent
PROMPT = "a photo of a {}."
BATCH_NOUNS = 32


@cache
def nouns() -> tuple[str, ...]:
    return tuple((FOLDER / "nouns.txt").read_text(encoding="utf-8").split())


def document_name(model: str) -> str:
    return f"nouns of {model}"


def stored_bank(collection: Collection, snapshot: Snapshot) -> bytes | None:
    """For the model of the collection's embeddings."""
    return _stored(collection, snapshot, collection.feature_model("embedding", snapshot))


def pack(vectors: np.ndarray) -> bytes:
    """A byte a value, about their mean."""
    mean = vectors.mean(axis=0)
    steps = np.abs(vectors - mean).max(axis=0) / 127 + 1e-12
    content = io.BytesIO()
    np.savez_compressed(
        content, mean=mean, steps=steps, codes=np.round((vectors - mean) / steps).astype(np.int8)
    )
    return content.getvalue()


def unpack(content: bytes) -> np.ndarray:
    with np.load(io.BytesIO(content)) as arrays:
        return arrays["mean"] + arrays["codes"] * arrays["steps"]


def missing_bank(collection: Collection, model: str) -> bool:
    return _stored(collection, collection.snapshot(), model) is None


def encode_bank(encode: Callable[[Sequence[str]], np.ndarray], progress: Progress = no_progress) -> bytes:
    """With a model's text encoder. Store it as the document `document_name(model)`."""
    prompts, vectors = [PROMPT.format(noun) for noun in nouns()], []
    for start in range(0, len(prompts), BATCH_NOUNS):
        progress(0, f"learning the model's words, {start} of {len(prompts)}")
        vectors.append(encode(prompts[start : start + BATCH_NOUNS]))
    return pack(np.concatenate(vectors))


def _stored(collection: Collection, snapshot: Snapshot, model: str) -> bytes | None:
    shipped = FOLDER / f"{Path(model).name}.npz"
    return shipped.read_bytes() if shipped.is_file() else collection.document(document_name(model), snapshot)
