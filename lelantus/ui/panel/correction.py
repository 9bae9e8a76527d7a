"""How gaze is read: the detector's settings and the drift offsets, with their effect."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QCheckBox, QFormLayout, QScrollArea, QWidget

from lelantus.errors import UserError
from lelantus.results import Correction, Results
from lelantus.results.correction import MAX_DRIFT_DEG
from lelantus.ui.forms import ModelForm
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import MISSING, Column, FrameTable, clock, degrees, percent, whole
from lelantus.ui.panel.view import PanelView, card
from lelantus.ui.theme import colours
from lelantus.ui.widgets import Button, column, frame, label, row, set_look, set_tip
from tracker.fixations import DetectorSettings

BIN_MS, LONGEST_MS = 50, 1000
THRESHOLDS = {"ivt": "velocity_deg_s", "idt": "dispersion_deg"}
METHOD_NAMES = {"adaptive": "Adaptive", "ivt": "Velocity (I-VT)", "idt": "Dispersion (I-DT)"}
DRIFT: dict[str, Column | str] = {
    "participant": "Participant",
    "checks": "Validations",
    "mean": Column("Mean offset", degrees),
    "largest": Column("Largest offset", degrees),
}


class Effect(NamedTuple):
    figures: dict[str, str]
    durations: np.ndarray
    """The number of fixations in each bin."""
    drift: pd.DataFrame


def measure_effect(results: Results) -> Effect:
    fixations, looks = results.fixations, results.looks
    durations_ms, counted = fixations["duration_ms"], looks[looks["counted"]]
    figures = {
        "Fixations": whole(len(fixations)),
        "Median fixation": f"{durations_ms.median():.0f} ms" if len(fixations) else MISSING,
        "Fixations on a keyframe": percent(fixations["shot"].notna().mean()),
        "Looks that count": whole(len(counted)),
        "Dwell on keyframes": clock(counted["dwell_ms"].sum()),
    }
    bins = np.histogram(durations_ms.round(), np.arange(0, LONGEST_MS + 1, BIN_MS))[0]
    checks = results.validations.dropna(subset="offset_x")
    sizes_deg = [
        np.hypot(*results.recording(recording_id).header.screen.to_degrees(0.5 + x, 0.5 + y))
        for recording_id, x, y in zip(
            checks["recording"], checks["offset_x"], checks["offset_y"], strict=True
        )
    ]
    by_person = pd.Series(sizes_deg, checks["participant"], dtype=float).groupby(level=0)
    return Effect(figures, bins, by_person.agg(checks="size", mean="mean", largest="max").reset_index())


class DurationChart(QWidget):
    """Bars for now, and a line for before."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(80)
        self.setAccessibleName("Fixation durations")
        self.now, self.before = np.zeros(0), np.zeros(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area = colours(), QRectF(self.rect()).adjusted(44, 8, -28, -22)
        most, bar_px = max(*self.now, *self.before, 1, 1), area.width() * BIN_MS / LONGEST_MS
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, count in enumerate(self.now):
                bar = QRectF(
                    area.x() + place * bar_px + 1, area.bottom(), bar_px - 2, -count / most * area.height()
                )
                painter.fillRect(bar.normalized(), QColor(theme.accent))
            steps = [
                QPointF(area.x() + (place + side) * bar_px, area.bottom() - count / most * area.height())
                for place, count in enumerate(self.before)
                for side in (0, 1)
            ]
            painter.setPen(QPen(QColor(theme.warning), 1.5))
            painter.drawPolyline(QPolygonF(steps))
            painter.setPen(QColor(theme.border))
            painter.drawLine(area.bottomLeft(), area.bottomRight())
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRectF(0, 0, area.x() - 6, 18), Qt.AlignmentFlag.AlignRight, whole(most))
            for t_ms in range(0, LONGEST_MS + 1, 200):
                middle = area.x() + t_ms / LONGEST_MS * area.width()
                painter.drawText(
                    QRectF(middle - 40, area.bottom() + 4, 80, 18),
                    Qt.AlignmentFlag.AlignHCenter,
                    f"{t_ms} ms",
                )


