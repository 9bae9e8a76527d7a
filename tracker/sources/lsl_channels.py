"""From the description of an LSL stream, live or in an XDF file, to the channels that hold gaze.

Follows the XDF wiki's Gaze meta-data convention, and the source code of each known sender.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tracker.errors import TrackerError
from tracker.samples import Samples, combine_eyes
from tracker.screen import Screen
from tracker.sources.raw import samples_with_extras
from tracker.sources.settings import ChannelSettings, Preset

EYES = ("", "left_", "right_")
ROLES = [f"{eye}{part}" for eye in EYES for part in ("x", "y", "valid")] + ["left_pupil", "right_pupil"]
FRACTION_UNITS = {"", "normalized", "normalised", "norm", "fraction", "relative", "screencoords", "percent"}
PIXEL_UNITS = {"px", "pixel", "pixels"}
OFF_SCREEN_TYPES = re.compile("(pupil|direction|position|intersection)[xyz]", re.IGNORECASE)
MAP_BY_HAND = "Map its channels in [tracker.channels]."

PRESETS: dict[Preset, ChannelSettings] = {
    "tobii-pro": ChannelSettings(
        left_x=0, left_y=1, left_pupil=2, right_x=3, right_y=4, right_pupil=5, pupil_unit="mm"
    ),
    "titta": ChannelSettings(
        left_x=0, left_y=1, left_valid=5, left_pupil=7,
        right_x=18, right_y=19, right_valid=23, right_pupil=25, pupil_unit="mm",
    ),
    "gazepoint": ChannelSettings(x=0, y=1, valid=5),
    "eyelink": ChannelSettings(
        left_x=0, left_y=1, right_x=2, right_y=3, left_pupil=4, right_pupil=5,
        unit="pixels", missing=0, pupil_unit="area",
    ),
}  # fmt: skip
SENDERS: dict[tuple[str, int], Preset] = {
    ("Tobii", 6): "tobii-pro",
    ("Tobii_gaze", 37): "titta",
    ("GazepointEyeTracker", 6): "gazepoint",
    ("EyeLink", 10): "eyelink",
}
TELLING_LABELS: dict[Preset, tuple[int, str]] = {
    "tobii-pro": (3, "right_x"),
    "titta": (18, "x.position_on_display_area"),
    "gazepoint": (5, "fpogv"),
    "eyelink": (2, "righteyex"),
}
FIXED_RATE_SENDERS = ("tobii-pro", "eyelink")
"""They declare one rate, whatever the tracker runs at."""
EYELINK_MISSING = -32768
GAZEPOINT_LABELS = {
    "x": "bpogx", "y": "bpogy", "valid": "bpogv", "left_pupil": "lpd", "right_pupil": "rpd",
    "left_x": "lpogx", "left_y": "lpogy", "left_valid": "lpogv",
    "right_x": "rpogx", "right_y": "rpogy", "right_valid": "rpogv",
}  # fmt: skip


@dataclass(frozen=True)
class StreamDescription:
    name: str
    type: str
    channel_count: int
    channels: Sequence[Mapping[str, str]] = ()
    """Each channel's `label`, `eye`, `type` and `unit`, as far as the sender gives them."""
    rate_hz: float = 0.0

    def column(self, key: str) -> list[str]:
        given = [(channel.get(key) or "").strip() for channel in self.channels[: self.channel_count]]
        return given + [""] * (self.channel_count - len(given))

    @property
    def is_gaze(self) -> bool:
        return self.type.lower() == "gaze" or (self.name, self.channel_count) in SENDERS


