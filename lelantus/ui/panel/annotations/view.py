"""The gallery of each topic, with verdicts and publishing."""

from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QTabWidget, QWidget

from lelantus.results.findings import Findings
from lelantus.results.selection import KIND_NOTES
from lelantus.results.summaries import counted
from lelantus.ui.panel.annotations.evidence import EvidencePane, chance
from lelantus.ui.panel.annotations.precision import PrecisionBar
from lelantus.ui.panel.annotations.scores import ScoresPage
from lelantus.ui.panel.annotations.sheet import Sheet, make_sheet
from lelantus.ui.panel.annotations.topic_list import TopicList
from lelantus.ui.panel.asking import ask_name
from lelantus.ui.panel.gallery import Card, Gallery
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import NeedsAnalysis, combo_box
from lelantus.ui.widgets import Button, ElidedLabel, column, confirm, frame, label, row

ANNOTATED, BY_GAZE, CANDIDATES = SHOWN = ("Annotated", "Added by gaze", "All candidates")
VERDICTS = {True: "accepted", False: "rejected", None: None}
KEYS = "A accepts · R rejects · U undoes · Enter goes to the evidence"
PUBLISHING = (
    "Text search in the collection will find every annotated shot by its topic's name, whatever the filters "
    "here. Participants of a running study see no change, and you can take it back."
)


