"""Queries to rankings."""

from lelantus.search.ranking import Ranking
from lelantus.search.request import Request, SearchSettings
from lelantus.search.searcher import Searcher
from lelantus.search.visual import NEAR_DUPLICATE_DISTANCE

__all__ = ["NEAR_DUPLICATE_DISTANCE", "Ranking", "Request", "SearchSettings", "Searcher"]
