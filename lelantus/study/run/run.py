"""The steps of a run, its pauses, and what participant and experimenter may do in it."""

from collections import deque
from typing import Literal

from lelantus.session.recorder.client import Recorder
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Task
from lelantus.study.run.calibration import Calibration, Pace
from lelantus.study.run.checks import tile_warning
from lelantus.study.run.monitor import Watchdog
from lelantus.study.run.scripts import Script
from lelantus.study.run.sitting import Sitting
from lelantus.study.run.steps import Answers, Step, remaining_steps

Outcome = Literal["finished", "stopped", "declined", "interrupted"]

PAUSES = {
    "tracker": "The eye tracker is not answering. Please tell the experimenter.",
    "storage": "The recording cannot be saved just now. Please tell the experimenter.",
    "recorder": "The recording is being started again. If this lasts, please tell the experimenter.",
    "experimenter": "The experimenter has paused the study. Please wait.",
    "console": "The experimenter is using the console. Please wait, and do not type.",
    "focus": "This window is not in front. Click here to go on.",
    "screen": "This window does not fill the eye tracker's screen. Click here, or tell the experimenter.",
    "stopping": "Do you want to stop taking part?",
    "calibration": "The eye tracker is being calibrated again.",
}
HALT_EVERY_STEP = {"storage", "recorder", "experimenter", "console", "stopping"}
"""The others halt only the steps that need gaze."""


