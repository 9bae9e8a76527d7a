"""What a run holds from set-up to backup: the study's lock, the collection, the recorder and its file."""

import threading
from concurrent.futures import wait as wait_for_futures
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace

from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.progress import Progress, no_progress
from lelantus.session.panes import card_aspect
from lelantus.session.recorder.client import GONE, Recorder
from lelantus.session.recording import Event, Recording, RecordingWriter
from lelantus.study.enrolment import Enrolment
from lelantus.study.needs import ready_searchers, shortfalls
from lelantus.study.run.scripts import Script, in_background, result_of, wait
from lelantus.study.run.steps import read_done
from lelantus.study.study import Study
from tracker.sources.base import DataKind
from tracker.sources.settings import TrackerSettings

RETRY_MS = 2000
KINDS: dict[str, DataKind] = {"mouse": "mouse", "replay": "replay"}


@dataclass(frozen=True)
class Request:
    code: str | None = None
    """By default the next one."""
    resume: bool = False
    dry_run: bool = False
    with_mouse: bool = False
    """Counts only in a dry run."""
    amendment_reason: str | None = None

    def enrolment(self, study: Study) -> Enrolment:
        """Writes nothing."""
        if self.resume:
            return study.resume(self.code or "")
        code = study.suggest_code() if self.code is None or self.dry_run else self.code
        enrolment = study.enrol(code, KINDS.get(study.protocol.tracker.name, "real"))
        if self.dry_run and self.with_mouse:
            protocol = enrolment.protocol.model_copy(update={"tracker": TrackerSettings(name="mouse")})
            return replace(enrolment, protocol=protocol, kind="mouse")
        return enrolment


class Sitting:
    """Making one blocks until the tracker answers. Nothing is stored before `record`."""

    def __init__(self, study: Study, request: Request, progress: Progress = no_progress) -> None:
        self.study, self.request = study, request
        self.problem: str | None = None
        """Why recording cannot start. It is tried until it can."""
        self.messages: list[str] = []
        """For the experimenter."""
        self._begun = False
        with ExitStack() as held:
            held.enter_context(study.lock())
            self.enrolment = request.enrolment(study)
            self.done = read_done(self.enrolment.path)
            self.collection = held.enter_context(study.open_collection(self.enrolment))
            self.aspect = card_aspect(self.collection)
            offered = [task.features for task in self.enrolment.tasks]
            progress(0, "Loading the models")
            self.searchers = ready_searchers(self.collection, offered)
            self.recorder = self._connect()
            held.callback(lambda: self.recorder.close())
            while not wait_for_futures([self.recorder.connected], 0.1).done:
                progress(0, "Connecting to the tracker")
            self.recorder.connected.result()
            self.warnings = [each.message for each in list(self.recorder.notices) if each.kind == "device"]
            """What the tracker objects to, such as another screen, and what the collection cannot give."""
            self.warnings += dict.fromkeys(
                f"Condition “{task.condition}”: {line}"
                for task in self.enrolment.tasks
                if not task.tutorial
                for line in shortfalls(self.collection, task.features)
            )
            released = threading.Event()
            held.callback(released.set)
            threading.Thread(target=self._keep_display_awake, args=[released], daemon=True).start()
            self._held = held.pop_all()

    def record(self) -> Script[None]:
        """Call it after consent, and again whenever the recorder has died: it continues the same file."""
        while True:
            try:
                if self.recorder.status.failure:
                    self.recorder = self._connect()
                yield from result_of(self.recorder.connected)
                if not self.request.dry_run:
                    yield from self._open_file()
                self.problem = None
                return
            except EXPECTED_ERRORS as error:
                self.problem = str(error)
            yield from wait(RETRY_MS)

    def close(self, reason: str | None) -> Script[None]:
        """Closes the file and backs it up. Without a reason, the participant can be resumed."""
        try:
            try:
                yield from result_of(self.recorder.close())
            except UserError as error:
                if self.recorder.info and str(error) != GONE:
                    raise
            if self.enrolment.path.exists():
                yield from in_background(lambda: self._seal(reason))
        except EXPECTED_ERRORS as error:
            self.messages.append(str(error))

    def release(self) -> None:
        """A recorder that is still running saves what it has, and ends by itself."""
        self._held.close()

    def _connect(self) -> Recorder:
        protocol = self.enrolment.protocol
        return Recorder(protocol.tracker, protocol.screen, protocol.detector)

    def _open_file(self) -> Script[None]:
        enrolment = self.enrolment
        if not self._begun:
            yield from in_background(lambda: self.study.begin(enrolment, self.request.amendment_reason))
            self._begun = True
        self.done = yield from in_background(lambda: read_done(enrolment.path))
        is_new = not enrolment.path.exists()
        started = self.recorder.record(enrolment.path, enrolment.header if is_new else None)
        if not self.done.consented:
            self.recorder.event("consent")
        yield from result_of(started)

    def _seal(self, reason: str | None) -> None:
        path = self.enrolment.path
        recording = Recording(path)
        if reason and not recording.events(["session_end"]):
            # No recorder was running, and one who has stopped must not be offered for resuming.
            RecordingWriter.append(path, Event(recording.end_ms, "session_end", {"reason": reason}))
        self.messages.append(f"Saved as {path}.")
        try:
            protocol = self.study.protocol
        except EXPECTED_ERRORS as error:
            # Someone is editing the study's file, which is no reason to go without a backup.
            self.messages.append(str(error))
            protocol = self.enrolment.protocol
        if backup := self.study.back_up(path, protocol):
            self.messages.append(f"Its verified backup is {backup}.")
            # The disk may have been missing until now, and there may be no next run.
            with suppress(UserError):
                self.messages += self.study.recover()

    def _keep_display_awake(self, released: threading.Event) -> None:
        from wakepy import keep

        with keep.presenting(on_fail="pass") as mode:
            if not mode.active:
                self.messages.append("This desktop lets no program keep it awake. Turn off its screen saver.")
            released.wait()
