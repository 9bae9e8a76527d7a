"""Gaze from Gazepoint Control."""

import queue
from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from tracker.clock import now_ms
from tracker.errors import TrackerError
from tracker.samples import Samples, combine_eyes
from tracker.screen import Screen
from tracker.sources.alignment import ClockAligner
from tracker.sources.base import Calibrator, HeadPosition, Notice, Point, SourceInfo
from tracker.sources.live import LiveSource, take_all
from tracker.sources.opengaze import ANSWER_S, Connection, Message, command, split_address
from tracker.sources.raw import samples_with_extras
from tracker.sources.settings import Found, TrackerSettings

GROUPS = {
    "COUNTER": "CNT",
    "TIME": "TIME",
    "TIME_TICK": "TIME_TICK",
    "POG_FIX": "FPOGX FPOGY FPOGS FPOGD FPOGID FPOGV",
    "POG_LEFT": "LPOGX LPOGY LPOGV",
    "POG_RIGHT": "RPOGX RPOGY RPOGV",
    "POG_BEST": "BPOGX BPOGY BPOGV",
    "PUPIL_LEFT": "LPCX LPCY LPD LPS LPV",
    "PUPIL_RIGHT": "RPCX RPCY RPD RPS RPV",
    "EYE_LEFT": "LEYEX LEYEY LEYEZ LPUPILD LPUPILV",
    "EYE_RIGHT": "REYEX REYEY REYEZ RPUPILD RPUPILV",
    "PUPILMM": "LPMM LPMMV RPMM RPMMV",
    "BLINK": "BKID BKDUR BKPMIN",
}
FIELDS = tuple(" ".join(GROUPS.values()).split())
QUESTIONS = ("SERIAL_ID", "API_ID", "SCREEN_SIZE", "TIME_TICK_FREQUENCY", "PRODUCT_ID")
SAME_CLOCK_MS = 500.0
"""Ticks this close to our clock are our clock: both read Windows' performance counter."""
NEAR_M, FAR_M = 0.5, 0.8
POINT_S = 10.0


