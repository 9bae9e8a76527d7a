"""Agreement with Lund2013's human coders, and speed beside pymovements' I-VT."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import lfilter

from benchmarks._common import best_time_s, data_path
from tracker.fixations import DetectorSettings, Fixations, detect_fixations
from tracker.samples import Samples, new_samples
from tracker.screen import Screen

Mask = NDArray[np.bool_]
FIXATION, PURSUIT = 1, 4


@dataclass(frozen=True)
class Recording:
    name: str
    screen: Screen
    samples: Samples
    coded: Mask
    """For each sample and coder, whether it is in a fixation."""
    scored: Mask
    """For each sample, whether it counts."""


def lund_recordings(stimuli: tuple[str, ...] = ("img",)) -> list[Recording]:
    folder = data_path("gaze/lund2013")
    geometry = json.loads((folder / "geometry.json").read_text(encoding="utf-8"))["recordings"]
    recordings = []
    for name, rows in (
        pd.read_csv(folder / "samples.csv.gz").query("stimulus in @stimuli").groupby("recording")
    ):
        (width_px, height_px), (width_m, height_m) = geometry[name]["screen_px"], geometry[name]["screen_m"]
        screen = Screen(
            width_px=width_px,
            height_px=height_px,
            width_mm=1000 * width_m,
            height_mm=1000 * height_m,
            distance_mm=1000 * geometry[name]["distance_m"],
        )
        samples = new_samples(len(rows))
        samples["t_ms"], samples["x"], samples["y"] = rows.t_ms, rows.x_px / width_px, rows.y_px / height_px
        labels = rows[["coder_MN", "coder_RA"]].to_numpy()
        # Moving stimuli are followed, and Lelantus takes slow pursuit for dwell on purpose.
        scored = (rows.stimulus.to_numpy() == "img") | (labels != PURSUIT).all(axis=1)
        recordings.append(Recording(name, screen, samples, labels == FIXATION, scored))
    return recordings


def degrade(
    recording: Recording,
    random: np.random.Generator,
    rate_hz: float | None = None,
    noise_deg: float = 0,
    correlation: float = 0,
    losses_per_s: float = 0,
) -> Recording:
    """As a worse tracker would see it: the nearest samples, noise of this SD on each axis, short losses."""
    t_ms = recording.samples["t_ms"]
    kept = np.arange(len(t_ms))
    if rate_hz:
        ticks_ms = np.arange(t_ms[0], t_ms[-1], 1000 / rate_hz)
        kept = np.unique(np.interp(ticks_ms, t_ms, kept).round().astype(int))
    samples, screen = recording.samples[kept], recording.screen
    noise_mm = screen.distance_mm * np.tan(np.radians(noise_deg))
    for axis, size_mm in (("x", screen.width_mm), ("y", screen.height_mm)):
        noise = lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], random.normal(size=len(kept)))
        samples[axis] += noise * noise_mm / size_mm
    for start_ms in random.uniform(t_ms[0], t_ms[-1], round(losses_per_s * np.ptp(t_ms) / 1000)):
        lost = (samples["t_ms"] >= start_ms) & (samples["t_ms"] < start_ms + random.exponential(20))
        samples["x"][lost] = samples["y"][lost] = np.nan
    return replace(recording, samples=samples, coded=recording.coded[kept], scored=recording.scored[kept])


CONDITIONS: dict[str, dict[str, float]] = {
    "native": {},
    "60 Hz": {"rate_hz": 60},
    "60 Hz, 0.3° noise": {"rate_hz": 60, "noise_deg": 0.3},
    "30 Hz": {"rate_hz": 30},
    "120 Hz, 0.15° noise": {"rate_hz": 120, "noise_deg": 0.15},
    "300 Hz, 0.3° noise": {"rate_hz": 300, "noise_deg": 0.3},
    "300 Hz, 0.3° coloured noise, losses": {
        "rate_hz": 300,
        "noise_deg": 0.3,
        "correlation": 0.6,
        "losses_per_s": 2,
    },
}


def in_fixation(t_ms: NDArray[np.float64], fixations: Fixations) -> Mask:
    begun = np.searchsorted(fixations["onset_ms"], t_ms, side="right")
    return begun > np.searchsorted(fixations["offset_ms"], t_ms, side="left")


def kappa(first: Mask, second: Mask) -> float:
    """Cohen (1960)."""
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float(((first == second).mean() - chance) / (1 - chance))


def agreement(
    recordings: list[Recording], detect: Callable[[Samples, Screen], Fixations]
) -> dict[str, float]:
    """Kappa over all samples, as the mean of the two coders, and fixations found for each that they coded."""
    found = [detect(recording.samples, recording.screen) for recording in recordings]
    detected = np.concatenate(
        [in_fixation(each.samples["t_ms"], ours) for each, ours in zip(recordings, found, strict=True)]
    )
    coded = np.concatenate([recording.coded for recording in recordings])
    scored = np.concatenate([recording.scored for recording in recordings])
    coded_count = sum(
        (np.diff(each.coded.astype(int), axis=0, prepend=0) == 1).sum() / 2 for each in recordings
    )
    return {
        "kappa": round(float(np.mean([kappa(detected[scored], coder[scored]) for coder in coded.T])), 3),
        "count_ratio": round(float(sum(map(len, found)) / coded_count), 2),
    }


def _speed(recordings: list[Recording], repeats: int) -> dict[str, float]:
    """Both start from screen positions. The peer's I-VT alone, from velocities, is timed as well."""
    from pymovements.events import ivt
    from pymovements.transforms.numpy import pix2deg, pos2vel

    screen = recordings[0].screen
    size_px, size_cm = (screen.width_px, screen.height_px), (screen.width_mm / 10, screen.height_mm / 10)
    samples = np.concatenate([recording.samples for recording in recordings] * repeats)
    samples["t_ms"] = steps_ms = 2 * np.arange(len(samples))
    pixels = np.column_stack([samples["x"], samples["y"]]) * size_px

    def velocities() -> NDArray[np.float64]:
        degrees = pix2deg(pixels, size_px, size_cm, screen.distance_mm / 10, origin="upper left")
        return pos2vel(degrees, sampling_rate=500)

    ours_s = best_time_s(partial(detect_fixations, samples, screen), 5)
    peer_s = best_time_s(lambda: ivt(velocities(), timesteps=steps_ms), 5)
    alone_s = best_time_s(partial(ivt, velocities(), timesteps=steps_ms), 5)
    return {
        "samples": len(samples),
        "ours_s": ours_s,
        "pymovements_s": peer_s,
        "ratio": ours_s / peer_s,
        "ratio_to_ivt_alone": ours_s / alone_s,
    }


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="time two minutes of gaze, not twenty")
    quick = parser.parse_args(arguments).quick
    recordings = lund_recordings()
    accuracy = {}
    for name, condition in CONDITIONS.items():
        random = np.random.default_rng(0)
        degraded = [degrade(recording, random, **condition) for recording in recordings]
        coded = np.concatenate([recording.coded for recording in degraded])
        accuracy[name] = {
            **{
                method: agreement(
                    degraded, partial(detect_fixations, settings=DetectorSettings(method=method))
                )
                for method in ("adaptive", "ivt", "idt")
            },
            "coders": {"kappa": round(kappa(*coded.T), 3)},
        }
    held_out_kappa = agreement(lund_recordings(("video", "dots")), detect_fixations)["kappa"]
    return {
        "accuracy": accuracy,
        "moving_stimuli_kappa": held_out_kappa,
        **_speed(recordings, 1 if quick else 10),
    }
