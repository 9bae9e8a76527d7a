"""Gazepoint's Open Gaze API: one XML element a line, over TCP."""

import math
import re
import select
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from tracker.clock import now_ms
from tracker.errors import TrackerError

PORT = 4242
ANSWER_S = 3.0
MAX_LINE_BYTES = 65_536

# No XML parser will do, as Gazepoint Control sometimes leaves out the space between attributes.
_ELEMENT = re.compile(r'<(REC|ACK|NACK|CAL)\b((?:[^"<]|"[^"<]*")*)/>')
_ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')


@dataclass(frozen=True)
class Message:
    tag: str
    values: dict[str, str]
    arrival_ms: float

    @property
    def id(self) -> str:
        return self.values.get("ID", "")

    def number(self, key: str) -> float:
        """NaN where it is missing or garbled."""
        try:
            value = float(self.values[key])
        except (KeyError, ValueError):
            return math.nan
        return value if math.isfinite(value) else math.nan


def parse_line(line: bytes, arrival_ms: float) -> list[Message]:
    """The whole elements in it. What is torn or garbled is passed over."""
    return [
        Message(element[1], dict(_ATTRIBUTE.findall(element[2])), arrival_ms)
        for element in _ELEMENT.finditer(line.decode("latin-1"))
    ]


def command(verb: str, name: str, **values: float) -> str:
    attributes = "".join(f'{key}="{value:g}" ' for key, value in values.items())
    return f'<{verb} ID="{name}" {attributes}/>\r\n'


def split_address(address: str | None) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{(address or '').strip().removeprefix('tcp://')}")
        return parts.hostname or "127.0.0.1", parts.port or PORT
    except ValueError as error:
        raise TrackerError(f"'{address}' is not a Gazepoint address. Write host or host:port.") from error


class Connection:
    """For one thread at a time."""

    def __init__(self, host: str, port: int) -> None:
        self.place = f"{host}:{port}"
        try:
            self._socket = socket.create_connection((host, port), ANSWER_S)
        except (OSError, UnicodeError) as error:
            raise TrackerError(
                f"Nothing answers at {self.place}. Start Gazepoint Control, or correct the address."
            ) from error
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._unfinished = b""

    def send(self, commands: str) -> None:
        try:
            self._socket.sendall(commands.encode("ascii"))
        except OSError as error:
            raise self._broken() from error

    def receive(self, wait_s: float) -> list[Message]:
        try:
            if not select.select([self._socket], [], [], wait_s)[0]:
                return []
            received = self._socket.recv(1 << 20)
        except OSError as error:
            raise self._broken() from error
        if not received:
            raise self._broken()
        arrival_ms = now_ms()
        *lines, self._unfinished = (self._unfinished + received).split(b"\n")
        if max(map(len, [*lines, self._unfinished])) > MAX_LINE_BYTES:
            raise self._foreign()
        return [message for line in lines for message in parse_line(line, arrival_ms)]

    def exchange(self, commands: str, last_id: str) -> list[Message]:
        """Everything up to the answer to `last_id`. Answers keep their order, and old versions skip some."""
        self.send(commands)
        messages: list[Message] = []
        deadline_ms = now_ms() + ANSWER_S * 1000
        while not any(message.id == last_id or message.tag == "REC" for message in messages):
            if now_ms() > deadline_ms:
                raise self._foreign()
            messages += self.receive(0.1)
        return messages

    def close(self) -> None:
        self._socket.close()

    def _broken(self) -> TrackerError:
        return TrackerError(f"Gazepoint Control at {self.place} closed the connection.")

    def _foreign(self) -> TrackerError:
        return TrackerError(f"What listens at {self.place} is not Gazepoint Control. Correct the address.")
