"""The precision slider, and the figures that it moves."""

from functools import partial

import pandas as pd
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from lelantus.ui.panel.annotations.sheet import Sheet
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import MISSING, percent, whole
from lelantus.ui.panel.view import Figure
from lelantus.ui.widgets import column, frame, label, row, set_tip

SETTLING_MS = 80
FIRST_PERCENT = 80


class PrecisionBar(QWidget):
    def __init__(self, state: PanelState) -> None:
        super().__init__()
        self._state = state
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, 99)
        self.slider.setValue(FIRST_PERCENT)
        self.slider.setAccessibleName("Precision wanted")
        self.automatic, self._wanted = QCheckBox("Automatic"), label(look="title")
        self.count, self.right, self.added = (
            Figure("Annotations"),
            Figure("Precision"),
            Figure("Added by gaze"),
        )
        set_tip(self.slider, "Further right keeps fewer shots, of which more should be right.")
        set_tip(self.automatic, "The model's own threshold decides.")
        set_tip(self.right, "A shot that is not judged counts as wrong.")
        set_tip(self.added, "Annotated from gaze and clicks alone, without any submission.")
        heading = row(label("PRECISION WANTED", "caption"), None, self.automatic)
        control = frame(column(heading, self._wanted, self.slider, spacing=1, margin=13), "card")
        control.setEnabled(state.results.study is not None)
        layout = row(control, self.count, self.right, self.added, spacing=12)
        for place, share in enumerate((4, 3, 3, 3)):
            layout.setStretch(place, share)
        self.setLayout(layout)
        self._timer = QTimer(self, interval=SETTLING_MS, singleShot=True)
        self._timer.timeout.connect(self._save)
        self._saves = 0
        self.slider.valueChanged.connect(self._slid)
        self.automatic.clicked.connect(self._save)

    def fill(self, sheet: Sheet) -> None:
        if not (self._timer.isActive() or self.slider.isSliderDown() or self._saves):
            self.automatic.setChecked(sheet.precision is None)
            self.slider.blockSignals(True)
            self.slider.setValue(
                round(100 * sheet.precision) if sheet.precision is not None else self.slider.value()
            )
            self.slider.blockSignals(False)
        self._say_wanted()
        totals, chosen = sheet.totals, sheet.annotations[sheet.annotations["chosen"]]
        self.count.say(whole(totals["annotations"]), f"of {whole(len(sheet.annotations))} candidates")
        if pd.notna(totals["precision"]):
            self.right.say(percent(totals["precision"]), "against the true labels")
        elif len(chosen):
            self.right.say(f"≈ {percent(chosen['probability'].mean())}", "estimated, with no true labels")
        else:
            self.right.say(MISSING)
        added_right = totals["unsubmitted_precision"]
        detail = (
            "that nobody submitted"
            if pd.isna(added_right)
            else f"never submitted, {percent(added_right)} right"
        )
        self.added.say(whole(totals["unsubmitted"]), detail)

    def _slid(self) -> None:
        self.automatic.setChecked(False)
        self._say_wanted()
        self._timer.start()

    def _say_wanted(self) -> None:
        self._wanted.setText("Set by the model" if self.automatic.isChecked() else f"{self.slider.value()}%")

    def _save(self) -> None:
        if findings := self._state.findings:
            wanted = None if self.automatic.isChecked() else self.slider.value() / 100
            self._saves += 1
            self._state.save(partial(findings.set_precision, wanted), self._count_saved)

    def _count_saved(self) -> None:
        self._saves -= 1