class AnnotationsView(NeedsAnalysis):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.sheet: Sheet | None = None
        self._rows: list[dict[Any, Any]] = []
        self._unsaved: dict[tuple[str, str], str | None] = {}
        """Verdicts that show at once, while they are on their way to the disk."""
        self.precision, self.scores, self.tabs = PrecisionBar(state), ScoresPage(), QTabWidget()
        self.tabs.addTab(frame(self._keyframes()), "Keyframes")
        self.tabs.addTab(self.scores, "Scores and baselines")
        self.tabs.setCornerWidget(self._publishing())
        layout = column(self.outdated, self.precision, self.tabs, spacing=10)
        layout.setStretchFactor(self.tabs, 1)
        self.set_content(layout)

    def show_findings(self, findings: Findings) -> None:
        work = partial(make_sheet, self.state.results, findings, self.grouping.currentIndex() == 1)
        self.compute(work, partial(self._fill, dict(self._unsaved)))

    def _keyframes(self) -> QLayout:
        self.topics, self.gallery = TopicList(), Gallery(150)
        self.grouping, self.shown = combo_box("Group by"), combo_box("Show")
        self.grouping.addItems(["The study's topics", "Discovered topics"])
        self.shown.addItems(SHOWN)
        self.evidence, self._title = EvidencePane(self.state, self._judge), ElidedLabel(look="heading")
        self._hint = label(KEYS, "muted")
        self.rename = Button("", self._rename_topic, icon_name="edit", tip="Rename this topic")
        self.grouping.activated.connect(self.refresh)
        self.shown.activated.connect(self._show_topic)
        self.topics.currentRowChanged.connect(self._show_topic)
        self.gallery.moved.connect(self._show_evidence)
        self.gallery.opened.connect(lambda _: self.evidence.moments.setFocus())
        for key, verdict in ((Qt.Key.Key_A, True), (Qt.Key.Key_R, False), (Qt.Key.Key_U, None)):
            self.gallery.keys[key] = partial(self._judge, verdict)
        left = frame(column(self.grouping, self.topics))
        left.setFixedWidth(184)
        heading = row(self._title, self.rename, self.shown, 22)
        heading.setStretchFactor(self._title, 1)
        return column(
            12, row(left, 14, column(heading, self.gallery, self._hint), self.evidence, spacing=0), spacing=0
        )

    def _publishing(self) -> QWidget:
        self.published = label(look="good")
        self._take_back = Button("Take back", self._unpublish, icon_name="undo")
        self._publish = Button("Publish to the collection…", self._ask_to_publish, look="primary")
        layout = row(self.published, self._take_back, self._publish)
        layout.setContentsMargins(0, 0, 0, 4)
        return frame(layout)

    def _fill(self, saved: dict[tuple[str, str], str | None], sheet: Sheet) -> None:
        is_first, self.sheet = self.sheet is None, sheet
        self._unsaved = dict(self._unsaved.items() - saved.items())
        self.precision.fill(sheet)
        self.scores.fill(sheet)
        self.topics.fill(sheet.summary)
        self.grouping.setVisible(sheet.has_study_topics)
        self.gallery.set_collection(self.state.collection)
        has_study = self.state.results.study is not None
        for widget in (self._publish, self.rename):
            widget.setEnabled(has_study and len(sheet.summary) > 0)
        self._take_back.setVisible(sheet.published is not None)
        self.published.setText(
            f"{counted(sheet.published.count, 'annotation')} published" if sheet.published else ""
        )
        self._show_topic()
        if is_first:
            self.gallery.setFocus()

    def _show_topic(self) -> None:
        assert self.sheet
        table, group = self.sheet.annotations, self.topics.group
        table = table[table["group"] == group]
        if self.shown.currentText() != CANDIDATES:
            # A rejected shot keeps its place, so that the verdict can be seen and undone.
            table = table[table["chosen"] | table["verdict"].notna()]
        if self.shown.currentText() == BY_GAZE:
            table = table[~table["submitted"]]
        before = self._rows[self.gallery.current] if self.gallery.current >= 0 else {}
        self._rows = table.to_dict("records")
        self._title.setText(
            self.topics.currentItem().text() if group else "No annotations under these filters"
        )
        self._paint_cards()
        if self.gallery.current < 0 or before.get("group") != group:
            places = (at for at, each in enumerate(self._rows) if _key(each) == _key(before))
            self.gallery.go_to(next(places, 0))
        self._show_evidence()
        nothing = "Nothing here. Lower the precision wanted, or show all candidates."
        self._hint.setText(KEYS if self._rows else nothing)

    def _paint_cards(self) -> None:
        for annotation in self._rows:
            annotation["verdict"] = self._unsaved.get(_key(annotation), annotation["verdict"])
        self.gallery.set_cards([_card(annotation) for annotation in self._rows])

    def _show_evidence(self) -> None:
        place = self.gallery.current
        self.evidence.setVisible(place >= 0)
        if self.sheet and place >= 0:
            self.evidence.show_annotation(self.sheet.findings, self._rows[place])

    def _judge(self, accepted: bool | None) -> None:
        place = self.gallery.current
        if self.sheet and place >= 0 and self.state.results.study:
            key = _key(self._rows[place])
            self._unsaved[key] = VERDICTS[accepted]
            self.state.save(partial(self.sheet.findings.judge, *key, accepted))
            self._paint_cards()
            self.gallery.go_to(place + (accepted is not None))
            self._show_evidence()

    def _rename_topic(self) -> None:
        if self.sheet and (group := self.topics.group):
            name = ask_name(self, self.topics.currentItem().text())
            if name is not None:
                self.state.save(partial(self.sheet.findings.rename, group, name))

    def _ask_to_publish(self) -> None:
        assert self.sheet
        findings = self.sheet.findings
        warning = KIND_NOTES.get(findings.kind)
        message = (
            f"{warning} Publishing them would mislead real searches.\n\n{PUBLISHING}"
            if warning
            else PUBLISHING
        )
        if confirm(
            self, "Publish the annotations", message, "Publish all the same" if warning else "Publish"
        ):
            self.state.run(
                "Publishing",
                lambda results, _: results.publish(findings, not_real=bool(warning)),
                lambda _: self.state.update(),
            )

    def _unpublish(self) -> None:
        self.state.save(self.state.results.unpublish)


def _key(annotation: dict[Any, Any]) -> tuple[str, str]:
    return annotation.get("group", ""), annotation.get("shot", "")


def _card(annotation: dict[Any, Any]) -> Card:
    verdict, relevant = annotation["verdict"], annotation["relevant"]
    is_wrong = pd.notna(relevant) and not relevant
    marks = {"accepted": ("good", "check"), "rejected": ("bad", "close")}
    tone, icon_name = marks.get(verdict, ("", "warning" if is_wrong else ""))
    return Card(
        annotation["shot"],
        caption=f"{annotation['submitted_by']} submitted" if annotation["submitted"] else "Not submitted",
        badge=chance(annotation["probability"]),
        tone=tone,
        icon_name=icon_name,
        faded=verdict == "rejected" or not (annotation["chosen"] or verdict == "accepted"),
        tip="Not among the true labels" if is_wrong else "",
    )
