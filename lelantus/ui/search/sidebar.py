"""The parts of the sidebar, and the help on keys."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QLineEdit, QProgressBar, QScrollArea, QWidget

from lelantus.session.geometry import TOOLBAR_PX
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features
from lelantus.ui.search.outside_images import holds_image
from lelantus.ui.search.panel import Panel
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, brand, clock_text, column, frame, label, row, set_look

LAST_SECONDS = 30
MAX_QUERY_CHARACTERS = 500
KEYS = [
    ("Ctrl+F or /", "Type a search. Put a phrase in quotes", "text_search"),
    ("Ctrl+V", "Search by the copied image. Or drop one here", "image_search"),
    ("Arrows, Page Up, Page Down", "Move among the keyframes", None),
    ("Enter, or a click", "Visually similar shots", "similar"),
    ("Space", "Put in the basket, or take out", None),
    ("M", "Put in the basket as a maybe", "maybe"),
    ("Ctrl+Z", "Undo the last submission", None),
    ("Ctrl+B", "More shots like those in the basket", "feedback"),
    ("Ctrl+L", "Filters", "filters"),
    ("F", "Shots with this face", "face_search"),
    ("W", "Why this shot ranks here", "explain"),
    ("V", "All shots of this video", "video"),
    ("N", "Shots before and after, with their transcript", "neighbours"),
    ("P", "Play from this shot", "playback"),
    ("Ctrl+R", "Flash these results one by one (RSVP)", "rsvp"),
    ("Ctrl+P", "Page through these results", "manual_browsing"),
    ("Alt+Left, Alt+Right", "Back, forward", None),
    ("Ctrl+Plus, Ctrl+Minus", "Larger, smaller tiles", "resize_tiles"),
    ("Esc", "Close this list, or the video", None),
]
"""The keys, what they do, and the switch that offers it."""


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
    image_pasted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(
            parent, placeholderText="Search", maxLength=MAX_QUERY_CHARACTERS, clearButtonEnabled=True
        )
        self.setObjectName("search")
        self.setProperty("look", "search")
        self.setAccessibleName("Search")
        self.addAction(icon("search", colours().muted), QLineEdit.ActionPosition.LeadingPosition)
        self.choose_image = self.addAction(
            icon("image", colours().muted), QLineEdit.ActionPosition.TrailingPosition
        )
        self.choose_image.setToolTip("Search by an image file. You can also drop or paste one")
        self.setAcceptDrops(False)

    def offer(self, features: Features) -> None:
        self.setVisible(features.text_search or features.image_search)
        self.setReadOnly(not features.text_search)
        self.setPlaceholderText("Search" if features.text_search else "Search by an image")
        self.choose_image.setVisible(features.image_search)
        self.setToolTip("For one shot after another, type “a horse, then a map”" if features.temporal else "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pasting = event.matches(QKeySequence.StandardKey.Paste) and self.choose_image.isVisible()
        if pasting and holds_image(QApplication.clipboard().mimeData()):
            self.image_pasted.emit()
        else:
            super().keyPressEvent(event)

    def would_begin_with(self, event: QKeyEvent) -> bool:
        commanding = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        typed = (event.text().isalnum() or event.text() == '"') and not event.modifiers() & commanding
        return typed and self.isVisible() and not self.isReadOnly()

    def begin_typing(self) -> None:
        self.setFocus()
        self.selectAll()


class Basket(TileView):
    """The submitted shots. `heading` is a sibling, which the page places above them."""

    def __init__(self, parent: QWidget) -> None:
        count, undo = label(look="caption"), Button(icon_name="undo", tip="Undo (Ctrl+Z)")
        more = Button("More", icon_name="sparkle", look="flat", tip="More shots like these (Ctrl+B)")
        faces = Button(icon_name="face", tip="Shots with the face that these show")
        tools = row(count, None, more, faces, undo, spacing=0)
        heading = frame(tools)
        heading.setParent(parent)
        heading.setObjectName("basket_heading")
        super().__init__("basket", parent)
        self.heading, self.tools, self.undo, self._count = heading, tools, undo, count
        self.more, self.faces = more, faces
        self.note = "Shots that you submit with + or Space gather here."
        self.picture_tip = "Click to take out of the basket"

    def offer(self, features: Features) -> None:
        self.more.setVisible(features.feedback)
        self.faces.setVisible(features.face_search)
        self.offered = ["maybe"] if features.maybe else []

    def show_shots(self, shots: list[str], maybes: set[str]) -> None:
        self._count.setText(f"BASKET  {len(shots)}")
        for button in (self.undo, self.more, self.faces):
            button.setEnabled(bool(shots))
        if maybes != self.maybes:
            self.submitted = self.maybes = maybes
            self.update()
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


class KeyHelp(Panel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "help", "Keys")
        self._rows = [(label(keys, "muted"), label(meaning)) for keys, meaning, _ in KEYS]
        self._table = table = QGridLayout()
        table.setHorizontalSpacing(24)
        for line, cells in enumerate(self._rows):
            for place, cell in enumerate(cells):
                table.addWidget(cell, line, place)
        self.fill(table)

    def fit_within(self, height_px: int) -> None:
        """The lines close up in a low window, and are never cut."""
        for spacing_px in (8, 4, 0):
            self._table.setVerticalSpacing(spacing_px)
            self._table.invalidate()
            self.updateGeometry()
            self.resize(self.sizeHint())
            if self.height() <= height_px:
                break

    def offer(self, features: Features) -> None:
        """A participant must not learn of what their condition lacks."""
        for cells, (_, _, feature) in zip(self._rows, KEYS, strict=True):
            for cell in cells:
                cell.setVisible(feature is None or getattr(features, feature))
