"""Which tracker to use: the `[tracker]` table of study.toml."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

TrackerName = Literal["mouse", "replay", "lsl", "tobii", "gazepoint"]
Preset = Literal["tobii-pro", "titta", "gazepoint", "eyelink"]
Channel = int | str


class ChannelSettings(BaseModel):
    """Which channels of an LSL stream hold what. Each is a label, or a position counted from 0."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    x: Channel | None = Field(default=None, description="Horizontal gaze of both eyes combined")
    y: Channel | None = Field(default=None, description="Vertical gaze of both eyes combined")
    valid: Channel | None = Field(default=None, description="Zero where x and y are invalid")
    left_x: Channel | None = None
    left_y: Channel | None = None
    left_valid: Channel | None = None
    left_pupil: Channel | None = None
    right_x: Channel | None = None
    right_y: Channel | None = None
    right_valid: Channel | None = None
    right_pupil: Channel | None = None
    unit: Literal["fraction", "pixels"] = Field(default="fraction", description="Unit of the gaze channels")
    origin: Literal["top-left", "bottom-left"] = Field(
        default="top-left", description="The corner that is 0, 0"
    )
    missing: float | None = Field(
        default=None, description="The value that x and y both take when gaze is invalid"
    )
    pupil_unit: str | None = Field(default=None, description="Unit of the pupil channels, for the record")

    @model_validator(mode="after")
    def _has_gaze(self) -> "ChannelSettings":
        pairs = [(self.x, self.y), (self.left_x, self.left_y), (self.right_x, self.right_y)]
        if any((x is None) != (y is None) for x, y in pairs) or all(x is None for x, _ in pairs):
            raise ValueError("name both x and y, for the eyes combined or for at least one eye")
        return self


class TrackerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: TrackerName = Field(default="mouse", description="The tracker. No other is ever used in its place")
    address: str | None = Field(
        default=None,
        description="Tobii: an address such as tet-tcp://169.254.5.1, or a serial number; by default the "
        "only tracker found. Gazepoint: host or host:port; by default this machine",
    )
    rate_hz: PositiveFloat | None = Field(
        default=None,
        description="Tobii: the sampling rate to set. Others: the true rate, where they misreport it",
    )
    stream: str | None = Field(
        default=None, description="LSL: the stream's name or source id; by default the only Gaze stream"
    )
    host: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z0-9._-]+$",
        description="LSL: the name or IPv4 address of the machine that sends gaze; by default this one",
    )
    preset: Preset | None = Field(
        default=None, description="LSL: the sender, where it is not recognised by itself"
    )
    channels: ChannelSettings | None = Field(default=None, description="LSL: a manual channel mapping")
    file: str | None = Field(default=None, description="Replay: the recording or vendor export to play")
    publish_markers: bool = Field(
        default=False, description="Publish events as an LSL marker stream, for EEG"
    )


@dataclass(frozen=True)
class Found:
    """A tracker or stream that a picker can offer."""

    label: str
    settings: TrackerSettings
    problem: str | None = None
    """Why it cannot be used, if so."""
