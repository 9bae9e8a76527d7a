"""The window in which an experimenter designs a study."""

from lelantus.ui.designer.window import DesignerWindow

__all__ = ["DesignerWindow"]
