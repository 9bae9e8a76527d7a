"""The small parts that every window is made of. None of them reads its text as markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from lelantus.ui.theme import colours, icon

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | int | None
"""In a row or column, a number is a space in pixels and None is a stretch."""


def set_look(widget: QWidget, look: str) -> None:
    """Picks one of the variants in assets/style.qss."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(tip(text))


def tip(text: str) -> str:
    """Tool tips guess whether they hold markup, so they are always given some."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("look", look)
    return widget


class ElidedLabel(QLabel):
    """One line that shortens itself to fit, and never widens its window."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Button(QPushButton):
    """With an icon and no text it is flat, and its tip names it for screen readers."""

    def __init__(
        self,
        text: str = "",
        on_click: Callable[[], object] | None = None,
        *,
        icon_name: str = "",
        look: str = "",
        tip: str = "",
    ) -> None:
        super().__init__(text.replace("&", "&&"))
        self.setProperty("look", look or ("" if text else "flat"))
        self.setAccessibleName(text or tip)
        self.setIconSize(QSize(18, 18))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.set_icon(icon_name)
        set_tip(self, tip)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def set_icon(self, name: str) -> None:
        self.setProperty("icon_name", name)
        if name:
            by_look = {"primary": colours().on_accent, "danger": colours().bad}
            self.setIcon(icon(name, by_look.get(self.property("look"))))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.set_icon(self.property("icon_name"))
        super().changeEvent(event)


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margin)


def frame(layout: QLayout, look: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("look", look)
    widget.setLayout(layout)
    return widget


def brand() -> QHBoxLayout:
    logo = QLabel()
    logo.setPixmap(icon("logo").pixmap(26))
    return row(logo, label("Lelantus", "heading"))


def show_problem(parent: QWidget | None, title: str, message: str) -> None:
    """Returns at once."""
    box = _message_box(parent, title, message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, title: str, message: str, action: str) -> bool:
    """Cancel is the default, so that a stray key press agrees to nothing."""
    box = _message_box(parent, title, message)
    agree = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


def clock_text(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def _message_box(parent: QWidget | None, title: str, message: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    return box


def _fill(box: Box, parts: tuple[Part, ...], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
