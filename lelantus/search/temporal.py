"""Temporal queries, such as “a horse, then a map”: steps that follow one another within a video."""

from dataclasses import replace

import numpy as np

from lelantus.search.evidence import FIRST, Scope
from lelantus.search.fusion import FIRST_WEIGHT, Fusion, total

WITHIN_SHOTS = 3
"""How soon each step must follow the last."""
STARTS = 120
"""Sequences are sought around this many of the best shots for each step."""
_SHARPNESS = 1.0
_NO_SEQUENCE = -FIRST_WEIGHT / 2


class Sequences:
    """Each shot gets the score of the best sequence that it is a step of: a soft minimum over the steps."""

    def __init__(self, scope: Scope, whole: Fusion, steps: list[Fusion]) -> None:
        """`whole` takes the query as plain words, which may have been spoken just so."""
        self.query_class, self.moments_s = steps[0].query_class, whole.moments_s
        self._scope = scope
        self._literal = replace(
            whole, evidence=[one for one in whole.evidence if one.name == FIRST], within=None
        )
        # Otherwise any sequence of spoken words would outweigh all that is seen.
        self._steps = [replace(step, weights={**step.weights, FIRST: 0}) for step in steps]
        self._found = [step.candidates(STARTS, None) for step in self._steps]
        self._known: tuple[np.ndarray, np.ndarray] | None = None

    def candidates(self, count: int, allowed: np.ndarray | None) -> np.ndarray:
        starts = []
        for step, rows in zip(self._steps, self._found, strict=True):
            scores = total(step.contributions(rows), len(rows))
            starts.append(rows[np.argsort(-scores, kind="stable")[:STARTS]])
        rows = self._widened(np.concatenate(starts))
        self._known = rows, self._scores(rows)
        rows = np.union1d(rows[self._known[1] > _NO_SEQUENCE], self._literal.candidates(count, None))
        return rows if allowed is None else rows[allowed[rows]]

    def contributions(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        if self._known is None:
            widened = self._widened(rows)
            known = widened, self._scores(widened)
        else:
            known = self._known
        literal = self._literal.contributions(rows)
        at = np.searchsorted(known[0], rows)
        scores = np.where(np.append(known[0], -1)[at] == rows, np.append(known[1], 0)[at], _NO_SEQUENCE)
        scores[(scores == _NO_SEQUENCE) & (total(literal, len(rows)) > 0)] = 0
        return {"Part of the sequence": scores} | literal

    def _widened(self, rows: np.ndarray) -> np.ndarray:
        reach = WITHIN_SHOTS * (len(self._steps) - 1)
        around = self._scope.around(np.unique(rows), range(-reach, reach + 1))
        return np.unique(around[around >= 0])

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        """Of rows in order, by dynamic programming over a cost that adds up along a sequence."""
        costs = []
        for step in self._steps:
            scores = total(step.contributions(rows), len(rows))
            seen = (
                any(one.name in ("meaning", "named concepts") for one in step.evidence)
                and step.within is None
            )
            costs.append(
                np.where(
                    seen | np.isin(rows, step.candidates(0, None) if not seen else []),
                    np.exp(-_SHARPNESS * scores),
                    np.inf,
                )
            )
        before, after = [np.zeros(len(rows))], [np.zeros(len(rows))]
        earlier = self._scope.around(rows, range(-WITHIN_SHOTS, 0))
        later = self._scope.around(rows, range(1, WITHIN_SHOTS + 1))
        for forward, backward in zip(costs[:-1], costs[:0:-1], strict=True):
            before.append(_cheapest(rows, before[-1] + forward, earlier))
            after.append(_cheapest(rows, after[-1] + backward, later))
        through = np.min(np.array(before) + costs + np.array(after[::-1]), axis=0)
        return np.maximum(-np.log(through / len(costs)) / _SHARPNESS, _NO_SEQUENCE)


def _cheapest(rows: np.ndarray, costs: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    at = np.searchsorted(rows, neighbours)
    return np.where(np.append(rows, -2)[at] == neighbours, np.append(costs, np.inf)[at], np.inf).min(axis=1)
