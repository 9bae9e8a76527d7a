"""How well people searched, how the conditions differ, and why relevant shots were missed."""

from typing import NamedTuple

import pandas as pd
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QTabWidget

from lelantus.results.outcome import FATES, FOUND, GROUPINGS, Outcome
from lelantus.results.report import outcomes
from lelantus.results.report.chart import Chart, short
from lelantus.results.report.page import Table
from lelantus.ui.panel.chart_view import ChartView, show_table
from lelantus.ui.panel.gallery import Card, Gallery
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import MISSING, FrameTable, percent
from lelantus.ui.panel.view import MARGIN_PX, Figure, PanelView
from lelantus.ui.widgets import Button, ElidedLabel, column, frame, label, row, set_tip

HEADLINES = {
    "average_precision": ("Average precision", "Of each basket, in order"),
    "precision": ("Precision", "Submissions that are relevant"),
    "recall": ("Recall", "Relevant shots that were found"),
}


class Scores(NamedTuple):
    measures: dict[str, str]
    measure: str
    by: str
    headlines: dict[str, float]
    unjudged_share: float
    notes: list[str]
    chart: Chart
    summary: Table
    differences: Table
    trials: Table


class Missed(NamedTuple):
    chart: Chart | None
    counts: dict[str, int]
    rows: pd.DataFrame
    cards: list[Card]


class OutcomeView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.figures = {name: Figure(title) for name, (title, _) in HEADLINES.items()}
        self.unjudged, self.notes = Figure("Unjudged"), label(look="banner", wrap=True)
        self.judge_button = Button("Judge shots", lambda: state.show_view("Judging"))
        self._missed_rows = pd.DataFrame()
        self._chosen_measure: str | None = None
        """Until the researcher picks one, it is average precision as soon as there are judgements."""
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.addTab(self._scores_page(), "Scores")
        self.tabs.addTab(self._missed_page(), "Missed shots")
        self.tabs.currentChanged.connect(self.refresh)
        notes = row(self.notes, self.judge_button)
        notes.setStretch(0, 1)
        headlines = row(*self.figures.values(), self.unjudged, spacing=12)
        page = frame(column(headlines, notes, self.tabs, spacing=12, margin=MARGIN_PX), "plain")
        # On a low screen it scrolls, and does not push the window beyond the edge.
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(page)
        self.set_content(column(scroller), margin=0)

    def refresh(self) -> None:
        results, measure, by = self.state.results, self._chosen_measure, self.by.currentData()
        self.compute(lambda: _scores(results.outcome, measure, by), self._show_scores)
        if self.tabs.currentIndex():
            by, fate = self.missed_by.currentData(), self.reason.currentData()
            self.compute(lambda: _missed(results.outcome, by, fate), self._show_missed, "missed")

    def _scores_page(self) -> QFrame:
        self.measure, self.by = self._choice("Measure"), self._choice("Group by", "")
        self.chart, self._caption = ChartView(), ElidedLabel(look="muted")
        self.summary, self.trials = FrameTable({}, "Means"), FrameTable({}, "Trials")
        self.differences = FrameTable({}, "Differences between conditions")
        self.trials.opened.connect(
            lambda trial: self.state.show_moment(trial["recording"], trial["start_ms"])
        )
        controls = row(self.measure, self.by, None, Button("Save figure…", self.chart.save, icon_name="save"))
        drawing = frame(column(controls, self.chart, self._caption, margin=14), "card")
        top = row(drawing, self.summary, spacing=12)
        top.setStretch(0, 1)
        top.setStretch(1, 1)
        page = column(4, top, self.differences, self.trials, spacing=12)
        page.setStretch(1, 6)
        page.setStretch(3, 4)
        return frame(page)

    def _missed_page(self) -> QFrame:
        self.missed_by, self.reason = self._choice("Group by", "topic"), self._choice("Reason")
        self.missed_chart, self.gallery = ChartView(), Gallery(190, "Missed shots")
        self.why, self.replay_button = (
            ElidedLabel(look="muted"),
            Button("Replay", self._replay, icon_name="play"),
        )
        self.gallery.opened.connect(self._replay)
        self.gallery.moved.connect(self._explain)
        save = Button("Save figure…", self.missed_chart.save, icon_name="save")
        heading = row(label("What became of the relevant shots", "heading"), None, self.missed_by, save)
        self._missed_card = frame(column(heading, self.missed_chart, margin=14), "card")
        self._missed_card.setMaximumHeight(290)
        controls = row(self.reason, 4, self.why, self.replay_button)
        controls.setStretch(2, 1)
        page = column(4, self._missed_card, controls, self.gallery, spacing=12)
        page.setStretch(1, 1)
        page.setStretch(3, 1)
        return frame(page)

    def _choice(self, name: str, grouping: str | None = None) -> QComboBox:
        box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setAccessibleName(name)
        if grouping is not None:
            for by in GROUPINGS:
                box.addItem(f"By {by}", by)
            box.setCurrentIndex(box.findData(grouping))
        box.activated.connect(lambda: self._choose(box))
        return box

    def _choose(self, box: QComboBox) -> None:
        if box is self.measure:
            self._chosen_measure = box.currentData()
        self.refresh()

    def _show_scores(self, scores: Scores | None) -> None:
        if scores is None:
            message = (
                "Outcomes are scored for trials on a study’s topics, and the selection has none that counts."
            )
            self.show_empty("No search outcome", message, icon_name="chart")
            return
        for name, figure in self.figures.items():
            value = scores.headlines.get(name)
            figure.say(
                *((MISSING, "Needs judgements") if value is None else (f"{value:.2f}", HEADLINES[name][1]))
            )
        self.unjudged.say(percent(scores.unjudged_share), "Of the submitted shots")
        self.notes.setText(" ".join(scores.notes))
        self.notes.setVisible(bool(scores.notes))
        self.judge_button.setVisible(bool(scores.trials.frame["unjudged_submitted"].fillna(1).any()))
        _fill(self.measure, scores.measures, scores.measure)
        self.by.setCurrentIndex(self.by.findData(scores.by))
        self.chart.set_chart(scores.chart)
        self._caption.setText(scores.chart.caption)
        for view, table in [
            (self.summary, scores.summary),
            (self.differences, scores.differences),
            (self.trials, scores.trials),
        ]:
            show_table(view, table)
        set_tip(self.differences, scores.differences.note)
        set_tip(self.trials, "Double-click a trial to replay it.")
        self.differences.fit_rows(3)
        self.differences.setVisible(len(scores.differences.frame) > 0)

    def _show_missed(self, missed: Missed) -> None:
        reasons = {fate: f"{fate.capitalize()} ({count:,})" for fate, count in missed.counts.items()}
        everything = {"": f"Every reason ({sum(missed.counts.values()):,})"}
        _fill(self.reason, everything | reasons, self.reason.currentData())
        self._missed_rows = missed.rows
        self._missed_card.setVisible(missed.chart is not None)
        self.missed_chart.set_chart(missed.chart)
        self.gallery.set_collection(self.state.collection)
        self.gallery.set_cards(missed.cards)
        self.gallery.go_to(self.gallery.current)
        self._explain()

    def _current(self) -> "pd.Series | None":
        return self._missed_rows.iloc[self.gallery.current] if self.gallery.current >= 0 else None

    def _explain(self) -> None:
        shot = self._current()
        self.replay_button.setEnabled(shot is not None and pd.notna(shot["t_ms"]))
        self.why.setText("There is no missed shot to show." if shot is None else _story(shot))

    def _replay(self, *_: object) -> None:
        if (shot := self._current()) is not None and pd.notna(shot["t_ms"]):
            self.state.show_moment(shot["recording"], shot["t_ms"])


