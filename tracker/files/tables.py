"""Exports with a row a sample. A format names its columns, and turns their rows into samples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tracker.errors import TrackerError
from tracker.files.recordings import Track, refuse_too_many
from tracker.samples import SAMPLE_FIELDS, Samples, combine_eyes, new_samples
from tracker.textfiles import Columns, Header, TextFile

LABELS = ("participant", "recording")
EYES = ("left", "right")


@dataclass(frozen=True)
class TableFormat:
    """Columns that bear the name of a sample's field fill that field."""

    name: str
    numbers: Columns
    text: Columns
    needs: tuple[tuple[str, ...], ...]
    """The file must have all the columns of one of these."""
    convert: Callable[[TextFile, pd.DataFrame, str], Track]

    def find_header(self, file: TextFile) -> Header | None:
        columns = {**self.numbers, **self.text}
        headers = (file.find_header({name: columns[name] for name in names}, columns) for names in self.needs)
        return next(filter(None, headers), None)

    def read(self, file: TextFile, header: Header) -> Iterator[Track]:
        table = file.measurements(header, self.numbers, self.text)
        timed = np.isfinite(table["t_ms"])
        if not timed.all():
            untimed = table[~timed].filter(["x", "x_px", "left_x", "right_x"]).dropna(how="all")
            if len(untimed):
                raise TrackerError(
                    f"{file.path}, line {untimed.index[0]}: gaze has no time. Add it, or delete the row."
                )
            table = table[timed]
        labels = [name for name in LABELS if name in table]
        if not labels:
            yield self.convert(file, table, "")
            return
        recordings = table.groupby(labels, sort=False)
        refuse_too_many(file.path, recordings.ngroups, f"different values of {' and '.join(labels)}")
        for values, rows in recordings:
            yield self.convert(file, rows, " ".join(values).strip())


def to_samples(rows: pd.DataFrame) -> Samples:
    """Gaze is the file's own where it has that, else the mean of the eyes."""
    samples = new_samples(len(rows))
    for name in SAMPLE_FIELDS.keys() & set(rows.columns):
        samples[name] = rows[name]
    for eye in ("", "left_", "right_"):
        if f"{eye}x" in rows:
            lost = ~(np.isfinite(samples[f"{eye}x"]) & np.isfinite(samples[f"{eye}y"]))
            samples[f"{eye}x"][lost] = samples[f"{eye}y"][lost] = np.nan
    for name in {"left_pupil", "right_pupil"} & set(rows.columns):
        samples[name][samples[name] <= 0] = np.nan
    if "x" not in rows:
        combine_eyes(samples)
    return samples


def without(rows: pd.DataFrame, columns: list[str], lost: pd.Series) -> pd.DataFrame:
    return rows.assign(**{name: rows[name].mask(lost) for name in columns if name in rows})


def _convert_plain(file: TextFile, rows: pd.DataFrame, name: str) -> Track:
    return Track(name, to_samples(rows.rename(columns={"x_px": "x", "y_px": "y"})), in_pixels=True)


def _convert_own(file: TextFile, rows: pd.DataFrame, name: str) -> Track:
    """It has gaze both in fractions and in pixels, which gives the screen's resolution."""
    sides = {"width_px": "x", "height_px": "y"} if {"x_px", "y_px"} <= set(rows) else {}
    sizes_px = {side: (rows[f"{axis}_px"] / rows[axis]).dropna().median() for side, axis in sides.items()}
    geometry = {side: float(round(size)) for side, size in sizes_px.items() if np.isfinite(size)}
    return Track(name, to_samples(rows), in_pixels=False, geometry=geometry)


_WHO = {"participant": ["subject", "participant_id", "subject_id"], "recording": ["session", "recording_id"]}

OWN_EXPORT = TableFormat(
    "Lelantus samples",
    numbers=dict.fromkeys([*SAMPLE_FIELDS, "x_px", "y_px"], ()),
    text=_WHO,
    needs=(("t_ms", "raw_ms", "x", "y"),),
    convert=_convert_own,
)

PLAIN = TableFormat(
    "CSV",
    numbers={
        "t_ms": ["time_ms", "timestamp_ms", "t (ms)", "time (ms)", "t [ms]", "time [ms]"],
        "x_px": ["gaze_x_px", "x (px)", "x [px]"],
        "y_px": ["gaze_y_px", "y (px)", "y [px]"],
    },
    text=_WHO,
    needs=(("t_ms", "x_px", "y_px"),),
    convert=_convert_plain,
)
