"""Gaze assistance at a simulated desk. It gets what a tracker would report, and never what the searcher meant."""

from lelantus.session.assistance.assistant import PLAN_EVERY_MS, Assistant
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.log import SimulatedLog
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout
from tracker.mapping import GazeMapper
from tracker.screen import Screen


class LiveGaze:
    """Stands in for the recorder process, and for the window's link to it."""

    def __init__(self, session: SearchSession, log: SimulatedLog, screen: Screen) -> None:
        self.assistant = Assistant(session)
        self._log, self._mapper = log, GazeMapper(screen, DetectorSettings())
        self._read_ms = log.now_ms()

    def painted(self, layout: Layout) -> None:
        self._mapper.add_layout(layout)
        self.assistant.painted(layout)

    def catch_up(self) -> None:
        """Samples are made in batches, which is much quicker, and as often as a plan can use them."""
        now_ms = self._log.now_ms()
        if now_ms - self._read_ms >= PLAN_EVERY_MS / 2:
            self._read_ms = now_ms
            self._mapper.add_samples(self._log.commit())
            self.assistant.looked(self._mapper.advance(now_ms).looks)
            if work := self.assistant.work():
                self.assistant.adopt(work())
