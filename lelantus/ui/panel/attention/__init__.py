"""Attention: heat maps, scanpaths, the table of shots, and attention by rank and position."""

from lelantus.ui.panel.attention.view import AttentionView

__all__ = ["AttentionView"]
