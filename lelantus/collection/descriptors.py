"""Five MPEG-7 visual descriptors (ISO/IEC 15938-3; Manjunath and others, 2001), as rows of bytes.

docs/methods/search.md says where they depart from the standard.
"""

from functools import cache
from typing import Any

import cv2
import numpy as np

COLOUR_SIDE_PX = 128
TEXTURE_SIDE_PX = 64


def describe(picture: np.ndarray) -> dict[str, np.ndarray]:
    """Of an RGB keyframe."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(cv2.resize(picture, (2 * COLOUR_SIDE_PX,) * 2), (COLOUR_SIDE_PX,) * 2)
    return {
        "colour_layout": colour_layout(small),
        "scalable_colour": scalable_colour(small),
        "colour_structure": colour_structure(small),
        "edge_histogram": edge_histogram(grey),
        "homogeneous_texture": homogeneous_texture(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)),
    }


def _bytes(values: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(values + 0.5, 0), 255).astype(np.uint8)


LAYOUT_COEFFICIENTS = (15, 6, 6)
_ZIGZAG = sorted(range(64), key=lambda i: (i // 8 + i % 8, i // 8 if (i // 8 + i % 8) % 2 else i % 8))
_LAYOUT_ORDER = np.array([64 * c + i for c, count in enumerate(LAYOUT_COEFFICIENTS) for i in _ZIGZAG[:count]])
_TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]])
_TO_YCBCR *= np.array([[219], [224], [224]]) / 256
_DCT = np.cos(np.pi * np.outer(np.arange(8), np.arange(8) + 0.5) / 8) / 2
_DCT[0] /= np.sqrt(2)


def colour_layout(picture: np.ndarray) -> np.ndarray:
    """The first DCT coefficients of an 8 by 8 icon, for Y, Cb and Cr: 6 bits for DC, 5 for AC."""
    icon = cv2.resize(picture, (8, 8), interpolation=cv2.INTER_AREA) @ _TO_YCBCR.T + (16, 128, 128)
    values = (_DCT @ icon.transpose(2, 0, 1) @ _DCT.T).ravel()[_LAYOUT_ORDER]
    luma, chroma, _ = LAYOUT_COEFFICIENTS
    chroma_dc = [luma, luma + chroma]
    values[1:luma] /= 2
    codes = (128 + np.sign(values) * np.interp(np.abs(values), (0, 64, 128, 256), (0, 64, 96, 127))) / 8
    codes[0] = np.interp(values[0] / 8, (0, 64, 96, 160, 192, 256), (0, 16, 32, 96, 112, 128)) / 2
    knots = (64, 96, 112, 144, 160, 192), (0, 8, 16, 48, 56, 63)
    codes[chroma_dc] = np.interp(values[chroma_dc] / 8, *knots)
    return codes.astype(np.uint8)


def _haar_matrix() -> np.ndarray:
    """The standard's cascade of sums and differences, as the 64 coarsest coefficients of each bin."""
    bins = np.eye(256).reshape(4, 4, 16, 256)  # value, saturation, hue
    levels: list[tuple[Any, Any]] = [
        (np.s_[:, :, ::2], np.s_[:, :, 1::2]),
        (np.s_[:, ::2, ::2], np.s_[:, 1::2, ::2]),
        (np.s_[::2, ::2, ::2], np.s_[1::2, ::2, ::2]),
        (np.s_[::2, ::2, ::4], np.s_[::2, ::2, 2::4]),
        (np.s_[::2, 0, ::4], np.s_[::2, 2, ::4]),
        (np.s_[0, 0, ::4], np.s_[2, 0, ::4]),
        (np.s_[0, 0, ::8], np.s_[0, 0, 4::8]),
        (np.s_[0, 0, 0], np.s_[0, 0, 8]),
    ]
    for low, high in levels:
        bins[low], bins[high] = bins[low] + bins[high], bins[high] - bins[low]
    parts = bins[::2, ::2, ::4], bins[::2, ::2, 2::4], bins[1::2, ::2, ::2]
    return np.concatenate([part.reshape(-1, 256) for part in parts])


_HAAR = _haar_matrix()


def hsv_shares(picture: np.ndarray) -> np.ndarray:
    """The share of pixels in each of 4 values by 4 saturations by 16 hues."""
    hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)
    return cv2.calcHist([hsv], [2, 1, 0], None, [4, 4, 16], [0, 256] * 3).ravel() / hsv[..., 0].size


def four_bits(shares: np.ndarray) -> np.ndarray:
    """The standard's curve, which is finer for small shares."""
    return np.floor(15 * np.minimum(shares / 0.4, 1) ** 0.4 + 0.5)


def scalable_colour(picture: np.ndarray) -> np.ndarray:
    """64 Haar coefficients of the HSV histogram. To fit bytes the first four are halved; 128 stands for 0."""
    coefficients = _HAAR @ four_bits(hsv_shares(picture))
    coefficients[:4] /= 2
    coefficients[1:] += 128
    return _bytes(coefficients)


@cache
def _hmmd_cells() -> np.ndarray:
    """The standard's 64 cells of HMMD space, for colours of 5 bits a channel in OpenCV's 555 packing."""
    colours = (np.indices((32, 32, 32), dtype=np.uint8).reshape(3, -1).T[None] * 8 + 4)[..., ::-1].copy()
    hue = cv2.cvtColor(colours, cv2.COLOR_RGB2HSV_FULL)[0, :, 0].astype(int)
    high, low = colours[0].max(axis=1).astype(int), colours[0].min(axis=1).astype(int)
    subspace = np.digitize(high - low, (6, 20, 60, 110))
    hues, sums = np.array([1, 4, 4, 8, 8]), np.array([8, 4, 4, 2, 1])
    first = np.cumsum(hues * sums) - hues * sums
    hue_cell, sum_cell = hue * hues[subspace] // 256, (high + low) * sums[subspace] // 512
    return np.uint64(1) << (first[subspace] + hue_cell * sums[subspace] + sum_cell).astype(np.uint64)


