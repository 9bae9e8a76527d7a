"""Opens a panel, and acts on it as a researcher does."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QPushButton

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


def answer(button, text=None):
    """Answers the next modal dialog. The list that it returns then holds what the dialog said."""
    said = []

    def respond():
        if not (dialog := QApplication.activeModalWidget()):
            QTimer.singleShot(10, respond)
            return
        said.append(words(dialog))
        if text is not None:
            dialog.findChild(QLineEdit).setText(text)
        buttons = {each.text().replace("&", ""): each for each in dialog.findChildren(QPushButton)}
        buttons[button].click() if buttons[button].isEnabled() else dialog.reject()

    QTimer.singleShot(0, respond)
    return said


def pick(table, row, modifiers=Qt.NoModifier):
    """Clicks on a table's row."""
    place = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.LeftButton, modifiers, place)
