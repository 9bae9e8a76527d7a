"""EyeLink ASC, as edf2asc writes it (EyeLink 1000 Plus User Manual, "ASC File Formats")."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tracker.errors import TrackerError, abridged
from tracker.files.recordings import Track, refuse_too_many
from tracker.files.tables import EYES, to_samples
from tracker.samples import Samples
from tracker.textfiles import TextFile

_BLOCK = re.compile(r"\nSAMPLES[ \t]+(\w+)(.*)")
_SAMPLE = re.compile(r"\n(\d[\d.]*[ \t]+[-\d.].*)")
_COORDS = re.compile(r"(?:GAZE|DISPLAY)_COORDS[ \t=]+" + r"[ \t,]+".join([r"(-?\d{1,5})(?:\.\d*)?"] * 4))


def is_eyelink(file: TextFile) -> bool:
    return any(
        re.match(r"\*\* (CONVERTED FROM|TYPE: EDF)|SAMPLES\s+(GAZE|HREF)|MSG\s+\d", line) for line in file.top
    )


def read_eyelink(file: TextFile) -> Iterator[Track]:
    """The blocks of a file share one clock, so they are one recording with holes."""
    preamble, *blocks = _BLOCK.split("\n" + file.lines().read())
    refuse_too_many(file.path, len(blocks) // 3, "blocks")
    parts, sizes = [], set()
    left = top = 0
    for before, kind, settings, body in zip(
        [preamble, *blocks[2::3]], *(blocks[i::3] for i in range(3)), strict=False
    ):
        if kind != "GAZE":
            raise TrackerError(
                f"{file.path} holds {abridged(kind)} samples, not gaze on the screen. "
                "Convert it with edf2asc -sg."
            )
        if coords := _COORDS.findall(before):
            left, top, right, bottom = map(int, coords[-1])
            # The last pixel is 1919 by the manual, and 1920 in many experiments.
            sizes.add(((right - left + 1) // 2 * 2, (bottom - top + 1) // 2 * 2))
        if lines := _SAMPLE.findall(body):
            parts.append(
                _read_block(file, lines, [eye for eye in EYES if eye.upper() in settings], left, top)
            )
    if not parts:
        raise TrackerError(f"{file.path} has no block of samples. Convert it with both samples and events.")
    if len(sizes) > 1:
        raise TrackerError(f"The screen's resolution changes within {file.path}. Split it where it does.")
    geometry = dict(zip(("width_px", "height_px"), sizes.pop(), strict=True)) if sizes else {}
    yield Track("", np.concatenate(parts), in_pixels=True, geometry=dict(geometry))


def _read_block(file: TextFile, lines: list[str], eyes: list[str], left: int, top: int) -> Samples:
    names = ["t_ms", *(f"{eye}_{part}" for eye in eyes for part in ("x", "y", "pupil"))]
    if len(lines) > 1 and len(lines[-1].split()) < len(names):
        lines = lines[:-1]
    try:
        rows = pd.read_csv(
            io.BytesIO("\n".join(lines).encode()),
            sep=r"\s+",
            header=None,
            usecols=range(len(names)),
            na_values=["."],
            dtype=float,
        ).set_axis(names, axis=1)
    except ValueError as error:
        raise TrackerError(
            f"{file.path}: the block at {abridged(lines[0].split()[0])} ms is damaged "
            f"({abridged(error, 120)}). Convert it again."
        ) from error
    for eye in eyes:
        rows[[f"{eye}_x", f"{eye}_y"]] -= [left, top]
    return to_samples(rows)