class Run:
    """Call `tick` at every frame. `scale` is the screen's pixels per logical pixel."""

    def __init__(self, sitting: Sitting, scale: float = 1.0, pace: Pace | None = None) -> None:
        self.sitting, self.enrolment = sitting, sitting.enrolment
        self.protocol, self.messages = sitting.enrolment.protocol, sitting.messages
        self.step = Step("welcome_back" if sitting.done.consented else "consent")
        self.session: SearchSession | None = None
        """That of the topic in progress."""
        self.calibration: Calibration | None = None
        """The one in progress."""
        self.accuracy_deg: float | None = None
        self.pauses: dict[str, str] = {}
        self.outcome: Outcome | None = None
        self._scale, self._pace = scale, pace or Pace()
        self._steps: deque[Step] = deque()
        self._script: Script[None] | None = None
        self._watchdog = Watchdog()
        self._waiting_notes: list[str] = []
        self._calibrated = self._recording = self._must_close = False

    @property
    def recorder(self) -> Recorder:
        return self.sitting.recorder

    @property
    def curtain(self) -> list[str]:
        """What to tell the participant in place of the step; empty if it can go on."""
        measuring = self.calibration is not None and self.calibration.phase in ("position", "targets")
        needs_gaze = measuring or self.step.kind == "search"
        halting = PAUSES.keys() - {"calibration"} if needs_gaze else HALT_EVERY_STEP
        return [text for reason, text in self.pauses.items() if reason in halting]

    def time_left_s(self, task: Task) -> float:
        if self.session and self.session.task is task:
            return (self.session.time_left_ms or 0) / 1000
        earlier = self.sitting.done.trials.get(task.trial)
        return max(0, (task.duration_s or 0) - (earlier.used_ms / 1000 if earlier else 0))

    def tick(self) -> None:
        self._watch_recorder()
        if self._script:
            next(self._script, None)
        elif self.calibration:
            self._tick_calibration(self.calibration)
        elif self.session:
            if self.session.time_left_ms == 0:
                self.session.end("time")
            if self.session.end_reason:
                self.session = None
                self._advance()

    # The participant

    def proceed(self) -> None:
        """Agrees to take part, or has read the page."""
        if self._script or self.curtain:
            return
        if self.step.kind in ("consent", "welcome_back"):
            self._start_recording()
        elif self.step.kind in ("instructions", "topic"):
            self._advance()

    def answer(self, answers: Answers) -> None:
        step = self.step
        if step.kind == "questions" and not self._script and not step.unanswered(answers):
            given = {question.id: answers.get(question.id) for question in step.questions}
            number = self.recorder.event(
                "answers", questionnaire=step.questionnaire, trial=step.trial, answers=given
            )
            self._script = self._advance_once_saved(number)

    def stop(self) -> None:
        """For good. Before consent, this leaves nothing."""
        if not self.outcome:
            if self.session:
                self.session.end("stopped")
            self._end("declined" if self.step.kind == "consent" else "stopped")

    # The experimenter

    def set_pause(self, reason: str, on: bool, detail: str | None = None) -> None:
        """Stored as a gap, within a topic or not."""
        text = "\n".join(filter(None, [PAUSES[reason], detail])) if on else None
        if self.pauses.get(reason) == text or (on and self.step.kind == "over"):
            return
        session = self.session if self.session and not self.session.end_reason else None
        if text:
            self.pauses[reason] = text
            if session:
                session.pause(reason, text)
            else:
                self.recorder.event("pause", reason=reason, message=text)
            return
        del self.pauses[reason]
        if session:
            session.resume(reason)
        else:
            self.recorder.event("resume", reason=reason)

    @property
    def can_recalibrate(self) -> bool:
        return self._recording and self.enrolment.kind == "real" and not self.outcome

    def recalibrate(self) -> None:
        """At once in a topic or a calibration; otherwise after the page that is being read."""
        if not self.can_recalibrate:
            return
        self._calibrated = False
        if self.calibration:
            self.calibration.start_again()
        elif self.session and not self.session.end_reason:
            self.set_pause("calibration", True)
            self._steps.extendleft([self.step, Step("calibration")])
            self._advance()
        else:
            if self._steps and self._steps[0].kind in ("calibration", "drift"):
                self._steps.popleft()
            self._steps.appendleft(Step("calibration"))

    @property
    def can_skip(self) -> bool:
        return self.step.kind == "search" and self.session is not None

    def skip(self) -> None:
        if self.can_skip and self.session:
            self.session.end("skipped")

    def note(self, text: str) -> None:
        """One that is made while nothing is being recorded waits until something is."""
        if text := text.strip():
            self._waiting_notes.append(text)
            self.messages.append(f"Note: {text}")
            self._log_notes()

    def interrupt(self) -> None:
        """Closes the recording so that the participant can be resumed, even if its disk is still full."""
        self._must_close = True
        if not self.outcome:
            self.set_pause("experimenter", True)
            self._end("interrupted")

    # The steps

    def _advance(self) -> None:
        self._script = None
        if not self._steps:
            self._script = self._finish_once_saved()
            self.step = Step("saving")
            return
        self.step = step = self._steps.popleft()
        if step.kind in ("calibration", "drift"):
            is_drift = step.kind == "drift"
            self.calibration = Calibration(self.recorder, self.protocol, self._pace, self._tiles, is_drift)
        elif step.kind == "search" and step.task and not self.session:
            collection, earlier = self.sitting.collection, self.sitting.done.trials.get(step.task.trial)
            searcher = self.sitting.searchers[step.task.features.search_settings]
            self.session = SearchSession(collection, searcher, step.task, self.recorder, earlier)
            for reason, text in self.pauses.items():
                self.session.pause(reason, text)
        if step.kind == "search":
            self.set_pause("calibration", False)

    def _advance_once_saved(self, number: int) -> Script[None]:
        while self.recorder.confirmed < number:
            yield
        self._advance()

    def _finish_once_saved(self) -> Script[None]:
        """So that no recording is called finished while it lacks the end of a topic."""
        number = self.recorder.last_event
        while self.recorder.confirmed < number:
            yield
        self._end("finished")

    def _tick_calibration(self, calibration: Calibration) -> None:
        calibration.tick(paused=bool(self.pauses.keys() - {"calibration"}))
        self._calibrated = calibration.phase == "accepted" or (
            self._calibrated and calibration.purpose == "drift" and not calibration.failures
        )
        if calibration.phase == "accepted":
            measured_deg = calibration.validation.accuracy_deg if calibration.validation else None
            # One central dot can show that accuracy has worsened, but not that it has improved.
            earlier_deg = self.accuracy_deg if calibration.purpose == "drift" else None
            self.accuracy_deg = max(
                (each for each in (measured_deg, earlier_deg) if each is not None), default=None
            )
            if calibration.tile_warning:
                self.messages.append(calibration.tile_warning)
            self.calibration = None
            self._advance()

    def _tiles(self, accuracy_deg: float) -> str | None:
        tile_px = min(task.features.tile_px for task in self.enrolment.tasks)
        tile_px = min(tile_px, self.session.tile_px) if self.session else tile_px
        return tile_warning(accuracy_deg, self.protocol.screen, tile_px, self.sitting.aspect, self._scale)

    # The recorder

    def _watch_recorder(self) -> None:
        recorder, status = self.recorder, self.recorder.status
        while recorder.notices:
            self.messages.append(recorder.notices.popleft().message)
        if self._recording and status.failure and not self.outcome:
            self.messages.append("The recorder process ended, and is being started again.")
            self.set_pause("recorder", True)
            self._start_recording()
        elif self._recording:
            self.set_pause("tracker", bool(status.tracker_problem), status.tracker_problem)
            problem = status.storage_problem or self._watchdog.problem(status)
            self.set_pause("storage", bool(problem), problem)
        elif self.step.kind == "starting" and self.sitting.problem:
            self.set_pause("recorder", True, self.sitting.problem)

    def _start_recording(self) -> None:
        def script() -> Script[None]:
            yield from self.sitting.record()
            self._recording = True
            for reason, text in self.pauses.items():
                self.recorder.event("pause", reason=reason, message=text)
            for reason in ("recorder", "calibration"):
                self.set_pause(reason, False)
            self._log_notes()
            # What the file holds decides, so that whatever was not saved is done again.
            self._steps = deque(remaining_steps(self.enrolment, self.sitting.done, self._calibrated))
            yield from self._advance_once_saved(self.recorder.last_event)

        self.session, self.calibration, self._recording = None, None, False
        self.step, self._script = Step("starting"), script()

    def _log_notes(self) -> None:
        while self._recording and self._waiting_notes:
            self.recorder.event("note", text=self._waiting_notes.pop(0))

    def _end(self, outcome: Outcome) -> None:
        def script() -> Script[None]:
            reason = {"interrupted": None, "declined": "stopped"}.get(outcome, outcome)
            number = self.recorder.event("session_end", reason=reason) if reason else 0
            # On a full disk, waiting keeps what is in memory until there is room for it.
            while self.recorder.confirmed < number and not (self.recorder.status.failure or self._must_close):
                yield
            self._recording = False
            self.pauses.clear()
            try:
                yield from self.sitting.close(reason)
            finally:
                self.pauses.clear()
                self.step = Step("over")

        if self.calibration:
            self.calibration.leave()
        self.pauses.pop("stopping", None)
        self.session, self.calibration, self.outcome = None, None, outcome
        self.step, self._script = Step("saving"), script()
