"""Analyses a collection while it is searched, and says what more could be had, and how."""

import hashlib
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QGridLayout, QProgressBar, QWidget

from lelantus.collection import Collection
from lelantus.collection.analysers import Status, status
from lelantus.collection.analysers.run import chosen
from lelantus.collection.understanding import Understanding
from lelantus.ui.application import preferences
from lelantus.ui.background import Job
from lelantus.ui.widgets import Button, ElidedLabel, column, label, row, set_tip

RECORDING = "recording"
"""The property of a window that records. No analysis runs meanwhile, in any window."""
POLL_MS = 200
BAR_PX = 44
TEXT_WIDTH_PX = 480


class AnalysisBar(QFrame):
    ended = Signal()
    """The collection may hold more than before."""

    def __init__(self, collection: Collection) -> None:
        super().__init__()
        self.setProperty("look", "footer")
        self.setFixedHeight(BAR_PX)
        self.work: Understanding | None = None
        self._collection = collection
        self._states: list[Status] = []
        self._problems: list[str] = []
        self._wanted = self._dismissed = False
        self.text, self.bar = ElidedLabel(), QProgressBar(maximum=1000)
        self.bar.setFixedWidth(140)
        self.details = Button("Details…", self.show_details, look="flat")
        self.start_button = Button("Analyse", self.start, look="flat", icon_name="play")
        self.stop_button = Button("Stop", self.stop, look="flat", icon_name="stop")
        self.close_button = Button("", self._dismiss, icon_name="close", tip="Do not show this again")
        buttons = (self.details, self.start_button, self.stop_button, self.close_button)
        layout = row(16, self.bar, 8, self.text, *buttons, 12, spacing=2)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self.hide()
        timer = QTimer(self, interval=POLL_MS)
        timer.timeout.connect(self.poll)
        timer.start()

    def look_over(self, start: bool) -> None:
        """Finds out what is left to do. It starts on that unless the user has stopped it before."""

        def work(_: object) -> list[Status]:
            names = {*chosen(None), "index"} if chosen(None) else set()
            return [each for each in status(self._collection) if each.name in names] if names else []

        def take(states: list[Status]) -> None:
            self._states, self._dismissed = states, self._remembered("dismissed")
            self._wanted |= start and bool(self._runnable()) and not self._remembered("stopped")
            self.poll()

        Job(self, work, take, lambda problem: self._finish([problem], look_again=False))

    def start(self) -> None:
        self._wanted, self._problems = True, []
        self._remember("stopped", False)
        self._remember("dismissed", False)
        self.poll()

    def stop(self) -> None:
        self._remember("stopped", True)
        self.halt()

    def halt(self) -> None:
        """For now: it goes on when the collection is next looked over."""
        self._wanted = False
        self.poll()

    def poll(self) -> None:
        recording = any(window.property(RECORDING) for window in QApplication.topLevelWidgets())
        if self.work and (recording or not self._wanted):
            self.work.stop()
            self.work = None
            self.look_over(start=False)
        elif self.work and self.work.problems is not None:
            self._finish(self.work.problems)
        elif not self.work and self._wanted and not recording:
            self.work = Understanding(self._collection.path)
        self._show("" if recording else self._summary())

    def show_details(self) -> None:
        Job(self, lambda _: status(self._collection), self._open_details)

    def _open_details(self, states: list[Status]) -> None:
        can_start = not self._wanted and any(each.done < each.total and not each.missing for each in states)
        dialog = AnalysisDialog(self.window(), states, self._problems, can_start)
        dialog.accepted.connect(self.start)
        dialog.open()

    def _finish(self, problems: list[str], look_again: bool = True) -> None:
        self.work, self._wanted, self._problems, self._states = None, False, problems, []
        if look_again:
            self.look_over(start=False)
            self.ended.emit()

    def _runnable(self) -> list[Status]:
        return [each for each in self._states if each.done < each.total and not each.missing]

    def _summary(self) -> str:
        if self.work:
            return "You can search meanwhile. " * (self.work.fraction < 1) + self.work.message
        left = [each for each in self._states if each.done < each.total]
        if self._dismissed or not (left or self._problems):
            return ""
        if self._problems:
            return f"{left[0].gain if left else ''} {self._problems[0]}".strip()
        if runnable := self._runnable():
            return f"More to gain from analysing this collection. {runnable[0].gain}"
        return f"{left[0].gain} {left[0].missing}"

    def _show(self, summary: str) -> None:
        if summary != self.text.text():
            self.text.setText(summary)
            set_tip(self.text, summary)
        self.bar.setValue(round(1000 * self.work.fraction) if self.work else 0)
        for widget in (self.bar, self.stop_button):
            widget.setVisible(self.work is not None)
        self.start_button.setVisible(not self.work and bool(self._runnable()))
        self.close_button.setVisible(not self.work)
        self.setVisible(bool(summary))

    def _dismiss(self) -> None:
        self._dismissed = True
        self._remember("dismissed", True)
        self.poll()

    def _remembered(self, what: str) -> bool:
        return bool(preferences().value(_key(self._collection.path, what), False, bool))

    def _remember(self, what: str, value: bool) -> None:
        key = _key(self._collection.path, what)
        preferences().setValue(key, True) if value else preferences().remove(key)


class AnalysisDialog(QDialog):
    """Accepting it asks for the analysis to start."""

    def __init__(self, parent: QWidget, states: list[Status], problems: list[str], can_start: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Analysis of this collection")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        table = QGridLayout()
        table.setHorizontalSpacing(24)
        table.setVerticalSpacing(10)
        for line, state in enumerate(states):
            done = state.done >= state.total and (state.model or not state.missing)
            progress = (
                f"{state.done:,} of {state.total:,}" if not state.missing or state.done < state.total else ""
            )
            gain = label(state.gain, wrap=True)
            gain.setFixedWidth(TEXT_WIDTH_PX)
            set_tip(gain, state.model or "")
            table.addWidget(label(state.name.capitalize().replace("-", " "), "muted"), line, 0)
            table.addWidget(gain, line, 1)
            table.addWidget(label("Done", "good") if done else label(progress, "muted"), line, 2)
        fixes = [label(fix, "banner", wrap=True) for fix in dict.fromkeys(s.missing for s in states) if fix]
        notes = [*fixes, *(label(problem, "alert", wrap=True) for problem in problems)]
        for note in notes:
            note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        start = [Button("Analyse", self.accept, look="primary")] if can_start else []
        buttons = row(None, Button("Close", self.reject), *start)
        self.setLayout(
            column(label(self.windowTitle(), "heading"), table, *notes, buttons, spacing=14, margin=24)
        )


def _key(collection_path: Path, what: str) -> str:
    return f"analysis-{what}/{hashlib.sha256(bytes(collection_path)).hexdigest()[:16]}"
