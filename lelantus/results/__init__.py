"""Recordings to tables, topics and annotations. docs/exports.md describes the calls and the tables."""

from lelantus.results.corpus import Problem
from lelantus.results.correction import Correction
from lelantus.results.results import Results, open_results
from lelantus.results.selection import Selection

__all__ = ["Correction", "Problem", "Results", "Selection", "open_results"]