@dataclass(frozen=True)
class ChannelMapping:
    channels: ChannelSettings
    """With positions in place of labels."""
    screen: Screen
    extra_fields: tuple[str, ...]
    """One for every channel of the stream, in order."""
    rate_hz: float | None
    preset: Preset | None

    def to_samples(self, rows: ArrayLike) -> Samples:
        """Samples with all but their times, from one row of channel values each."""
        values = np.asarray(rows, dtype=float).reshape(-1, len(self.extra_fields))
        samples = samples_with_extras(values, self.extra_fields)
        for eye in EYES:
            if getattr(self.channels, f"{eye}x") is not None:
                samples[f"{eye}x"], samples[f"{eye}y"] = self._gaze(values, eye)
        for role in ("left_pupil", "right_pupil"):
            if (channel := getattr(self.channels, role)) is not None:
                samples[role] = np.where(values[:, channel] > 0, values[:, channel], np.nan)
        if self.channels.x is None:
            combine_eyes(samples)
        return samples

    def _gaze(self, values: np.ndarray, eye: str) -> tuple[np.ndarray, np.ndarray]:
        channels = self.channels
        x, y = values[:, getattr(channels, f"{eye}x")], values[:, getattr(channels, f"{eye}y")]
        valid = np.isfinite(x) & np.isfinite(y)
        if (flag := getattr(channels, f"{eye}valid")) is not None:
            valid &= values[:, flag] > 0
        if channels.missing is not None:
            valid &= (x != channels.missing) | (y != channels.missing)
        if self.preset == "eyelink":
            valid &= x != EYELINK_MISSING
        if channels.unit == "pixels":
            x, y = x / self.screen.width_px, y / self.screen.height_px
        if channels.origin == "bottom-left":
            y = 1 - y
        return np.where(valid, x, np.nan), np.where(valid, y, np.nan)


def choose_mapping(
    stream: StreamDescription,
    screen: Screen,
    preset: Preset | None = None,
    channels: ChannelSettings | None = None,
) -> ChannelMapping:
    """By `channels`, else `preset`, else what the stream says of itself. TrackerError says why not."""
    _refuse_scene_camera(stream)
    if channels is None:
        preset = preset or _recognise(stream)
        channels = PRESETS[preset] if preset else _from_metadata(stream)
    else:
        preset = None
    positions = {
        role: _position(stream, channel) for role in ROLES if (channel := getattr(channels, role)) is not None
    }
    rate_hz = stream.rate_hz if stream.rate_hz > 0 and preset not in FIXED_RATE_SENDERS else None
    return ChannelMapping(
        channels.model_copy(update=positions), screen, _field_names(stream), rate_hz, preset
    )


def _refuse_scene_camera(stream: StreamDescription) -> None:
    name = stream.name.lower()
    channels = list(zip(*map(stream.column, ("label", "type", "coordinate_system")), strict=True))
    on_screen = [channel for channel in channels if channel[1].lower() == "screenx"]
    described = " ".join([stream.name, *(" ".join(channel) for channel in on_screen or channels)])
    pupil_labs = name.startswith(("pupil_capture", "pupil_invisible")) or name.endswith("neon gaze")
    if pupil_labs or "norm_pos_x" in stream.column("label") or "scene" in _words(described):
        raise TrackerError(
            f"The stream '{stream.name}' gives gaze in a head-worn scene camera's image, which moves with "
            "the head and is not the screen. Map it to the screen first, and send that as another stream."
        )


def _recognise(stream: StreamDescription) -> Preset | None:
    """A name is common property, so labels that say otherwise win over it."""
    preset = SENDERS.get((stream.name, stream.channel_count))
    if preset is None:
        return None
    position, expected = TELLING_LABELS[preset]
    label = stream.column("label")[position].lower()
    return preset if not label or label.startswith(expected) else None


def _from_metadata(stream: StreamDescription) -> ChannelSettings:
    labels = [label.lower() for label in stream.column("label")]
    # Gazepoint's fixation-filtered gaze is the last resort.
    raw = {"bpogx", "lpogx", "rpogx"} & set(labels)
    if raw or "fpogx" in labels:
        wanted = GAZEPOINT_LABELS | ({} if raw else {"x": "fpogx", "y": "fpogy", "valid": "fpogv"})
        return _complete(
            stream, {role: labels.index(name) for role, name in wanted.items() if name in labels}
        )
    found: dict[str, int] = {}
    for use_types in (True, False):
        for position, role in enumerate(_roles(stream, use_types)):
            if role in ROLES and position not in found.values():
                found.setdefault(role, position)
    if not found and stream.channel_count == 2 and not any(labels) and stream.is_gaze:
        found = {"x": 0, "y": 1}
    return _complete(stream, found)


