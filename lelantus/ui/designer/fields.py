"""Editors that are bound to keys of a draft, each with its problem beneath it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from lelantus.study.draft import Draft
from lelantus.study.protocol import Key
from lelantus.ui.widgets import Button, Part, column, frame, label, row

LABEL_WIDTH_PX = 170
EDITOR_HEIGHT_PX = 32


class Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the page must not change a setting that passes under the pointer."""
        event.ignore()


@dataclass
class Field:
    editor: QWidget
    read: Callable[[], Any]
    show: Callable[[Any], object]
    problem: QLabel
    row: list[QWidget]


class Form(QWidget):
    """Rows for the keys under `prefix`. The editors are named after their keys, and their titles."""

    def __init__(self, draft: Draft, *prefix: str | int, label_width_px: int = LABEL_WIDTH_PX) -> None:
        super().__init__()
        self.draft = draft
        self.prefix: Key = prefix
        self.fields: dict[str, Field] = {}
        self._showing = False
        self._label_width_px = label_width_px
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(10)
        self._grid.setColumnStretch(1, 1)
        self._problem = label(look="bad", wrap=True)
        self._grid.addWidget(self._problem, 0, 0, 1, 2)

    def line(
        self, name: str, title: str, hint: str = "", *beside: Part, parse: Callable[[str], Any] = str
    ) -> QLineEdit:
        editor = QLineEdit()
        editor.textEdited.connect(lambda: self.commit(name))

        def show(value: Any) -> None:
            editor.setText("" if value is None else str(value))

        self.bind(name, title, editor, lambda: parse(editor.text()), show, hint, *beside)
        return editor

    def number(self, name: str, title: str, unit: str = "", hint: str = "", scale: float = 1) -> QLineEdit:
        """The draft holds `scale` times what is typed. Anything but a number shows as a problem."""

        def parse(text: str) -> float | str | None:
            try:
                value = round(float(text.replace(",", ".")) * scale, 6)
            except ValueError:
                return text if text or not editor.placeholderText() else None
            return value if math.isfinite(value) else text

        def show(value: Any) -> None:
            editor.setText(f"{value / scale:.6g}" if isinstance(value, int | float) else value or "")

        editor = self.line(name, title, hint, label(unit, "muted"), None, parse=parse)
        editor.setFixedWidth(110)
        self.fields[name].show = show
        return editor

    def path(
        self, name: str, title: str, hint: str, *beside: Part, folder: bool, required: bool = False
    ) -> QLineEdit:
        def browse() -> None:
            start = str(self.draft.locate(editor.text())) if editor.text() else ""
            if folder:
                chosen = QFileDialog.getExistingDirectory(self, title, start)
            else:
                chosen, _ = QFileDialog.getOpenFileName(self, title, start)
            if chosen:
                self.draft.set((*self.prefix, name), str(Path(chosen)))

        def parse(text: str) -> str | None:
            # Windows puts quotes around a path that is copied from Explorer.
            return text.strip(' "') or ("" if required else None)

        editor = self.line(name, title, hint, Button("Choose…", browse), *beside, parse=parse)
        return editor

    def text(
        self, name: str, title: str, lines: int, hint: str = "", as_list: bool = False
    ) -> QPlainTextEdit:
        editor = QPlainTextEdit()
        editor.setTabChangesFocus(True)
        editor.setFixedHeight(18 * lines + 24)
        editor.textChanged.connect(lambda: self.commit(name))

        def read() -> str | list[str]:
            text = editor.toPlainText()
            return [line.strip() for line in text.splitlines() if line.strip()] if as_list else text

        self.bind(
            name,
            title,
            editor,
            read,
            lambda value: editor.setPlainText("\n".join(value) if as_list else value),
            hint,
        )
        return editor

    def check(self, name: str, title: str, hint: str = "") -> QCheckBox:
        editor = QCheckBox(title)
        editor.clicked.connect(lambda: self.commit(name))
        self.bind(name, "", editor, editor.isChecked, editor.setChecked, hint)
        editor.setAccessibleName(title)
        return editor

    def choice(
        self, name: str, title: str, options: Mapping[Any, str], hint: str = "", *beside: Part
    ) -> Choice:
        editor = Choice()
        editor.setMinimumWidth(240)
        for value, words in options.items():
            editor.addItem(words, value)
        editor.activated.connect(lambda: self.commit(name))

        def show(value: Any) -> None:
            values = [editor.itemData(at) for at in range(editor.count())]
            editor.setCurrentIndex(values.index(value) if value in values else -1)

        self.bind(name, title, editor, editor.currentData, show, hint, *beside, None)
        return editor

    def bind(
        self,
        name: str,
        title: str,
        editor: QWidget,
        read: Callable[[], Any],
        show: Callable[[Any], object],
        hint: str = "",
        *beside: Part,
    ) -> None:
        editor.setAccessibleName(title)
        problem = label(look="bad", wrap=True)
        hints = [label(hint, "muted", wrap=True)] if hint else []
        widgets = self.add_row(title, frame(column(row(editor, *beside), problem, *hints, spacing=4)))
        self.fields[name] = Field(editor, read, show, problem, widgets)

    def add_row(self, title: str, content: QWidget) -> list[QWidget]:
        heading, at = label(title, wrap=True), self._grid.rowCount()
        heading.setFixedWidth(self._label_width_px)
        heading.setMinimumHeight(EDITOR_HEIGHT_PX if title else 0)
        self._grid.addWidget(heading, at, 0, Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(content, at, 1)
        return [heading, content]

    def show_rows(self, visible: bool, *names: str) -> None:
        for name in names:
            for widget in self.fields[name].row:
                widget.setVisible(visible)

    def commit(self, name: str) -> None:
        if not self._showing:
            self.draft.set((*self.prefix, name), self.fields[name].read())

    def refresh(self) -> None:
        """An editor that agrees with the draft is left alone, and with it the cursor of whoever is typing."""
        self._showing = True
        for name, field in self.fields.items():
            key = (*self.prefix, name)
            if field.read() != (value := self.draft.get(key)):
                field.show(value)
            tell(
                field.problem,
                next((text for at, text in self.draft.problems.items() if at[: len(key)] == key), ""),
            )
        tell(self._problem, self.draft.problems.get(self.prefix, ""))
        self._showing = False


def tell(target: QLabel, text: str) -> None:
    """A label takes no room while it has nothing to say."""
    target.setText(text)
    target.setVisible(bool(text))


def optional(text: str) -> str | None:
    return text.strip() or None
