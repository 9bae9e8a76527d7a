"""The gaze streams of an XDF file, as LabRecorder saves them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf

from tracker.errors import TrackerError, abridged
from tracker.files.recordings import Track, choose_screen
from tracker.screen import Screen
from tracker.sources.lsl_channels import StreamDescription, choose_mapping
from tracker.textfiles import refuse_larger

MAX_BYTES = 4 * 1024**3


def read_xdf(path: Path, given: Screen | None) -> Iterator[Track]:
    refuse_larger(path, MAX_BYTES)
    try:
        listed = pyxdf.resolve_streams(str(path))
        wanted = [
            stream["stream_id"]
            for stream in listed
            if stream["channel_format"] != "string"
            and StreamDescription(stream["name"] or "", stream["type"] or "", stream["channel_count"]).is_gaze
        ]
        # Evening out timestamps would trust the declared rate, which several senders get wrong.
        streams = pyxdf.load_xdf(str(path), wanted, dejitter_timestamps=False)[0] if wanted else []
    except Exception as error:  # pyxdf has no error of its own for a damaged file.
        raise TrackerError(
            f"{path} is a damaged XDF file ({abridged(error, 120)}). Copy it again from its source."
        ) from error
    if not streams:
        found = ", ".join(f"{stream['name']} ({stream['type']})" for stream in listed) or "none"
        raise TrackerError(f"{path} has no stream of type Gaze. Its streams: {abridged(found, 400)}.")
    screen, _ = choose_screen({}, {}, given)
    refusals = []
    for stream in streams:
        description = _describe(stream["info"])
        try:
            samples = choose_mapping(description, screen).to_samples(stream["time_series"])
        except TrackerError as refusal:
            refusals.append(refusal)
            continue
        samples["t_ms"] = 1000 * stream["time_stamps"]
        yield Track(description.name, samples[np.isfinite(samples["t_ms"])], in_pixels=False)
    if len(refusals) == len(streams):
        raise TrackerError(f"{path}: {refusals[0]}")


def _describe(info: dict[str, Any]) -> StreamDescription:
    channels = _first(_first(info, "desc"), "channels") or {}
    return StreamDescription(
        _first(info, "name") or "",
        _first(info, "type") or "",
        int(_first(info, "channel_count")),
        [
            {key: text for key in channel or () if isinstance(text := _first(channel, key), str)}
            for channel in channels.get("channel", [])
        ],
    )


def _first(element: Any, name: str) -> Any:
    """pyxdf gives each XML element as a dictionary of lists, and an empty one as None."""
    return element[name][0] if isinstance(element, dict) and element.get(name) else None
