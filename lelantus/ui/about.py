"""The About box."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lelantus import __version__
from lelantus.ui.widgets import Button, brand, column, label, row

CREDITS = """Lelantus implements the gaze-driven video annotation of Vrochidis, Patras and Kompatsiaris.

Tobii eye trackers are reached through the Tobii Pro SDK, © Tobii AB, which is installed separately \
under Tobii's own licence.

The windows use Qt for Python (LGPL 3), and word meanings come from Princeton's WordNet."""


def show_about(parent: QWidget) -> None:
    box = QDialog(parent)
    box.setWindowTitle("About Lelantus")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    credits = label(CREDITS, wrap=True)
    credits.setFixedWidth(420)
    top = row(brand(), None, label(f"Version {__version__}", "muted"))
    bottom = row(None, Button("Close", box.accept))
    box.setLayout(column(top, credits, bottom, spacing=18, margin=24))
    box.open()
