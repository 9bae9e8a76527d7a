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
    """Why there are no results, or what they had to do without, for a person to read."""
    query_class: str = ""
    groups: dict[str, str] = field(default_factory=dict)
    """The video or story of each shot, where the request asked for them to be grouped."""
    contributions: dict[str, np.ndarray] = field(default_factory=dict, compare=False, repr=False)
    """What each piece of evidence adds to each score."""

    def why(self, shot_id: str) -> list[tuple[str, float]]:
        """The parts of the shot's score, which add up to it, largest first. Empty if it is not a result."""
        if shot_id not in self.shot_ids:
            return []
        rank = self.shot_ids.index(shot_id)
        parts = [(label, float(values[rank])) for label, values in self.contributions.items() if values[rank]]
        return sorted(parts, key=lambda part: -part[1])


def best_rows(scores: np.ndarray, limit: int) -> np.ndarray:
    """The rows with the highest positive scores. Ties go by browse order, so a ranking is repeatable."""
    rows = np.flatnonzero(scores > 0)
    if 0 < limit < len(rows):
        lowest = np.partition(scores[rows], -limit)[-limit]
        rows = rows[scores[rows] >= lowest]
    return rows[np.argsort(-scores[rows], kind="stable")[: max(limit, 0)]]
