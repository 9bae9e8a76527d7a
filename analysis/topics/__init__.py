"""Topics from queries, clicks and gaze. docs/methods/topics.md describes the methods."""

from analysis.topics.auto import AutoTopics
from analysis.topics.find import METHODS, Topics, find_topics
from analysis.topics.jaccard import KeyframeVectors

__all__ = ["METHODS", "AutoTopics", "KeyframeVectors", "Topics", "find_topics"]
