"""Hides the search while it is paused or over, and keeps the keyboard from what it hides."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from lelantus.ui.widgets import column, label


class Curtain(QFrame):
    """Covers the widgets and shortcuts that its page has when it is made. It starts closed."""

    def __init__(self, page: QWidget) -> None:
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        covered = [*page.findChildren(QWidget, options=direct), *page.findChildren(QShortcut, options=direct)]
        super().__init__(page)
        self.setObjectName("curtain")
        self.setProperty("look", "plain")
        self.text = label(look="title", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.text, margin=120))
        self._page, self._covered = page, covered
        self._had_focus: QWidget | None = None

    def set_closed(self, closed: bool, message: str) -> None:
        self.text.setText(message)
        if closed and self.isHidden():
            self._had_focus = self._page.focusWidget()
            self.show()
            if self._had_focus and self._had_focus.hasFocus():
                self.setFocus()
        for each in self._covered:
            each.setEnabled(not closed)  # type: ignore[attr-defined]
        if not closed:
            if self._had_focus and self._page.focusWidget() is self:
                self._had_focus.setFocus()
            self.hide()
