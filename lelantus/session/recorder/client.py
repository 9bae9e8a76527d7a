"""The window's handle on the recorder process."""

import itertools
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

import lelantus
from lelantus.errors import UserError
from lelantus.session.log import Log
from lelantus.session.recorder.channel import Status, receive, send
from lelantus.session.recording import Header, ShotIdentity
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout
from tracker.mapping import Look
from tracker.samples import Samples
from tracker.screen import Screen
from tracker.sources.base import Notice, SourceInfo
from tracker.sources.settings import TrackerSettings

KEPT_LOOKS = 10_000
GONE = "The recorder has stopped. What it had saved is safe."


class Recorder(Log):
    """Connects to the tracker at once, and saves nothing until `record`.

    No call blocks. Each future raises UserError if its work fails, and completes on another thread.
    """

    def __init__(self, tracker: TrackerSettings, screen: Screen, detector: DetectorSettings) -> None:
        self.status = Status()
        self.info: SourceInfo | None = None
        self.can_calibrate = self.draws_targets = False
        """Whether the tracker has a calibration of its own, and shows it in a window of its own."""
        self.last_event = 0
        self.looks: deque[Look] = deque(maxlen=KEPT_LOOKS)
        """Final looks, on the recording's clock."""
        self.notices: deque[Notice] = deque(maxlen=100)
        self.connected: Future[SourceInfo] = Future()
        self._numbers = itertools.count(1)
        self._calls: dict[int, Future[Any]] = {}
        self._closed: Future[None] | None = None
        self._send_lock = threading.Lock()
        if tracker.file:
            tracker = tracker.model_copy(update={"file": str(Path(tracker.file).resolve())})
        # Started in the install's folder, where no file of the user's can shadow one of our modules.
        self.process = subprocess.Popen(
            [sys.executable, "-m", "lelantus.session.recorder"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(lelantus.__file__).parents[1],
        )
        self._input = cast(IO[bytes], self.process.stdin)
        self._call("connect", tracker, screen, detector).add_done_callback(self._finish_connecting)
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def confirmed(self) -> int:
        return self.status.confirmed

    def record(self, path: Path, header: Header | None = None) -> Future[None]:
        """Starts a new recording or, with no header, continues the one at `path`."""
        return self._call("record", path.resolve(), header)

    def stop_recording(self) -> Future[None]:
        return self._call("stop_recording")

    def close(self) -> Future[None]:
        """Drains the tracker, closes the recording and ends the process."""
        if self._closed is None:
            self._closed = self._call("close")
        return self._closed

    def calibrate(self, step: str, *arguments: Any) -> Future[Any]:
        """Calls the method of the tracker's Calibrator that `step` names. Calls run in order."""
        return self._call("calibrate", step, *arguments)

    def samples_between(self, start_ms: float, end_ms: float) -> Future[Samples]:
        """Samples of the last 20 s, by their capture time on the host's clock."""
        return self._call("samples_between", start_ms, end_ms)

    def latency_ms(self, quantile: float) -> Future[float]:
        return self._call("latency_ms", quantile)

    def take_looks(self) -> list[Look]:
        """Empties `looks`."""
        return [self.looks.popleft() for _ in range(len(self.looks))]

    def event(self, kind: str, /, **data: Any) -> int:
        number = self.last_event = next(self._numbers)
        self._send(None, "event", number, self.now_ms(), kind, data)
        return number

    def layout(self, layout: Layout) -> None:
        self._send(None, "layout", layout)

    def unrecorded_layout(self, layout: Layout) -> None:
        """Of a search that is not being recorded. Gaze is mapped onto it, and no recording ever holds it."""
        self._send(None, "unrecorded_layout", layout)

    def shots(self, shots: Iterable[ShotIdentity]) -> None:
        self._send(None, "shots", list(shots))

    def pointer(self, x: float, y: float) -> None:
        """In screen fractions; NaN once the pointer has left the window."""
        self._send(None, "pointer", self.now_ms(), x, y)

    def tick(self) -> None:
        """Says that every layout and pointer move so far has been sent. Call it every 20 ms or so."""
        self._send(None, "tick", self.now_ms())

    def _call(self, method: str, *arguments: Any) -> Future[Any]:
        call, future = next(self._numbers), Future[Any]()
        self._calls[call] = future
        self._send(call, method, *arguments)
        if self.status.failure:
            self._fail_calls()
        return future

    def _send(self, *message: Any) -> None:
        # If the process has gone, the listener says so.
        with self._send_lock, suppress(OSError):
            if not self._input.closed:
                send(self._input, message)

    def _finish_connecting(self, call: Future[Any]) -> None:
        if error := call.exception():
            self.status = replace(self.status, failure=str(error))
            self.connected.set_exception(error)
        else:
            info, self.can_calibrate, self.draws_targets = call.result()
            self.info = info
            self.connected.set_result(info)

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as output:
            for kind, *content in receive(output):
                if kind == "status":
                    self.status = content[0]
                elif kind == "looks":
                    self.looks.extend(content[0])
                elif kind == "notice":
                    self.notices.append(content[0])
                else:
                    self._complete(*content)
        self.status = replace(self.status, gaze=None, recording=False, failure=self.status.failure or GONE)
        with self._send_lock, suppress(OSError):
            self._input.close()
        self.process.wait()
        self._fail_calls()

    def _complete(self, call: int, result: object, problem: str | None) -> None:
        future = self._calls.pop(call, None)
        if future and problem:
            future.set_exception(UserError(problem))
        elif future:
            future.set_result(result)

    def _fail_calls(self) -> None:
        for call in list(self._calls):
            self._complete(call, None, self.status.failure)
