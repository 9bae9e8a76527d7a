"""The homogeneity coefficient h of section 7.2: how far pooled gaze puts shots from the SVM's hyperplane.

Table 1's five features depend on three numbers: a shot's fixations per participant, its mean fixation
time, and the search time per participant. So the SVM's decision is tabulated over those three.
"""

from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd
from numba import njit
from scipy.interpolate import make_interp_spline

from analysis.interest.paper import pooled_features
from analysis.topics.rows import with_rows

CELL_BITS = 19
"""A float32's bits above these number its cell (16 to each doubling); those below place it in the cell."""
_SAMPLES_PER_DOUBLING = (3, 4, 3)
_SPLINE_DEGREE = 5
_MAX_EXPONENT = 600.0


class Classifier(Protocol):
    def decision_function(self, features: np.ndarray) -> np.ndarray: ...


class Gaze(NamedTuple):
    """Subsession i fixated `shots[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    shots: np.ndarray
    looks: np.ndarray
    """Dwell in µs above the lowest 24 bits and the fixation count in them, so one addition pools both."""
    participants: np.ndarray
    durations_ms: np.ndarray
    n_shots: int


class Table(NamedTuple):
    decisions: np.ndarray
    """By search time per participant, fixations per participant and mean fixation time."""
    first_cells: np.ndarray


class Pool(NamedTuple):
    """One thread's working space."""

    totals: np.ndarray
    shots: np.ndarray
    counts: np.ndarray
    dwells_ms: np.ndarray
    present: np.ndarray


def gaze_of(subsessions: pd.DataFrame, views: pd.DataFrame) -> Gaze:
    fixated = with_rows(views[(views["fixation_count"] > 0) & (views["dwell_ms"] > 0)], subsessions)
    fixated = fixated.sort_values("row", kind="stable")
    shots, names = pd.factorize(fixated["shot"])
    dwell_us = np.rint(fixated["dwell_ms"].to_numpy(float) * 1000).astype(np.int64).clip(1)
    return Gaze(
        starts=np.searchsorted(fixated["row"], np.arange(len(subsessions) + 1)).astype(np.uint32),
        shots=shots.astype(np.uint32),
        looks=dwell_us << 24 | np.ceil(fixated["fixation_count"].to_numpy(float)).astype(np.int64),
        participants=pd.factorize(subsessions["participant"], use_na_sentinel=False)[0].astype(np.uint32),
        durations_ms=subsessions["duration_ms"].fillna(0).to_numpy(float).clip(1),
        n_shots=len(names),
    )


def new_pool(gaze: Gaze) -> Pool:
    size = gaze.n_shots + 1
    return Pool(
        np.zeros(size, np.int64),
        np.zeros(size, np.uint32),
        np.zeros(size, np.float32),
        np.zeros(size, np.float32),
        np.zeros(len(gaze.participants), np.bool_),
    )


def tabulate(svm: Classifier, gaze: Gaze) -> Table:
    """Over all that any group of these subsessions can give: sampled coarsely, and refined by splines."""
    counts = gaze.looks & 0xFFFFFF
    means_ms = (gaze.looks >> 24) / 1000 / counts
    viewers = np.repeat(gaze.participants, np.diff(gaze.starts))
    ranges = (
        (gaze.durations_ms.min(), np.bincount(gaze.participants, gaze.durations_ms).max()),
        (1 / (gaze.participants.max() + 1), pd.Series(counts).groupby([viewers, gaze.shots]).sum().max()),
        (means_ms.min(), means_ms.max()),
    )
    cells, samples, splines = [], [], []
    for bounds, density in zip(ranges, _SAMPLES_PER_DOUBLING, strict=True):
        first, last = np.array(bounds, np.float32).view(np.int32) >> CELL_BITS
        cells.append(first - 1)  # With a spare cell at each end, rounding never leaves the table.
        edges = np.log2((np.arange(first - 1, last + 3, dtype=np.int32) << CELL_BITS).view(np.float32))
        knots = np.linspace(edges[0], edges[-1], int(density * (edges[-1] - edges[0])) + _SPLINE_DEGREE + 1)
        samples.append(2.0 ** knots.astype(float))
        splines.append(make_interp_spline(knots, np.eye(len(knots)), _SPLINE_DEGREE)(edges))
    search_ms, count, mean_ms = np.meshgrid(*samples, indexing="ij")
    coarse = svm.decision_function(pooled_features(count, count * mean_ms, 1, search_ms))
    fine = np.einsum("ai,bj,ck,ijk->abc", *splines, coarse.reshape(count.shape), optimize=True)
    return Table(np.ascontiguousarray(fine, np.float32), np.array(cells, np.int32))


