"""The topics that the analysis discovered in the participants' queries."""

from lelantus.ui.panel.topics.view import TopicsView

__all__ = ["TopicsView"]
