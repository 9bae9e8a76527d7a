"""Recognises a gaze file by its content, and reads it or says why not."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tracker.errors import TrackerError
from tracker.files.eyelink import is_eyelink, read_eyelink
from tracker.files.gazepoint import GAZEPOINT
from tracker.files.recordings import GazeFile, Track, finish_track
from tracker.files.tables import OWN_EXPORT, PLAIN
from tracker.files.tobii import ANALYTICS_SDK, TOBII
from tracker.screen import Screen
from tracker.textfiles import TextFile

TABLE_FORMATS = (OWN_EXPORT, PLAIN, TOBII, GAZEPOINT, ANALYTICS_SDK)
AS_CSV = "a CSV with the header t_ms,x_px,y_px"

BINARY_REFUSALS = {
    (b"SR_RESEARCH",): "is an EyeLink EDF file. Convert it to ASC with SR Research's edf2asc.",
    (b"\x1f\x8b",): "is compressed. Unpack it first.",
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a spreadsheet or an archive. Save the gaze as CSV or TSV.",
    (b"SQLite format 3",): "is a database. For a Lelantus recording, `lelantus export` gives its fixations.",
}
SCENE_CAMERA = r"norm_pos_x|gaze x \[px\]|gaze (point )?3d (position )?(combined )?x"
TEXT_REFUSALS = {
    "<(REC|ACK|SET) ": "is a log of Open Gaze API messages. Export all_gaze.csv from Gazepoint Analysis.",
    r"gaze ?point ?x ?[\[(]MCS": "has gaze only on the media. Export it in screen pixels (DACS).",
    r"\bFPOGX\b.{0,200}\bFPOGV\b(?!=)": "lacks Gazepoint's raw gaze. Export TIME, BPOGX, BPOGY and BPOGV.",
    r"fixation ?(index|point)|header for fixations|^onset_ms": (
        "lists fixations or events, not gaze samples. Export the raw gaze with its timestamps."
    ),
    r"\b[LR] POR X": f"is an SMI export, which Lelantus does not read. Save its samples as {AS_CSV}.",
}


def read_gaze_file(path: Path, screen: Screen | None = None, recording: str | None = None) -> GazeFile:
    """The file's only recording, or the one named. `screen` gives the measures that the file lacks."""
    recordings = read_recordings(path, screen)
    chosen = [each for each in recordings if recording in (None, each.recording)]
    if len(chosen) != 1:
        names = ", ".join(repr(each.recording) for each in recordings[:10]) + ", ..." * (len(recordings) > 10)
        if chosen:
            raise TrackerError(f"{path} holds {len(chosen)} recordings ({names}). Export one of them alone.")
        raise TrackerError(f"{path} has no recording {recording!r}. It has {names}.")
    return chosen[0]


def read_recordings(path: Path, screen: Screen | None = None) -> list[GazeFile]:
    """Every recording in the file, each under a name of its own."""
    try:
        format_name, tracks = _read_tracks(path, screen)
    except OSError as error:
        raise TrackerError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    recordings, seen = [], Counter[str]()
    for track in tracks:
        # A row that stands alone, such as a spreadsheet's totals, is no recording.
        for each in finish_track(path, format_name, track, screen) if len(track.samples) > 1 else ():
            seen[each.recording] += 1
            count = seen[each.recording]
            recordings.append(replace(each, recording=f"{each.recording} ({count})") if count > 1 else each)
    if not recordings:
        raise TrackerError(f"{path} holds no gaze samples. Export it again with the raw gaze.")
    return recordings


def _read_tracks(path: Path, screen: Screen | None) -> tuple[str, Iterable[Track]]:
    with path.open("rb") as binary:
        start = binary.read(16)
    if not start:
        raise TrackerError(f"{path} is empty. Export it again.")
    if start.startswith(b"XDF:"):
        from tracker.files.xdf import read_xdf

        return "XDF", read_xdf(path, screen)
    for marks, reason in BINARY_REFUSALS.items():
        if start.startswith(marks):
            raise TrackerError(f"{path} {reason}")
    file = TextFile(path)
    if is_eyelink(file):
        return "EyeLink ASC", read_eyelink(file)
    top = "".join(file.top)
    if re.search(SCENE_CAMERA, top, re.IGNORECASE):
        raise TrackerError(
            f"{path} has gaze in a head-worn scene camera's image, which moves with the head. "
            f"Map it to the screen first, and save that as {AS_CSV}."
        )
    for table_format in TABLE_FORMATS:
        if header := table_format.find_header(file):
            return table_format.name, table_format.read(file, header)
    for pattern, reason in TEXT_REFUSALS.items():
        if re.search(pattern, top, re.IGNORECASE):
            raise TrackerError(f"{path} {reason}")
    raise TrackerError(
        f"{path} has no header of a known gaze format. Give a Tobii Pro Lab or Studio export, "
        f"EyeLink ASC, Gazepoint CSV, XDF, or {AS_CSV}."
    )
