"""The stretches in which searching, gaze or saving stood still."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lelantus.results.packed import NO_TRIAL
from lelantus.session.recording import Event, Run

_FAULTS = {"tracker": ("lost", "tracker lost"), "storage": ("failed", "storage failed")}
"""For each kind of event, the state that opens a gap, and the gap's reason."""


class Gap(NamedTuple):
    trial_row: int
    onset_ms: float
    offset_ms: float
    duration_ms: float
    reason: str
    real_ms: float


def find_gaps(placed: Sequence[tuple[int, Event]], runs: Sequence[Run]) -> list[Gap]:
    """`placed` has each event with its trial. Gaps of different reasons may overlap."""
    gaps: list[Gap] = []
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        own = [(row, event) for row, event in placed if event.run == run.number]
        gaps += _within(own, run.end_ms)
        if following:
            row = own[-1][0] if own and own[-1][1].kind != "trial_end" else NO_TRIAL
            real_ms = (following.started - run.started).total_seconds() * 1000 - (run.end_ms - run.start_ms)
            gaps.append(_gap(row, run.end_ms, following.start_ms, "interruption")._replace(real_ms=real_ms))
    return sorted(gaps, key=lambda gap: gap.onset_ms)


def _within(placed: Sequence[tuple[int, Event]], end_ms: float) -> Iterator[Gap]:
    begun: dict[str, tuple[int, float]] = {}
    for row, (t_ms, kind, data, _) in placed:
        ended = []
        if kind == "pause":
            begun.setdefault(f"pause: {data['reason']}", (row, t_ms))
        elif kind in _FAULTS and data["state"] == _FAULTS[kind][0]:
            begun.setdefault(_FAULTS[kind][1], (row, t_ms))
        elif kind == "resume":
            ended = [f"pause: {data['reason']}"]
        elif kind in _FAULTS and data["state"] == "restored":
            ended = [_FAULTS[kind][1]]
        elif kind == "trial_end":
            ended = [reason for reason in begun if reason.startswith("pause")]
        yield from (_gap(*begun.pop(reason), t_ms, reason) for reason in ended if reason in begun)
    yield from (_gap(*beginning, end_ms, reason) for reason, beginning in begun.items())


def _gap(trial_row: int, onset_ms: float, offset_ms: float, reason: str) -> Gap:
    return Gap(trial_row, onset_ms, offset_ms, offset_ms - onset_ms, reason, offset_ms - onset_ms)
