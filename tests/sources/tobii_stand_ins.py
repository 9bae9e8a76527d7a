"""A simulated Tobii tracker, behind stand-ins for tobii-research's native module and for TittaPy."""

import enum
import importlib.util
import math
import sys
import threading
import time
from collections import defaultdict, deque
from types import ModuleType

import numpy as np
import pytest

OK, NOT_SUPPORTED, CONNECTION_FAILED, TIMED_OUT = 0, 202, 204, 205
ALREADY_CALIBRATING, NOT_CALIBRATING, OPERATION_FAILED = 210, 211, 214
GAZE, SYNC, NOTIFICATIONS, GUIDE = 1, 3, 5, 7
EYES = ("left", "right")


def system_us():
    """Deliberately not the host's clock."""
    return time.perf_counter_ns() // 1000 + 7_000_000


class FakeTobii:
    def __init__(self, serial="TPSP1-01", address="tet-tcp://127.0.0.1", model="Tobii Pro Spectrum"):
        self.serial, self.address, self.model = serial, address, model
        self.rate_hz, self.rates_hz, self.display_mm = 120.0, (60.0, 120.0, 1200.0), (528.0, 297.0)
        self.eyes = dict.fromkeys(EYES, (0.5, 0.5))
        self.discoverable = self.connected = self.can_calibrate = self.in_sdk_2 = True
        self.streams = {GAZE, SYNC, NOTIFICATIONS, GUIDE}
        self.subscribers, self.count, self.clock_s, self.paused = {}, 0, -1000.0, False
        self.in_calibration, self.points, self.calibrations, self.collect_status = False, [], [], OK
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._stream, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def look(self, x, y):
        self.eyes = dict.fromkeys(EYES, None if math.isnan(x) else (x, y))

    def jump_clock(self, by_s):
        self.clock_s += by_s

    def drop_out(self):
        self.connected = False
        self.notify("connection_lost")

    def come_back(self):
        self.connected = True
        self.notify("connection_restored")

    def notify(self, name, **particulars):
        event = {"notification_type": f"eyetracker_notification_{name}", "system_time_stamp": system_us()}
        self.emit(NOTIFICATIONS, event | particulars)

    def emit(self, stream, values):
        if callback := self.subscribers.get(stream):
            callback(values)

    def subscribe(self, stream, callback):
        if stream not in self.streams:
            return NOT_SUPPORTED
        self.subscribers[stream] = callback
        return OK

    def calibrate(self, action, *point):
        if not self.connected:
            return CONNECTION_FAILED
        if self.in_calibration == (action == "enter"):
            return ALREADY_CALIBRATING if self.in_calibration else NOT_CALIBRATING
        if action in ("enter", "exit"):
            self.in_calibration, self.points = action == "enter", []
        elif action == "collect_data":
            self.points += [point] * (self.collect_status == OK)
            return self.collect_status
        elif action == "discard_data":
            self.points = [other for other in self.points if other != point]
        elif not self.points:
            return OPERATION_FAILED
        else:
            self.calibrations.append(list(self.points))
        return OK

    def _stream(self):
        due_us = system_us()
        while not self._stopping.wait(0.002):
            while due_us <= system_us():
                if self.connected and not self.paused and GAZE in self.subscribers:
                    self._capture(due_us)
                due_us += round(1e6 / self.rate_hz)

    def _capture(self, at_us):
        device_us = at_us + round(self.clock_s * 1e6)
        gaze, guide = {"device_time_stamp": device_us, "system_time_stamp": at_us}, {}
        for eye, side in zip(EYES, (-1, 1), strict=True):
            point = self.eyes[eye]
            valid, known = int(point is not None), 1.0 if point else math.nan
            gaze |= {
                f"{eye}_gaze_point_on_display_area": point or (math.nan, math.nan),
                f"{eye}_gaze_point_in_user_coordinate_system": (known, 150 * known, 40 * known),
                f"{eye}_gaze_point_validity": valid,
                f"{eye}_pupil_diameter": (4 + side / 2) * known,
                f"{eye}_pupil_validity": valid,
                f"{eye}_gaze_origin_in_user_coordinate_system": (32 * side * known, 5 * known, 650 * known),
                f"{eye}_gaze_origin_validity": valid,
            }
            guide[f"{eye}_user_position"] = (0.5 - side / 8 * known, 0.5 * known, 0.25 * known)
            guide[f"{eye}_user_position_validity"] = valid
        self.count += 1
        stamps = {"system_request_time_stamp": at_us - 200, "system_response_time_stamp": at_us + 200}
        self.emit(SYNC, {"device_time_stamp": device_us, **stamps})
        self.emit(GUIDE, guide)
        self.emit(GAZE, gaze)


