"""How long work reports its progress and is cancelled."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the fraction done and what is happening now. It raises Cancelled to stop the work."""


class Cancelled(Exception):
    """The user stopped the work."""


def no_progress(fraction: float, message: str) -> None:
    """Report to nobody."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The reporter for a step that takes the whole job from `start` to `end`."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
