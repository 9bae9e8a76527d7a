"""A keyframe's focus, light, thirds and graphics. docs/methods/motion.md gives the methods."""

import cv2
import numpy as np

from analysis.motion import ramp
from lelantus.collection.pictures import inside_bars
from lelantus.collection.qualities import to_row

CELLS = 24
COLOUR_PX = 96
SOFT, SHARP = 0.28, 0.5
"""The share of an edge's slope that a slight blur takes away."""
THIRDS_TOLERANCE = 0.1

_Y, _X = (np.indices((CELLS, CELLS), dtype=np.float32) + 0.5) / CELLS
_WINDOWS = {
    "left": ramp(_X, 0.5, 0.3),
    "centre": ramp(np.hypot(_X - 0.5, (_Y - 0.5) * 0.7), 0.32, 0.16),
    "right": ramp(_X, 0.5, 0.7),
    "top": ramp(_Y, 0.5, 0.3),
    "bottom": ramp(_Y, 0.5, 0.7),
}
_BORDER = np.maximum(abs(_X - 0.5), abs(_Y - 0.5)) > 0.5 - 1 / CELLS


def describe_composition(picture: np.ndarray) -> np.ndarray:
    """An RGB keyframe's row of the feature set `qualities`."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    inside = inside_bars(grey)
    small = cv2.resize(cv2.resize(picture[inside], (2 * COLOUR_PX,) * 2), (COLOUR_PX,) * 2)
    # Brightness and two opponent colours, which cost far less than Lab.
    colours = cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb).astype(np.float32)
    coarse = cv2.resize(colours, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    sharp, soft = _edges(grey[inside])
    brightness = coarse[..., 0]
    light = np.maximum(brightness - brightness.mean(), 0) ** 2
    values = _places("focus", cv2.blur(sharp, (3, 3)) ** 3, ramp(sharp.sum(), 0.5, 4))
    values |= _places("light", light, ramp(np.sqrt(light.max()), 10, 50))
    values["shallow-focus"] = float(
        ramp(soft.sum() / (soft.sum() + sharp.sum() + 20), 0.25, 0.7) * ramp(sharp.sum(), 3, 20)
    )
    values["thirds"] = _thirds(coarse, sharp)
    values["strong-graphics"] = _graphics(colours)
    return to_row("qualities", values)


def _edges(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How surely each cell holds sharp edges, and soft ones. Blurring flattens only a sharp edge."""
    side_px = CELLS * max(round(max(grey.shape) * 0.75 / CELLS), 2)
    grey = cv2.resize(grey, (side_px, side_px))
    cell = np.ones((side_px // CELLS,) * 2, np.uint8)
    middles = np.s_[len(cell) // 2 :: len(cell), len(cell) // 2 :: len(cell)]
    slope, blurred_slope = (
        cv2.dilate(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)), cell)[middles] + 0.0
        for each in (grey, cv2.GaussianBlur(grey, (5, 5), 0))
    )
    sharpness = ramp(1 - (blurred_slope + 2.0) / (slope + 2.0), SOFT, SHARP)
    return sharpness * ramp(slope, 10, 70), (1 - sharpness) * ramp(slope, 7, 14)


def _places(name: str, mass: np.ndarray, evidence: np.ndarray) -> dict[str, float]:
    """How much of the mass lies in each place: 0 for an even spread, and 1 for all."""
    shares = mass / (mass.sum() + 1e-6)
    return {
        f"{name}-{place}": float(evidence * ramp((shares * window).sum(), window.mean(), 0.9))
        for place, window in _WINDOWS.items()
    }


def _thirds(colours: np.ndarray, sharp: np.ndarray) -> float:
    """The subject is what is sharp and unlike the border. Is it one compact thing, where the thirds cross?"""
    colours = colours * np.array([1, 2, 2], np.float32)
    cells, border = colours.reshape(-1, 3), colours[_BORDER]
    distances = (cells**2).sum(axis=1)[:, None] + (border**2).sum(axis=1) - 2 * cells @ border.T
    unlike = np.sqrt(np.maximum(np.partition(distances, 5, axis=1)[:, 5], 0)).reshape(CELLS, CELLS)
    interest = cv2.GaussianBlur(unlike * (0.25 + cv2.blur(sharp, (3, 3))), (3, 3), 0) ** 2
    _, regions = cv2.connectedComponents((interest >= interest.max() / 10).view(np.uint8))
    masses = np.bincount(regions.ravel(), interest.ravel())
    subject = interest * (regions == 1 + masses[1:].argmax())
    total = subject.sum() + 1e-6
    x, y = ((subject * axis).sum() / total for axis in (_X, _Y))
    radius = np.sqrt((subject * ((_X - x) ** 2 + (_Y - y) ** 2)).sum() / total)
    offset = np.hypot(abs(x - 0.5) - 1 / 6, abs(y - 0.5) - 1 / 6)
    alone = ramp(total / (masses.sum() + 1e-6), 0.5, 0.85)
    distinct = ramp(np.sqrt(interest.max()), 4, 20) * ramp(radius, 0.28, 0.16)
    return float(np.exp(-((offset / THIRDS_TOLERANCE) ** 2) / 2) * alone * distinct)


def _graphics(colours: np.ndarray) -> float:
    """Bold colours, and strong lines: edges of high contrast that keep their direction."""
    red, blue = colours[..., 1] - 128, colours[..., 2] - 128
    # A colour must also differ from the picture's mean, or a lamp's cast would count.
    varied = 1.5 * cv2.magnitude(red - red.mean(), blue - blue.mean())
    bold = ramp(np.minimum(cv2.magnitude(red, blue), varied), 25, 65).mean()
    across, down = (cv2.Sobel(colours, cv2.CV_32F, *order, scale=0.25) for order in ((1, 0), (0, 1)))
    channels = np.array([[0.5, 6, 6]], np.float32)
    xx, yy, xy = (
        cv2.blur(cv2.transform(product, channels), (7, 7))
        for product in (across * across, down * down, across * down)
    )
    coherent = np.sqrt((xx - yy) ** 2 + 4 * xy**2)
    lines = (ramp(np.sqrt(coherent), 22, 50) * (coherent / (xx + yy + 1)) ** 2).mean()
    return float(np.sqrt(ramp(bold, 0.03, 0.45) * ramp(lines, 0.03, 0.3)))
