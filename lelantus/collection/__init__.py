"""Ingest, and the store of videos, shots, keyframes, text and features."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lelantus.collection.model import Shot, Snapshot
    from lelantus.collection.reader import Collection
    from lelantus.collection.schema import is_collection

__all__ = ["Collection", "Shot", "Snapshot", "is_collection"]
_HOMES = {"Collection": "reader", "Shot": "model", "Snapshot": "model", "is_collection": "schema"}


def __getattr__(name: str) -> Any:
    """On first use, so that ingest and each of its workers start without pydantic."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