class GazepointSource(LiveSource):
    def __init__(self, settings: TrackerSettings, screen: Screen) -> None:
        super().__init__("The Gazepoint tracker", ClockAligner(SAME_CLOCK_MS))
        self._settings, self._screen = settings, screen
        self._connection: Connection | None = None
        self._early: list[Message] = []
        self._commands: deque[str] = deque()
        self._listener: queue.SimpleQueue[Message] | None = None
        self._head = HeadPosition(None, None)
        self._tick_hz = self._count = np.nan
        self._calibrator = GazepointCalibrator(self._calibrate)

    def head_position(self) -> HeadPosition:
        return HeadPosition(None, None) if self._lost else self._head

    def calibrator(self) -> Calibrator:
        return self._calibrator

    def _connect(self) -> SourceInfo:
        answers = self._start()
        product, area = answers["PRODUCT_ID"], answers["SCREEN_SIZE"]
        size = area.number("WIDTH"), area.number("HEIGHT")
        if size[0] > 0 and size != (self._screen.width_px, self._screen.height_px):
            self._tell(
                f"Gazepoint Control tracks a screen of {size[0]:g}×{size[1]:g} pixels, but the task's has "
                f"{self._screen.width_px}×{self._screen.height_px}. Select the task's screen in Control."
            )
        details: dict[str, Any] = {
            "manufacturer": "Gazepoint",
            "model": product.values.get("VALUE"),
            "serial": answers["SERIAL_ID"].values.get("VALUE"),
            "software": f"Open Gaze API {answers['API_ID'].values.get('VALUE', '')}".strip(),
            "answers": {name: answer.values for name, answer in answers.items()},
        }
        rate_hz = self._settings.rate_hz or (product.number("RATE") if product.number("RATE") > 0 else None)
        return SourceInfo("gazepoint", "real", rate_hz, "px", FIELDS, details)

    def _start(self) -> dict[str, Message]:
        connection = Connection(*split_address(self._settings.address))
        commands = [command("GET", name) for name in QUESTIONS]
        commands += [command("SET", f"ENABLE_SEND_{group}", STATE=1) for group in [*GROUPS, "DATA"]]
        try:
            messages = connection.exchange("".join(commands), "ENABLE_SEND_DATA")
            if any(message.tag == "NACK" and message.id == "ENABLE_SEND_DATA" for message in messages):
                raise TrackerError("Gazepoint Control refuses to send gaze. Check that its camera is on.")
        except TrackerError:
            connection.close()
            raise
        self._disconnect()
        self._connection, self._early, self._count = connection, messages, np.nan
        answers = {name: Message("NACK", {}, now_ms()) for name in QUESTIONS}
        answers |= {message.id: message for message in messages if message.id in QUESTIONS}
        # The API's own manual shows an answer of 4.7e18.
        tick_hz = answers["TIME_TICK_FREQUENCY"].number("FREQ")
        self._tick_hz = tick_hz if 1e3 <= tick_hz <= 1e10 else np.nan
        return answers

    def _receive(self, wait_s: float) -> Samples | None:
        if self._connection is None:
            raise TrackerError("it is not connected")
        try:
            if self._commands:
                self._connection.send("".join(take_all(self._commands)))
            messages, self._early = self._early or self._connection.receive(wait_s), []
        except TrackerError:
            self._disconnect()
            raise
        if listener := self._listener:
            for message in messages:
                if message.tag != "REC":
                    listener.put(message)
        records = [message for message in messages if message.tag == "REC"]
        return self._to_samples(records) if records else None

    def _to_samples(self, records: list[Message]) -> Samples:
        samples = samples_with_extras([[record.number(key) for key in FIELDS] for record in records], FIELDS)
        samples["arrival_ms"] = [record.arrival_ms for record in records]
        # TIME starts again at each calibration, so it is the second choice.
        ticks_s = samples["TIME_TICK"] / self._tick_hz
        samples["t_ms"] = samples["raw_ms"] = np.where(np.isnan(ticks_s), samples["TIME"], ticks_s) * 1000
        for eye, side in (("left", "L"), ("right", "R")):
            samples[f"{eye}_pupil"] = np.where(samples[f"{side}PV"] == 1, samples[f"{side}PD"], np.nan)
            for axis in "xy":
                gaze = samples[f"{side}POG{axis.upper()}"]
                samples[f"{eye}_{axis}"] = np.where(samples[f"{side}POGV"] == 1, gaze, np.nan)
        combine_eyes(samples)
        self._head = HeadPosition(_eye_position(records[-1], "L"), _eye_position(records[-1], "R"))
        steps = np.diff(samples["CNT"], prepend=self._count)
        self._count = samples["CNT"][-1]
        if missed := float(np.sum(steps[steps > 1] - 1)):
            message = f"Gazepoint Control skipped {missed:.0f} samples."
            self._notices.append(Notice(now_ms(), "overflow", message, {"samples": missed}))
        return samples

    def _reconnect(self) -> bool:
        self._start()
        return True

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _calibrate(self, points: list[Point]) -> bool:
        """Runs on the caller's thread, and leaves the socket to the thread that owns it."""
        listener = self._listener = queue.SimpleQueue()
        with self._calibrating():
            try:
                self._commands.append(command("SET", "CALIBRATE_CLEAR"))
                self._commands.extend(command("SET", "CALIBRATE_ADDPOINT", X=x, Y=y) for x, y in points)
                self._commands.extend(
                    command("SET", f"CALIBRATE_{step}", STATE=1) for step in ("SHOW", "START")
                )
                result = self._await(listener, "CALIB_RESULT", POINT_S * len(points))
            finally:
                self._commands.clear()
                self._commands.extend(
                    command("SET", f"CALIBRATE_{step}", STATE=0) for step in ("START", "SHOW")
                )
            # Validation must not begin behind Gazepoint's window.
            self._await(listener, "CALIBRATE_SHOW", ANSWER_S)
        self._listener = None
        numbers = range(1, len(points) + 1)
        return all(1 in (result.number(f"LV{number}"), result.number(f"RV{number}")) for number in numbers)

    def _await(self, listener: "queue.SimpleQueue[Message]", wanted: str, wait_s: float) -> Message:
        deadline_ms = now_ms() + wait_s * 1000
        while now_ms() < deadline_ms and not self._lost and not self._closing.is_set():
            try:
                message = listener.get(timeout=0.1)
            except queue.Empty:
                continue
            if message.id == wanted:
                return message
            if message.tag == "NACK" and message.id.startswith("CALIBRATE"):
                break
        raise TrackerError("Gazepoint Control did not finish the calibration. Check it, and calibrate again.")


class GazepointCalibrator:
    """Gazepoint Control calibrates on all points in one run, so redoing one shows them all again."""

    draws_targets = True

    def __init__(self, run: Callable[[list[Point]], bool]) -> None:
        self._run = run
        self._points: list[Point] = []

    def begin(self) -> None:
        self._points = []

    def collect(self, point: Point) -> bool:
        self.discard(point)
        self._points.append(point)
        return True

    def discard(self, point: Point) -> None:
        self._points = [other for other in self._points if other != point]

    def apply(self) -> bool:
        return bool(self._points) and self._run(self._points)

    def end(self) -> None:
        """`apply` has already closed Gazepoint's window."""


def _eye_position(record: Message, side: str) -> tuple[float, float, float] | None:
    if record.number(f"{side}PV") != 1 or record.number(f"{side}PUPILV") != 1:
        return None
    depth = (record.number(f"{side}EYEZ") - NEAR_M) / (FAR_M - NEAR_M)
    return record.number(f"{side}PCX"), record.number(f"{side}PCY"), depth


def discover_gazepoint(settings: TrackerSettings) -> list[Found]:
    """Gazepoint announces nothing, so this asks at the one address."""
    try:
        with closing(Connection(*split_address(settings.address))) as connection:
            questions = command("GET", "PRODUCT_ID") + command("GET", "ENABLE_SEND_DATA")
            answers = connection.exchange(questions, "ENABLE_SEND_DATA")
    except TrackerError as error:
        return [Found("Gazepoint", settings, str(error))]
    model = next((answer.values.get("VALUE") for answer in answers if answer.id == "PRODUCT_ID"), None)
    return [Found(f"Gazepoint {model or 'tracker'} at {connection.place}", settings)]
