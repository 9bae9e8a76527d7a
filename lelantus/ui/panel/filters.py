"""The bar on top, whose choices filter every view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import combo_box
from lelantus.ui.widgets import Button, ElidedLabel, label, row, set_look, set_tip

EVERY = {"participants": "All participants", "topics": "All topics", "conditions": "All conditions"}
KIND_NAMES = {
    "real": "Real gaze",
    "simulated": "Simulated data",
    "mouse": "Mouse, not gaze",
    "replay": "Replayed gaze",
}


class FilterBar(QFrame):
    def __init__(self, state: PanelState) -> None:
        super().__init__()
        self._state = state
        self.setProperty("look", "bar")
        self.setFixedHeight(60)
        self.title, self.marker = ElidedLabel(look="heading"), label(look="marker")
        self.boxes = {field: combo_box(name) for field, name in EVERY.items()}
        self.boxes["kind"] = combo_box("Kind of data")
        self.clear = Button("", self._clear, icon_name="close", tip="Clear the filters")
        for box in self.boxes.values():
            box.setFixedWidth(150)
            box.setMaxVisibleItems(20)
            box.activated.connect(self._choose)
        layout = row(20, self.title, self.marker, 4, *self.boxes.values(), self.clear, 20)
        layout.setStretchFactor(self.title, 1)
        layout.setAlignment(self.marker, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        for widget in (self.marker, self.clear, *self.boxes.values()):
            widget.hide()
        state.changed.connect(self._refresh)

    def _refresh(self) -> None:
        from lelantus.results.selection import KIND_NOTES

        assert self._state.snapshot
        results, choices = self._state.results, self._state.snapshot.choices
        for field, box in self.boxes.items():
            chosen = results.kind if field == "kind" else next(iter(getattr(results.selection, field)), None)
            box.clear()
            if field in EVERY:
                box.addItem(EVERY[field])
                set_look(box, "active" if chosen else "")
            for value in choices[field]:
                box.addItem(value if field in EVERY else KIND_NAMES[value], value)
            box.setCurrentIndex(max(0, box.findData(chosen)))
            box.setVisible(len(choices[field]) > 1 or (field in EVERY and chosen is not None))
        self.clear.setVisible(any(getattr(results.selection, field) for field in EVERY))
        self.marker.setText(KIND_NAMES[results.kind])
        set_tip(self.marker, KIND_NOTES.get(results.kind, ""))
        self.marker.setVisible(results.kind != "real" and bool(choices["participants"]))

    def _choose(self) -> None:
        from lelantus.results import Selection

        participant, topic, condition, kind = (box.currentData() for box in self.boxes.values())
        # Until a kind is chosen, it follows the participant.
        kind = kind if self.sender() is self.boxes["kind"] else self._state.results.selection.kind
        self._state.select(Selection(participant, topic, condition, kind))

    def _clear(self) -> None:
        for field in EVERY:
            self.boxes[field].setCurrentIndex(0)
        self._choose()
