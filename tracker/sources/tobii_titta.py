"""The Tobii Pro SDK through TittaPy (github.com/dcnieho/Titta), which buffers samples natively."""

import time
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from tracker.clock import now_ms
from tracker.sources.base import Point
from tracker.sources.tobii_device import FIELDS, SYNC_FIELDS, GazeRows, Identity, Position

POLL_S = 0.001
SIDE_STREAMS = ("positioning", "time_sync", "notification")
SIDE_STREAMS_EVERY_MS = 20.0
CALIBRATION_STEP_MS = 60_000.0
BUFFER_SAMPLES = 4096
STATUS_OK, STATUS_OPERATION_FAILED = 0, 214

COLUMNS = [
    name.replace("validity", "valid")
    .replace("coordinate_system", "coordinates")
    .replace("trackbox", "track_box")
    for name in FIELDS
]


class TittaSdk:
    def __init__(self, module: ModuleType) -> None:
        self._module = module
        self.software = f"TittaPy {module.__version__}, Tobii Pro SDK {module.get_SDK_version()}"

    def find(self) -> list[Identity]:
        return [_identity(found) for found in self._module.find_all_eye_trackers()]

    def identify(self, address: str) -> Identity:
        return _identity(self._module.get_eye_tracker_from_address(address))

    def connect(self, address: str) -> "TittaDevice":
        return TittaDevice(self._module, address)

    def clock_us(self) -> int:
        return self._module.get_system_timestamp()


class TittaDevice:
    def __init__(self, module: ModuleType, address: str) -> None:
        self._module = module
        tracker = self._tracker = module.EyeTracker(address)
        self.identity = Identity(
            tracker.address, tracker.model, tracker.serial_number, tracker.firmware_version
        )
        self.can_calibrate = module.capability.can_do_screen_based_calibration in tracker.capabilities
        self.head: tuple[Position | None, Position | None] | None = None
        self.sync: dict[str, float] = {}
        self._side_streams_due_ms = 0.0

    @property
    def rate_hz(self) -> float:
        return self._tracker.frequency

    @rate_hz.setter
    def rate_hz(self, rate_hz: float) -> None:
        self._tracker.frequency = rate_hz

    def rates_hz(self) -> list[float]:
        return list(self._tracker.supported_frequencies)

    def display_mm(self) -> tuple[float, float]:
        area = self._tracker.display_area
        return area["width"], area["height"]

    def start(self) -> None:
        self._tracker.start("gaze", BUFFER_SAMPLES)
        for stream in SIDE_STREAMS:
            with suppress(RuntimeError):  # `has_stream` claims these for every model.
                self._tracker.start(stream, BUFFER_SAMPLES)

    def stop(self) -> None:
        for stream in ("gaze", *SIDE_STREAMS):
            with suppress(RuntimeError):
                self._tracker.stop(stream)

    def take_gaze(self, wait_s: float) -> GazeRows | None:
        deadline_ms = now_ms() + wait_s * 1000
        while True:
            gaze = self._tracker.consume_N("gaze")
            if count := len(gaze["system_time_stamp"]):
                absent = np.full(count, np.nan)
                return GazeRows(np.array([gaze.get(name, absent) for name in COLUMNS], float).T, now_ms())
            if now_ms() >= deadline_ms:
                return None
            time.sleep(POLL_S)

    def take_events(self) -> list[tuple[str, str]]:
        """Also empties the other buffers, which would grow for ever."""
        if now_ms() < self._side_streams_due_ms:
            return []
        self._side_streams_due_ms = now_ms() + SIDE_STREAMS_EVERY_MS
        guide, sync, events = map(self._tracker.consume_N, SIDE_STREAMS)
        if len(guide["left_user_position_valid"]):
            self.head = _position(guide, "left"), _position(guide, "right")
        if len(sync["device_time_stamp"]):
            self.sync = {key: float(sync[key][-1]) for key in SYNC_FIELDS}
        columns = (events[key] for key in ("notification_type", "output_frequency", "errors_or_warnings"))
        return [(kind.name, str(rate or text or "")) for kind, rate, text in zip(*columns, strict=True)]

    def enter_calibration(self) -> None:
        self._tracker.leave_calibration_mode(True)  # A crash may have left the tracker in calibration mode.
        while self._tracker.calibration_retrieve_result():
            pass
        self._tracker.enter_calibration_mode(False)
        self._result("enter")

    def collect(self, point: Point) -> bool:
        self._tracker.calibration_collect_data(list(point))
        return self._result("collect_data", STATUS_OPERATION_FAILED)["status"] == STATUS_OK

    def discard(self, point: Point) -> None:
        self._tracker.calibration_discard_data(list(point))
        self._result("discard_data")

    def compute(self) -> bool:
        self._tracker.calibration_compute_and_apply()
        result = self._result("compute", STATUS_OPERATION_FAILED)
        verdict = result.get("calibration_result", {}).get("status")
        return result["status"] == STATUS_OK and verdict == self._module.calibration_status.success

    def leave_calibration(self) -> None:
        self._tracker.leave_calibration_mode()

    def _result(self, action: str, also_expected: int = STATUS_OK) -> dict[str, Any]:
        deadline_ms = now_ms() + CALIBRATION_STEP_MS
        while now_ms() < deadline_ms:
            result = self._tracker.calibration_retrieve_result()
            if result is None:
                time.sleep(10 * POLL_S)
            elif result["work_item"]["action"].name == action:
                if result["status"] not in (STATUS_OK, also_expected):
                    raise RuntimeError(result["status_string"])
                return result
        raise TimeoutError("it gave no answer")


def _identity(found: dict[str, Any]) -> Identity:
    return Identity(found["address"], found["model"], found["serial_number"], found["firmware_version"])


def _position(guide: dict[str, Any], eye: str) -> Position | None:
    x, y, z = (float(guide[f"{eye}_user_position_{axis}"][-1]) for axis in "xyz")
    return (x, y, z) if guide[f"{eye}_user_position_valid"][-1] else None
