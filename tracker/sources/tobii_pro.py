"""The Tobii Pro SDK through Tobii's own binding, tobii-research, which exists only for Python 3.10."""

import math
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import Any

from tracker.clock import now_ms
from tracker.sources.base import Point
from tracker.sources.live import take_all
from tracker.sources.tobii_device import GAZE_KEYS, SYNC_FIELDS, GazeRows, Identity, Position

EVENTS = {
    "connection_lost": "",
    "stream_buffer_overflow": "notification_source_stream",
    "calibration_changed": "",
    "display_area_changed": "",
    "gaze_output_frequency_changed": "gaze_output_frequency",
    "eye_tracking_mode_changed": "",
    "device_faults": "faults",
    "device_warnings": "warnings",
}
"""Each with the key that holds its particulars."""


class ProSdk:
    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self.software = f"tobii-research {module.__version__}"

    def find(self) -> list[Identity]:
        return [_identity(tracker) for tracker in self._module.find_all_eyetrackers()]

    def identify(self, address: str) -> Identity:
        return _identity(self._module.EyeTracker(address))

    def connect(self, address: str) -> "ProDevice":
        return ProDevice(self._module, address)

    def clock_us(self) -> int:
        return self._module.get_system_time_stamp()


class ProDevice:
    """Callbacks only store what they are given: they share one lock, and a slow one loses samples."""

    def __init__(self, module: ModuleType, address: str) -> None:
        self._module = module
        self._tracker = module.EyeTracker(address)
        self.identity = _identity(self._tracker)
        self.can_calibrate = (
            module.CAPABILITY_CAN_DO_SCREEN_BASED_CALIBRATION in self._tracker.device_capabilities
        )
        self.head: tuple[Position | None, Position | None] | None = None
        self.sync: dict[str, float] = {}
        self._gaze: deque[tuple[dict[str, Any], float]] = deque()
        self._events: deque[tuple[str, str]] = deque()
        self._arrived = threading.Event()
        self._streams: list[str] = []

    @property
    def rate_hz(self) -> float:
        return self._tracker.get_gaze_output_frequency()

    @rate_hz.setter
    def rate_hz(self, rate_hz: float) -> None:
        self._tracker.set_gaze_output_frequency(rate_hz)

    def rates_hz(self) -> list[float]:
        return list(self._tracker.get_all_gaze_output_frequencies())

    def display_mm(self) -> tuple[float, float]:
        area = self._tracker.get_display_area()
        return area.width, area.height

    def start(self) -> None:
        self._subscribe("GAZE_DATA", self._on_gaze)
        optional = {"USER_POSITION_GUIDE": self._on_head, "TIME_SYNCHRONIZATION_DATA": self._on_sync}
        optional |= {f"NOTIFICATION_{name.upper()}": partial(self._on_event, name) for name in EVENTS}
        for stream, callback in optional.items():
            # No capability tells whether a model has these, and SDK 1 lacks some by name.
            with suppress(AttributeError, self._module.EyeTrackerFeatureNotSupportedError):
                self._subscribe(stream, callback)

    def stop(self) -> None:
        while self._streams:
            with suppress(Exception):  # The rest must be given up even if the tracker has gone.
                self._tracker.unsubscribe_from(self._streams.pop())

    def take_gaze(self, wait_s: float) -> GazeRows | None:
        self._arrived.wait(wait_s)
        self._arrived.clear()
        gaze = take_all(self._gaze)
        return GazeRows([_row(sample) for sample, _ in gaze], [ms for _, ms in gaze]) if gaze else None

    def take_events(self) -> list[tuple[str, str]]:
        return take_all(self._events)

    def enter_calibration(self) -> None:
        with suppress(self._module.EyeTrackerInvalidOperationError):
            self.leave_calibration()  # A crash may have left the tracker in calibration mode.
        self._calibration().enter_calibration_mode()

    def collect(self, point: Point) -> bool:
        return self._calibration().collect_data(*point) == self._module.CALIBRATION_STATUS_SUCCESS

    def discard(self, point: Point) -> None:
        self._calibration().discard_data(*point)

    def compute(self) -> bool:
        return self._calibration().compute_and_apply().status == self._module.CALIBRATION_STATUS_SUCCESS

    def leave_calibration(self) -> None:
        self._calibration().leave_calibration_mode()

    def _calibration(self) -> Any:
        return self._module.ScreenBasedCalibration(self._tracker)

    def _subscribe(self, stream: str, callback: Any) -> None:
        # Listed first, as the SDK remembers even a subscription that failed.
        self._streams.append(getattr(self._module, f"EYETRACKER_{stream}"))
        self._tracker.subscribe_to(self._streams[-1], callback, as_dictionary=True)

    def _on_gaze(self, sample: dict[str, Any]) -> None:
        self._gaze.append((sample, now_ms()))
        self._arrived.set()

    def _on_head(self, guide: dict[str, Any]) -> None:
        left, right = (
            guide.get(f"{eye}_user_position") if guide.get(f"{eye}_user_position_validity") else None
            for eye in ("left", "right")
        )
        self.head = left, right

    def _on_sync(self, sync: dict[str, Any]) -> None:
        self.sync = {key: sync[key] for key in SYNC_FIELDS if key in sync}

    def _on_event(self, name: str, event: dict[str, Any]) -> None:
        self._events.append((name, str(event.get(EVENTS[name], ""))))


def _identity(tracker: Any) -> Identity:
    return Identity(tracker.address, tracker.model, tracker.serial_number, tracker.firmware_version)


def _row(sample: dict[str, Any]) -> list[float]:
    row: list[float] = []
    for key, axes in GAZE_KEYS.items():
        row += sample.get(key, [math.nan] * len(axes)) if axes else [sample.get(key, math.nan)]
    return row
