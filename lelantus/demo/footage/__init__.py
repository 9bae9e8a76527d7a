"""Drawn footage with known shots, topics and narration, for the demo and as ground truth for tests."""

from lelantus.demo.footage.generate import TrueShot, generate_footage
from lelantus.demo.footage.script import TOPICS, Topic

__all__ = ["TOPICS", "Topic", "TrueShot", "generate_footage"]
