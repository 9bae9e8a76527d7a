"""Who is next, on which screen, and does the tracker answer?"""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QLayout, QLineEdit, QRadioButton, QWidget

from lelantus.errors import EXPECTED_ERRORS
from lelantus.progress import Progress
from lelantus.study import Study
from lelantus.study.run import Request, Run, Sitting
from lelantus.study.run.overview import Overview, look_over
from lelantus.ui.application import present
from lelantus.ui.background import Job
from lelantus.ui.run.pages import CONSOLE_KEY
from lelantus.ui.run.screen_choice import ScreenChoice
from lelantus.ui.run.window import RunWindow
from lelantus.ui.screens import measure_screen
from lelantus.ui.widgets import Button, column, label, row

EDITED = "The study was edited by hand. The next new participant makes this an amendment:"


def start_run(
    study: Study,
    parent: QWidget | None,
    on_finished: Callable[[], object] | None = None,
    request: Request | None = None,
) -> "SetupDialog":
    """`on_finished` is called once the run's window has closed.

    With a `request`, the run starts by itself unless something needs the experimenter.
    """
    dialog = SetupDialog(study, parent, request)
    if on_finished:
        dialog.started.connect(lambda window: window.finished.connect(on_finished))
    return present(dialog)


def _release_unwanted(work: Future[object]) -> None:
    """The tracker may have answered just as the dialog was cancelled."""
    if not work.exception() and isinstance(sitting := work.result(), Sitting):
        sitting.release()


