"""The tracked screen, and visual angles on it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt


class Screen(BaseModel):
    """The defaults are a 24-inch monitor at arm's length."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    width_px: PositiveInt = 1920
    height_px: PositiveInt = 1080
    width_mm: PositiveFloat = 531.0
    height_mm: PositiveFloat = 299.0
    distance_mm: PositiveFloat = 650.0

    def to_degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Screen fractions as azimuth and elevation (Fick), for an eye that faces the screen's centre."""
        x_mm = (np.asarray(x, dtype=float) - 0.5) * self.width_mm
        y_mm = (np.asarray(y, dtype=float) - 0.5) * self.height_mm
        azimuth = np.arctan2(x_mm, self.distance_mm)
        elevation = np.arctan2(y_mm, np.hypot(x_mm, self.distance_mm))
        return np.degrees(azimuth), np.degrees(elevation)

    @property
    def px_per_degree(self) -> float:
        """At the centre of the screen."""
        return float(self.distance_mm * np.tan(np.radians(1)) * self.width_px / self.width_mm)
