"""The map and the list of topics, with renaming, merging and splitting."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
from PySide6.QtWidgets import QLayout, QSpinBox

from lelantus.results.findings import Findings
from lelantus.results.summaries import counted
from lelantus.ui.panel.asking import ask_name
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.study_actions import analyse, unfiltered
from lelantus.ui.panel.tables import Column, FrameTable, clock
from lelantus.ui.panel.topics.comparing import METHOD_NAMES, ComparisonDialog
from lelantus.ui.panel.topics.map import TopicMap, colour_of
from lelantus.ui.panel.view import NeedsAnalysis, combo_box
from lelantus.ui.widgets import Button, ElidedLabel, column, frame, label, row, set_tip

TOPICS: dict[str, Column | str] = {
    "label": "Topic",
    "subsessions": Column(
        "Subsessions", tip="A subsession is a typed query, with all that follows until the next"
    ),
    "participants": "People",
    "wording": "Commonest queries",
}
SUBSESSIONS: dict[str, Column | str] = {
    "query": "Query",
    "participant": "Participant",
    "topic": "Study's topic",
    "duration_ms": Column("Lasted", clock),
}
MAP_CAPTION = "Each dot is a subsession: one typed query and what followed. Grey ones fit no topic."


class Clustering(NamedTuple):
    findings: Findings
    topics: pd.DataFrame
    subsessions: pd.DataFrame
    summary: str
    notes: list[str]
    regrouped: bool


def read_clustering(findings: Findings) -> Clustering:
    findings = findings.within(findings.tables)  # Its own copy, as a merge renumbers the topics in it.
    topics, subsessions, agreement = findings.topics, findings.subsessions, findings.agreement
    summary = f"{counted(len(topics), 'topic')} in {counted(len(subsessions), 'subsession')}"
    notes = list(findings.analysis.topics.notes)
    if pd.notna(agreement["nmi"]):
        notes.insert(
            0,
            f"Agreement with the study's topics (NMI, where 1 is perfect): {agreement['nmi']:.2f}.",
        )
    return Clustering(
        findings,
        topics.assign(
            wording=[", ".join(each[:8]) for each in topics["queries"]],
            swatch=topics["cluster"].map(colour_of),
        ),
        subsessions.assign(
            query=subsessions["query"].replace("", "(browsing)"), swatch=subsessions["cluster"].map(colour_of)
        ),
        summary,
        notes,
        findings.regrouped,
    )


class TopicsView(NeedsAnalysis):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.clustering: Clustering | None = None
        self.map, self.summary, self.notes = (
            TopicMap(),
            ElidedLabel(look="heading"),
            label(look="muted", wrap=True),
        )
        self.topics = FrameTable(TOPICS, "Topics", many=True)
        self.subsessions = FrameTable(SUBSESSIONS, "Subsessions", many=True)
        self.topics.picked.connect(self._show_members)
        self.topics.opened.connect(self._rename_topic)
        self.subsessions.picked.connect(self._enable)
        self.subsessions.opened.connect(self._replay)
        self.map.picked.connect(self._pick_on_map)
        self.map.opened.connect(
            lambda at: self.clustering and self._replay(self.clustering.subsessions.iloc[at])
        )
        drawing = column(
            self.summary, label(MAP_CAPTION, "muted", wrap=True), self.map, self.notes, spacing=4, margin=16
        )
        drawing.setStretchFactor(self.map, 1)
        body = row(
            frame(drawing, "card"),
            column(self.topics, self._editing(), self.subsessions, spacing=10),
            spacing=14,
        )
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.set_content(column(self.outdated, self._methods(), body, spacing=12))

    def show_findings(self, findings: Findings) -> None:
        self.compute(partial(read_clustering, findings), self._fill)

    def _methods(self) -> QLayout:
        self.method = combo_box("Method")
        for method, name in METHOD_NAMES.items():
            self.method.addItem(name, method)
        self.count = QSpinBox(maximum=200)
        self.count.setAccessibleName("Number of topics")
        self.count.setSpecialValueText("Automatic")
        self.count.setMinimumWidth(120)
        find = Button("Find topics", lambda: self._find(self.method.currentData()), look="primary")
        compare = Button("Compare methods", self._compare, icon_name="chart")
        return row(
            label("Method"), self.method, 8, label("Number of topics"), self.count, 4, find, None, compare
        )

    def _editing(self) -> QLayout:
        self._rename = Button("Rename…", self._rename_topic, icon_name="edit")
        self._merge = Button(
            "Merge", self._merge_topics, tip="Makes one topic of those selected. Ctrl+click selects several."
        )
        self._split = Button("Split", self._split_topic)
        set_tip(
            self._split,
            "Makes a new topic of the queries selected below. With none selected, divides the topic in two.",
        )
        self._undo = Button("Undo merges and splits", self._undo_regrouping, icon_name="undo")
        return row(self._rename, self._merge, self._split, None, self._undo)

    def _fill(self, clustering: Clustering) -> None:
        before, self.clustering = self.clustering, clustering
        request = clustering.findings.request
        if before is None or before.findings.request != request:
            self.method.setCurrentIndex(self.method.findData(request.method))
            self.count.setValue(request.n_clusters or 0)
        self.summary.setText(clustering.summary)
        self.notes.setText("\n".join(clustering.notes))
        self.map.set_subsessions(clustering.subsessions)
        self.topics.set_frame(clustering.topics, key="label")
        self.topics.fit_rows(7)
        self.content.setEnabled(True)

    def _show_members(self) -> None:
        if self.clustering:
            clusters, table = set(self.topics.selected().get("cluster", ())), self.clustering.subsessions
            self.map.light(clusters)
            self.subsessions.set_frame(table[table["cluster"].isin(clusters)] if clusters else table)

    def _enable(self) -> None:
        chosen, has_study = self.topics.selected(), self.state.results.study is not None
        self._rename.setEnabled(has_study and len(chosen) == 1)
        self._merge.setEnabled(has_study and len(chosen) > 1)
        self._split.setEnabled(has_study and len(chosen) == 1)
        self._undo.setEnabled(bool(self.clustering and self.clustering.regrouped))
        leaving = len(self.subsessions.selected())
        self._split.setText(f"Split off {leaving}" if leaving and len(chosen) == 1 else "Split")

    def _pick_on_map(self, at: int, adds: bool) -> None:
        if self.clustering:
            clusters = self.topics.selected()["cluster"].tolist() if adds else []
            clusters += [self.clustering.subsessions["cluster"].iloc[at]] if at >= 0 else []
            self.topics.select_where("cluster", clusters)

    def _find(self, method: str) -> None:
        analyse(self.state, method, self.count.value() or None)

    def _compare(self) -> None:
        count, kind = self.count.value() or None, self.state.results.kind
        self.state.run(
            "Comparing the methods",
            lambda results, progress: unfiltered(results).compare_methods(
                n_clusters=count, progress=progress
            ),
            lambda scores: ComparisonDialog(self, scores, kind, self._find).open(),
        )

    def _rename_topic(self) -> None:
        if self.clustering and self._rename.isEnabled():
            findings, topic = self.clustering.findings, self.topics.selected().iloc[0]
            if (name := ask_name(self, topic["label"])) is not None:
                self.state.save(partial(findings.rename, topic["group"], name))

    def _merge_topics(self) -> None:
        if self.clustering:
            self._regroup(partial(self.clustering.findings.merge, self.topics.selected()["group"].tolist()))

    def _split_topic(self) -> None:
        if self.clustering:
            group, leaving = (
                self.topics.selected()["group"].iloc[0],
                self.subsessions.selected()["subsession"],
            )
            self._regroup(partial(self.clustering.findings.split, group, leaving.tolist() or None))

    def _undo_regrouping(self) -> None:
        if self.clustering:
            self._regroup(self.clustering.findings.undo_regrouping)

    def _regroup(self, change: Callable[[], None]) -> None:
        """Topics are numbered anew, so the old list must not be acted on meanwhile."""
        self.topics.clearSelection()
        self.content.setEnabled(False)
        self.state.save(change)

    def _replay(self, subsession: pd.Series) -> None:
        self.state.show_moment(subsession["recording"], subsession["start_ms"])
