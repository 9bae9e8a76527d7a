"""A panel that lies over the results, within the page, so that its place is known on any desktop."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from lelantus.ui.widgets import Button, Part, column, label, row


class Panel(QFrame):
    closed = Signal()

    def __init__(self, parent: QWidget, name: str, title: str) -> None:
        super().__init__(parent)
        self.setObjectName(name)
        self.setProperty("look", "panel")
        self.title = label(title, "heading")
        self.hide()

    @property
    def text(self) -> str:
        """What replay writes in its place."""
        return self.title.text()

    def fill(self, *parts: Part) -> None:
        top = row(self.title, None, Button("", self.hide, icon_name="close", tip="Close (Esc)"))
        self.setLayout(column(top, *parts, margin=16))

    def on_enter(self) -> None:
        pass

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.on_enter()
        else:
            event.ignore()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():
            self.closed.emit()
