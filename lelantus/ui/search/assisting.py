"""Runs gaze assistance for a page's session: looks go in, and plans are made off the UI thread."""

from collections.abc import Callable
from functools import partial

from lelantus.session.assistance.assistant import Assistant
from lelantus.session.assistance.planning import Plan
from lelantus.session.assistance.strip import is_near_strip
from lelantus.session.recorder.client import Recorder
from lelantus.ui.background import Job
from lelantus.ui.search.page import SearchPage
from tracker.clock import now_ms
from tracker.layouts import Layout
from tracker.sources.base import Point

HOLD_MS = 500
"""The strip stays as it is for this long after gaze was last near it, which outlasts a blink."""


class Assisting:
    """`log_layout` must report whatever has been painted since it was last called."""

    def __init__(self, page: SearchPage, log_layout: Callable[[], None]) -> None:
        self.assistant: Assistant | None = None
        self._page, self._log_layout = page, log_layout
        self._job: Job | None = None
        self._held_until_ms = 0.0
        self._recorder: Recorder | None = None

    def painted(self, layout: Layout) -> None:
        if self.assistant and self.assistant.session is self._page.session:
            self.assistant.painted(layout)
            if self._recorder and self.assistant.session.log is not self._recorder:
                self._recorder.unrecorded_layout(layout)

    def tick(self, layout: Layout | None, recorder: Recorder | None, pointer: Point | None) -> None:
        assistant = self._follow_session(layout, recorder)
        if assistant is None or layout is None:
            return
        gaze = recorder.status.gaze if recorder else None
        if any(point and is_near_strip(layout, *point) for point in (gaze, pointer)):
            self._held_until_ms = now_ms() + HOLD_MS
        assistant.held = now_ms() < self._held_until_ms
        if recorder:
            assistant.looked(recorder.take_looks())
        if (self._job is None or self._job.future.done()) and (work := assistant.work()):
            log_problem = partial(_log_problem, assistant)
            self._job = Job(self._page, lambda _: work(), partial(self._adopt, assistant), log_problem)

    def _follow_session(self, layout: Layout | None, recorder: Recorder | None) -> Assistant | None:
        session = self._page.session
        wanted = (
            session if session and session.task.features.gaze_assistance and not session.end_reason else None
        )
        if self.assistant and self.assistant.session is not wanted:
            self.assistant.close()
            self.assistant = None
        if wanted and (not self.assistant or recorder is not self._recorder):
            self.assistant, self._recorder = self.assistant or Assistant(wanted), recorder
            if recorder:
                recorder.take_looks()  # These are from before.
            if layout:
                self.painted(layout)
        return self.assistant

    def _adopt(self, assistant: Assistant, plan: Plan) -> None:
        if assistant is self.assistant:
            self._log_layout()
            assistant.adopt(plan)


def _log_problem(assistant: Assistant, message: str) -> None:
    """The search goes on unassisted: a message box would interrupt a participant."""
    assistant.session.log.event("assistance_failed", message=message)
