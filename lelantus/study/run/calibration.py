"""Head positioning, the tracker's calibration, a separate validation, and the decision on it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from lelantus.errors import UserError
from lelantus.session.recorder.client import Recorder
from lelantus.study.protocol import Protocol
from lelantus.study.run.scripts import Script, result_of, wait
from tracker.calibration import calibration_points, validation_points
from tracker.clock import now_ms
from tracker.quality import Validation, measure_validation
from tracker.samples import Samples
from tracker.sources.base import Point

Phase = Literal["position", "targets", "tracker_window", "result", "accepted"]
Measured = TypeVar("Measured")
CENTRE = (0.5, 0.5)
LATE_SAMPLES_MS = 2000
"""How long to wait for a sender that holds samples back."""


@dataclass(frozen=True)
class Pace:
    lead_in_ms: float = 1500
    move_ms: float = 500
    settle_ms: float = 700
    """For the saccade and its correction, which are not measured."""
    measure_ms: float = 800


class Calibration:
    """A drift check is a validation at one point. If it fails twice, a whole calibration follows."""

    def __init__(
        self,
        recorder: Recorder,
        protocol: Protocol,
        pace: Pace,
        judge_tiles: Callable[[float], str | None],
        drift_check: bool = False,
    ) -> None:
        self.limits, self.screen = protocol.calibration.limits, protocol.screen
        self.phase: Phase = "position"
        self.purpose = "drift" if drift_check else "calibration"
        self.target: Point | None = None
        """Where the dot is, or is going; None during the lead-in."""
        self.validation: Validation | None = None
        self.failures: list[str] = []
        self.tile_warning: str | None = None
        self.to_redo: set[Point] = set()
        self._recorder, self._pace, self._judge_tiles = recorder, pace, judge_tiles
        self._count = protocol.calibration.points
        self._measured: dict[Point, Samples] = {}
        self._origin, self._moved_ms = CENTRE, 0.0
        self._paused = self._disturbed = self._in_mode = False
        self._script: Script[None] | None = None
        if drift_check:
            self._run(self._check_drift())

    def tick(self, paused: bool) -> None:
        """A point that a pause falls on is shown again."""
        self._paused = paused
        self._disturbed |= paused
        if self._script:
            next(self._script, None)

    def dot(self) -> tuple[Point, float]:
        """Where to draw the target now, and its size from 1 down to 0, which draws the eye to its centre."""
        if self.target is None:
            return CENTRE, 1.0
        elapsed_ms = now_ms() - self._moved_ms
        way = (1 - math.cos(math.pi * min(elapsed_ms / self._pace.move_ms, 1))) / 2
        x, y = (start + (end - start) * way for start, end in zip(self._origin, self.target, strict=True))
        return (x, y), 1 - min(max(elapsed_ms - self._pace.move_ms, 0) / self._pace.settle_ms, 1)

    def start(self) -> None:
        if self.phase == "position":
            self.purpose, self._measured = "calibration", {}
            self._run(self._calibrate_and_validate(calibration_points(self._count)))

    def start_again(self) -> None:
        self.leave()
        self.phase = "position"

    @property
    def can_redo(self) -> bool:
        whole = self.purpose == "calibration" and self.validation is not None
        return self.phase == "result" and whole and bool(self.to_redo)

    def choose(self, target: Point) -> None:
        self.to_redo ^= {target}

    def redo(self) -> None:
        """A changed calibration moves gaze everywhere, so all of it is validated again."""
        if not self.can_redo:
            return
        targets = [point for point in validation_points(self._count) if point in self.to_redo]
        if self._recorder.can_calibrate:
            points = calibration_points(self._count)
            nearest = {min(points, key=lambda point: math.dist(point, each)): None for each in targets}
            self._run(self._calibrate_and_validate(list(nearest)))
        else:
            self._run(self._validate(targets))

    def accept(self) -> None:
        if self.phase == "result" and not self.failures:
            self._finish()

    @property
    def can_override(self) -> bool:
        return self.phase == "result" and bool(self.failures)

    def override(self, reason: str) -> None:
        if not reason.strip():
            raise UserError("Give a reason for going on with a failed validation.")
        if self.can_override:
            self._recorder.event("override", reason=reason.strip(), failures=self.failures)
            self._finish()

    def leave(self) -> None:
        """Only now, since a tracker forgets its points once out of calibration mode."""
        self._script = None
        if self._in_mode:
            self._in_mode = False
            self._recorder.calibrate("end")

    def _finish(self) -> None:
        self.leave()
        self.phase = "accepted"

    def _run(self, work: Script[None]) -> None:
        def script() -> Script[None]:
            try:
                yield from wait(self._pace.lead_in_ms)
                yield from work
            except UserError as error:
                self.validation, self.failures = None, [str(error)]
                self._recorder.event("calibration", points=[], succeeded=False, message=str(error))
            self.target = None
            self.phase = "accepted" if self.purpose == "drift" and not self.failures else "result"

        self.phase, self.target, self.tile_warning, self._script = "targets", None, None, script()

    def _check_drift(self) -> Script[None]:
        yield from self._validate(validation_points(1))
        if self.failures:  # It may have been a blink.
            yield from self._validate(validation_points(1))

    def _calibrate_and_validate(self, points: list[Point]) -> Script[None]:
        succeeded = True
        if self._recorder.can_calibrate:
            succeeded = yield from self._calibrate(points)
        faults = [] if succeeded else ["The tracker could not compute a calibration."]
        yield from self._validate(validation_points(self._count), faults)

    def _calibrate(self, points: list[Point]) -> Script[bool]:
        is_redo, self._in_mode = self._in_mode, True
        if not is_redo:
            yield from self._call("begin")
        for point in points:
            if self._recorder.draws_targets:
                yield from self._call("collect", point)
            else:
                yield from self._collect(point, is_redo)
        if self._recorder.draws_targets:
            self.phase = "tracker_window"
        succeeded = yield from self._call("apply")
        self._recorder.event("calibration", points=points, succeeded=succeeded)
        if self.phase == "tracker_window":
            self.phase = "targets"
            yield from wait(self._pace.lead_in_ms)
        return succeeded

    def _collect(self, point: Point, collected: bool) -> Script[None]:
        def attempt() -> Script[bool]:
            nonlocal collected
            if collected:
                yield from self._call("discard", point)
            collected = yield from self._call("collect", point)
            return collected

        if not (yield from self._while_looking_at(point, attempt)):
            yield from self._while_looking_at(point, attempt)

    def _validate(self, targets: list[Point], faults: Iterable[str] = ()) -> Script[None]:
        for target in targets:
            self._measured[target] = yield from self._while_looking_at(target, self._measure)
        rate_hz = self._recorder.info.rate_hz if self._recorder.info else None
        self.validation = result = measure_validation(list(self._measured.items()), self.screen, rate_hz)
        self.failures = [*faults, *result.failures(self.limits)]
        self.to_redo = set(result.points_to_redo(self.limits)) if self.failures else set()
        self.tile_warning = None if result.accuracy_deg is None else self._judge_tiles(result.accuracy_deg)
        self._recorder.event(
            "validation",
            purpose=self.purpose,
            passed=not self.failures,
            result=result.model_dump(mode="json"),
            failures=self.failures,
            tile_warning=self.tile_warning,
        )

    def _measure(self) -> Script[Samples]:
        start_ms = now_ms()
        end_ms = start_ms + self._pace.measure_ms
        yield from wait(self._pace.measure_ms)
        while True:
            gives_up = now_ms() > end_ms + LATE_SAMPLES_MS
            samples = yield from result_of(self._recorder.samples_between(start_ms, math.inf))
            if gives_up or (samples["t_ms"] >= end_ms).any():
                return samples[samples["t_ms"] < end_ms]
            yield

    def _while_looking_at(self, point: Point, work: Callable[[], Script[Measured]]) -> Script[Measured]:
        while True:
            while self._paused:
                yield
            self._origin, self._disturbed = self.dot()[0], False
            self.target, self._moved_ms = point, now_ms()
            yield from wait(self._pace.move_ms)
            # Timed from a tick after the dot has arrived, so a stalled window measures nothing unseen.
            yield from wait(self._pace.settle_ms)
            if not self._disturbed:
                result = yield from work()
                if not self._disturbed:
                    return result

    def _call(self, step: str, *arguments: Point) -> Script[Any]:
        return result_of(self._recorder.calibrate(step, *arguments))
