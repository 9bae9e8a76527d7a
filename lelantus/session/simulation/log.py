"""A log on a simulated clock, which writes a real recording."""

from collections.abc import Callable, Iterable
from typing import Any

from lelantus.session.log import Log
from lelantus.session.recording import Event, RecordingWriter, ShotIdentity
from lelantus.session.recording.format import PointerMove
from lelantus.session.recording.writer import Item
from lelantus.session.simulation.eye import SimulatedEye
from tracker.layouts import Layout
from tracker.samples import Samples
from tracker.sources.base import Point


class SimulatedLog(Log):
    """With no writer, nothing is kept."""

    def __init__(self, writer: RecordingWriter | None, eye: SimulatedEye) -> None:
        self._writer, self._eye = writer, eye
        self.on_fixation: Callable[[Point], None] | None = None
        """Called as each fixation ends, with where it was."""
        self.on_wait: Callable[[], None] | None = None
        """Called as each wait begins: the searcher waits before anything on the screen moves."""
        self._t_ms = 0.0
        self._items: list[Item] = []
        if writer:
            writer.begin_run(eye.info, 0.0)

    def now_ms(self) -> float:
        return self._t_ms

    def event(self, kind: str, /, **data: Any) -> int:
        self._items.append(Event(self._t_ms, kind, data))
        return 0

    def layout(self, layout: Layout) -> None:
        self._items.append(layout)

    def shots(self, shots: Iterable[ShotIdentity]) -> None:
        self._items += shots

    def wait(self, duration_ms: float) -> None:
        if self.on_wait:
            self.on_wait()
        self._t_ms += duration_ms

    def fixate(self, point: Point, duration_ms: float) -> None:
        self._t_ms = self._eye.fixate(self._t_ms, point, duration_ms)
        if self.on_fixation:
            self.on_fixation(point)

    def point_at(self, point: Point) -> None:
        self._items.append(PointerMove(self._t_ms, *point))

    def commit(self) -> Samples:
        """Saves everything so far, and returns the new samples."""
        samples = self._eye.samples_until(self._t_ms)
        if self._writer:
            self._writer.write([*self._items, samples], self._t_ms)
        self._items = []
        return samples
