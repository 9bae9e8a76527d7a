"""Gaze from a screen-based Tobii Pro tracker."""

import importlib
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict
from types import ModuleType

import numpy as np

from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.samples import Samples, combine_eyes
from tracker.screen import Screen
from tracker.sources.alignment import clock_offset_ms
from tracker.sources.base import Calibrator, HeadPosition, Notice, Point, SourceInfo
from tracker.sources.live import LiveSource
from tracker.sources.raw import samples_with_extras
from tracker.sources.settings import Found, TrackerSettings
from tracker.sources.tobii_device import FIELDS, Identity, TobiiDevice, TobiiSdk
from tracker.sources.tobii_pro import ProSdk
from tracker.sources.tobii_titta import TittaSdk

BINDINGS: dict[str, Callable[[ModuleType], TobiiSdk]] = {
    "tobii_research": ProSdk,
    "TittaPy_v2": TittaSdk,
    "TittaPy_v1": TittaSdk,
}
"""In order of preference. SDK 1 still reaches the trackers that SDK 2 dropped, such as the TX300."""
ROUTINE_EVENTS = ("connection_restored", "calibration_mode_entered", "calibration_mode_left")
DISPLAY_TOLERANCE = 0.05


class TobiiSource(LiveSource):
    def __init__(self, settings: TrackerSettings, screen: Screen) -> None:
        super().__init__("The Tobii tracker")
        self._settings, self._screen = settings, screen
        self._host_offset_ms = 0.0
        self._in_calibration = False

    def head_position(self) -> HeadPosition | None:
        if (eyes := self._device.head) is None:
            return None
        # Tobii's x grows to the participant's left.
        left, right = (None if eye is None or self._lost else (1 - eye[0], eye[1], eye[2]) for eye in eyes)
        return HeadPosition(left, right)

    def calibrator(self) -> Calibrator | None:
        return TobiiCalibrator(self._calibration_step) if self._device.can_calibrate else None

    def _connect(self) -> SourceInfo:
        with _explained("The Tobii tracker did not start"):
            self._sdk, self._device = _reach(self._settings.address)
            self._rate_hz = self._settings.rate_hz or self._device.rate_hz
            details = {
                "manufacturer": "Tobii",
                **asdict(self._device.identity),
                "software": self._sdk.software,
            }
            display_mm = self._check_display()
            self._start()
        return SourceInfo("tobii", "real", self._rate_hz, "mm", FIELDS, {**details, "display_mm": display_mm})

    def _start(self) -> None:
        device = self._device
        if device.rate_hz != self._rate_hz:
            if self._rate_hz not in device.rates_hz():
                rates = ", ".join(f"{rate:g}" for rate in device.rates_hz())
                raise TrackerError(
                    f"The {device.identity.model} cannot run at {self._rate_hz:g} Hz. Choose from {rates}."
                )
            device.rate_hz = self._rate_hz
        self._measure_clock()
        device.start()

    def _check_display(self) -> list[float]:
        """Gaze is a fraction of the display that the tracker was set up for, whichever shows the task."""
        tracked, screen = self._device.display_mm(), (self._screen.width_mm, self._screen.height_mm)
        if not all(
            math.isclose(a, b, rel_tol=DISPLAY_TOLERANCE) for a, b in zip(tracked, screen, strict=True)
        ):
            self._tell(
                f"The tracker is set up for a display of {tracked[0]:.0f}×{tracked[1]:.0f} mm, but the "
                f"task's is {screen[0]:.0f}×{screen[1]:.0f} mm. Correct the screen's size, "
                "or set up the display in Eye Tracker Manager."
            )
        return list(tracked)

    def _receive(self, wait_s: float) -> Samples | None:
        rows = self._device.take_gaze(wait_s)
        self._note_events(streaming=rows is not None)
        if rows is None:
            return None
        samples = samples_with_extras(rows.values, FIELDS)
        samples["arrival_ms"] = rows.arrival_ms
        samples["raw_ms"] = samples["device_time_stamp"] / 1000
        samples["t_ms"] = samples["system_time_stamp"] / 1000 + self._host_offset_ms
        for eye in ("left", "right"):
            valid = samples[f"{eye}_gaze_point_validity"] == 1
            for axis in "xy":
                gaze = samples[f"{eye}_gaze_point_on_display_area_{axis}"]
                samples[f"{eye}_{axis}"] = np.where(valid, gaze, np.nan)
            pupil = samples[f"{eye}_pupil_diameter"]
            samples[f"{eye}_pupil"] = np.where(samples[f"{eye}_pupil_validity"] == 1, pupil, np.nan)
        combine_eyes(samples)
        return samples

    def _note_events(self, streaming: bool) -> None:
        for name, particulars in self._device.take_events():
            message = f"The tracker reports: {name.replace('_', ' ')} {particulars}".strip() + "."
            if name == "connection_lost" and not streaming:
                self._report_lost("its connection broke")
            elif name == "stream_buffer_overflow":
                self._notices.append(Notice(now_ms(), "overflow", message))
            elif name not in ROUTINE_EVENTS and not (name == "calibration_changed" and self._in_calibration):
                self._tell(message)

    def _measure_clock(self) -> dict[str, float]:
        self._host_offset_ms = clock_offset_ms(lambda: self._sdk.clock_us() / 1000)
        return {"system_to_host_ms": self._host_offset_ms, **self._device.sync}

    def _reconnect(self) -> bool:
        """The SDK resumes by itself after a short break. This is for when it does not."""
        identity = self._device.identity
        with _explained("The Tobii tracker is out of reach"):
            if self._sdk.identify(identity.address).serial != identity.serial:
                raise TrackerError(
                    f"Another tracker is now at {identity.address}. Connect {identity.serial}."
                )
            self._pump()
            if not self._lost:
                return False
            self._disconnect()
            self._start()
        self._tell("The tracker had to be started again. Check its calibration.")
        return True

    def _disconnect(self) -> None:
        if self._in_calibration:
            with suppress(Exception):  # It may have gone.
                self._device.leave_calibration()
            self._in_calibration = False
        self._device.stop()

    @contextmanager
    def _calibration_step(self, stays_in_mode: bool = True) -> Iterator[TobiiDevice]:
        self._in_calibration = True
        with self._calibrating(), _explained("The Tobii tracker could not calibrate"):
            yield self._device
        self._in_calibration = stays_in_mode