class SetupDialog(QDialog):
    started = Signal(object)
    """With the RunWindow."""
    failed = Signal(str)

    def __init__(self, study: Study, parent: QWidget | None, request: Request | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Run a participant – Lelantus")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._study, self._request = study, request
        self._overview: Overview | None = None
        self._job: Job | None = None
        self._warned_of: list[str] = []
        self._build()
        self._look_over()

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
            self._job.future.add_done_callback(_release_unwanted)
        super().done(result)

    def _build(self) -> None:
        self.new, self.code = QRadioButton("New participant"), QLineEdit(placeholderText="Code")
        self.new.setChecked(True)
        self.resume, self.resumable = (
            QRadioButton("Resume"),
            QComboBox(placeholderText="Nobody was interrupted"),
        )
        self.dry_run, self.with_mouse = QRadioButton("Dry run"), QCheckBox("with the mouse for a tracker")
        self.screen_choice = ScreenChoice()
        self.reason = QLineEdit(placeholderText="The reason for this amendment")
        self._name, self._tracker = label(look="title", wrap=True), label(look="muted")
        self._notes, self.problem = label(look="banner", wrap=True), label(look="alert", wrap=True)
        self._status = label(look="muted")
        self.start = Button("Start", self._start, look="primary")
        self.start.setDefault(True)
        cancel = Button("Cancel", self.reject)
        # It inherits the focus while the rest is disabled, and a stray key would then end the set-up.
        cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for choice in (self.new, self.resume, self.dry_run):
            choice.setFixedWidth(150)
            choice.toggled.connect(self._show_choice)
        self.screen_choice.changed.connect(self._enable)
        self.screen_choice.adopt_requested.connect(self._adopt_screen)
        self.resumable.currentIndexChanged.connect(self._show_choice)
        hint = label(f"During the run, {CONSOLE_KEY} opens the console. A dry run records nothing.", "muted")
        hint.setMinimumWidth(540)
        layout = column(
            *(self._name, self._tracker, 8, label("WHO", "caption"), row(self.new, self.code)),
            *(row(self.resume, self.resumable), row(self.dry_run, self.with_mouse), 8),
            *(label("TRACKED SCREEN", "caption"), self.screen_choice, self._notes, self.reason, self.problem),
            *(8, hint, row(self._status, None, cancel, self.start)),
            spacing=10,
            margin=24,
        )
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        for widget in (self._notes, self.reason, self.problem, self.screen_choice):
            widget.hide()

    def _look_over(self) -> None:
        self._work("Checking the recordings and backups…", lambda _: look_over(self._study), self._fill)

    def _fill(self, overview: Overview) -> None:
        self._overview = overview
        self._name.setText(overview.protocol.name)
        self.code.setText(overview.next_code)
        for each, _ in overview.resumable:
            begun = f"{each.recording.header.created:%Y-%m-%d %H:%M}"
            self.resumable.addItem(f"{each.code}: {each.trials_done} of {each.trials_total} topics, {begun}")
        self.resumable.setCurrentIndex(len(overview.resumable) - 1)
        notes = [*overview.problems, *([EDITED, *overview.changes] if overview.changes else [])]
        self._notes.setText("\n".join(notes))
        self._notes.setVisible(bool(notes))
        self.screen_choice.show()
        if self._request:
            self._follow(self._request, overview)
        self._show_choice()
        obstacles = [*filter(None, [self.screen_choice.obstacle]), *overview.problems]
        if self._request and obstacles:
            self.failed.emit(" ".join(obstacles))
        elif self._request and not self.reason.isVisibleTo(self):
            self._start()

    def _follow(self, request: Request, overview: Overview) -> None:
        (self.dry_run if request.dry_run else self.resume if request.resume else self.new).setChecked(True)
        if request.resume:
            ids = [each.recording_id for each, _ in overview.resumable]
            self.resumable.setCurrentIndex(ids.index(request.code) if request.code in ids else -1)
        elif request.code:
            self.code.setText(request.code)

    def _show_choice(self) -> None:
        if overview := self._overview:
            index = self.resumable.currentIndex() if self.resume.isChecked() else -1
            protocol = overview.resumable[index][1] if index >= 0 else overview.protocol
            self._tracker.setText(f"Tracker: {protocol.tracker.name}")
            self.reason.setVisible(bool(overview.changes) and self.new.isChecked())
            is_strict = not self.dry_run.isChecked() and protocol.tracker.name not in ("mouse", "replay")
            self.screen_choice.hold_against(protocol, is_strict, can_adopt=index < 0)

    def _enable(self) -> None:
        ready = self._job is None and self._overview is not None
        for widget in (self.new, self.dry_run, self.screen_choice):
            widget.setEnabled(ready)
        self.resume.setEnabled(ready and self.resumable.count() > 0)
        self.code.setEnabled(ready and self.new.isChecked())
        self.resumable.setEnabled(ready and self.resume.isChecked())
        self.with_mouse.setEnabled(ready and self.dry_run.isChecked())
        nobody = self.resume.isChecked() and self.resumable.currentIndex() < 0
        self.start.setEnabled(self._job is None and not (ready and (self.screen_choice.obstacle or nobody)))

    def _adopt_screen(self) -> None:
        if (screen := self.screen_choice.chosen) and self._overview:
            protocol = self._study.protocol
            measured = measure_screen(screen).model_copy(update={"distance_mm": protocol.screen.distance_mm})
            adopted = protocol.model_copy(update={"screen": measured, "screen_name": screen.name() or None})
            try:
                self._study.save(adopted, "The screen's geometry was measured when setting up a run.")
            except EXPECTED_ERRORS as error:
                self._fail(str(error))
                return
            self._overview = self._overview._replace(protocol=self._study.protocol)
            self._show_choice()

    def _start(self) -> None:
        if self._overview is None:
            self._look_over()
            return
        resumed = (
            self._overview.resumable[self.resumable.currentIndex()][0] if self.resume.isChecked() else None
        )
        request = Request(
            resumed.recording_id if resumed else self.code.text(),
            resume=resumed is not None,
            dry_run=self.dry_run.isChecked(),
            with_mouse=self.with_mouse.isChecked(),
            amendment_reason=self.reason.text(),
        )
        self._work(
            "Loading models, and connecting to the tracker…",
            lambda report: Sitting(self._study, request, report),
            self._open,
        )

    def _open(self, sitting: Sitting) -> None:
        # The study's file, or the screens, may have changed since they were looked at.
        choice, is_strict = (
            self.screen_choice,
            sitting.enrolment.kind == "real" and not sitting.request.dry_run,
        )
        choice.hold_against(sitting.enrolment.protocol, is_strict, can_adopt=not sitting.request.resume)
        if choice.obstacle or choice.chosen is None:
            sitting.release()
            return
        if sitting.warnings and sitting.warnings != self._warned_of:
            # Start connects again, so whatever was put right meanwhile counts.
            self._warned_of = sitting.warnings
            sitting.release()
            self._fail("\n".join(sitting.warnings), "Start anyway")
            return
        run = Run(sitting, choice.chosen.devicePixelRatio())
        run.note(choice.departure or "")
        self.started.emit(present(RunWindow(run, choice.chosen)))
        self.accept()

    def _work(self, status: str, work: Callable[[Progress], object], then: Callable[..., None]) -> None:
        def finish(outcome: Callable[..., None]) -> Callable[[object], None]:
            def deliver(result: object) -> None:
                self._job = None
                self._status.clear()
                outcome(result)
                self._enable()

            return deliver

        self.problem.hide()
        self._status.setText(status)
        self._job = Job(self, work, finish(then), finish(self._fail))
        self._enable()

    def _fail(self, message: str, onward: str = "Try again") -> None:
        self.problem.setText(message)
        self.problem.show()
        self.start.setText(onward)
        self.failed.emit(message)
