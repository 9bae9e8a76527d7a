"""The answer to a query."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Ranking:
    shot_ids: list[str] = field(default_factory=list)
    """Best first."""
    scores: list[float] = field(default_factory=list)
    moments_s: dict[str, float] = field(default_factory=dict)
    """For shots that matched by speech, the time in the video at which to start listening."""
    note: str = ""
    """Why there are no results, for a person to read."""


def best_rows(scores: np.ndarray, limit: int) -> np.ndarray:
    """The rows with the highest positive scores. Ties go by browse order, so a ranking is repeatable."""
    rows = np.flatnonzero(scores > 0)
    if 0 < limit < len(rows):
        lowest = np.partition(scores[rows], -limit)[-limit]
        rows = rows[scores[rows] >= lowest]
    return rows[np.argsort(-scores[rows], kind="stable")[: max(limit, 0)]]
