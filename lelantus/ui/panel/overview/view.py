"""The overview's tables, and what can be decided about their rows."""

from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QFileDialog, QTabWidget, QWidget

from lelantus.results import Problem
from lelantus.results.summaries import counted
from lelantus.ui.panel.asking import ask_text
from lelantus.ui.panel.overview.facts import Facts, gather
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import MISSING, Column, FrameTable, clock, degrees, percent, whole
from lelantus.ui.panel.view import Figure, PanelView
from lelantus.ui.widgets import Button, ElidedLabel, column, confirm, frame, label, row

Columns = dict[str, Column | str]
QUALITY: Columns = {
    "accuracy_deg": Column("Accuracy", degrees, "Mean error at the last validation. Smaller is better."),
    "rms_s2s_deg": Column("Noise", degrees, "Root mean square distance from one sample to the next"),
    "data_loss": Column(
        "Gaze lost", "{:.1%}".format, "Samples that were invalid or never came, blinks included"
    ),
}
STATUS = Column(
    "Status", tip="Quality is held against the study's calibration limits. Nothing is excluded unasked."
)
PEOPLE: Columns = {
    "participant": "Participant",
    "started": "Began",
    "progress": "Topics done",
    "duration_ms": Column("Recorded", clock),
    "tracker": "Tracker",
    "rate_hz": Column("Rate", "{:.0f} Hz".format),
    **QUALITY,
    "status": STATUS,
}
TRIALS: Columns = {
    "participant": "Participant",
    "topic": "Topic",
    "condition": "Condition",
    "duration_ms": Column("Searched", clock),
    "queries": "Queries",
    "shots_submitted": "Submitted",
    **QUALITY,
    "status": STATUS,
}
TOPICS: Columns = {
    "topic": "Topic",
    "topic_text": "As it was read",
    "people": "Participants",
    "shots_submitted": Column("Submitted", whole, "Shots a participant, on average"),
    **QUALITY,
    "status": STATUS,
}
EXCLUSIONS: Columns = {"participant": "Participant", "scope": "Topic", "reason": "Reason", "time": "Decided"}
AMENDMENTS: Columns = {"time": "Made", "since": "From", "reason": "Reason", "change": "Change"}
PROBLEMS: Columns = {"file": "File", "message": "What is wrong, and what to do"}
WITHDRAWAL = (
    "Withdraw {}?\n\nThis deletes their recording and its backups for good, with any analysis and report in "
    "the study's results folder, and takes back annotations that were published from their data. Exports and "
    "packed copies elsewhere are yours to delete.\n\nTo leave someone out and keep their data, exclude them."
)


