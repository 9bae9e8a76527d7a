"""The topic with its countdown, and the help on keys."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QScrollArea, QWidget

from lelantus.session.search_session import SearchSession
from lelantus.ui.widgets import Button, clock_text, column, label, row, set_look

LAST_SECONDS = 30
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
}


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
        table = QGridLayout()
        table.setHorizontalSpacing(24)
        for line, (keys, meaning) in enumerate(KEYS.items()):
            table.addWidget(label(keys, "muted"), line, 0)
            table.addWidget(label(meaning), line, 1)
        top = row(label("Keys", "heading"), None, Button("", self.hide, icon_name="close", tip="Close"))
        self.setLayout(column(top, table, margin=18))
        self.hide()
