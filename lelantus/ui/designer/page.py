"""What the designer's pages have in common."""

import copy
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QListWidget, QWidget

from lelantus.study.draft import Draft
from lelantus.study.protocol import Key
from lelantus.ui.designer.fields import Form, tell
from lelantus.ui.theme import colours
from lelantus.ui.widgets import Button, Part, column, frame, label, row


class Page(QWidget):
    title: str
    icon_name: str
    summary: str
    keys: tuple[str, ...]
    """The keys of the protocol that it edits."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft

    def lay_out(self, *parts: Part) -> None:
        heading = column(label(self.title, "title"), label(self.summary, "muted", wrap=True), spacing=4)
        self.setLayout(column(heading, *parts, None, spacing=14, margin=24))

    def refresh(self) -> None:
        """Shows the draft as it is now."""
        raise NotImplementedError

    def reveal(self, key: Key) -> None:
        """Selects the entry that holds this key, on a page that has lists."""


def card(title: str, *parts: Part) -> QFrame:
    return frame(column(label(title, "heading"), *parts, spacing=10, margin=16), "card")


class EntryList(QWidget):
    """A list of topics, conditions or questions, beside a form for the selected one."""

    def __init__(
        self,
        draft: Draft,
        key: Key,
        noun: str,
        new_entry: Callable[[], dict[str, Any]],
        caption: Callable[[dict[str, Any]], str],
    ) -> None:
        super().__init__()
        self.draft, self.key, self._caption = draft, key, caption
        self.form = Form(draft, *key, 0, label_width_px=96)
        self.on_selected: Callable[[dict[str, Any]], object] = lambda entry: None
        self.list = QListWidget()
        self.list.setAccessibleName(f"{noun.capitalize()}s")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(lambda: self.refresh())
        self._buttons = [
            Button("", lambda: self._move(-1), icon_name="up", tip=f"Move the {noun} up"),
            Button("", lambda: self._move(1), icon_name="down", tip=f"Move the {noun} down"),
            Button("", self._remove, icon_name="trash", tip=f"Remove the {noun}"),
        ]
        add = Button(f"Add {noun}", lambda: self.add(new_entry()), icon_name="plus")
        left = frame(column(self.list, row(add, None, *self._buttons, spacing=0)))
        left.setFixedWidth(260)
        self._problem, self._empty = label(look="bad", wrap=True), label(f"No {noun}s yet.", "muted")
        sides = row(left, frame(column(self.form, self._empty, None)), spacing=16)
        self.setLayout(column(self._problem, sides))

    def add(self, *entries: dict[str, Any]) -> None:
        before = self.draft.get(self.key)
        self._replace([*before, *copy.deepcopy(entries)], len(before))
        self.form.fields.get("text", next(iter(self.form.fields.values()))).editor.setFocus()

    def reveal(self, key: Key) -> None:
        if key[: len(self.key)] == self.key and len(key) > len(self.key):
            self.list.setCurrentRow(int(key[len(self.key)]))

    def refresh(self) -> None:
        entries = self.draft.get(self.key)
        at = min(max(self.list.currentRow(), 0), len(entries) - 1)
        flawed = {key[: len(self.key) + 1] for key in self.draft.problems}
        with QSignalBlocker(self.list):
            if self.list.count() != len(entries):
                self.list.clear()
                self.list.addItems([""] * len(entries))
            for number, entry in enumerate(entries):
                item = self.list.item(number)
                item.setText(" ".join(self._caption(entry).split()))
                colour = QColor(colours().bad) if (*self.key, number) in flawed else None
                item.setData(Qt.ItemDataRole.ForegroundRole, colour)
            self.list.setCurrentRow(at)
        for button, enabled in zip(self._buttons, (at > 0, at < len(entries) - 1, at >= 0), strict=True):
            button.setEnabled(enabled)
        tell(self._problem, self.draft.problems.get(self.key, ""))
        self.form.setVisible(at >= 0)
        self._empty.setVisible(at < 0)
        if at >= 0:
            self.form.prefix = (*self.key, at)
            self.form.refresh()
            self.on_selected(entries[at])

    def _move(self, steps: int) -> None:
        entries, at = list(self.draft.get(self.key)), self.list.currentRow()
        entries.insert(at + steps, entries.pop(at))
        self._replace(entries, at + steps)

    def _remove(self) -> None:
        entries, at = list(self.draft.get(self.key)), self.list.currentRow()
        del entries[at]
        self._replace(entries, min(at, len(entries) - 1))

    def _replace(self, entries: list[dict[str, Any]], selected: int) -> None:
        self.draft.set(self.key, entries)
        self.list.setCurrentRow(selected)