class NativeStandIn(ModuleType):
    """Takes the calls that tobiiresearch/interop/interop.py makes."""

    CALIBRATION = {  # noqa: RUF012
        "calibration_enter_calibration_mode": "enter",
        "calibration_leave_calibration_mode": "exit",
        "screen_based_calibration_collect_data": "collect_data",
        "screen_based_calibration_discard_data": "discard_data",
        "calibration_compute_and_apply": "compute",
    }
    trackers = ()

    def startup(self):
        pass

    cleanup = startup

    def call_function(self, name, arguments, reply):
        if name in self.CALIBRATION:
            reply((arguments[0].calibrate(self.CALIBRATION[name], *arguments[1:]),))
        else:
            reply(self._answer(name, *arguments))
        return OK

    def _answer(self, name, first=None, second=None, third=None):
        reachable = [tracker for tracker in self.trackers if tracker.connected]
        match name:
            case "get_sdk_version":
                return OK, "2.1.0.1"
            case "get_system_time_stamp":
                return OK, system_us()
            case "find_all_eyetrackers":
                return OK, [self._describe(tracker) for tracker in reachable if tracker.discoverable]
            case "get_device":
                found = [self._describe(tracker) for tracker in reachable if tracker.address == first]
                return (OK, found[0]) if found else (CONNECTION_FAILED,)
            case "subscribe_to":
                return (second.subscribe(first, third),)
            case "unsubscribe_from":
                second.subscribers.pop(first, None)
            case "get_gaze_output_frequency":
                return OK, first.rate_hz
            case "get_all_gaze_output_frequencies":
                return OK, first.rates_hz
            case "set_gaze_output_frequency":
                first.rate_hz = second
            case "get_display_area":
                width, height = first.display_mm
                return OK, {
                    "bottom_left": (0, 0, 0),
                    "top_left": (0, height, 0),
                    "top_right": (width, height, 0),
                }
            case "screen_based_calibration_get_calibration_points":
                validity = {"left_validity": 1, "right_validity": 1}
                keys = ("position", "left_sample_position", "right_sample_position")
                return OK, [dict.fromkeys(keys, point) | validity for point in first.points]
            case _:
                assert name == "terminate", name
        return (OK,)

    def _describe(self, tracker):
        capabilities = ("capability_can_do_screen_based_calibration",) * tracker.can_calibrate
        return _identity(tracker) | {"device_capabilities": capabilities, "core_eyetracker": tracker}


def _identity(tracker):
    names = {"address": tracker.address, "serial_number": tracker.serial, "model": tracker.model}
    return names | {"device_name": "Lab", "firmware_version": "2.6.1", "runtime_version": "1.0"}


def _titta_columns(records):
    """TittaPy.cpp gives a column for each axis, under names of its own."""
    columns = defaultdict(list)
    for record in records:
        for key, value in record.items():
            name = key.replace("_validity", "_valid").replace("_coordinate_system", "_coordinates")
            name = name.replace("trackbox", "track_box")
            for axis, part in (
                zip(("_x", "_y", "_z"), value, strict=False) if isinstance(value, tuple) else [("", value)]
            ):
                columns[name + axis].append(part)
    return {
        name: np.array(values, bool if name.endswith("_valid") else None) for name, values in columns.items()
    }


def titta_stand_in(trackers, version=2):
    """Follows SDK_wrapper/TittaPy/TittaPy.cpp and SDK_wrapper/src/Titta.cpp of github.com/dcnieho/Titta."""
    titta = ModuleType(f"TittaPy_v{version}")
    titta.__version__ = "2.1.0"
    titta.capability = enum.Enum("capability", "can_do_screen_based_calibration")
    titta.calibration_status = enum.Enum("calibration_status", "failure success")
    titta.calibration_action = enum.Enum("calibration_action", "enter collect_data discard_data compute exit")
    events = "connection_lost connection_restored stream_buffer_overflow device_faults"
    titta.notification_type = enum.Enum("notification_type", events)

    def reachable():
        return [tracker for tracker in trackers if tracker.connected and (tracker.in_sdk_2 or version == 1)]

    def at(address):
        for tracker in reachable():
            if tracker.address == address:
                return tracker
        raise RuntimeError(f'Titta::cpp Error: Cannot get eye tracker "{address}"\nError code: 200')

    titta.get_SDK_version = lambda: {1: "1.11.0.1", 2: "2.1.0.1"}[version]
    titta.get_system_timestamp = system_us
    titta.find_all_eye_trackers = lambda: [_identity(t) for t in reachable() if t.discoverable]
    titta.get_eye_tracker_from_address = lambda arg0: _identity(at(arg0))
    titta.EyeTracker = lambda address: TittaTracker(titta, at(address))
    return titta


