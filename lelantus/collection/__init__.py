"""Ingest, and the store of videos, shots, keyframes, text and features."""