def _scores(outcome: Outcome, measure: str | None, by: str | None) -> Scores | None:
    if not outcome.measures:
        return None
    measure = measure if measure in outcome.measures else outcome.main_measure
    by = by or ("condition" if outcome.trials["condition"].nunique() > 1 else "topic")
    return Scores(
        {name: short(each.title, 40) for name, each in outcome.measures.items()},
        measure,
        by,
        {name: outcome.mean(name) for name in HEADLINES if name in outcome.measures},
        outcome.unjudged_share,
        outcome.notes,
        outcomes.score_chart(outcome, measure, by),
        outcomes.score_table(outcome, measure, by),
        outcomes.difference_table(outcome, outcome.differences(measure), "pair"),
        outcomes.trial_table(outcome),
    )


def _missed(outcome: Outcome, by: str, fate: str | None) -> Missed:
    rows = outcome.missed_shots.assign(fate=outcome.missed_fates)
    chart, totals = outcomes.fate_chart(outcome, by), rows["fate"].value_counts()
    counts = {each: int(totals.get(each, 0)) for each in outcome.fates(by) if each != FOUND}
    rows = rows[rows["fate"] == fate] if fate in counts else rows
    rows = rows.assign(step=rows["fate"].map(FATES.index))
    rows = rows.sort_values(["step", "dwell_ms", "visible_ms", "rank"], ascending=[True, False, False, True])
    badges = dict(
        zip(FATES, ("", "Passed over", "Overlooked", "Shown", "Not shown", "Not retrieved"), strict=True)
    )
    cards = [
        Card(shot, f"{participant} · {topic}", badges[each])
        for shot, participant, topic, each in rows[["shot", "participant", "topic", "fate"]].to_numpy(object)
    ]
    return Missed(chart, counts, rows, cards)


def _story(shot: pd.Series) -> str:
    facts = [
        "No query returned it" if pd.isna(shot["rank"]) else f"Its best place was {shot['rank']:.0f}",
        *([f"it was on screen for {shot['visible_ms'] / 1000:.1f} s"] if shot["visible_ms"] else []),
        *([f"it was looked at for {shot['dwell_ms'] / 1000:.1f} s"] if shot["dwell_ms"] else []),
    ]
    return f"{shot['participant']} on {shot['topic']}: {shot['fate']}. {'; '.join(facts)}."


def _fill(box: QComboBox, choices: dict[str, str], current: str | None) -> None:
    box.clear()
    for value, text in choices.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(current)))
