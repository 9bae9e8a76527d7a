"""The parts of the sidebar, and the help on keys."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QProgressBar, QScrollArea, QWidget

from lelantus.session.geometry import TOOLBAR_PX
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, brand, clock_text, column, frame, label, row, set_look

LAST_SECONDS = 30
MAX_QUERY_CHARACTERS = 500
KEYS = {
    "Ctrl+F or /": "Type a search. Put a phrase in quotes",
    "Arrows, Page Up, Page Down": "Move among the keyframes",
    "Enter, or a click": "Visually similar shots",
    "Space": "Put in the basket, or take out",
    "Ctrl+Z": "Undo the last submission",
    "V": "All shots of this video",
    "N": "Shots before and after, with their transcript",
    "P": "Play from this shot",
    "Alt+Left, Alt+Right": "Back, forward",
    "Ctrl+Plus, Ctrl+Minus": "Larger, smaller tiles",
    "Esc": "Close this list, or the video",
}
KEY_FEATURES = {
    "Ctrl+F or /": "text_search",
    "Enter, or a click": "similar",
    "V": "video",
    "N": "neighbours",
    "P": "playback",
    "Ctrl+Plus, Ctrl+Minus": "resize_tiles",
}


class Sidebar(QFrame):
    """The ground on which the other parts lie, with the name and the recording's indicator."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("sidebar")
        self.setProperty("look", "sidebar")
        self.indicator = label(look="bad")
        top = frame(row(brand(), None, self.indicator, margin=16))
        top.setFixedHeight(TOOLBAR_PX)
        self.setLayout(column(top, None))


class SearchBox(QLineEdit):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent, placeholderText="Search", maxLength=MAX_QUERY_CHARACTERS, clearButtonEnabled=True
        )
        self.setObjectName("search")
        self.setProperty("look", "search")
        self.setAccessibleName("Search")
        self.addAction(icon("search", colours().muted), QLineEdit.ActionPosition.LeadingPosition)

    def would_begin_with(self, event: QKeyEvent) -> bool:
        commanding = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        typed = (event.text().isalnum() or event.text() == '"') and not event.modifiers() & commanding
        return typed and self.isVisible()

    def begin_typing(self) -> None:
        self.setFocus()
        self.selectAll()


class Basket(TileView):
    """The submitted shots. `heading` is a sibling, which the page places above them."""

    def __init__(self, parent: QWidget) -> None:
        count, undo = label(look="caption"), Button(icon_name="undo", tip="Undo (Ctrl+Z)")
        tools = row(count, None, undo, spacing=0)
        heading = frame(tools)
        heading.setParent(parent)
        heading.setObjectName("basket_heading")
        super().__init__("basket", parent)
        self.heading, self.tools, self.undo, self._count = heading, tools, undo, count
        self.note = "Shots that you submit with + or Space gather here."
        self.picture_tip = "Click to take out of the basket"

    def show_shots(self, shots: list[str]) -> None:
        self._count.setText(f"BASKET  {len(shots)}")
        self.undo.setEnabled(bool(shots))
        if shots != self.shots:
            kept_px = self.scrollbar.value() if len(shots) < len(self.shots) else 0
            self.set_shots(shots, "basket", 0, kept_px, min(self.current, max(len(shots) - 1, 0)))


class TopicCard(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("look", "tinted")
        self._caption, self.clock = label(look="caption"), label(look="heading")
        self.text = label(look="large", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._scroller, self._bar = QScrollArea(widgetResizable=True), QProgressBar(maximum=1000)
        self._scroller.setWidget(self.text)
        self._scroller.setStyleSheet("QScrollArea, QScrollArea > QWidget { background: transparent; }")
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(
            column(row(self._caption, None, self.clock), self._scroller, self._bar, spacing=5, margin=12)
        )

    def show_session(self, session: SearchSession) -> None:
        task, left_ms = session.task, session.time_left_ms
        self._caption.setText("PRACTICE" if task.tutorial else "TOPIC" if task.text else "FREE SEARCH")
        self.text.setText(task.text)
        self._scroller.setVisible(bool(task.text))
        self._bar.setVisible(left_ms is not None)
        if left_ms is None or not task.duration_s:
            self.clock.setText(clock_text(session.used_ms / 1000))
        else:
            self.clock.setText(clock_text(math.ceil(left_ms / 1000)))
            self._bar.setValue(round(left_ms / task.duration_s))
        set_look(
            self.clock, "warning" if left_ms is not None and left_ms < LAST_SECONDS * 1000 else "heading"
        )


class KeyHelp(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("help")
        self.setProperty("look", "panel")
        self._rows = {keys: (label(keys, "muted"), label(meaning)) for keys, meaning in KEYS.items()}
        table = QGridLayout()
        table.setHorizontalSpacing(24)
        for line, cells in enumerate(self._rows.values()):
            for place, cell in enumerate(cells):
                table.addWidget(cell, line, place)
        top = row(label("Keys", "heading"), None, Button("", self.hide, icon_name="close", tip="Close"))
        self.setLayout(column(top, table, margin=18))
        self.hide()

    def offer(self, features: Features) -> None:
        """A participant must not learn of what their condition lacks."""
        for keys, feature in KEY_FEATURES.items():
            for cell in self._rows[keys]:
                cell.setVisible(getattr(features, feature))