def _roles(stream: StreamDescription, use_types: bool) -> list[str | None]:
    """What each channel holds, by the XDF convention's types or else by labels such as `leftEyeX`."""
    types = {"screenx": "x", "screeny": "y", "diameter": "pupil", "area": "pupil", "confidence": "valid"}
    parts = {
        "x": "x",
        "y": "y",
        "pupil": "pupil",
        "valid": "valid",
        "validity": "valid",
        "confidence": "valid",
    }
    sides = {"left": "left_", "l": "left_", "right": "right_", "r": "right_"}
    filler = {"gaze", "eye", "screen", "pos", "position", "point", "diameter", "size", "area", "mm"}
    roles: list[str | None] = []
    for label, kind, eye in zip(*map(stream.column, ("label", "type", "eye")), strict=True):
        words = set(_words(label)) - filler - FRACTION_UNITS - PIXEL_UNITS
        side = next((sides[word] for word in [eye.lower(), *sorted(words)] if word in sides), "")
        part = types.get(kind.lower()) if use_types else parts.get(" ".join(words - set(sides)))
        roles.append(None if OFF_SCREEN_TYPES.fullmatch(kind) else part and side + part)
    return roles


def _words(label: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())


def _complete(stream: StreamDescription, found: dict[str, int]) -> ChannelSettings:
    """Adds the units, and refuses what would have to be guessed."""
    pairs = [eye for eye in EYES if f"{eye}x" in found and f"{eye}y" in found]
    labels, units = stream.column("label"), stream.column("unit")
    if not pairs:
        listed = ", ".join(filter(None, labels[:12])) or f"{stream.channel_count} without labels"
        raise TrackerError(
            f"Cannot tell which channels of '{stream.name}' hold gaze ({listed}). {MAP_BY_HAND}"
        )
    gaze = [found[eye + axis] for eye in pairs for axis in "xy"]
    stated = {units[i].lower() or ("px" if PIXEL_UNITS & set(_words(labels[i])) else "") for i in gaze}
    if not (stated <= FRACTION_UNITS or stated <= PIXEL_UNITS):
        raise TrackerError(
            f"The stream '{stream.name}' gives gaze in {', '.join(sorted(stated))}, "
            f"not in screen fractions or pixels. {MAP_BY_HAND}"
        )
    chosen: dict[str, Any] = {role: at for role, at in found.items() if at in gaze or role[-1] not in "xy"}
    if "valid" in found:
        chosen = {f"{eye}valid": found["valid"] for eye in pairs} | chosen
    pupil = found.get("left_pupil", found.get("right_pupil"))
    return ChannelSettings(
        **chosen,
        unit="pixels" if stated <= PIXEL_UNITS else "fraction",
        pupil_unit=None if pupil is None else units[pupil] or None,
    )


def _position(stream: StreamDescription, channel: int | str) -> int:
    labels = [label.lower() for label in stream.column("label")]
    if isinstance(channel, int) and 0 <= channel < stream.channel_count:
        return channel
    if isinstance(channel, str) and channel and labels.count(channel.lower()) == 1:
        return labels.index(channel.lower())
    known = ", ".join(f"{position} {label}".strip() for position, label in enumerate(stream.column("label")))
    raise TrackerError(f"The stream '{stream.name}' has no single channel {channel!r}. Choose from: {known}.")


def _field_names(stream: StreamDescription) -> tuple[str, ...]:
    """Unique, and safe as column names whatever the labels are."""
    return tuple(
        "_".join([f"ch{position}", *_words(label)])[:80]
        for position, label in enumerate(stream.column("label"))
    )
