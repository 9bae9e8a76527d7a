"""Scores of retrieval runs against relevance judgements, under the names that NIST's programs give them."""

from analysis.retrieval.measures import STANDARD, Scores, by_depth, score_topics, summarise
from analysis.retrieval.stratified import inferred_scores

__all__ = ["STANDARD", "Scores", "by_depth", "inferred_scores", "score_topics", "summarise"]
