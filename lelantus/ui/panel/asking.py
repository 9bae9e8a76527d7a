"""Asks for one line of text."""

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from lelantus.ui.widgets import Button, column, label, row


def ask_text(
    parent: QWidget, title: str, explanation: str, action: str, text: str | None = None
) -> str | None:
    """None if cancelled. An answer may be empty only where it replaces a `text`."""
    dialog, line = QDialog(parent), QLineEdit(text or "")
    line.setAccessibleName(title)
    agree = Button(action, dialog.accept, look="primary")
    agree.setDefault(True)
    if text is None:
        agree.setEnabled(False)
        line.textChanged.connect(lambda typed: agree.setEnabled(bool(typed.strip())))
    parts = label(title, "heading", wrap=True), label(explanation, "muted", wrap=True), line
    dialog.setLayout(
        column(*parts, 4, row(None, Button("Cancel", dialog.reject), agree), spacing=10, margin=20)
    )
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(460)
    line.selectAll()
    answer = line.text() if dialog.exec() else None
    dialog.deleteLater()
    return answer


def ask_name(parent: QWidget, name: str) -> str | None:
    explanation = "The name is the annotation that gets published. Leave it empty for the automatic one."
    return ask_text(parent, "Rename the topic", explanation, "Rename", name)