class CorrectionView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._shown: Correction | None = None
        # Each with the trials that it was measured on.
        self._now: tuple[list[str], Effect] | None = None
        self._before: tuple[list[str], Effect] | None = None
        self.effect, self.drift = (
            FrameTable({"figure": "", "now": "Now"}, "Effect"),
            FrameTable(DRIFT, "Drift"),
        )
        self.drift.placeholder = "No validation was recorded, so there is no offset to apply."
        self.effect.setSortingEnabled(False)
        self.chart, self._legend = DurationChart(), label(look="warning")
        chart = card("How long fixations last", self._legend, self.chart)
        chart.layout().setStretchFactor(self.chart, 1)  # type: ignore[union-attr]
        results = column(self.effect, chart, label("Measured drift", "heading"), self.drift, spacing=12)
        results.setStretchFactor(chart, 1)
        self.set_content(row(self._settings(), results, spacing=16))

    def refresh(self) -> None:
        results = self.state.results
        if results.correction != self._shown:
            self._show_correction(results.correction)
        self._edited()
        self.compute(lambda: (results.analysed_trials["trial"].tolist(), measure_effect(results)), self._fill)

    def _settings(self) -> QWidget:
        self.own = QCheckBox("Use the settings that each recording was made with")
        self.detector = ModelForm(DetectorSettings())
        self.looks = ModelForm(Correction(), ["min_fixation_ms"])
        self.offsets = ModelForm(Correction(), ["apply_drift"])
        for form, model in ((self.detector, DetectorSettings), (self.looks, Correction)):
            for name, editor in form.editors.items():
                set_tip(editor, model.model_fields[name].description or "")
        for place, name in enumerate(METHOD_NAMES.values()):
            self.detector.editors["method"].setItemText(place, name)  # type: ignore[union-attr]
        for signal in (self.own.clicked, self.detector.changed, self.looks.changed, self.offsets.changed):
            signal.connect(self._edited)
        self.status = label(look="muted", wrap=True)
        self.apply = Button("Apply", lambda: self._derive(self._correction()), look="primary")
        self._reset = Button("Remove the correction", partial(self._derive, Correction()), icon_name="undo")
        drift = (
            f"Each validation's mean offset is taken off the gaze that follows, up to {MAX_DRIFT_DEG:.0f}°."
        )
        looks = "A look is a stay of gaze on one keyframe. Shorter ones add nothing to dwell."
        cards = column(
            card("Fixation detector", self.own, self.detector),
            card("Looks", label(looks, "muted", wrap=True), self.looks),
            card("Drift", label(drift, "muted", wrap=True), self.offsets),
            row(self.apply, self._reset, None),
            self.status,
            None,
            spacing=12,
        )
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(frame(cards))
        scroller.setFixedWidth(430)
        return scroller

    def _show_correction(self, correction: Correction) -> None:
        entries = self.state.results.corpus.entries
        self._shown = correction
        self.own.setChecked(correction.detector is None)
        self.detector.set_value(correction.detector or entries[0].recording.header.detector)
        self.looks.set_value(correction)
        self.offsets.set_value(correction)

    def _correction(self) -> Correction:
        return Correction(
            detector=None if self.own.isChecked() else self.detector.value(),
            min_fixation_ms=self.looks.value().min_fixation_ms,
            apply_drift=self.offsets.value().apply_drift,
        )

    def _edited(self) -> None:
        self.detector.setEnabled(not self.own.isChecked())
        form, method = self.detector.layout(), self.detector.editors["method"].currentData()  # type: ignore[union-attr]
        assert isinstance(form, QFormLayout)
        for owner, name in THRESHOLDS.items():
            form.setRowVisible(self.detector.editors[name], owner == method)
        applied = self.state.results.correction
        try:
            differs = self._correction() != applied
            look, text = ("warning", "Not applied yet.") if differs else ("muted", "")
        except UserError as error:
            differs, look, text = False, "bad", str(error)
        set_look(self.status, look)
        self.status.setText(
            text or "Applying derives everything again, for everyone. The raw record never changes."
        )
        self.apply.setEnabled(differs)
        self._reset.setEnabled(applied != Correction())

    def _derive(self, correction: Correction) -> None:
        self._before = self._now
        self.state.run(
            "Deriving everything again",
            lambda results, progress: results.corrected(correction, progress),
            changes=True,
        )

    def _fill(self, measured: tuple[list[str], Effect]) -> None:
        self._now = trials, now = measured
        before = self._before[1] if self._before and self._before[0] == trials else None
        table = pd.DataFrame({"figure": list(now.figures), "now": list(now.figures.values())})
        columns = {"figure": "What the settings give", "now": "Now"}
        if before:
            table["before"], columns["before"] = list(before.figures.values()), "Before the last change"
        self.effect.set_frame(table, columns)
        self.effect.fit_rows(len(table))
        self.drift.set_frame(now.drift)
        self.drift.fit_rows(3)
        self.chart.now, self.chart.before = now.durations, before.durations if before else np.zeros(0)
        self.chart.update()
        self._legend.setText("— Before the last change")
        self._legend.setVisible(before is not None)
