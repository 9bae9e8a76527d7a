"""What a researcher may choose about fixation detection."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class DetectorSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Literal["adaptive", "ivt", "idt"] = Field(
        default="adaptive",
        title="Method",
        description="Adaptive follows the tracker's rate and noise. I-VT and I-DT use fixed thresholds.",
    )
    min_duration_ms: float = Field(
        default=40,
        ge=0,
        le=1000,
        title="Shortest fixation (ms)",
        description="Shorter fixations are dropped.",
    )
    max_gap_ms: float = Field(
        default=75,
        ge=35,
        le=100,
        title="Longest gap (ms)",
        description="A fixation goes on through lost samples for this long. A longer loss ends it.",
    )
    blink_padding_ms: float = Field(
        default=10,
        ge=0,
        le=30,
        title="Blink padding (ms)",
        description="Left out before and after a longer loss, where the eyelid distorts gaze.",
    )
    velocity_deg_s: float = Field(
        default=30, gt=0, title="I-VT threshold (°/s)", description="For I-VT: faster gaze is no fixation."
    )
    dispersion_deg: float = Field(
        default=1,
        gt=0,
        title="I-DT threshold (°)",
        description="For I-DT: the most that a fixation's width and height may add up to.",
    )
