"""Flat vector drawing on a stage of 160 by 90 units, with y pointing down."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike

WIDTH, HEIGHT = 160, 90
PIXELS_PER_UNIT = 8
WHITE, INK = "#ffffff", "#232638"

Points = str | ArrayLike
"""Rows of numbers, or the same as text: "0,0 4,2"."""

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_FALLOFF = np.exp(-np.square(np.linspace(-2.3, 2.3, 64)))


def mix(first: str, second: str, share: float) -> str:
    """The colour `share` of the way from `first` to `second`."""
    pairs = zip(_rgb(first), _rgb(second), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def shade(colour: str, share: float = 0.2) -> str:
    return mix(colour, "#1d1636", share)


def ring(count: int, radius: float, turn: float = 0) -> list[tuple[float, float]]:
    """Evenly spaced points on a circle about the origin; `turn` is in radians."""
    angles = [turn + 2 * math.pi * step / count for step in range(count)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def rows(points: Points) -> np.ndarray:
    return np.array([row.split(",") for row in points.split()] if isinstance(points, str) else points, float)


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


@dataclass(frozen=True)
class Canvas:
    """Draws with hard edges at twice the final size; `picture` smooths them by halving it."""

    pixels: np.ndarray = field(
        default_factory=lambda: np.zeros((HEIGHT * PIXELS_PER_UNIT, WIDTH * PIXELS_PER_UNIT, 3), np.uint8)
    )
    axes: np.ndarray = field(default_factory=lambda: np.eye(2) * PIXELS_PER_UNIT)
    origin: np.ndarray = field(default_factory=lambda: np.zeros(2))
    opacity: float = 1

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1, degrees: float = 0) -> Canvas:
        """The same picture, with its origin moved. `facing=-1` mirrors it and `degrees` turn it clockwise."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        axes = np.array([[cos * facing, sin], [-sin * facing, cos]]) * scale
        return replace(self, axes=axes @ self.axes, origin=self._place([x, y]))

    def faint(self, opacity: float) -> Canvas:
        return replace(self, opacity=opacity)

    def picture(self) -> np.ndarray:
        return cv2.resize(self.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)

    def polygon(self, colour: str, points: Points) -> None:
        corners = np.rint(self._place(points)).astype(np.int32)
        if self.opacity == 1:
            cv2.fillPoly(self.pixels, [corners], _rgb(colour))
            return
        low, high = corners.min(axis=0).clip(0), (corners.max(axis=0) + 1).clip(0)
        region = self.pixels[low[1] : high[1], low[0] : high[0]]
        if region.size:
            painted = cv2.fillPoly(region.copy(), [corners - low], _rgb(colour))
            cv2.addWeighted(painted, self.opacity, region, 1 - self.opacity, 0, dst=region)

    def blob(self, colour: str, points: Points) -> None:
        """A polygon rounded by Chaikin's corner cutting. A repeated point stays sharp."""
        outline = rows(points)
        for _ in range(3):
            step = np.roll(outline, -1, axis=0) - outline
            outline = np.hstack([outline + step / 4, outline + step * 3 / 4]).reshape(-1, 2)
        self.polygon(colour, outline)

    def oval(self, colour: str, x: float, y: float, radius: float, radius_y: float | None = None) -> None:
        self.polygon(colour, _CIRCLE * (radius, radius_y or radius) + (x, y))

    def box(self, colour: str, x: float, y: float, width: float, height: float, radius: float = 0) -> None:
        left, top, right, bottom = x + radius, y + radius, x + width - radius, y + height - radius
        corners = np.array([(right, bottom), (left, bottom), (left, top), (right, top)])
        self.polygon(colour, corners.repeat(12, axis=0) + _CIRCLE * radius if radius else corners)

    def line(self, colour: str, points: Points, width: float) -> None:
        """Always opaque, with round ends."""
        thickness = max(1, round(width * math.hypot(*self.axes[0])))
        cv2.polylines(
            self.pixels, [np.rint(self._place(points)).astype(np.int32)], False, _rgb(colour), thickness
        )

    def limb(self, colour: str, joints: Points) -> None:
        """A stroke of varying width through joints of x, y and radius."""
        circles = [_CIRCLE * radius + (x, y) for x, y, radius in rows(joints)]
        for pair in pairwise(circles):
            self.polygon(colour, cv2.convexHull(np.vstack(pair).astype(np.float32))[:, 0])

    def gradient(self, upper: str, lower: str, top: float = 0, bottom: float = HEIGHT) -> None:
        """Fill the stage's whole width between two heights."""
        band = self.pixels[round(top * PIXELS_PER_UNIT) : round(bottom * PIXELS_PER_UNIT)]
        column = np.linspace(_rgb(upper), _rgb(lower), len(band)).round().astype(np.uint8)
        band[:] = cv2.repeat(column[:, None], 1, band.shape[1])

    def glow(self, colour: str, x: float, y: float, radius: float) -> None:
        """Add soft light."""
        size = round(2 * radius * math.hypot(*self.axes[0]))
        light = (np.outer(_FALLOFF, _FALLOFF)[..., None] * _rgb(colour) * 0.65).astype(np.uint8)
        left, top = (self._place([x, y]) - size / 2).astype(int)
        region = self.pixels[max(top, 0) : max(top + size, 0), max(left, 0) : max(left + size, 0)]
        if region.size:
            visible = cv2.resize(light, (size, size))[max(-top, 0) :, max(-left, 0) :]
            # Screen blending, as plain addition would clip bright skies to cyan.
            added = cv2.multiply(~region, visible[: region.shape[0], : region.shape[1]], scale=1 / 255)
            cv2.add(region, added, dst=region)

    def _place(self, points: Points) -> np.ndarray:
        return rows(points) @ self.axes + self.origin
