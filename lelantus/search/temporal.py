"""Temporal queries, such as “a horse, then a map”: steps that follow one another within a video."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from lelantus.search.evidence import FIRST, Scope, listed
from lelantus.search.fusion import FIRST_WEIGHT, Fusion, best, total

WITHIN_SHOTS = 3
"""How soon each step must follow the last."""
STEP_CANDIDATES = 1000
STARTS = 60
"""Sequences are sought around this many of each step's best shots, and where two steps' candidates meet."""
BEST_STEP_SCORE = 6.0
"""What each step's best shot scores, so that no step counts more for having more kinds of evidence."""


class Sequences:
    """Each shot gets the score of the best sequence that it is a step of: a soft minimum over the steps."""

    def __init__(self, scope: Scope, whole: Fusion, steps: list[Fusion]) -> None:
        """`whole` takes the query as plain words, which may have been spoken just so."""
        self.query_class, self._scope = steps[0].query_class, scope
        self.moments_s = {row: time_s for plan in (*steps, whole) for row, time_s in plan.moments_s.items()}
        self._literal = replace(whole, weights={FIRST: FIRST_WEIGHT}, within=None)
        # Otherwise any sequence of spoken words would outweigh all that is seen.
        self._steps = [replace(step, weights={**step.weights, FIRST: 0}) for step in steps]
        self._found = [best(step, STEP_CANDIDATES) for step in self._steps]
        starts = [rows[:STARTS] for rows, _ in self._found]
        for (earlier, _), (later, _) in pairwise(self._found):
            starts.append(
                earlier[np.isin(earlier[:, None] + np.arange(1, WITHIN_SHOTS + 1), later).any(axis=1)]
            )
        self._rows, scores = self._chained(np.concatenate(starts))
        self._score = listed(self._rows, scores)

    def candidates(self, count: int, allowed: np.ndarray | None) -> np.ndarray:
        rows = np.union1d(self._rows, self._literal.candidates(count, None))
        return rows if allowed is None else rows[allowed[rows]]

    def contributions(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        return {"Part of the sequence": self._score(rows)} | self._literal.contributions(rows)

    def _chained(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows near these that are in a sequence, with their scores: by dynamic programming."""
        reach = WITHIN_SHOTS * (len(self._steps) - 1)
        rows = np.setdiff1d(self._scope.around(np.unique(starts), range(-reach, reach + 1)), [-1])
        costs = [
            self._costs(step, *found, rows) for step, found in zip(self._steps, self._found, strict=True)
        ]
        around = self._scope.around(rows, range(-WITHIN_SHOTS, WITHIN_SHOTS + 1))
        before, after = [np.zeros(len(rows))], [np.zeros(len(rows))]
        for forward, backward in zip(costs[:-1], costs[:0:-1], strict=True):
            before.append(_cheapest(rows, before[-1] + forward, around[:, :WITHIN_SHOTS]))
            after.append(_cheapest(rows, after[-1] + backward, around[:, -WITHIN_SHOTS:]))
        through = np.min(np.array(before) + costs + np.array(after[::-1]), axis=0) / len(costs)
        chained = np.isfinite(through)
        # Rounded, so that the steps of one sequence tie and stay in their order.
        return rows[chained], np.round(np.log1p(1 / through[chained]), 9)

    def _costs(self, step: Fusion, found: np.ndarray, its_scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """They add up along a sequence. Only embeddings have an opinion of shots that they did not find."""
        scores = total(step.contributions(rows), len(rows)) * BEST_STEP_SCORE / its_scores.max(initial=1e-3)
        open_to_all = step.within is None and any(one.name == "meaning" for one in step.evidence)
        return np.where(open_to_all | np.isin(rows, found), np.exp(-np.clip(scores, -30, 30)), np.inf)


def _cheapest(rows: np.ndarray, costs: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    at = np.searchsorted(rows, neighbours)
    return np.where(np.append(rows, -2)[at] == neighbours, np.append(costs, np.inf)[at], np.inf).min(axis=1)
