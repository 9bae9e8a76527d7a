"""One tree that tells observed subsessions from synthetic ones, split by equation 13.

Rows 0 to n − 1 are observed, and n to 2n − 1 synthetic. A feature is held as ranks, so that a node orders
its rows by setting bits, with no sort.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from analysis.topics.homogeneity import Gaze, Pool, Table, inverse_homogeneity, pool_gaze, tabulated_distance

_MEMO_SIZE = 2**16


class Features(NamedTuple):
    ranks: np.ndarray
    """By feature and row. `values[feature, rank]` is the value, and equal values have one rank."""
    values: np.ndarray


class Criterion(NamedTuple):
    gaze: Gaze
    table: Table
    """Empty for exact homogeneity."""
    a: float
    b: float
    keys: np.ndarray
    """A random number for each subsession. Their sum names a group."""


class Scratch(NamedTuple):
    """One thread's working space."""

    pool: Pool
    tallies: np.ndarray
    occupied: np.ndarray
    members: np.ndarray
    candidates: np.ndarray
    memo_keys: np.ndarray
    memo_values: np.ndarray


ExactDistance = Callable[[int, int, float], float]
"""A C callback with the first three arguments and the result of `tabulated_distance`."""


def new_scratch(n: int, pool: Pool) -> Scratch:
    return Scratch(
        pool,
        np.zeros(n, np.int64),
        np.zeros(n // 64 + 1, np.uint64),
        np.zeros(n + 1, np.uint32),
        np.zeros((n, 5)),
        np.zeros(_MEMO_SIZE, np.uint64),
        np.zeros(_MEMO_SIZE),
    )


@njit(cache=True, nogil=True)
def grow(
    features: Features,
    draws: np.ndarray,
    n_tried: int,
    rng: np.random.Generator,
    criterion: Criterion,
    scratch: Scratch,
    exact: ExactDistance,
) -> np.ndarray:
    """The leaf of each observed subsession, in a full tree on a sample that drew row i `draws[i]` times."""
    n = len(features.ranks)
    rows, weights, order = np.empty(2 * n, np.uint32), np.empty(2 * n, np.int64), np.empty(n, np.uint32)
    observed, leaves = np.empty(n, np.uint32), np.empty(n, np.int16)
    n_drawn = 0
    for row in range(2 * n):
        # Observed draws count in the high half and synthetic ones in the low, so one sum tallies both.
        weights[row] = draws[row] << 32 if row < n else draws[row]
        rows[n_drawn] = row
        n_drawn += draws[row] > 0
    for row in range(n):
        order[row] = observed[row] = row
    nodes = [(0, n_drawn, 0, n)]
    while nodes:
        start, end, observed_start, observed_end = nodes.pop()
        feature, cut = choose_split(
            features, rows[start:end], weights, order, n_tried, rng, criterion, scratch, exact
        )
        if feature < 0:
            for row in observed[observed_start:observed_end]:
                leaves[row] = start
            continue
        ranks = features.ranks[feature]
        middle = start + _partition(rows[start:end], ranks, cut)
        observed_middle = observed_start + _partition(observed[observed_start:observed_end], ranks, cut)
        nodes.append((middle, end, observed_middle, observed_end))
        nodes.append((start, middle, observed_start, observed_middle))
    return leaves


@njit(cache=True, nogil=True)
def choose_split(
    features: Features,
    rows: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    n_tried: int,
    rng: np.random.Generator,
    criterion: Criterion,
    scratch: Scratch,
    exact: ExactDistance,
) -> tuple[int, int]:
    """The feature, or −1 for a leaf, and the highest rank that goes left. Ties go to the first drawn."""
    total = 0
    for row in rows:
        total += weights[row]
    if _impurity(total) == 0:
        return -1, 0
    n, candidates, found = len(order), scratch.candidates, 0
    for tried in range(n):
        if tried >= n_tried and found:  # As in scikit-learn, draw on while every feature was constant.
            break
        other = tried + int(rng.random() * (n - tried))
        order[tried], order[other] = order[other], order[tried]
        below, above, left = _best_threshold(features.ranks[order[tried]], rows, weights, total, scratch)
        if below >= 0:
            candidates[found, 0], candidates[found, 1] = _impurity(left), _impurity(total - left)
            candidates[found, 2], candidates[found, 3], candidates[found, 4] = order[tried], below, above
            found += 1
    if not found:
        return -1, 0
    best = _best_candidate(features, rows, candidates[:found], criterion, scratch, exact)
    feature, cut, above = int(candidates[best, 2]), int(candidates[best, 3]), int(candidates[best, 4])
    values = features.values[feature]
    midpoint = (np.float64(values[cut]) + np.float64(values[above])) / 2
    while values[cut + 1] <= midpoint:
        cut += 1
    return feature, cut


@njit(cache=True, nogil=True, error_model="numpy")
def _best_threshold(
    ranks: np.ndarray, rows: np.ndarray, weights: np.ndarray, total: int, scratch: Scratch
) -> tuple[int, int, int]:
    """The ranks on each side of the lowest plain Gini (−1 if constant), and the tally on its left."""
    tallies, occupied = scratch.tallies, scratch.occupied
    for row in rows:
        rank = np.uint64(ranks[row])
        tallies[rank] += weights[row]
        occupied[rank >> np.uint64(6)] |= np.uint64(1) << (rank & np.uint64(63))
    lowest, below, above, best_left = np.inf, -1, -1, 0
    left, previous = 0, -1
    for word in range(len(occupied)):
        bits, occupied[word] = occupied[word], 0
        while bits:
            at = 64 * word + np.int64(trailing_zeros(bits))  # type: ignore[call-arg]
            bits &= bits - np.uint64(1)
            if left:
                impurity = _impurity(left) + _impurity(total - left)
                if impurity < lowest:
                    lowest, below, above, best_left = impurity, previous, at, left
            left += tallies[np.uint64(at)]
            tallies[np.uint64(at)], previous = 0, at
    return below, above, best_left


@njit(cache=True, nogil=True)
def _best_candidate(
    features: Features,
    rows: np.ndarray,
    candidates: np.ndarray,
    criterion: Criterion,
    scratch: Scratch,
    exact: ExactDistance,
) -> int:
    """Equation 13's best. As h ≤ 1, plain Gini bounds a candidate's cost, and many need no h or only one."""
    best, lowest = -1, np.inf
    n = len(features.ranks)
    while True:
        chosen, bound = -1, np.inf
        for at in range(len(candidates)):
            if candidates[at, 0] + candidates[at, 1] < bound:
                chosen, bound = at, candidates[at, 0] + candidates[at, 1]
        if chosen < 0 or bound > lowest:
            return best
        if not criterion.gaze.n_shots:
            return chosen
        ranks, below = features.ranks[int(candidates[chosen, 2])], int(candidates[chosen, 3])
        larger = int(candidates[chosen, 1] > candidates[chosen, 0])
        for side in (larger, 1 - larger):
            if candidates[chosen, side] > 0 and bound <= lowest:
                size = 0
                for row in rows:
                    scratch.members[size] = row
                    size += (row < n) & ((ranks[row] > below) == side)
                candidates[chosen, side] *= _penalty(scratch.members[:size], criterion, scratch, exact)
                bound = candidates[chosen, 0] + candidates[chosen, 1]
        if bound < lowest or (bound == lowest and chosen < best):
            best, lowest = chosen, bound
        candidates[chosen, 0] = np.inf


@njit(cache=True, nogil=True)
def _penalty(members: np.ndarray, criterion: Criterion, scratch: Scratch, exact: ExactDistance) -> float:
    """1/h of a group of subsessions. Small groups recur, so results are remembered."""
    key = np.uint64(0)
    for member in members:
        key += criterion.keys[member]
    slot = key % np.uint64(_MEMO_SIZE)
    if scratch.memo_keys[slot] != key:
        n_shots, n_participants, search_ms = pool_gaze(members, criterion.gaze, scratch.pool)
        penalty = 1.0
        if n_shots:
            if criterion.table.decisions.size:
                distance = tabulated_distance(
                    n_shots, n_participants, search_ms, scratch.pool, criterion.table
                )
            else:
                distance = exact(n_shots, n_participants, search_ms)
            penalty = inverse_homogeneity(distance, criterion.a, criterion.b)
        scratch.memo_keys[slot], scratch.memo_values[slot] = key, penalty
    return scratch.memo_values[slot]


@njit(inline="always")
def _impurity(tally: int) -> float:
    """Gini times the number of draws, halved."""
    observed, synthetic = tally >> 32, tally & 0xFFFFFFFF
    return observed * synthetic / (observed + synthetic)


@njit(cache=True, nogil=True)
def _partition(rows: np.ndarray, ranks: np.ndarray, cut: int) -> int:
    """Move the rows that go left to the front, and return their number."""
    n_left = 0
    for at in range(len(rows)):
        row = rows[at]
        rows[at], rows[n_left] = rows[n_left], row
        n_left += ranks[row] <= cut
    return n_left


@njit(cache=True, nogil=True)
def shared_leaves(leaves: np.ndarray) -> np.ndarray:
    """For each two rows of a subsessions-by-trees matrix, the share of trees where they are in one leaf."""
    n, n_trees = leaves.shape
    shares = np.empty((n, n))
    for first in range(n):
        for second in range(first + 1):
            same = 0
            for tree in range(n_trees):
                same += leaves[first, tree] == leaves[second, tree]
            shares[first, second] = shares[second, first] = same / n_trees
    return shares
