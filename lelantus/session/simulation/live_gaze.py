"""Gaze assistance at a simulated desk. It gets what a tracker would report, never what the searcher meant."""

from lelantus.session.assistance.assistant import PLAN_EVERY_MS, Assistant
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.views import View
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout
from tracker.mapping import GazeMapper
from tracker.screen import Screen


class LiveGaze:
    """Stands in for the recorder process, and for the window's link to it.

    A window plans all the time, but a plan shows only once the results move. So only the plan before each
    movement is worked out here, from gaze as old as the window's latest plan would on average have had.
    """

    def __init__(self, session: SearchSession, log: SimulatedLog, screen: Screen) -> None:
        self.assistant = Assistant(session)
        self._log, self._mapper = log, GazeMapper(screen, DetectorSettings())
        self._read_ms = log.now_ms()
        self._prepare, session.prepare = session.prepare, self._before_results
        log.on_wait = self._before_scrolling

    def painted(self, layout: Layout) -> None:
        self._mapper.add_layout(layout)
        self.assistant.painted(layout)

    def _before_results(self, view: View) -> None:
        self._read_gaze(age_ms=0)
        if self._prepare:
            self._prepare(view)

    def _before_scrolling(self) -> None:
        if self._log.now_ms() - self._read_ms >= PLAN_EVERY_MS:
            self._read_gaze(age_ms=PLAN_EVERY_MS / 2)
            if work := self.assistant.work():
                self.assistant.adopt(work())

    def _read_gaze(self, age_ms: float) -> None:
        self._read_ms = self._log.now_ms()
        self._mapper.add_samples(self._log.commit())
        self.assistant.looked(self._mapper.advance(self._read_ms - age_ms).looks)
