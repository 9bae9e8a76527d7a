"""Gaze files from other software. docs/gaze-files.md lists the formats."""

from tracker.files.reader import read_gaze_file, read_recordings
from tracker.files.recordings import GazeFile

__all__ = ["GazeFile", "read_gaze_file", "read_recordings"]