class OverviewView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.facts: Facts | None = None
        self.figures = {
            name: Figure(name) for name in ("Participants", "Trials", "Accuracy", "Noise", "Gaze lost")
        }
        self.people, self.trials = FrameTable(PEOPLE, "Participants"), FrameTable(TRIALS, "Trials")
        self.topics, self.exclusions = FrameTable(TOPICS, "Topics"), FrameTable(EXCLUSIONS, "Exclusions")
        self.amendments, self.problems = FrameTable(AMENDMENTS, "Amendments"), FrameTable(PROBLEMS, "Files")
        self.exclusions.placeholder = "Nothing is excluded."
        self.amendments.placeholder = "The study has not been amended since its first recording."
        self.problems.placeholder = "Every file opened."
        self._tables = {
            "Participants": self.people,
            "Trials": self.trials,
            "Topics": self.topics,
            "Exclusions": self.exclusions,
            "Amendments": self.amendments,
            "File problems": self.problems,
        }
        self.tabs, self.alert = QTabWidget(), label(look="alert", wrap=True)
        for title, table in self._tables.items():
            page = QWidget()
            page.setLayout(column(12, table, spacing=0))
            self.tabs.addTab(page, title)
            table.picked.connect(self._enable)
        for table in (self.people, self.trials):
            table.opened.connect(self._replay)
        self.tabs.currentChanged.connect(self._enable)
        self._detail = label(look="banner", wrap=True)
        self.set_content(
            column(
                row(*self.figures.values(), spacing=12),
                self.alert,
                self.tabs,
                self._detail,
                self._buttons(),
                spacing=12,
            )
        )
        self.alert.hide()
        self._enable()

    def refresh(self) -> None:
        self.compute(partial(gather, self.state.results), self._fill)

    def _buttons(self) -> QWidget:
        self._exclude = Button("Exclude…", self._exclude_row, icon_name="minus")
        self._include = Button("Include again", self._include_row, icon_name="undo")
        self._withdraw = Button("Withdraw…", self._withdraw_row, icon_name="trash", look="danger")
        self._status = ElidedLabel(look="muted")
        pack = Button(
            "Pack the study…", self._pack, icon_name="folder", tip="A copy with keyframes, to open anywhere"
        )
        layout = row(self._exclude, self._include, self._withdraw, 6, self._status, pack)
        layout.setStretchFactor(self._status, 1)
        buttons = frame(layout)
        if self.state.results.study is None:
            buttons.hide()
        return buttons

    def _fill(self, facts: Facts) -> None:
        self.facts = facts
        self.people.set_frame(facts.people, key="recording")
        self.trials.set_frame(facts.trials, key="trial")
        self.topics.set_frame(facts.topics, key="topic")
        self.exclusions.set_frame(facts.exclusions)
        self.amendments.set_frame(facts.amendments)
        problems = pd.DataFrame(facts.problems, columns=Problem._fields)
        self.problems.set_frame(problems.assign(file=[path.name for path in problems["path"]]))
        counts = {3: len(facts.exclusions), 4: facts.amendments["time"].nunique(), 5: len(problems)}
        for place, count in counts.items():
            self.tabs.setTabText(place, list(self._tables)[place] + (f" ({count})" if count else ""))
        named = ", ".join(f"{each.path.name} ({each.cause})" for each in facts.problems[:5])
        self.alert.setText(f"Needs your attention: {named}{', …' * (len(problems) > 5)}. See File problems.")
        self.alert.setVisible(bool(facts.problems))
        self._fill_figures(facts)

    def _fill_figures(self, facts: Facts) -> None:
        trials, people = facts.trials[facts.trials["analysed"]], facts.people
        left_out = int((~people["analysed"]).sum())
        self.figures["Participants"].say(
            len(people) - left_out, f"and {left_out} not counted" if left_out else "all counted"
        )
        searched_s = trials["duration_ms"].sum() / 1000
        searched = f"{searched_s:.0f} s" if searched_s < 120 else f"{searched_s / 60:,.0f} min"
        self.figures["Trials"].say(len(trials), f"{searched} of searching")
        for title, name, text in (
            ("Accuracy", "accuracy_deg", degrees),
            ("Noise", "rms_s2s_deg", degrees),
            ("Gaze lost", "data_loss", percent),
        ):
            values = trials[name].dropna()
            if len(values):
                self.figures[title].say(text(values.mean()), f"worst trial {text(values.max())}")
            else:
                self.figures[title].say(MISSING, "not measured")

    def _row(self) -> Any:
        """The selected row of the table on view, if there is one."""
        rows = list(self._tables.values())[self.tabs.currentIndex()].selected()
        return rows.astype(object).where(rows.notna(), None).iloc[0] if len(rows) else None

    def _enable(self) -> None:
        table, chosen = list(self._tables.values())[self.tabs.currentIndex()], self._row()
        can_exclude = table in (self.people, self.trials, self.topics)
        own = False
        if chosen is not None and self.facts and (can_exclude or table is self.exclusions):
            made = self.facts.exclusions[["recording", "topic"]].fillna("").to_numpy().tolist()
            own = [chosen["recording"] or "", chosen["topic"] or ""] in made
        free = chosen is not None and can_exclude and chosen["exclusion_reason"] is None
        self._exclude.setEnabled(
            free and (table is not self.trials or (not chosen["tutorial"] and bool(chosen["topic"])))
        )
        self._include.setEnabled(own)
        damaged = chosen is not None and table is self.problems and chosen["cause"] == "damaged"
        self._withdraw.setEnabled(damaged or (chosen is not None and table is self.people))
        self._exclude.setVisible(can_exclude)
        self._include.setVisible(can_exclude or table is self.exclusions)
        self._withdraw.setVisible(table in (self.people, self.problems))
        detail = "" if chosen is None else chosen.get("message") or chosen.get("change") or ""
        self._detail.setText(detail)
        self._detail.setVisible(bool(detail))

    def _exclude_row(self) -> None:
        chosen, study = self._row(), self.state.results.study
        who, topic = chosen.get("participant"), chosen["topic"]
        what = f"{who} on {topic}" if who and topic else who or f"{topic} for everyone"
        explanation = "Give the reason, which the report shows. The data stay, and you can undo this."
        if study and (reason := ask_text(self, f"Exclude {what}", explanation, "Exclude")):
            self.state.save(partial(study.exclusions.exclude, chosen["recording"], topic, reason))

    def _include_row(self) -> None:
        chosen = self._row()
        if study := self.state.results.study:
            self.state.save(partial(study.exclusions.include, chosen["recording"], chosen["topic"]))

    def _withdraw_row(self) -> None:
        chosen = self._row()
        name = chosen.get("participant") or chosen["file"]
        recording_id = chosen.get("recording") or chosen["path"].stem.rpartition("_")[2]
        if confirm(self, "Withdraw a participant", WITHDRAWAL.format(name), "Delete for good"):
            self.state.run(
                f"Withdrawing {name}",
                lambda results, _: results.withdraw(recording_id),
                lambda _: self._status.setText(f"{name} has been withdrawn."),
                changes=True,
            )

    def _pack(self) -> None:
        path = self.state.results.path
        folder, _ = QFileDialog.getSaveFileName(self, "Pack into a new folder", f"{path}-packed")
        if folder:
            people = counted(len(self.state.results.corpus.entries), "recording")
            self.state.run(
                "Packing the study",
                lambda results, progress: results.pack(folder, progress=progress),
                lambda _: self._status.setText(f"Packed {people} into {folder}"),
            )

    def _replay(self, chosen: pd.Series) -> None:
        if self.facts is not None:
            starts = self.facts.trials.loc[self.facts.trials["recording"] == chosen["recording"], "start_ms"]
            self.state.show_moment(chosen["recording"], chosen.get("start_ms", next(iter(starts), 0)))
