"""RSVP and manual paging, in place of the grid of results."""

from lelantus.ui.search.rapid.view import RapidView

__all__ = ["RapidView"]
