"""The experimenter's console. It is worked by mouse alone, so no key of the participant's can act on it."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QFrame,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from lelantus.study.run import Run
from lelantus.study.run.monitor import QualityMonitor
from lelantus.ui.run.console_view import DOING, ParticipantView
from lelantus.ui.widgets import Button, ElidedLabel, clock_text, column, frame, label, row, set_look
from tracker.layouts import Layout

REFRESH_MS = 66
QUICK_NOTES = ("Moved", "Spoke", "Disturbed")
FIGURES = (
    *("Time left", "Samples saved", "Basket"),
    *("Accuracy", "Data loss", "Noise (RMS-S2S)", "Valid rate", "Uneven intervals"),
)


class TextPrompt(QDialog):
    """The one place where the experimenter types. Keys only fill the field: using it takes a click."""

    def __init__(self, parent: QWidget, title: str, action: str, use: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self.line = QLineEdit()
        self.line.setAccessibleName(title)
        agree = Button(action, self.accept, look="primary")
        agree.setEnabled(False)
        self.line.textChanged.connect(lambda text: agree.setEnabled(bool(text.strip())))
        self.accepted.connect(lambda: use(self.line.text()))
        cancel = Button("Cancel", self.reject)
        for button in (agree, cancel):
            button.setAutoDefault(False)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        hint = label("The participant is paused while you type.", "muted")
        self.setLayout(column(label(title, "heading"), self.line, row(hint, None, cancel, agree), margin=20))


class Console(QFrame):
    close_requested = Signal()
    typed = Signal()
    """The keyboard is free to go back to the participant."""

    def __init__(self, run: Run, latest_layout: Callable[[], Layout | None]) -> None:
        super().__init__()
        self.setProperty("look", "plain")
        self.prompt: TextPrompt | None = None
        self._run, self._monitor = run, QualityMonitor(run.protocol.screen)
        self._asked: Callable[[], object] | None = None
        self._asked_in: object = None
        self._messages_shown = 0
        self.view = ParticipantView(run, latest_layout)
        self._doing, self.alert = ElidedLabel(look="large"), label(look="alert", wrap=True)
        self.figures = {name: label(look="heading") for name in FIGURES}
        self.messages = QPlainTextEdit(readOnly=True, maximumBlockCount=500, placeholderText="No messages.")
        self.messages.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.messages.setFixedHeight(110)
        self._question = label(look="warning", wrap=True)
        answers = row(Button("No", self._drop_question), Button("Yes", self._confirm, look="danger"))
        self._confirmation = frame(column(self._question, answers, margin=12), "tinted")
        name = "Dry run" if run.sitting.request.dry_run else run.enrolment.header.participant
        self.top = row(label(name, "title"), 8, self._doing)
        self.top.setStretchFactor(self._doing, 1)
        main = column(self.alert, self.view, self.messages, spacing=12)
        self.setLayout(column(self.top, row(main, self._side(), spacing=16), spacing=12, margin=20))
        for widget in (self.messages, *self.findChildren(QAbstractButton)):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(lambda: self.refresh() if self.isVisible() else None)
        self._timer.start()
        self.refresh()

    def refresh(self) -> None:
        run = self._run
        self._doing.setText(f"{DOING[run.step.kind]}{f': {run.step.task.text}' if run.step.task else ''}")
        alerts = [text for reason, text in run.pauses.items() if reason not in ("console", "calibration")]
        if run.calibration and run.calibration.phase == "result":
            alerts += [*run.calibration.failures, *filter(None, [run.calibration.tile_warning])]
        self.alert.setText("\n".join(alerts))
        self.alert.setVisible(bool(alerts))
        self._show_figures()
        self._show_controls()
        for message in run.messages[self._messages_shown :]:
            self._messages_shown += 1
            self.messages.appendPlainText(message)
            self.messages.moveCursor(QTextCursor.MoveOperation.End)
        self.view.update()

    def _side(self) -> QWidget:
        run, table = self._run, QGridLayout()
        for line, (name, value) in enumerate(self.figures.items()):
            table.addWidget(label(name, "muted"), line, 0)
            table.addWidget(value, line, 1, Qt.AlignmentFlag.AlignRight)
        self._pause = Button("Pause", lambda: run.set_pause("experimenter", "experimenter" not in run.pauses))
        self._recalibrate = self._asking("Recalibrate", "Calibrate again?", run.recalibrate)
        self._skip = self._asking("Skip the topic", "End this topic for good?", run.skip)
        self._interrupt = self._asking("Interrupt", "Close the run, to be resumed later?", run.interrupt)
        self._override = Button("Go on despite the validation…", self._ask_for_override, look="danger")
        self._close = Button("Close the run", self.close_requested.emit, look="primary")
        quick = [Button(text, lambda text=text: run.note(text)) for text in QUICK_NOTES]  # type: ignore[misc]
        typed = Button("Type a note…", lambda: self._ask_for_text("Note", "Add", run.note))
        self._notes = frame(column(label("NOTE", "caption"), row(*quick, spacing=6), typed))
        controls = (row(self._pause, self._recalibrate), row(self._skip, self._interrupt), self._override)
        parts = (table, 8, *controls, self._confirmation, None, self._notes, self._close)
        side = frame(column(*parts, margin=18), "card")
        side.setFixedWidth(320)
        return side

    def _show_figures(self) -> None:
        run, status = self._run, self._run.recorder.status
        task, limits = run.step.task, run.protocol.calibration.limits
        quality = None if run.outcome else self._monitor.latest(run.recorder)
        noise_deg = quality.rms_s2s_deg if quality else None
        uneven = quality.irregular_share if quality else None
        timed = task and run.step.kind in ("topic", "search")
        texts = (
            clock_text(math.ceil(run.time_left_s(task))) if task and timed else None,
            f"{status.samples_saved:,}",
            str(len(run.session.saved_basket())) if run.session else None,
            None if run.accuracy_deg is None else f"{run.accuracy_deg:.2f}°",
            f"{quality.data_loss:.0%}" if quality else None,
            None if noise_deg is None else f"{noise_deg:.2f}°",
            f"{quality.effective_rate_hz:.0f} Hz" if quality else None,
            None if uneven is None else f"{uneven:.0%}",
        )
        for value, text in zip(self.figures.values(), texts, strict=True):
            value.setText(text or "–")
        for name, poor in (
            ("Accuracy", (run.accuracy_deg or 0) > limits.accuracy_deg),
            ("Data loss", quality and quality.data_loss > limits.data_loss),
            ("Noise (RMS-S2S)", (noise_deg or 0) > limits.rms_s2s_deg),
        ):
            set_look(self.figures[name], "bad" if poor else "heading")

    def _show_controls(self) -> None:
        run, is_over = self._run, self._run.step.kind == "over"
        self._pause.setText("Continue" if "experimenter" in run.pauses else "Pause")
        set_look(self._pause, "primary" if "experimenter" in run.pauses else "")
        self._pause.setEnabled(not run.outcome)
        self._notes.setEnabled(not run.outcome)
        self._recalibrate.setEnabled(run.can_recalibrate)
        self._skip.setEnabled(run.can_skip)
        self._interrupt.setEnabled(not is_over)
        self._override.setVisible(bool(run.calibration and run.calibration.can_override))
        self._close.setVisible(is_over)
        self._confirmation.setVisible(self._asked is not None and self._asked_in is run.step)

    def _asking(self, text: str, question: str, action: Callable[[], object]) -> Button:
        """The pointer is shared, so whatever cannot be undone takes a second click, elsewhere."""

        def ask() -> None:
            self._asked, self._asked_in = action, self._run.step
            self._question.setText(question)
            self.refresh()

        return Button(text, ask)

    def _confirm(self) -> None:
        if self._asked and self._asked_in is self._run.step:
            self._asked()
        self._drop_question()

    def _drop_question(self) -> None:
        self._asked = None
        self.refresh()

    def _ask_for_override(self) -> None:
        if calibration := self._run.calibration:
            self._ask_for_text("Why go on with a failed validation?", "Go on", calibration.override)

    def _ask_for_text(self, title: str, action: str, use: Callable[[str], object]) -> None:
        def finish() -> None:
            self.prompt = None
            self.typed.emit()

        if self.prompt is None:
            self.prompt = TextPrompt(self, title, action, use)
            self.prompt.finished.connect(finish)
            self.prompt.open()
            self.prompt.activateWindow()