@njit(cache=True, nogil=True)
def pool_gaze(members: np.ndarray, gaze: Gaze, pool: Pool) -> tuple[Any, int, float]:
    """Put each fixated shot's totals in the pool. Returns their number, L, and the search time."""
    totals, shots = pool.totals, pool.shots
    n_shots, n_participants, search_ms = np.uint64(0), 0, 0.0
    for member in members:
        n_participants += not pool.present[gaze.participants[member]]
        pool.present[gaze.participants[member]] = True
        search_ms += gaze.durations_ms[member]
        for view in range(np.uint64(gaze.starts[member]), np.uint64(gaze.starts[member + 1])):
            shot = gaze.shots[view]
            total = totals[shot]
            shots[n_shots] = shot
            n_shots += np.uint64(total == 0)
            totals[shot] = total + gaze.looks[view]
    for member in members:
        pool.present[gaze.participants[member]] = False
    for at in range(n_shots):
        total = totals[shots[at]]
        totals[shots[at]] = 0
        pool.counts[at] = total & 0xFFFFFF
        pool.dwells_ms[at] = (total >> 24) * 0.001
    return np.int64(n_shots), n_participants, search_ms


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def tabulated_distance(
    n_shots: int, n_participants: int, search_ms: float, pool: Pool, table: Table
) -> float:
    """The mean |d| of the pooled shots, by trilinear interpolation."""
    n_means = table.decisions.shape[2]
    time_cell, time_part = _locate(search_ms / n_participants)
    time_cell -= table.first_cells[0]
    early, late = table.decisions[time_cell].ravel(), table.decisions[time_cell + 1].ravel()
    origin = table.first_cells[1] * n_means + table.first_cells[2]
    each, total = np.float32(1 / n_participants), np.float32(0)
    for at in range(n_shots):
        count_cell, count_part = _locate(pool.counts[at] * each)
        mean_cell, mean_part = _locate(pool.dwells_ms[at] / pool.counts[at])
        corner = count_cell * n_means + mean_cell - origin
        before = _bilinear(early, corner, n_means, count_part, mean_part)
        after = _bilinear(late, corner, n_means, count_part, mean_part)
        total += abs(before + time_part * (after - before))
    return float(total / n_shots)


@njit(cache=True, nogil=True)
def inverse_homogeneity(mean_distance: float, a: float, b: float) -> float:
    """1/h for h = sigmoid(a·mean|d| − b). It stays finite where h would underflow."""
    return 1 + np.exp(min(b - a * mean_distance, _MAX_EXPONENT))


@njit(inline="always")
def _locate(value: float) -> tuple[Any, np.float32]:
    bits = np.float32(value).view(np.int32)
    return bits >> CELL_BITS, np.float32(bits & (2**CELL_BITS - 1)) * np.float32(2.0**-CELL_BITS)


@njit(inline="always")
def _bilinear(plane: np.ndarray, corner: int, width: int, down: np.float32, across: np.float32) -> float:
    top_left, top_right = plane[np.uint64(corner)], plane[np.uint64(corner + 1)]
    bottom_left, bottom_right = plane[np.uint64(corner + width)], plane[np.uint64(corner + width + 1)]
    top = top_left + across * (top_right - top_left)
    return top + down * (bottom_left + across * (bottom_right - bottom_left) - top)
