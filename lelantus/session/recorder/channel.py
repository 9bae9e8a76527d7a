"""Messages between the window and the recorder process, over that process's standard streams."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from tracker.sources.base import HeadPosition

Message = tuple[Any, ...]
"""A name, then its arguments."""


@dataclass(frozen=True)
class Status:
    gaze: tuple[float, float] | None = None
    """The latest sample, in screen fractions; None if it was invalid."""
    shot: str | None = None
    """The shot under it."""
    head: HeadPosition | None = None
    recording: bool = False
    samples_saved: int = 0
    commits: int = 0
    confirmed: int = 0
    tracker_problem: str | None = None
    storage_problem: str | None = None
    failure: str | None = None
    """Why the recorder process is gone."""

    @property
    def problem(self) -> str | None:
        return self.failure or self.storage_problem or self.tracker_problem


def send(stream: IO[bytes], message: Message) -> None:
    stream.write(pickle.dumps(message))
    stream.flush()


def receive(stream: IO[bytes]) -> Iterator[Message]:
    """Until the other end closes or dies, which may be in the middle of a message."""
    while True:
        try:
            yield pickle.load(stream)
        except (EOFError, pickle.UnpicklingError, OSError):
            return
