"""The analysis panel. docs/researchers.md is its guide."""

from lelantus.ui.panel.window import PanelWindow

__all__ = ["PanelWindow"]