class TobiiCalibrator:
    draws_targets = False

    def __init__(self, step: Callable[..., AbstractContextManager[TobiiDevice]]) -> None:
        self._step = step

    def begin(self) -> None:
        with self._step() as device:
            device.enter_calibration()

    def collect(self, point: Point) -> bool:
        with self._step() as device:
            return device.collect(point)

    def discard(self, point: Point) -> None:
        with self._step() as device:
            device.discard(point)

    def apply(self) -> bool:
        with self._step() as device:
            return device.compute()

    def end(self) -> None:
        # Called after failures too, when the tracker may be gone or already out of calibration mode.
        with suppress(TrackerError), self._step(stays_in_mode=False) as device:
            device.leave_calibration()


@contextmanager
def _explained(what: str) -> Iterator[None]:
    """The SDK's errors share no base class."""
    try:
        yield
    except TrackerError:
        raise
    except Exception as error:
        raise TrackerError(f"{what} ({_one_line(error)}). Check its cable, power and licence.") from error


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).strip("'.")


def _sdks() -> Iterator[TobiiSdk]:
    """Each is loaded only when those before it have not sufficed."""
    loaded, problem = False, ""
    for name, binding in BINDINGS.items():
        try:
            module = importlib.import_module(name)
        except ImportError as error:
            problem = problem if isinstance(error, ModuleNotFoundError) else f" ({_one_line(error)})"
            continue
        loaded = True
        yield binding(module)
    if not loaded:
        raise TrackerError(f'Tobii\'s SDK did not load{problem}. Install it: pip install "lelantus[tobii]"')


def _reach(address: str | None) -> tuple[TobiiSdk, TobiiDevice]:
    """A full address needs no discovery, which misses some networked trackers."""
    address, problem = (address or "").strip(), ""
    if address.replace(".", "").isdecimal() and address.count(".") == 3:
        address = f"tet-tcp://{address}"
    for sdk in _sdks():
        if "://" in address:
            try:
                return sdk, sdk.connect(address)
            except Exception as error:
                problem = problem or f" ({_one_line(error)})"
                continue
        found = [tracker for tracker in sdk.find() if address.lower() in ("", tracker.serial.lower())]
        if len(found) == 1:
            return sdk, sdk.connect(found[0].address)
        if found:
            listed = ", ".join(map(_label, found))
            raise TrackerError(
                f"Several Tobii trackers were found: {listed}. Set `address` to one's serial number."
            )
    raise TrackerError(
        f"No Tobii tracker was found{f' as {address}' if address else ''}{problem}. "
        "Check its cable and power, and set `address` to what Eye Tracker Manager shows."
    )


def _label(tracker: Identity) -> str:
    return f"{tracker.model} ({tracker.serial})"


def discover_tobii(settings: TrackerSettings) -> list[Found]:
    with _explained("The search for Tobii trackers failed"):
        trackers = {tracker.serial: tracker for sdk in _sdks() for tracker in sdk.find()}
    found = [Found(_label(t), settings.model_copy(update={"address": t.address})) for t in trackers.values()]
    known = {name for tracker in trackers.values() for name in (tracker.address, tracker.serial)}
    if settings.address and settings.address not in known:
        try:
            with _explained("The Tobii tracker is out of reach"):
                found.append(Found(_label(_reach(settings.address)[1].identity), settings))
        except TrackerError as error:
            found.append(Found(settings.address, settings, str(error)))
    return found
