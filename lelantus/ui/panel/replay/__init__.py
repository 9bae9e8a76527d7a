"""Replay: the participant's screen, redrawn from the record."""

from lelantus.ui.panel.replay.view import ReplayView

__all__ = ["ReplayView"]
