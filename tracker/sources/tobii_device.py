"""What Lelantus needs of a Tobii tracker, whichever binding of the Tobii Pro SDK reaches it."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from numpy.typing import ArrayLike

from tracker.sources.base import Point

Position = tuple[float, float, float]

_PER_EYE = {
    "gaze_point_on_display_area": "xy",
    "gaze_point_in_user_coordinate_system": "xyz",
    "gaze_point_validity": "",
    "pupil_diameter": "",
    "pupil_validity": "",
    "gaze_origin_in_user_coordinate_system": "xyz",
    "gaze_origin_in_trackbox_coordinate_system": "xyz",
    "gaze_origin_validity": "",
}
GAZE_KEYS = {
    "device_time_stamp": "",
    "system_time_stamp": "",
    **{f"{eye}_{key}": axes for eye in ("left", "right") for key, axes in _PER_EYE.items()},
}
"""tobii-research's keys, with the axes of each. SDK 2 has no track box."""
FIELDS = tuple(name for key, axes in GAZE_KEYS.items() for name in [f"{key}_{a}" for a in axes] or [key])
SYNC_FIELDS = ("system_request_time_stamp", "device_time_stamp", "system_response_time_stamp")


@dataclass(frozen=True)
class Identity:
    address: str
    model: str
    serial: str
    firmware: str


class GazeRows(NamedTuple):
    values: ArrayLike
    """A row of FIELDS for each sample."""
    arrival_ms: ArrayLike


class TobiiDevice(Protocol):
    """Any call may raise its binding's own errors."""

    identity: Identity
    can_calibrate: bool
    rate_hz: float
    head: tuple[Position | None, Position | None] | None
    """The latest position guide for the left and right eye, as Tobii gives it."""
    sync: dict[str, float]
    """The latest SYNC_FIELDS."""

    def rates_hz(self) -> list[float]: ...

    def display_mm(self) -> tuple[float, float]: ...

    def start(self) -> None: ...

    def stop(self) -> None: ...

    def take_gaze(self, wait_s: float) -> GazeRows | None: ...

    def take_events(self) -> list[tuple[str, str]]:
        """Each notification's name, such as `connection_lost`, and its particulars."""

    def enter_calibration(self) -> None: ...

    def collect(self, point: Point) -> bool: ...

    def discard(self, point: Point) -> None: ...

    def compute(self) -> bool: ...

    def leave_calibration(self) -> None: ...


class TobiiSdk(Protocol):
    software: str

    def find(self) -> list[Identity]: ...

    def identify(self, address: str) -> Identity:
        """Ask who is there, without touching any subscription."""

    def connect(self, address: str) -> TobiiDevice: ...

    def clock_us(self) -> int:
        """The clock of `system_time_stamp`."""
