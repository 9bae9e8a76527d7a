"""Who took part, how good their gaze data are, and what is left out."""

from lelantus.ui.panel.overview.view import OverviewView

__all__ = ["OverviewView"]
