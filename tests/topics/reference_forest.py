"""The gaze forest, written to be obvious: values not ranks, no bounds, no table, no memory."""

import math

import numpy as np

from analysis.interest.paper import pooled_features


class Reference:
    def __init__(self, rows, subsessions, views, svm):
        """`rows` holds the observed feature rows, then the synthetic ones."""
        self.rows, self.svm, self.n = rows.astype(float), svm, len(subsessions)
        self.participants = subsessions["participant"].to_numpy()
        self.durations_ms = subsessions["duration_ms"].to_numpy()
        self.counts, self.dwells_ms = (
            views.pivot(index="subsession", columns="shot", values=column)
            .reindex(subsessions["subsession"])
            .fillna(0)
            .to_numpy()
            for column in ("fixation_count", "dwell_ms")
        )

    def homogeneity(self, side):
        members = np.unique(side[side < self.n])
        counts, dwells_ms = self.counts[members].sum(axis=0), self.dwells_ms[members].sum(axis=0)
        if self.svm is None or not counts.any():
            return 1.0
        people, search_ms = len(set(self.participants[members])), self.durations_ms[members].sum()
        features = pooled_features(counts[counts > 0], dwells_ms[counts > 0], people, search_ms)
        return 1 / (1 + math.exp(40 - 40 * np.abs(self.svm.decision_function(features)).mean()))

    def gini(self, side):
        """Times the side's size, halved, which changes no choice."""
        observed = np.count_nonzero(side < self.n)
        return observed * (len(side) - observed) / len(side)

    def split(self, node, order, rng):
        """`node` lists a row once for each time it was drawn. Returns (feature, threshold) or None."""
        if self.gini(node) == 0:
            return None
        candidates = []
        for tried in range(self.n):
            if tried >= math.isqrt(self.n) and candidates:
                break
            other = tried + int(rng.random() * (self.n - tried))
            order[[tried, other]] = order[[other, tried]]
            column = self.rows[node, order[tried]]
            values = np.unique(column)
            sides = {cut: (node[column <= cut], node[column > cut]) for cut in (values[1:] + values[:-1]) / 2}
            if sides:
                cut = min(sides, key=lambda cut: sum(map(self.gini, sides[cut])))
                cost = sum(self.gini(side) / self.homogeneity(side) for side in sides[cut])
                candidates.append((cost, int(order[tried]), cut))
        return min(candidates, key=lambda candidate: candidate[0])[1:] if candidates else None

    def grow(self, rng, before_split=lambda node, order, rng: None):
        """Each observed row's leaf, and each split with what `before_split` returned at its node."""
        order, leaves, splits = np.arange(self.n), np.zeros(self.n, int), []

        def descend(node, observed):
            seen = before_split(node, order, rng)
            split = self.split(node, order, rng)
            if split is None:
                leaves[observed] = leaves.max() + 1
                return
            splits.append((split, seen))
            left = self.rows[:, split[0]] <= split[1]
            descend(node[left[node]], observed[left[observed]])
            descend(node[~left[node]], observed[~left[observed]])

        descend(rng.integers(2 * self.n, size=2 * self.n), np.arange(self.n))
        return leaves, splits
