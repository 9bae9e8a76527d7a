"""Gazepoint Analysis's all_gaze.csv, and logs of the Open Gaze API with the same fields."""

import pandas as pd

from tracker.files.recordings import Track
from tracker.files.tables import TableFormat, to_samples, without
from tracker.textfiles import TextFile

POINTS = {"": "BPOG", "left_": "LPOG", "right_": "RPOG"}
"""Not FPOG, which has been through Gazepoint's own fixation filter."""


def _convert(file: TextFile, rows: pd.DataFrame, name: str) -> Track:
    for eye in POINTS:
        if f"{eye}valid" in rows:
            rows = without(rows, [f"{eye}x", f"{eye}y"], rows[f"{eye}valid"] != 1)
        if f"{eye}pupil_valid" in rows:
            rows = without(rows, [f"{eye}pupil"], rows[f"{eye}pupil_valid"] != 1)
    samples = to_samples(rows)
    samples["t_ms"] *= 1000
    return Track(name, samples, in_pixels=False)


GAZEPOINT = TableFormat(
    "Gazepoint",
    numbers={
        "t_ms": ["TIME", "TIME(*"],
        **{
            eye + part: [point + letter]
            for eye, point in POINTS.items()
            for part, letter in (("x", "X"), ("y", "Y"), ("valid", "V"))
        },
        "left_pupil": ["LPD"],
        "right_pupil": ["RPD"],
        "left_pupil_valid": ["LPV"],
        "right_pupil_valid": ["RPV"],
    },
    text={"recording": ["MEDIA_NAME"]},
    needs=tuple(("t_ms", f"{eye}x", f"{eye}y", f"{eye}valid") for eye in POINTS),
    convert=_convert,
)