class TittaTracker:
    _STREAMS = {"gaze": GAZE, "time_sync": SYNC, "notification": NOTIFICATIONS, "positioning": GUIDE}  # noqa: RUF012

    def __init__(self, titta, device):
        self._titta, self._device = titta, device
        self._buffers, self._results, self._entered = defaultdict(deque), deque(), False
        self.start("notification")

    address = property(lambda self: self._device.address)
    model = property(lambda self: self._device.model)
    serial_number = property(lambda self: self._device.serial)
    firmware_version = property(lambda self: "2.6.1")
    capabilities = property(lambda self: list(self._titta.capability) * self._device.can_calibrate)
    supported_frequencies = property(lambda self: list(self._device.rates_hz))
    display_area = property(lambda self: dict(zip(("width", "height"), self._device.display_mm, strict=True)))
    frequency = property(
        lambda self: self._device.rate_hz, lambda self, hz: setattr(self._device, "rate_hz", hz)
    )

    def start(self, stream, initial_buffer_size=None, as_gif=None):
        if self._device.subscribe(self._STREAMS[stream], self._buffers[stream].append) != OK:
            raise RuntimeError(f"Titta::cpp::start: Cannot start recording {stream} stream")
        return True

    def stop(self, stream, clear_buffer=None):
        return bool(self._device.subscribers.pop(self._STREAMS[stream], None))

    def consume_N(self, stream, N_samples=None, side=None):
        records = [self._buffers[stream].popleft() for _ in range(len(self._buffers[stream]))]
        if stream != "notification":
            stamps = ("system_time_stamp", "device_time_stamp", "left_user_position_valid")
            return _titta_columns(records) or {name: np.array([]) for name in stamps}
        names = [record["notification_type"].removeprefix("eyetracker_notification_") for record in records]
        return {
            "notification_type": [self._titta.notification_type[name] for name in names],
            "output_frequency": [None] * len(records),
            "errors_or_warnings": [record.get("faults") for record in records],
        }

    def enter_calibration_mode(self, do_monocular):
        if self._entered:
            return False
        self._entered = True
        self._work("enter")
        return True

    def leave_calibration_mode(self, force=None):
        if force:
            self._device.calibrate("exit")
        if self._entered:
            self._work("exit")
        entered, self._entered = self._entered, False
        return entered

    def calibration_collect_data(self, coordinates, eye=None):
        self._work("collect_data", *coordinates)

    def calibration_discard_data(self, coordinates, eye=None):
        self._work("discard_data", *coordinates)

    def calibration_compute_and_apply(self):
        self._work("compute")

    def calibration_retrieve_result(self):
        return self._results.popleft()[1] if self._results and self._results[0][0] <= system_us() else None

    def _work(self, action, *point):
        if not self._entered:
            raise RuntimeError("Titta::cpp::isInCalibrationMode: you have not entered calibration mode")
        status = self._device.calibrate(action, *point)
        result = {"work_item": {"action": self._titta.calibration_action[action]}, "status": status}
        result["status_string"] = f"Tobii SDK code: {status}"
        if action == "compute":
            verdict = self._titta.calibration_status["failure" if status else "success"]
            result["calibration_result"] = {"points": [], "status": verdict}
        self._results.append((system_us() + 5000, result))


NATIVE = NativeStandIn("tobiiresearch.interop.python3.tobii_research_interop")
ONLY_3_10 = pytest.mark.skipif(
    sys.version_info >= (3, 11), reason="tobii-research exists for Python 3.10 only"
)
BINDINGS = [pytest.param("tobii-research", marks=ONLY_3_10), "TittaPy"]


def install(binding, trackers, monkeypatch, need):
    """Make `binding` the only one installed, and let it reach `trackers`."""
    pro = binding == "tobii-research"
    for version in (1, 2):
        monkeypatch.setitem(
            sys.modules, f"TittaPy_v{version}", None if pro else titta_stand_in(trackers, version)
        )
    if pro:
        need(importlib.util.find_spec("tobii_research"), "tobii-research is not installed")
        assert sys.modules.setdefault(NATIVE.__name__, NATIVE) is NATIVE, "the real native module is loaded"
        monkeypatch.setattr(NATIVE, "trackers", trackers)
    else:
        monkeypatch.setitem(sys.modules, "tobii_research", None)
