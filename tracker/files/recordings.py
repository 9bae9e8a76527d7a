"""What every format needs once it is parsed: a screen, and samples in order of time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from tracker.errors import TrackerError
from tracker.samples import Samples
from tracker.screen import Screen

RESTART_MS = 100.0
"""Time that goes back by more than this has started again. Less is rows out of order."""
LONGEST_INTERVAL_MS = 75.0
SHORTEST_INTERVAL_MS = 0.1
MAX_PARTS = 10_000
"""Recordings, blocks or restarts of the clock in one file."""


@dataclass(frozen=True)
class Track:
    """One recording as its file has it."""

    name: str
    samples: Samples
    in_pixels: bool
    geometry: dict[str, float] = field(default_factory=dict)
    """The fields of `Screen` that the file gives."""
    likely: dict[str, float] = field(default_factory=dict)
    """Those that it only suggests."""


@dataclass(frozen=True)
class GazeFile:
    samples: Samples
    """`t_ms` is on the file's own clock."""
    screen: Screen
    format: str
    recording: str = ""
    """Its name among the recordings of the file."""
    notes: tuple[str, ...] = ()
    """What was assumed or mended, for the user to see."""


def refuse_too_many(path: Path, count: int, parts: str) -> None:
    if count > MAX_PARTS:
        raise TrackerError(f"{path} has {count:,} {parts}, and the limit is {MAX_PARTS:,}. Split it.")


def finish_track(path: Path, format_name: str, track: Track, given: Screen | None) -> Iterator[GazeFile]:
    screen, notes = choose_screen(track.geometry, track.likely, given)
    samples = track.samples
    if track.in_pixels:
        _to_fractions(path, samples, screen)
    samples["raw_ms"] = samples["t_ms"]
    if len(strays := _strays(samples)):
        samples = np.delete(samples, strays)
        notes.append(f"Left out {len(strays)} of the samples, as their time is far from their neighbours'.")
    restarts = np.flatnonzero(np.diff(samples["t_ms"]) < -RESTART_MS) + 1
    if len(restarts) > min(MAX_PARTS, len(samples) / 10):
        raise TrackerError(f"The rows of {path} are not in order of time. Sort them by recording and time.")
    whole = GazeFile(samples, screen, format_name, track.name, tuple(notes))
    for number, part in enumerate(np.split(samples, restarts), start=1):
        if (np.diff(part["t_ms"]) < 0).any():
            part = part[np.argsort(part["t_ms"], kind="stable")]
        _check_rate(path, part)
        name = f"{track.name} part {number}".strip() if len(restarts) else track.name
        yield replace(whole, samples=part, recording=name)


def choose_screen(
    in_file: dict[str, float], likely: dict[str, float], given: Screen | None
) -> tuple[Screen, list[str]]:
    """Each measure from the file, else from the fields that were set in `given`, else assumed."""
    options = given.model_dump(exclude_unset=True) if given else {}
    known = options | _plausible(in_file)
    screen = Screen(**_plausible(likely) | known)
    if "width_mm" not in known:
        # Square pixels at the default height: 24 inches at 16:9, and 19 at 5:4.
        screen = screen.model_copy(update={"width_mm": screen.height_mm * screen.width_px / screen.height_px})
    measures = {
        "width_px": (f"{screen.width_px}x{screen.height_px} pixels", "--screen-px"),
        "width_mm": (f"a screen of {screen.width_mm:.0f}x{screen.height_mm:.0f} mm", "--screen-mm"),
        "distance_mm": (f"a viewing distance of {screen.distance_mm:.0f} mm", "--distance-mm"),
    }
    notes = []
    for name, (measure, option) in measures.items():
        if name not in known:
            notes.append(f"Assuming {measure}, as the file does not say ({option} sets it).")
        elif options.get(name, known[name]) != known[name]:
            notes.append(f"Using {measure}, as the file itself says.")
    return screen, notes


def _plausible(geometry: dict[str, float]) -> dict[str, Any]:
    return {name: round(value) for name, value in geometry.items() if 100 <= value < 20_000}


def _to_fractions(path: Path, samples: Samples, screen: Screen) -> None:
    x, y = samples["x"], samples["y"]
    # How several trackers write a lost sample.
    lost = (x == y) & ((x == 0) | (x == -1))
    x[lost] = y[lost] = np.nan
    if np.count_nonzero((np.abs(x) < 2) & (np.abs(y) < 2)) > max(10, 0.95 * np.count_nonzero(np.isfinite(x))):
        raise TrackerError(f"The gaze in {path} looks like screen fractions. Give it in pixels.")
    for eye in ("", "left_", "right_"):
        samples[f"{eye}x"] /= screen.width_px
        samples[f"{eye}y"] /= screen.height_px


def _strays(samples: Samples) -> np.ndarray:
    t_ms = samples["t_ms"]
    steps_ms = np.diff(t_ms)
    suspects = np.flatnonzero(np.abs(steps_ms[:-1]) > 2 * RESTART_MS) + 1
    return suspects[np.abs(t_ms[suspects + 1] - t_ms[suspects - 1]) < RESTART_MS]


def _check_rate(path: Path, samples: Samples) -> None:
    steps_ms = np.diff(samples["t_ms"])
    if len(steps_ms) < 10:
        return
    if np.median(steps_ms) > LONGEST_INTERVAL_MS:
        raise TrackerError(
            f"The rows of {path} are {np.median(steps_ms):.0f} ms apart, too far for raw gaze. "
            "Export every sample, not fixations, and check that times are in milliseconds."
        )
    if steps_ms.mean() < SHORTEST_INTERVAL_MS:
        raise TrackerError(
            f"The rows of {path} are {steps_ms.mean():.3g} ms apart, closer than any tracker samples. "
            "Check that times are in milliseconds, not seconds, and were not rounded."
        )
