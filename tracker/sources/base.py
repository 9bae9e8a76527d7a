"""The interface that every gaze source offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from tracker.samples import Samples

DataKind = Literal["real", "mouse", "replay", "simulated"]
"""Only `real` is evidence of where a person looked."""

Point = tuple[float, float]


@dataclass(frozen=True)
class SourceInfo:
    tracker: str
    kind: DataKind
    rate_hz: float | None = None
    pupil_unit: str | None = None
    extra_fields: tuple[str, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    """JSON values for the record, such as manufacturer, model, serial, firmware and software."""


@dataclass(frozen=True)
class Notice:
    """Something that happened to the stream. All are stored; `lost` and `restored` bound a gap."""

    t_ms: float
    kind: Literal["lost", "restored", "clock_offset", "clock_jump", "overflow", "device"]
    message: str = ""
    values: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class HeadPosition:
    """Each eye's x, y and z within the tracked volume, from 0 to 1 with 0.5 the ideal; None if unseen.

    As in a mirror: x grows to the participant's right, y downward, and z away from the screen.
    """

    left: tuple[float, float, float] | None
    right: tuple[float, float, float] | None


class Calibrator(Protocol):
    """A tracker's own calibration. Calls block, so make them off the thread that reads samples."""

    draws_targets: bool
    """If so, show no targets: `collect` lists a point, and `apply` shows all in the tracker's window."""

    def begin(self) -> None: ...

    def collect(self, point: Point) -> bool:
        """Measure while the participant looks at `point`, in screen fractions."""

    def discard(self, point: Point) -> None: ...

    def apply(self) -> bool:
        """Whether the tracker claims success. Only a validation shows that it is right."""

    def end(self) -> None: ...


class GazeSource(ABC):
    """Open it, then poll `read` and `notices` from one thread. Times are on `tracker.clock`."""

    @abstractmethod
    def open(self) -> SourceInfo:
        """Connect and start streaming, or raise TrackerError."""

    @abstractmethod
    def read(self) -> Samples:
        """The samples that arrived since the last call, in order. Never blocks."""

    @abstractmethod
    def close(self) -> None:
        """Stop streaming. One more `read` gives the samples that were still queued."""

    def notices(self) -> list[Notice]:
        """What happened since the last call."""
        return []

    def head_position(self) -> HeadPosition | None:
        """None where the tracker does not report it."""
        return None

    def calibrator(self) -> Calibrator | None:
        """None where the tracker is calibrated in other software."""
        return None
