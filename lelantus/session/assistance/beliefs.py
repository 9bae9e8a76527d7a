"""What the evidence says of each shot: how likely it is relevant, and whether showing it again would help."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.interest.model import live_evidence
from lelantus.session.assistance.attention import Encounter, Place

GAZE_WEIGHT, GAZE_OFFSET = 1.3, -0.6
UNLOOKED_EVIDENCE, UNWATCHED_EVIDENCE = -0.6, -0.35
UNWATCHED_FRESHNESS = 0.6
WEIGHED_FRESHNESS = 0.15
NOTICED_EVIDENCE = 1.0
HALF_RANK, RANKS_PER_FIND, STEEPNESS = 10.0, 2.0, 1.3
FEEDBACK_PRIOR = -1.0
POSITIVE, NEGATIVE = 0.6, 0.6
MOST_FEEDBACK = 300


@dataclass(frozen=True)
class Beliefs:
    evidence: Mapping[str, float]
    """What each shot's own history adds to the log odds that it is relevant."""
    freshness: Mapping[str, float]
    """The chance that it would be submitted if relevant and shown again, over that at a first showing."""
    feedback: Mapping[str, float]
    """As a Request takes it."""
    looked_at: frozenset[str]
    noticed: Sequence[str]
    found: int
    has_gaze: bool

    @property
    def has_lead(self) -> bool:
        return any(weight > 0 for weight in self.feedback.values())

    def worth(self, shots: Sequence[str], scores: np.ndarray, basket: Container[str]) -> np.ndarray:
        """In proportion to the chance that showing each shot now brings a relevant submission.

        Only the order of `scores` is used, so that text, embeddings and descriptors all serve alike.
        """
        ranks = np.empty(len(shots))
        ranks[np.argsort(-scores, kind="stable")] = np.arange(1, len(shots) + 1)
        by_content = -STEEPNESS * np.log(ranks / (HALF_RANK + RANKS_PER_FIND * self.found))
        chance = expit(by_content + [self.evidence.get(shot, 0.0) for shot in shots])
        return chance * [0.0 if shot in basket else self.freshness.get(shot, 1.0) for shot in shots]


def beliefs_from(encounters: Mapping[Place, Encounter], grades: Mapping[str, float]) -> Beliefs:
    queries = np.array([place.query for place in encounters], np.int64)
    codes, shots = pd.factorize(np.array([place.shot for place in encounters], object))
    measures = np.array(list(encounters.values()), float).reshape(-1, len(Encounter._fields))
    columns = dict(zip(Encounter._fields, measures.T, strict=True))
    looked, in_results = columns["fixation_count"] > 0, queries > 0
    judged = (looked | (columns["clicked"] + columns["played"] > 0)) & in_results
    interest = np.zeros(len(queries))
    if judged.any():
        interest[judged] = live_evidence(
            queries[judged], {name: each[judged] for name, each in columns.items()}
        )
    watched = np.isin(queries, queries[looked])
    evidence = np.where(watched, UNLOOKED_EVIDENCE, UNWATCHED_EVIDENCE)
    evidence = np.where(
        judged, GAZE_WEIGHT * interest + GAZE_OFFSET, np.where(looked, UNWATCHED_EVIDENCE, evidence)
    )
    weighed = np.where(judged, expit(evidence + 1.5), 0.75 * looked)
    freshness = np.where(watched | judged, 1 - weighed * (1 - WEIGHED_FRESHNESS), UNWATCHED_FRESHNESS)

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, len(shots))

    chance = expit(FEEDBACK_PRIOR + totals(evidence * in_results)) - expit(FEEDBACK_PRIOR)
    weights = chance * np.where(chance > 0, POSITIVE / expit(-FEEDBACK_PRIOR), NEGATIVE)
    strongest = np.argsort(-np.abs(weights), kind="stable")[:MOST_FEEDBACK]
    drawn, reconsidered = totals(evidence * judged), totals(looked & ~in_results) > 0
    noticed = [
        index for index in np.argsort(-drawn) if drawn[index] >= NOTICED_EVIDENCE and not reconsidered[index]
    ]
    return Beliefs(
        evidence=dict(zip(shots, totals(evidence).tolist(), strict=True)),
        freshness=dict(
            zip(shots, np.exp(totals(np.log(freshness))).clip(WEIGHED_FRESHNESS).tolist(), strict=True)
        ),
        feedback={shots[index]: float(weights[index]) for index in strongest if weights[index]}
        | dict(grades),
        looked_at=frozenset(shots[totals(looked) > 0]) | grades.keys(),
        noticed=[shots[index] for index in noticed if shots[index] not in grades],
        found=sum(grade > 0 for grade in grades.values()),
        has_gaze=bool(looked.any()),
    )
