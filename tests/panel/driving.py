"""Opens a panel, and acts on it as a researcher does."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QPushButton

from tests.ui.driving import wait, wait_until


def settle(panel):
    """Until all that was asked for has been computed and shown."""
    wait_until(lambda: not panel.state.busy)
    wait(20)
    wait_until(lambda: not panel.state.busy)


def show(panel, title):
    view = panel.show_view(title)
    settle(panel)
    return view


def choose(panel, field, value):
    """Sets a filter: participants, topics, conditions or kind. None is all."""
    box = panel.filters.boxes[field]
    assert value is None or box.findData(value) >= 0
    box.setCurrentIndex(max(0, box.findData(value)))
    box.activated.emit(box.currentIndex())
    settle(panel)


def click(panel, text, within=None):
    buttons = (within or panel).findChildren(QPushButton)
    (button,) = [each for each in buttons if each.isVisible() and each.text().strip() == text]
    assert button.isEnabled()
    QTest.mouseClick(button, Qt.LeftButton)
    settle(panel)


def words(widget):
    """All that its visible labels say."""
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisible())
