"""The About box."""

from PySide6.QtWidgets import QWidget

from lelantus import __version__
from lelantus.ui.widgets import show_problem

CREDITS = f"""Lelantus {__version__}

It implements the gaze-driven video annotation of Vrochidis, Patras and Kompatsiaris.

Tobii eye trackers are reached through the Tobii Pro SDK, © Tobii AB, which is installed separately \
under Tobii's own licence.

The windows use Qt for Python (LGPL 3), and word meanings come from Princeton's WordNet."""


def show_about(parent: QWidget) -> None:
    show_problem(parent, "About Lelantus", CREDITS)
