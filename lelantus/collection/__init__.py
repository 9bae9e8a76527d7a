"""Ingest, and the store of videos, shots, keyframes, text and features."""

from lelantus.collection.model import Shot, Snapshot
from lelantus.collection.reader import Collection
from lelantus.collection.schema import is_collection

__all__ = ["Collection", "Shot", "Snapshot", "is_collection"]
