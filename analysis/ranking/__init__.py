"""Learning to rank: fusion weights, context analysis and relevance feedback."""
