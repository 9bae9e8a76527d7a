"""A concept's score in a byte. Unlike probabilities, log-odds keep the order of the surest shots."""

import numpy as np

STEPS_PER_LOG_ODDS = 10
LOG_ODDS = ((np.arange(256) - 128) / STEPS_PER_LOG_ODDS).astype(np.float32)
"""What each byte stands for."""


def to_codes(log_odds: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(log_odds * STEPS_PER_LOG_ODDS) + 128, 0, 255).astype(np.uint8)


def probability(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))
