"""Exports of Tobii Pro Lab, Tobii Studio 2 and 3, and the Tobii Analytics SDK."""

import re

import numpy as np
import pandas as pd

from tracker.errors import TrackerError, abridged
from tracker.files.recordings import Track
from tracker.files.tables import EYES, TableFormat, to_samples, without
from tracker.textfiles import TextFile

VALID = ["valid", "0", "1"]
INVALID = ["invalid", "2", "3", "4", ""]
"""Studio's codes run from 0 to 4. From 2 on, it does not know which eye it saw, or saw none."""
LEAST_INTERVAL_US = 200


def _convert(file: TextFile, rows: pd.DataFrame, name: str, in_pixels: bool = True) -> Track:
    rows = _gaze_rows(rows)
    valid = {eye: _is_valid(file, rows[f"{eye}_valid"]) for eye in EYES if f"{eye}_valid" in rows}
    for eye, seen in valid.items():
        rows = without(rows, [f"{eye}_{part}" for part in ("x", "y", "pupil", "distance")], ~seen)
    if len(valid) == 2:
        rows = without(rows, ["x", "y"], ~(valid["left"] | valid["right"]))
    samples = to_samples(rows)
    # The unit of time is an export option, which the heading does not always show.
    if len(samples) > 1 and np.median(np.diff(samples["t_ms"])) > LEAST_INTERVAL_US:
        samples["t_ms"] /= 1000
    return Track(name, samples, in_pixels, _geometry(file, rows), _around_media(rows))


def _is_valid(file: TextFile, column: pd.Series) -> pd.Series:
    unknown = column[~_is_among(column, VALID + INVALID)]
    if len(unknown):
        raise TrackerError(
            f"{file.path}, line {unknown.index[0]}: validity is {abridged(unknown.iloc[0])!r}. "
            "It must be Valid, Invalid, or 0 to 4."
        )
    return _is_among(column, VALID)


def _is_among(column: pd.Series, words: list[str]) -> pd.Series:
    return column.isin([cell for cell in column.unique() if re.sub("[.,]0+$", "", cell.lower()) in words])


def _gaze_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Events and mouse movements have rows of their own, which are no lost samples."""
    if "sensor" in rows:
        return rows[_is_among(rows["sensor"], ["eye tracker"])]
    validity = rows.filter(["left_valid", "right_valid"])
    if validity.shape[1]:
        return rows[(validity != "").any(axis=1)]
    return (
        rows[(rows["event"] == "") | rows.filter(["x", "left_x"]).notna().any(axis=1)]
        if "event" in rows
        else rows
    )


def _geometry(file: TextFile, rows: pd.DataFrame) -> dict[str, float]:
    geometry = {name: _median(rows[name]) for name in ("width_px", "height_px") if name in rows}
    if any(value < 100 for value in geometry.values()):
        raise TrackerError(f"{file.path} gives too small a resolution. Save it without thousands separators.")
    stated = "".join(
        [
            *rows.get("resolution", pd.Series())[:1],
            *(line for line in file.top if re.match("(?i)recording resolution:", line)),
        ]
    )
    if size := re.search(r"(\d{3,5}) ?x ?(\d{3,5})", stated):
        geometry = {"width_px": int(size[1]), "height_px": int(size[2])}
    if "width_px" in geometry and "height_px" in geometry and {"left_x_mm", "left_x"} <= set(rows.columns):
        mm_per_px = _median(rows["left_x_mm"] / rows["left_x"])
        geometry |= {
            "width_mm": mm_per_px * geometry["width_px"],
            "height_mm": mm_per_px * geometry["height_px"],
        }
    geometry["distance_mm"] = _median(rows.filter(["left_distance", "right_distance"]))
    return geometry


def _around_media(rows: pd.DataFrame) -> dict[str, float]:
    """Studio centres most media, so their margins suggest the screen."""
    if not {"media_width", "media_height", "media_x", "media_y"} <= set(rows.columns):
        return {}
    return {
        "width_px": _median(rows["media_width"] + 2 * rows["media_x"]),
        "height_px": _median(rows["media_height"] + 2 * rows["media_y"]),
    }


def _median(values: pd.Series | pd.DataFrame) -> float:
    """Of the positive values, as Tobii writes 0 or -1 for what it does not know."""
    numbers = values.to_numpy(dtype=float)
    known = numbers[(numbers > 0) & np.isfinite(numbers)]
    return float(np.median(known)) if len(known) else np.nan


def _for_each_eye(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    return {
        f"{eye}_{name}": [heading.format(eye=eye, E=eye[0]) for heading in headings]
        for eye in EYES
        for name, headings in columns.items()
    }


def _on_screen(*headings: str) -> list[str]:
    """Pro Lab's and Studio's ways to say pixels of the screen, as opposed to pixels of the media."""
    return [heading + unit for unit in (" [DACS px]", " (DACS px)", " (ADCSpx)", "") for heading in headings]


_GAZE = (("t_ms", "x", "y"), ("t_ms", "left_x", "left_y"), ("t_ms", "right_x", "right_y"))

TOBII = TableFormat(
    "Tobii Pro Lab or Studio",
    numbers={
        "t_ms": ["Recording timestamp [μs]", "Recording timestamp [ms]", "Recording timestamp", "Timestamp"],
        "x": _on_screen("Gaze point X"),
        "y": _on_screen("Gaze point Y"),
        "width_px": ["Recording resolution width [px]", "Recording resolution width"],
        "height_px": ["Recording resolution height [px]", "Recording resolution height"],
        "left_x_mm": ["Gaze point left X [DACS mm]", "Gaze point left X (DACSmm)", "GazePointLeftX (ADCSmm)"],
        "media_width": [],
        "media_height": [],
        "media_x": ["MediaPosX"],
        "media_y": ["MediaPosY"],
        **_for_each_eye(
            {
                "x": _on_screen("Gaze point {eye} X", "GazePointX{eye}"),
                "y": _on_screen("Gaze point {eye} Y", "GazePointY{eye}"),
                "pupil": ["Pupil diameter {eye} [mm]", "Pupil diameter {eye}", "Pupil{eye}"],
                "distance": [
                    "Eye position {eye} Z [DACS mm]",
                    "Eye position {eye} Z (DACSmm)",
                    "Distance{eye}",
                ],
            }
        ),
    },
    text={
        "participant": ["Participant name"],
        "recording": ["Recording name"],
        "resolution": ["Recording resolution"],
        "sensor": [],
        "event": ["StudioEvent"],
        **_for_each_eye({"valid": ["Validity {eye}"]}),
    },
    needs=_GAZE,
    convert=_convert,
)

ANALYTICS_SDK = TableFormat(
    "Tobii Analytics SDK",
    numbers={
        "t_ms": ["RelTimestamp"],
        **_for_each_eye(
            {
                "x": ["{E}GazePos2dx"],
                "y": ["{E}GazePos2dy"],
                "pupil": ["{E}PupilDm"],
                "distance": ["{E}EyePos3dz"],
            }
        ),
    },
    text=_for_each_eye({"valid": ["{E}Validity"]}),
    needs=_GAZE[1:],
    convert=lambda file, rows, name: _convert(file, rows, name, in_pixels=False),
)
