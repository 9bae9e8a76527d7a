"""Accuracy, precision and data loss, defined as in ETDQualitizer (github.com/dcnieho/ETDQualitizer)."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from tracker.samples import Samples
from tracker.screen import Screen
from tracker.sources.base import Point

Eye = Literal["both", "left", "right"]
Floats = NDArray[np.float64]

PREFIXES: dict[Eye, str] = {"both": "", "left": "left_", "right": "right_"}
PICTURE_SAMPLES = 60
WINDOW_MS = 200.0
SACCADE_STEPS = 4
"""Gaussian noise exceeds this many median steps once in 65,536."""
GAP_INTERVALS = 2.5
"""Samples further apart than this many usual intervals are not neighbours."""


class _Record(BaseModel):
    """What could not be measured is None, never NaN, so that every record is valid JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class QualityLimits(_Record):
    accuracy_deg: PositiveFloat = Field(
        default=1.5, description="Largest mean error over the points, in degrees"
    )
    point_accuracy_deg: PositiveFloat = Field(
        default=2.5, description="Largest error at any point, in degrees"
    )
    rms_s2s_deg: PositiveFloat = Field(
        default=1.0, description="Largest mean sample-to-sample noise, in degrees"
    )
    data_loss: float = Field(
        default=0.25, ge=0, le=1, description="Largest mean share of samples missing or invalid"
    )


class Figures(_Record):
    accuracy_deg: float | None = None
    rms_s2s_deg: float | None = None
    std_deg: float | None = None
    data_loss: float = 1.0


class EyeQuality(Figures):
    mean_gaze: Point | None = None
    gaze: list[Point] = []
    """Valid samples in screen fractions, thinned for a picture."""


class PointQuality(_Record):
    target: Point
    eyes: dict[Eye, EyeQuality]
    """`both` is the gaze that is mapped to tiles, and is always there; an eye only if it was ever seen."""


class Validation(Figures):
    """Its own figures are the means over the points, for both eyes combined."""

    points: list[PointQuality]
    eyes: dict[Eye, Figures]
    offset: Point | None
    """Mean of gaze minus target, in screen fractions. Subtract it from gaze to correct drift."""

    def failures(self, limits: QualityLimits) -> list[str]:
        """A sentence for each limit that is not met. Empty means passed."""
        if self.accuracy_deg is None:
            return ["No gaze was measured at any point."]
        errors = [point.eyes["both"].accuracy_deg for point in self.points]
        worst = max(error for error in errors if error is not None)
        found = []
        if None in errors:
            found.append(f"No gaze was measured at {errors.count(None)} of {len(errors)} points.")
        for name, value, limit in [
            ("Mean error", self.accuracy_deg, limits.accuracy_deg),
            ("The worst point's error", worst, limits.point_accuracy_deg),
            ("Noise (RMS-S2S)", self.rms_s2s_deg or 0.0, limits.rms_s2s_deg),
        ]:
            if value > limit:
                found.append(f"{name} is {value:.2f}°; the limit is {limit:g}°.")
        if self.data_loss > limits.data_loss:
            found.append(f"Data loss is {self.data_loss:.0%}; the limit is {limits.data_loss:.0%}.")
        return found

    def points_to_redo(self, limits: QualityLimits) -> list[Point]:
        """The targets that miss a limit on their own. A failed validation always has one."""

        def poor(figures: Figures) -> bool:
            return (
                figures.accuracy_deg is None
                or figures.accuracy_deg > min(limits.accuracy_deg, limits.point_accuracy_deg)
                or (figures.rms_s2s_deg or 0.0) > limits.rms_s2s_deg
                or figures.data_loss > limits.data_loss
            )

        return [point.target for point in self.points if poor(point.eyes["both"])]


class StreamQuality(_Record):
    samples: int = 0
    duration_ms: float = 0.0
    invalid_share: float = 1.0
    """Of the samples that were received."""
    data_loss: float = 1.0
    """Also counts samples that never came, where the rate is known."""
    effective_rate_hz: float = 0.0
    interval_median_ms: float | None = None
    interval_sd_ms: float | None = None
    interval_max_ms: float | None = None
    irregular_share: float | None = None
    """Of intervals that are over 50% from the nominal one: clumps and gaps that a mean rate hides."""
    rms_s2s_deg: float | None = None
    """The median over 200 ms windows, which saccades and the edges of blinks barely move."""


def measure_validation(
    measurements: Sequence[tuple[Point, Samples]], screen: Screen, rate_hz: float | None
) -> Validation:
    """From each target and the samples taken while it was looked at. A target given again is replaced."""
    latest = {(float(x), float(y)): samples for (x, y), samples in measurements}
    eyes = [
        eye
        for eye in PREFIXES
        if eye == "both" or any(_valid(samples, eye).any() for samples in latest.values())
    ]
    points = [
        PointQuality(
            target=target, eyes={eye: _measure(samples, eye, target, screen, rate_hz) for eye in eyes}
        )
        for target, samples in latest.items()
    ]
    overall = {eye: _average([point.eyes[eye] for point in points]) for eye in eyes}
    errors = [np.subtract(mean, point.target) for point in points if (mean := point.eyes["both"].mean_gaze)]
    offset = tuple(np.mean(errors, axis=0).tolist()) if errors else None
    return Validation(**overall["both"].model_dump(), points=points, eyes=overall, offset=offset)


