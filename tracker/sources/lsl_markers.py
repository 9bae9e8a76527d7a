"""Events as an LSL marker stream, to be recorded beside EEG."""

import socket
import time

from tracker.sources.alignment import clock_offset_ms
from tracker.sources.lsl_network import load_lsl

STREAM_NAME = "Lelantus"
LINGER_S = 0.2


class MarkerOutlet:
    """LSL keeps nothing for a recorder that connects later, so create this well before the first event."""

    def __init__(self, host: str | None = None) -> None:
        self._lsl = load_lsl(host)
        # A constant source id lets a recorder carry on when Lelantus is started again.
        source_id = f"lelantus-markers@{socket.gethostname()}"
        info = self._lsl.StreamInfo(STREAM_NAME, "Markers", 1, self._lsl.IRREGULAR_RATE, "string", source_id)
        self._outlet = self._lsl.StreamOutlet(info)

    def push(self, t_ms: float, text: str) -> None:
        """`t_ms` is when the event happened, on `tracker.clock`."""
        if self._outlet is not None:
            offset_ms = clock_offset_ms(lambda: self._lsl.local_clock() * 1000)
            self._outlet.push_sample([text], (t_ms - offset_ms) / 1000)

    def close(self) -> None:
        if self._outlet is not None and self._outlet.have_consumers():
            time.sleep(LINGER_S)  # Destroying an outlet drops what it has yet to send.
        self._outlet = None
