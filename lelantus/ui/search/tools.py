"""The second bar: filters and their chips, other ways in, and other ways through the results."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from lelantus.session.search_session import SearchSession
from lelantus.ui.search.actions import SearchActions
from lelantus.ui.search.menus import add_item, new_menu, open_below
from lelantus.ui.widgets import Button, frame, row

ROOM_FOR_WORDS_PX = 660
GROUPINGS = {None: "Not grouped", "video": "By video", "story": "By story"}
RAPID_MODES = {
    "rsvp": ("rsvp", "Flash one at a time (RSVP)\tCtrl+R"),
    "rsvp2": ("rsvp", "Flash two at a time"),
    "pages": ("manual_browsing", "Page through with the keyboard\tCtrl+P"),
}


class ToolsBar(QFrame):
    def __init__(self, parent: QWidget, actions: SearchActions) -> None:
        super().__init__(parent)
        self.setObjectName("tools")
        self.setProperty("look", "bar")
        self._actions = actions
        self._session: SearchSession | None = None
        self.chips: dict[str, Button] = {}
        button = partial(Button, look="flat")
        self.filters = button(
            "Filters", icon_name="filter", tip="Concepts, camera motion and qualities (Ctrl+L)"
        )
        self.best_of = button("Best of", icon_name="star", tip="The best shots of a concept or a person")
        self.automatic = button(
            "Automatic",
            actions.run_automatically,
            icon_name="sparkle",
            tip="Search for the topic automatically",
        )
        self.hide_seen = button(
            "Hide seen", self._toggle_seen, icon_name="hide", tip="Leave out shots already seen"
        )
        self.grouping = button(
            "Group", self._offer_groupings, icon_name="layers", tip="Group by video or story"
        )
        self.rapid = button(
            "Rapid", self._offer_rapid_modes, icon_name="bolt", tip="Go through these results rapidly"
        )
        self.hide_seen.setCheckable(True)
        self.grouping.setCheckable(True)
        self._chip_row = row(None, spacing=6)
        self._chip_area = QScrollArea(widgetResizable=True)
        self._chip_area.setWidget(frame(self._chip_row))
        self._chip_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._chip_area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._others = (self.best_of, self.automatic, self.hide_seen, self.grouping, self.rapid)
        layout = row(self.filters, 6, self._chip_area, 6, *self._others, spacing=2)
        layout.setStretchFactor(self._chip_area, 1)
        layout.setContentsMargins(12, 0, 16, 1)
        self.setLayout(layout)

    def show_session(self, session: SearchSession) -> None:
        self._session = session
        features, refinement, view = session.task.features, session.refinement, session.view
        self.filters.setVisible(features.filters)
        self.best_of.setVisible(features.best_of)
        self.automatic.setVisible(features.automatic and bool(session.task.topic or session.task.tutorial))
        self.hide_seen.setVisible(features.hide_seen)
        self.grouping.setVisible(features.grouping)
        self.rapid.setVisible(features.rapid_browsing)
        self.hide_seen.setChecked(refinement.hide_seen)
        self.grouping.setChecked(refinement.group_by is not None)
        self.rapid.setEnabled(bool(view.shot_ids))
        self._show_chips(refinement.filters)
        # A video's own shots are never narrowed, so these must not look as if they held.
        for part in (self._chip_area, self.hide_seen, self.grouping):
            part.setEnabled(view.query.type not in ("video", "neighbours"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_words()

    def _fit_words(self) -> None:
        """The buttons' words give way to the chips."""
        room_px = self.width() - sum(chip.sizeHint().width() for chip in self.chips.values())
        for button in self._others:
            button.setText(button.accessibleName() if room_px >= ROOM_FOR_WORDS_PX else "")

    def _show_chips(self, filters: tuple[str, ...]) -> None:
        if filters == tuple(self.chips):
            return
        for chip in self.chips.values():
            chip.hide()
            chip.deleteLater()
        self.chips = {name: self._chip(name, filters) for name in filters}
        for place, chip in enumerate(self.chips.values()):
            self._chip_row.insertWidget(place, chip)
        self._fit_words()

    def _chip(self, name: str, filters: tuple[str, ...]) -> Button:
        remove = partial(self._actions.refine, filters=tuple(each for each in filters if each != name))
        chip = Button(
            name.replace("ends-on", "ends on"),
            remove,
            icon_name="close",
            look="chip",
            tip="Remove this filter",
        )
        chip.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        return chip

    def _toggle_seen(self) -> None:
        self._actions.refine(hide_seen=self.hide_seen.isChecked())

    def _offer_groupings(self) -> None:
        chosen = self._session.refinement.group_by if self._session else None
        self.grouping.setChecked(chosen is not None)
        menu = new_menu(self)
        for group_by, title in GROUPINGS.items():
            add_item(menu, title, partial(self._actions.refine, group_by=group_by), group_by == chosen)
        open_below(menu, self.grouping)

    def _offer_rapid_modes(self) -> None:
        menu = new_menu(self)
        for mode, (switch, title) in RAPID_MODES.items():
            if self._actions.offers(switch):
                add_item(menu, title, partial(self._actions.browse_rapidly, mode))
        open_below(menu, self.rapid)