def stream_quality(
    samples: Samples, screen: Screen, rate_hz: float | None, duration_ms: float | None = None
) -> StreamQuality:
    """For any stretch of viewing. With its `duration_ms`, silence at either end counts as loss."""
    if not len(samples):
        return StreamQuality(duration_ms=duration_ms or 0.0)
    valid = _valid(samples, "both")
    usual_ms, intervals_ms = _usual_interval_ms(samples, rate_hz), np.diff(samples["t_ms"])
    duration_ms = duration_ms or float(intervals_ms.sum()) + usual_ms
    spread = {}
    if len(intervals_ms):
        spread = {
            "interval_median_ms": np.median(intervals_ms),
            "interval_sd_ms": intervals_ms.std(),
            "interval_max_ms": intervals_ms.max(),
            "irregular_share": np.mean(np.abs(intervals_ms - usual_ms) > usual_ms / 2),
        }
    return StreamQuality(
        samples=len(samples),
        duration_ms=duration_ms,
        invalid_share=1 - valid.mean(),
        data_loss=_data_loss(valid, duration_ms, rate_hz),
        effective_rate_hz=valid.sum() * 1000 / duration_ms if duration_ms else 0.0,
        rms_s2s_deg=_windowed_rms(samples, screen, usual_ms),
        **spread,
    )


def smallest_tile_px(accuracy_deg: float, screen: Screen) -> int:
    """The side below which a look at a tile's centre is measured outside it: twice the error."""
    px_per_mm = max(screen.width_px / screen.width_mm, screen.height_px / screen.height_mm)
    return math.ceil(2 * screen.distance_mm * math.tan(math.radians(min(accuracy_deg, 89))) * px_per_mm)


def _measure(samples: Samples, eye: Eye, target: Point, screen: Screen, rate_hz: float | None) -> EyeQuality:
    valid = _valid(samples, eye)
    if not valid.any():
        return EyeQuality()
    x, y = (samples[PREFIXES[eye] + axis][valid] for axis in "xy")
    azimuth, elevation = screen.to_degrees(x, y)
    usual_ms = _usual_interval_ms(samples, rate_hz)
    steps, _ = _squared_steps(samples, eye, screen, usual_ms)
    mean, wanted = _directions(x, y, screen).mean(axis=0), _directions(*target, screen)
    every = math.ceil(len(x) / PICTURE_SAMPLES)
    return EyeQuality(
        accuracy_deg=math.degrees(math.atan2(np.linalg.norm(np.cross(mean, wanted)), mean @ wanted)),
        rms_s2s_deg=math.sqrt(steps.mean()) if len(steps) else None,
        std_deg=math.sqrt(azimuth.var() + elevation.var()),
        data_loss=_data_loss(valid, float(np.ptp(samples["t_ms"])) + usual_ms, rate_hz),
        mean_gaze=(x.mean(), y.mean()),
        gaze=np.column_stack([x, y])[::every].round(4).tolist(),
    )


def _average(measured: Sequence[Figures]) -> Figures:
    columns = {
        name: [value for figures in measured if (value := getattr(figures, name)) is not None]
        for name in Figures.model_fields
    }
    return Figures(**{name: sum(values) / len(values) for name, values in columns.items() if values})


def _valid(samples: Samples, eye: Eye) -> NDArray[np.bool_]:
    return np.isfinite(samples[f"{PREFIXES[eye]}x"]) & np.isfinite(samples[f"{PREFIXES[eye]}y"])


def _directions(x: ArrayLike, y: ArrayLike, screen: Screen) -> Floats:
    azimuth, elevation = np.radians(screen.to_degrees(x, y))
    level = np.cos(elevation)
    return np.stack([level * np.sin(azimuth), np.sin(elevation), level * np.cos(azimuth)], axis=-1)


def _usual_interval_ms(samples: Samples, rate_hz: float | None) -> float:
    return 1000 / rate_hz if rate_hz else float(np.ptp(samples["t_ms"])) / max(len(samples) - 1, 1)


def _data_loss(valid: NDArray[np.bool_], duration_ms: float, rate_hz: float | None) -> float:
    expected = max(len(valid), round(duration_ms * (rate_hz or 0) / 1000))
    return 1 - int(valid.sum()) / expected


def _squared_steps(samples: Samples, eye: Eye, screen: Screen, usual_ms: float) -> tuple[Floats, Floats]:
    """The squared angle between each pair of valid neighbours, and the pair's time."""
    azimuth, elevation = screen.to_degrees(samples[f"{PREFIXES[eye]}x"], samples[f"{PREFIXES[eye]}y"])
    valid = _valid(samples, eye)
    pairs = valid[1:] & valid[:-1] & (np.diff(samples["t_ms"]) <= GAP_INTERVALS * usual_ms)
    return (np.diff(azimuth) ** 2 + np.diff(elevation) ** 2)[pairs], samples["t_ms"][1:][pairs]


def _windowed_rms(samples: Samples, screen: Screen, usual_ms: float) -> float | None:
    steps, times_ms = _squared_steps(samples, "both", screen, usual_ms)
    if not len(steps):
        return None
    # In visual search most windows hold a saccade, so their median alone would count it as noise.
    still = steps <= SACCADE_STEPS**2 * np.median(steps)
    steps, times_ms = steps[still], times_ms[still]
    starts = np.flatnonzero(np.diff((times_ms - times_ms[0]) // WINDOW_MS, prepend=-1))
    means = np.add.reduceat(steps, starts) / np.diff(starts, append=len(steps))
    return float(np.median(np.sqrt(means)))
