"""The recorder process. It ends, saving what it has, when the window closes its input or dies."""

import gc
import os
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from lelantus.errors import EXPECTED_ERRORS
from lelantus.session.recorder.acquisition import Acquisition
from lelantus.session.recorder.channel import Message, receive, send
from tracker.clock import now_ms
from tracker.errors import TrackerError

POLL_INTERVAL_S = 0.001
STATUS_INTERVAL_MS = 16
CLOSE: Message = (None, "close")


class Server:
    """Runs each message (call number or None, method, arguments...) on an Acquisition."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._calibration_thread = ThreadPoolExecutor(1)
        self._acquisition: Acquisition
        threading.Thread(target=self._listen, args=[incoming], daemon=True).start()
        # A stalled window stops reading. Only this thread then waits.
        self._teller = threading.Thread(target=self._tell, args=[outgoing], daemon=True)
        self._teller.start()

    def run(self) -> None:
        try:
            call, method, *settings = self.inbox.get()
            if method == "connect" and self._answer(call, self._connect, *settings):
                self._serve()
        finally:
            self._outbox.put(None)
            self._teller.join(5)

    def _connect(self, *settings: Any) -> object:
        tracker, screen, detector = settings
        self._acquisition = Acquisition(tracker, screen, detector, self._outbox.put)
        # A full collection over the libraries' objects would hold up samples for tens of milliseconds.
        gc.freeze()
        calibrator = self._acquisition.source.calibrator()
        return self._acquisition.info, calibrator is not None, bool(calibrator and calibrator.draws_targets)

    def _serve(self) -> None:
        acquisition, status_due_ms, close_call = self._acquisition, 0.0, None
        try:
            while True:
                while not self.inbox.empty():
                    call, method, *arguments = self.inbox.get()
                    if method == "close":
                        close_call = call
                        return
                    self._dispatch(call, method, arguments)
                acquisition.poll()
                if now_ms() >= status_due_ms and self._outbox.empty():
                    self._outbox.put(("status", acquisition.status()))
                    status_due_ms = now_ms() + STATUS_INTERVAL_MS
                time.sleep(POLL_INTERVAL_S)
        finally:
            self._answer(close_call, acquisition.close)

    def _dispatch(self, call: int | None, method: str, arguments: list[Any]) -> None:
        if method == "calibrate":
            self._calibration_thread.submit(self._answer, call, self._calibrate, *arguments)
        else:
            self._answer(call, getattr(self._acquisition, method), *arguments)

    def _calibrate(self, step: str, *arguments: Any) -> object:
        calibrator = self._acquisition.source.calibrator()
        if calibrator is None:
            raise TrackerError("This tracker is calibrated in its own software.")
        return getattr(calibrator, step)(*arguments)

    def _answer(self, call: int | None, work: Callable[..., object], *arguments: Any) -> bool:
        """Whether the work succeeded. No failure here may end the recording."""
        result, problem = None, None
        try:
            result = work(*arguments)
        except Exception as error:
            problem = str(error) or type(error).__name__
            if not isinstance(error, EXPECTED_ERRORS):
                traceback.print_exc()
            elif call is None:
                print(f"lelantus: {problem}", file=sys.stderr)
        if call is not None:
            self._outbox.put(("answer", call, result, problem))
        return problem is None

    def _listen(self, incoming: IO[bytes]) -> None:
        for message in receive(incoming):
            self.inbox.put(message)
        self.inbox.put(CLOSE)

    def _tell(self, outgoing: IO[bytes]) -> None:
        with suppress(OSError):
            for message in iter(self._outbox.get, None):
                send(outgoing, message)


def main() -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever an SDK prints must not be taken for a message.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.setswitchinterval(0.0005)
    server = Server(incoming, outgoing)
    # Ctrl+C reaches the window too, which then closes us in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: server.inbox.put(CLOSE))
    try:
        server.run()
    except Exception:
        traceback.print_exc()
    # The file is closed. An SDK's threads, or a calibration call that hangs, must not keep the process alive.
    os._exit(0)


if __name__ == "__main__":
    main()
