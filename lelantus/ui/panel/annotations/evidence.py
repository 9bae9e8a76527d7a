"""Why one keyframe was annotated: who looked at it, under which query, and for how long."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from analysis.interest.paper import PaperModel
from lelantus.collection import Collection
from lelantus.results.findings import Findings
from lelantus.results.summaries import counted
from lelantus.ui.panel.gallery import paint_picture
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import Column, FrameTable, percent, seconds
from lelantus.ui.thumbnails import Thumbnails, keyframe_loader
from lelantus.ui.widgets import Button, ElidedLabel, column, label, row, set_look

MOMENTS: dict[str, Column | str] = {
    "participant": "Who",
    "query": "Query",
    "dwell_ms": Column("Looked", seconds),
}
LEAD_MS = 500
"""The replay opens this long before the look."""
CLEAR_EVIDENCE = 0.5
"""In log odds."""


def chance(probability: float) -> str:
    """An estimate never reads as a certainty."""
    return percent(min(probability, 0.99))


def content_verdict(annotation: Any) -> tuple[str, str, str]:
    """What the keyframe's content says: in a word, that word's look, and the figures behind it."""
    evidence = annotation["content_evidence"]
    verdict, look = "Its content neither confirms nor doubts it", "muted"
    if abs(evidence) >= CLEAR_EVIDENCE:
        verdict, look = (
            ("Its content confirms it", "good") if evidence > 0 else ("Its content doubts it", "warning")
        )
    likeness = [
        f"{name}: {'top' if share > 0.5 else 'bottom'} {percent(max(min(share, 1 - share), 0.01))}"
        for name, share in (
            ("Like the queries", annotation["query_likeness"]),
            ("Like the other attended shots", annotation["shot_likeness"]),
        )
        if pd.notna(share)
    ]
    return (
        verdict,
        look,
        "\n".join([f"Without its content: {chance(annotation['gaze_probability'])}", *likeness]),
    )


def moments(findings: Findings, group: str, shot: str) -> pd.DataFrame:
    """A row for each subsession of the selection in which it was noticed, with the time of the first look."""
    _, views, looks = findings.evidence(group, shot)
    views = views[views["subsession"].isin(findings.subsessions["subsession"])]
    first_ms = views["subsession"].map(looks.groupby("subsession")["onset_ms"].min()).astype(float) - LEAD_MS
    return views.assign(
        t_ms=first_ms.fillna(views["start_ms"]).clip(lower=views["start_ms"]),
        query=views["query"].replace("", "(browsing)"),
        tone=views["submitted"].map({True: "good", False: ""}),
    )


class _Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(48)
        self.shot, self.title = "", ElidedLabel(look="muted")
        self._collection: Collection | None = None
        self._thumbnails: Thumbnails | None = None

    def sizeHint(self) -> QSize:
        return QSize(286, 176)

    def show_shot(self, collection: Collection | None, shot: str) -> None:
        if collection is not self._collection:
            self._collection = collection
            self._thumbnails = None if collection is None else Thumbnails(keyframe_loader(collection))
            if self._thumbnails:
                self._thumbnails.arrived.connect(self.update)
        self.shot = shot
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        thumbnail = None
        if self._thumbnails and self.shot:
            self._thumbnails.want([self.shot], self.size() * self.devicePixelRatioF())
            thumbnail = self._thumbnails.get(self.shot)
        self.title.setText(thumbnail.title if thumbnail else "")
        with QPainter(self) as painter:
            paint_picture(painter, self.rect(), thumbnail)


class EvidencePane(QFrame):
    def __init__(self, state: PanelState, judge: Callable[[bool | None], None]) -> None:
        super().__init__()
        self._state = state
        self.setProperty("look", "card")
        self.setFixedWidth(312)
        self.picture, self.chance = _Picture(), label(look="heading")
        self.support, self.truth = label(wrap=True), label()
        self.content, self.likeness = label(), label(look="muted")
        self.moments = FrameTable(MOMENTS, "Evidence")
        self.moments.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.moments.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.moments.setMinimumHeight(70)
        self.moments.opened.connect(self._replay)
        self.accept = Button(
            "Accept", lambda: judge(self.accept.isChecked() or None), icon_name="check", tip="Accept (A)"
        )
        self.reject = Button(
            "Reject",
            lambda: judge(False if self.reject.isChecked() else None),
            icon_name="close",
            tip="Reject (R)",
        )
        for button in (self.accept, self.reject):
            button.setCheckable(True)
        self._watch = Button("Watch this moment", self._replay_selected, icon_name="play")
        about = column(
            self.picture.title, self.chance, self.support, self.content, self.likeness, self.truth, spacing=3
        )
        verdicts = row(self.accept, self.reject)
        layout = column(self.picture, about, verdicts, self.moments, self._watch, spacing=10, margin=12)
        layout.setStretchFactor(self.moments, 1)
        self.setLayout(layout)

    def show_annotation(self, findings: Findings, annotation: Any) -> None:
        self.picture.show_shot(self._state.collection, annotation["shot"])
        outcome = "submitted" if isinstance(findings.model, PaperModel) else "relevant"
        self.chance.setText(f"{chance(annotation['probability'])} likely to be {outcome}")
        people, dwell = counted(annotation["people"], "participant"), seconds(annotation["dwell_ms"])
        selection = self._state.results.selection
        filtered = selection.participants or selection.topics or selection.conditions
        submitted = annotation["submitted_by"] if annotation["submitted"] else "nobody"
        below = ". Filtered below" if filtered else ", in green below" * bool(annotation["submitted"])
        self.support.setText(f"Noticed by {people}, for {dwell} in all.\nSubmitted by {submitted}{below}.")
        self._show_content(annotation)
        relevant = annotation["relevant"]
        self.truth.setVisible(pd.notna(relevant))
        if pd.notna(relevant):
            self.truth.setText("Right, by the true labels" if relevant else "Not among the true labels")
            set_look(self.truth, "good" if relevant else "warning")
        for button, verdict in ((self.accept, "accepted"), (self.reject, "rejected")):
            button.setChecked(annotation["verdict"] == verdict)
            button.setEnabled(self._state.results.study is not None)
        self._watch.setEnabled(False)
        self._state.compute(
            self, partial(moments, findings, annotation["group"], annotation["shot"]), self._fill
        )

    def _show_content(self, annotation: Any) -> None:
        weighed = bool(pd.notna(annotation["content_evidence"]))
        for widget in (self.content, self.likeness):
            widget.setVisible(weighed)
        if weighed:
            verdict, look, figures = content_verdict(annotation)
            self.content.setText(verdict)
            set_look(self.content, look)
            self.likeness.setText(figures)

    def _fill(self, table: pd.DataFrame) -> None:
        self.moments.set_frame(table)
        self.moments.selectRow(0)
        self._watch.setEnabled(len(table) > 0)

    def _replay_selected(self) -> None:
        if len(chosen := self.moments.selected()):
            self._replay(chosen.iloc[0])

    def _replay(self, moment: pd.Series) -> None:
        self._state.show_moment(moment["recording"], moment["t_ms"])
