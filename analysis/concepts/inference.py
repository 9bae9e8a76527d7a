"""Inference in P(y) ∝ exp(fields·y + Σ over i < j of couplings[i, j] y_i y_j), for binary y.

Given a shot's observations, each of the five multi-concept models has this form. `fields` has a row for each
shot, and `couplings` is symmetric with a zero diagonal.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state


class Posterior(NamedTuple):
    log_odds: np.ndarray
    """[shot, concept]"""
    log_partition: np.ndarray
    """[shot]"""
    pairs: np.ndarray
    """[concept, concept]: the expected y_i y_j, summed over the shots."""


def all_states(count: int) -> np.ndarray:
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(float)


def pair_energies(states: np.ndarray, couplings: np.ndarray) -> np.ndarray:
    return ((states @ couplings) * states).sum(axis=1) / 2


def exact(fields: np.ndarray, couplings: np.ndarray) -> Posterior:
    """Sums over every state, as a product of matrices over the states of each half of the concepts.

    With 11 concepts, a shot then needs 96 exponentials and not 2,048.
    """
    half = len(couplings) // 2
    left, right = all_states(half), all_states(len(couplings) - half)
    left_energies = fields[:, :half] @ left.T + pair_energies(left, couplings[:half, :half])
    right_energies = fields[:, half:] @ right.T + pair_energies(right, couplings[half:, half:])
    left_top, right_top = left_energies.max(axis=1, keepdims=True), right_energies.max(axis=1, keepdims=True)
    left_shares, right_shares = np.exp(left_energies - left_top), np.exp(right_energies - right_top)
    between = np.exp(left @ couplings[:half, half:] @ right.T)
    on_left, on_right = left_shares * (right_shares @ between.T), right_shares * (left_shares @ between)
    partition = on_left.sum(axis=1, keepdims=True)
    log_odds = [
        np.log((shares @ states).clip(1e-300)) - np.log((shares @ (1 - states)).clip(1e-300))
        for shares, states in ((on_left, left), (on_right, right))
    ]
    joint = between * ((left_shares / partition).T @ right_shares)
    across = left.T @ joint @ right
    pairs = np.block(
        [[(left.T * joint.sum(axis=1)) @ left, across], [across.T, (right.T * joint.sum(axis=0)) @ right]]
    )
    return Posterior(np.hstack(log_odds), (np.log(partition) + left_top + right_top)[:, 0], pairs)


def gibbs(fields: np.ndarray, couplings: np.ndarray, sweeps: int, random_state: int | None) -> np.ndarray:
    """Log-odds by the paper's sampling. The first fifth is discarded, and conditionals are averaged."""
    random = check_random_state(random_state)
    state, sums = (fields > 0).astype(float), np.zeros((2, *fields.shape))
    for sweep in range(sweeps):
        for concept, its_couplings in enumerate(couplings):
            conditional = fields[:, concept] + state @ its_couplings
            chances = expit([conditional, -conditional])
            state[:, concept] = random.random_sample(len(state)) < chances[0]
            if sweep >= sweeps // 5:
                sums[:, :, concept] += chances
    return np.log(sums[0].clip(1e-300)) - np.log(sums[1].clip(1e-300))
