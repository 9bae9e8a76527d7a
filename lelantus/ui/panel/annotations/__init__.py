"""Each topic's annotated keyframes, the evidence for them, and how good they are."""

from lelantus.ui.panel.annotations.view import AnnotationsView

__all__ = ["AnnotationsView"]
