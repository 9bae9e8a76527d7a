"""What the evidence says of each shot: how likely it is relevant, and whether showing it again would help.

docs/methods/assistance.md says where the figures come from.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis.interest.model import live_evidence
from lelantus.session.assistance.attention import Encounter, Place
from lelantus.session.assistance.strip import GLANCED, NOTICED

# The odds of relevance are even at this rank, which moves down as shots are found, and fall off as a power.
HALF_RANK, RANKS_PER_FIND, STEEPNESS = 10.0, 1.0, 1.7
# For one showing that brought no submission: its log odds for relevance, and what is left of the chance that
# a relevant shot is submitted the next time.
SKIPPED = -0.9, 1.0
LOOKED_AT = -0.3, 0.2
UNWATCHED = -0.9, 0.45
"""With no gaze, nobody knows which of the two it was."""
DECLINED_PER_INTEREST = 0.7
# People do change their minds, so a likely shot comes back once the fresh ones have run thin.
RETURN_IF_LOOKED_AT, RETURN_IF_UNWATCHED = 0.04, 0.08
RETURN_ODDS_PER_INTEREST, RETURN_ODDS_PER_SHOWING = 0.5, -0.3
INTEREST_FOR_FEEDBACK, MOST_FEEDBACK_BY_INTEREST, FEEDBACK_AGAINST = 0.3, 0.35, -0.08
MOST_MARKS = 200
NOTICED_INTEREST, NOTICED_DWELL_MS = 1.0, 400.0


class History(NamedTuple):
    """What a shot's showings say. The defaults are for one that has had none."""

    log_odds: float = 0.0
    freshness: float = 1.0
    return_log_odds: float = 0.0
    return_chance: float = 0.0


@dataclass(frozen=True)
class Beliefs:
    histories: Mapping[str, History]
    feedback: Mapping[str, float]
    """As a Request takes it."""
    reasons: Mapping[str, str]
    """What the strip would say of each shot that has been looked at."""
    noticed: Mapping[str, float]
    """The interest in each shot that drew much, and was neither submitted nor seen again in the strip."""
    found: float

    @property
    def has_lead(self) -> bool:
        return any(weight > 0 for weight in self.feedback.values())

    def by_content(self, scores: np.ndarray) -> np.ndarray:
        """Log odds of relevance from the order of `scores` alone, so that every source serves alike."""
        ranks = np.empty(len(scores))
        ranks[np.argsort(-scores, kind="stable")] = np.arange(1, len(scores) + 1)
        return -STEEPNESS * np.log(ranks / (HALF_RANK + RANKS_PER_FIND * self.found))

    def worth(self, shots: Sequence[str], by_content: np.ndarray) -> np.ndarray:
        """In proportion to the chance that showing each shot now brings a relevant submission."""
        unshown = History()
        histories = np.array([self.histories.get(shot, unshown) for shot in shots]).reshape(-1, len(unshown))
        log_odds, freshness, return_log_odds, return_chance = histories.T
        return expit(by_content + log_odds) * freshness + expit(by_content + return_log_odds) * return_chance


def beliefs_from(encounters: Mapping[Place, Encounter], grades: Mapping[str, float]) -> Beliefs:
    queries = np.array([place.query for place in encounters], np.int64)
    codes, shots = pd.factorize(np.array([place.shot for place in encounters], object))
    rows = np.array(list(encounters.values()), float).reshape(-1, len(Encounter._fields))
    measures = dict(zip(Encounter._fields, rows.T, strict=True))

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, values, len(shots))

    fixated, used = measures["fixation_count"] > 0, measures["clicked"] + measures["played"] > 0
    looked, watched = fixated | used, np.isin(queries, queries[fixated])
    # The strip draws gaze to what it shows, so looks there say only that a shot has been seen.
    telling = looked & (queries > 0)
    interest = np.zeros(len(queries))
    interest[telling] = live_evidence({name: values[telling] for name, values in measures.items()})
    drawn, was_looked_at = totals(interest), totals(looked) > 0
    log_odds, freshness = np.array([UNWATCHED, SKIPPED, LOOKED_AT])[np.where(looked, 2, watched)].T
    histories = np.c_[
        totals(log_odds),
        # The more interest a shot drew without being submitted, the surer it was weighed and declined.
        np.exp(totals(np.minimum(np.log(freshness) - DECLINED_PER_INTEREST * interest, 0))),
        RETURN_ODDS_PER_INTEREST * drawn + RETURN_ODDS_PER_SHOWING * totals(~looked),
        np.where(was_looked_at, RETURN_IF_LOOKED_AT, RETURN_IF_UNWATCHED * (totals(~watched) > 0)),
    ]
    held_gaze = totals(telling & (used | (measures["dwell_ms"] >= NOTICED_DWELL_MS))) > 0
    noticed = np.flatnonzero((drawn >= NOTICED_INTEREST) & held_gaze & (totals(looked & ~telling) == 0))
    return Beliefs(
        histories=dict(zip(shots, map(History._make, histories.tolist()), strict=True))
        | dict.fromkeys(grades, History(freshness=0.0)),
        feedback=_feedback(shots, drawn) | dict(grades),
        reasons={
            shots[index]: NOTICED if drawn[index] > INTEREST_FOR_FEEDBACK else GLANCED
            for index in np.flatnonzero(was_looked_at)
        },
        noticed={shots[index]: drawn[index] for index in noticed if shots[index] not in grades},
        found=sum(max(grade, 0) for grade in grades.values()),
    )


def _feedback(shots: np.ndarray, interest: np.ndarray) -> dict[str, float]:
    """Weak marks, since striking shots draw long looks too, and relevant ones are often missed."""
    in_favour = MOST_FEEDBACK_BY_INTEREST * np.tanh(interest - INTEREST_FOR_FEEDBACK)
    weights = np.where(in_favour > 0, in_favour, FEEDBACK_AGAINST * (interest < 0))
    # The strongest, and of equal ones the latest.
    marked = np.argsort(np.abs(weights), kind="stable")[-MOST_MARKS:]
    return {shots[index]: float(weights[index]) for index in marked if weights[index]}
