"""The conditions, and the order of topics and conditions that each participant gets."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS
from lelantus.session.task import Features
from lelantus.study.counterbalancing import assignments, cycle_length
from lelantus.study.draft import Draft, blank
from lelantus.study.needs import shortfalls
from lelantus.study.protocol import Condition, Key
from lelantus.study.topics import free_id
from lelantus.ui.designer.features import FeaturesEditor
from lelantus.ui.designer.fields import Form, tell
from lelantus.ui.designer.page import EntryList, Page, card
from lelantus.ui.widgets import label, tip
from tracker.quality import QualityLimits, smallest_tile_px
from tracker.screen import Screen

DESIGNS = {
    "within": "Every condition (within participants)",
    "between": "One condition (between participants)",
}
PREVIEW_SIZE = 48
LIST_HEIGHT_PX = 110


class ConditionsPage(Page):
    title, icon_name = "Conditions", "grid"
    summary = "The versions of the search window to compare. One is enough if you compare none."
    keys = ("design", "conditions")

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._design = Form(draft)
        self._design.choice("design", "Each participant gets", DESIGNS)
        self._conditions = EntryList(
            draft, ("conditions",), "condition", self._new, lambda each: each["name"]
        )
        self._conditions.list.setMaximumHeight(LIST_HEIGHT_PX)
        self._conditions.form.line("name", "Name")
        self._features = FeaturesEditor(draft)
        self._conditions.form.add_row("Starts from", self._features.preset)
        self._conditions.on_selected = self._show_features
        self._warning = label(look="alert", wrap=True)
        self.lay_out(
            card("Conditions", self._conditions, self._features, self._warning), card("Design", self._design)
        )

    def refresh(self) -> None:
        self._design.refresh()
        self._warning.hide()
        self._features.setVisible(bool(self.draft.values["conditions"]))
        self._conditions.refresh()

    def reveal(self, key: Key) -> None:
        self._conditions.reveal(key)
        self._features.reveal(key)

    def _new(self) -> dict[str, Any]:
        return blank(
            Condition, name=free_id((each["name"] for each in self.draft.values["conditions"]), "condition ")
        )

    def _show_features(self, condition: dict[str, Any]) -> None:
        self._features.show_condition((*self._conditions.form.prefix, "features"))
        values = self.draft.values
        try:
            accuracy_deg = QualityLimits(**values["calibration"]["limits"]).accuracy_deg
            needed_px = smallest_tile_px(accuracy_deg, Screen(**values["screen"]))
            features = Features(**condition["features"])
        except ValidationError:
            return
        warning = f"With an error of {accuracy_deg:g}°, gaze tells tiles apart only from {needed_px} px wide."
        tell(
            self._warning, "\n".join([warning] * (features.tile_px < needed_px) + self._shortfalls(features))
        )

    def _shortfalls(self, features: Features) -> list[str]:
        with suppress(*EXPECTED_ERRORS):
            if path := self.draft.collection_path:
                with Collection(path) as collection:
                    return shortfalls(collection, features)
        return []


class OrderPage(Page):
    title, icon_name = "Counterbalancing", "person"
    summary = "Each participant takes the first free slot. The slot of one who is excluded is used again."
    keys = ()

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self._advice = label(look="banner", wrap=True)
        self._table = QTableWidget()
        self._table.setAccessibleName("Order of topics")
        self._table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self._table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._table.setCornerButtonEnabled(False)
        self._table.setMinimumHeight(480)
        self.lay_out(self._advice, self._table)

    def refresh(self) -> None:
        topics, conditions, design = (self.draft.values[key] for key in ("topics", "conditions", "design"))
        possible = bool(topics and conditions) and (design == "between" or len(topics) >= len(conditions))
        self._table.setVisible(possible)
        if not possible:
            self._advice.setText("The order shows here once there is a topic for each condition.")
            return
        slots = cycle_length(len(topics), len(conditions))
        advice = (
            f"Everything is balanced after each {slots} participants."
            if slots > 1
            else "Everyone gets the same."
        )
        if 1 < len(conditions) < slots:
            advice += f" Conditions are balanced against topics and positions after each {len(conditions)}."
        if max(slots, len(topics)) > PREVIEW_SIZE:
            advice += f" The first {PREVIEW_SIZE} slots and positions are shown."
        self._advice.setText(advice)
        rows, columns = min(slots, PREVIEW_SIZE), min(len(topics), PREVIEW_SIZE)
        self._table.setRowCount(rows)
        self._table.setColumnCount(columns)
        self._table.setVerticalHeaderLabels([f"Slot {slot + 1}" for slot in range(rows)])
        self._table.setHorizontalHeaderLabels([f"Position {at + 1}" for at in range(columns)])
        for slot in range(rows):
            for at, step in enumerate(assignments(slot + 1, len(topics), len(conditions), design)[:columns]):
                item = QTableWidgetItem(topics[step.topic]["id"])
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                item.setToolTip(tip(topics[step.topic]["text"]))
                if len(conditions) > 1:
                    item.setText(f"{item.text()} · {conditions[step.condition]['name']}")
                    item.setBackground(QColor.fromHsv((220 + 170 * step.condition) % 360, 170, 235, 48))
                self._table.setItem(slot, at, item)
        self._table.resizeColumnsToContents()
        for at in range(columns):
            self._table.setColumnWidth(at, self._table.columnWidth(at) + 28)
