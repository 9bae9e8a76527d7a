"""Running a participant: the set-up, their fullscreen window and the experimenter's console."""

from lelantus.ui.run.setup import start_run

__all__ = ["start_run"]