def colour_structure(picture: np.ndarray) -> np.ndarray:
    """For each HMMD cell, the share of 8 by 8 windows in which it occurs."""
    present = _hmmd_cells().take(cv2.cvtColor(picture, cv2.COLOR_BGR2BGR555).view(np.uint16)[..., 0])
    # One bit a cell, so a window's colours are the OR of its pixels. Windows lie 4 pixels apart.
    for _ in range(2):
        present = present[::2] | present[1::2]
        present = present[:, ::2] | present[:, 1::2]
    present = present[1:] | present[:-1]
    present = present[:, 1:] | present[:, :-1]
    bits = np.unpackbits(present.reshape(-1, 1).view(np.uint8), axis=1, bitorder="little")
    return _bytes(255 * np.sqrt(bits.sum(axis=0, dtype=np.uint16) / len(bits)))


EDGE_BLOCKS = 1200
EDGE_THRESHOLD = 11
_ROOT_2 = np.sqrt(2)
_EDGE_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT_2, 0, 0, -_ROOT_2], [0, _ROOT_2, -_ROOT_2, 0], [2, -2, -2, 2]]
)
_EDGE_LEVELS = np.array(
    [
        [0.010867, 0.057915, 0.099526, 0.144849, 0.195573, 0.260504, 0.358031, 0.530128],
        [0.012266, 0.069934, 0.125879, 0.182307, 0.243396, 0.314563, 0.411728, 0.564319],
        [0.004193, 0.025852, 0.046860, 0.068519, 0.093286, 0.123490, 0.161505, 0.228960],
        [0.004174, 0.025924, 0.046232, 0.067163, 0.089655, 0.115391, 0.151904, 0.217745],
        [0.006778, 0.051667, 0.108650, 0.166257, 0.224226, 0.285691, 0.356375, 0.450972],
    ]
)
_EDGE_STEPS = (_EDGE_LEVELS[:, 1:] + _EDGE_LEVELS[:, :-1]) / 2


def edge_histogram(grey: np.ndarray) -> np.ndarray:
    """For 4 by 4 regions, the 3-bit shares of vertical, horizontal, 45°, 135° and undirected edges."""
    aspect = min(max(grey.shape[1] / grey.shape[0], 1 / 16), 16)
    across, down = round((EDGE_BLOCKS * aspect) ** 0.5), round((EDGE_BLOCKS / aspect) ** 0.5)
    samples = cv2.resize(grey, (8 * across, 8 * down)).astype(np.float32)
    cells = cv2.resize(samples, (2 * across, 2 * down), interpolation=cv2.INTER_AREA)
    strengths = np.abs(_EDGE_FILTERS @ cells.reshape(down, 2, across, 2).transpose(1, 3, 0, 2).reshape(4, -1))
    regions = (np.arange(down)[:, None] * 4 // down * 4 + np.arange(across) * 4 // across).ravel()
    edges = (5 * regions + strengths.argmax(axis=0))[strengths.max(axis=0) >= EDGE_THRESHOLD]
    shares = np.bincount(edges, minlength=80).reshape(16, 5) / np.bincount(regions)[:, None]
    return (shares[..., None] > _EDGE_STEPS).sum(axis=2, dtype=np.uint8).ravel()


@cache
def _gabor_bank() -> np.ndarray:
    """Squared gains of 5 octaves by 6 directions, which meet at half their height."""
    down, across = np.meshgrid(*[np.fft.fftfreq(TEXTURE_SIDE_PX) * 2] * 2, indexing="ij")
    radius, angle = np.hypot(across, down).ravel(), np.degrees(np.arctan2(down, across)).ravel()
    half_width = 2 * np.sqrt(2 * np.log(2))
    octaves = 2.0 ** -np.arange(5)[:, None]
    radial = np.exp(-(((radius - 0.75 * octaves) / (0.5 * octaves / half_width)) ** 2))
    turns = (angle - 30 * np.arange(6)[:, None] + 90) % 180 - 90
    gains = (radial[:, None] * np.exp(-((turns / (30 / half_width)) ** 2))).reshape(30, -1)
    return np.where(gains > 1e-6, gains, 0).astype(np.float32)


@cache
def _gabor_squared() -> np.ndarray:
    return _gabor_bank() ** 2


def homogeneous_texture(grey: np.ndarray) -> np.ndarray:
    """Mean and deviation of brightness, then the log energy and its deviation in 30 Gabor channels."""
    grey = cv2.resize(grey, (TEXTURE_SIDE_PX, TEXTURE_SIDE_PX), interpolation=cv2.INTER_AREA)
    mean, deviation = (value.item() for value in cv2.meanStdDev(grey))
    spectrum = cv2.dft(grey.astype(np.float32) - mean, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE) ** 2
    power = (spectrum[..., 0] + spectrum[..., 1]).ravel()
    energy = _gabor_bank() @ power
    spread = np.sqrt(np.maximum(_gabor_squared() @ power**2 - energy**2 / len(power), 0))
    return _bytes(np.concatenate([[mean / 2, deviation], 32 * np.log1p(energy), 32 * np.log1p(spread)]))
