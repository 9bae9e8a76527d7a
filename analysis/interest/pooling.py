"""From several people's looks at a shot to the chance that it is relevant.

An unsubmitted shot is not a known negative, and the gaze of someone who submits a shot gives the label away.
So the examples are of another kind: from what everyone else did with a shot, say whether one more person who
noticed it submitted it. That chance, over the chance that people submit a shot known to be relevant, is the
chance that the shot is relevant (Elkan and Noto, 2008).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.interest.logistic import Examples, fit_cautiously, fit_logistic
from analysis.interest.searches import Searches

# With no examples these weights stand. Each is paired with its penalty; NaN is chosen from the data.
POOLED_FEATURES = {
    "constant": (-1.5, 0.3),
    "reach": (0.3, 3.0),
    "notice_rate": (0.3, 3.0),
    "interest": (1.0, 1.0),
    "dwell": (1.0, 1.0),
}
_CORRECTION_PRIOR = (0.0, np.nan)
VERDICT_FEATURES = {
    "constant": (0.0, 1.0),
    "gaze_against": (0.8, 10.0),
    # Striking shots draw long looks too, so more and more gaze does not make a shot certain.
    "gaze_for": (0.25, 30.0),
    "passed_over": (-1.0, 1.0),
    "submitted": (4.5, 1.0),
    "submitted_again": (2.0, 1.0),
}
_USUAL_AGREEMENT = 0.6
_USUAL_AGREEMENT_LOOKS = 10


@dataclass(frozen=True)
class Tally:
    """What some people did with each of some shots."""

    context: np.ndarray
    """How many of the group's searchers noticed the shot, and how many of those it was shown to."""
    gaze_sum: np.ndarray
    """The sum of the features of those who did not submit it."""
    unsubmitted: np.ndarray
    passed_over: np.ndarray
    """Those of `unsubmitted` who did submit something else, so that their silence says something."""
    submitted: np.ndarray

    def gaze_design(self) -> np.ndarray:
        # One imagined average look is added, so that a lone look counts for less than several alike.
        pooled = self.gaze_sum / (self.unsubmitted + 1)[:, None]
        return np.c_[np.ones(len(pooled)), self.context, pooled]

    def verdict_design(self, gaze_weights: np.ndarray) -> np.ndarray:
        gaze = self.gaze_design() @ gaze_weights
        halves = np.minimum(gaze, 0), np.maximum(gaze, 0)
        again = np.log(np.maximum(self.submitted, 1))
        return np.column_stack(
            [np.ones(len(gaze)), *halves, np.log1p(self.passed_over), self.submitted > 0, again]
        )


def tally_shots(searches: Searches, look_features: np.ndarray) -> Tally:
    """A row for each of `searches.shots`, from everyone."""
    return _tally(_shot_context(searches), _totals(searches, _contributions(searches, look_features)))


def fit_pooling(searches: Searches, look_features: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, int]:
    """Weights for `gaze_design` and `verdict_design`, the agreement, and the number of positive examples."""
    own = _contributions(searches, look_features)
    shot_rows = searches.looks["shot_row"].to_numpy()
    people = searches.shots["people"].to_numpy()[shot_rows]
    usable = (people > 1) & searches.looks["submits"].to_numpy()
    shot_rows, people, labels = shot_rows[usable], people[usable], own[usable, -1] > 0
    others = _tally(_shot_context(searches)[shot_rows], _totals(searches, own)[shot_rows] - own[usable])
    agreement = _agreement(labels, others.submitted)
    slip_rate = min(_slip_rate(labels, others), agreement / 2)
    # A shot counts the same however many people noticed it.
    weights = 2 / people

    # Submitters' gaze is left out, and so are relevant shots that all the others submitted: this offset.
    offsets = np.log1p(-(agreement ** (people - 1)))
    examples = Examples(others.gaze_design(), labels, weights, offsets, slip_rate, agreement)
    prior = np.array([*POOLED_FEATURES.values(), *[_CORRECTION_PRIOR] * (look_features.shape[1] - 2)])
    seen = others.unsubmitted > 0
    blocks = blocks_of(searches.shots)[shot_rows]
    gaze_weights = fit_cautiously(examples[seen], prior[:, 0], prior[:, 1], blocks[seen])

    examples = Examples(
        others.verdict_design(gaze_weights), labels, weights, np.zeros(len(labels)), slip_rate, agreement
    )
    verdict_weights = fit_logistic(examples, *np.array(list(VERDICT_FEATURES.values())).T)
    return gaze_weights, verdict_weights, agreement, int(labels.sum())


def blocks_of(table: pd.DataFrame) -> np.ndarray:
    """What to hold out while tuning: whole groups, or whole shots where there are too few groups."""
    groups, names = pd.factorize(table["group"])
    return groups if len(names) >= 3 else pd.factorize(table["shot"])[0]


def _agreement(labels: np.ndarray, others_submitted: np.ndarray) -> float:
    """The chance of submitting a relevant shot once noticed, from shots that two others submitted.

    Where those are few it leans on shots that one other submitted, and then on a usual value.
    """
    agreement = _USUAL_AGREEMENT
    for known in (labels[others_submitted >= 1], labels[others_submitted >= 2]):
        agreement = (known.sum() + agreement * _USUAL_AGREEMENT_LOOKS) / (len(known) + _USUAL_AGREEMENT_LOOKS)
    # Below this, submissions are so scattered that dividing by it would make every shot look relevant.
    return float(np.clip(agreement, 0.3, 0.99))


def _slip_rate(labels: np.ndarray, others: Tally) -> float:
    """The chance of submitting an irrelevant shot, from those that others passed over with little interest.

    A few of these are relevant, so it comes out high, and probabilities low rather than high.
    """
    dull = (others.submitted == 0) & (others.gaze_sum[:, 0] < 0)
    return float(labels[dull].sum() / (dull.sum() + _USUAL_AGREEMENT_LOOKS))


def _shot_context(searches: Searches) -> np.ndarray:
    shots = searches.shots
    return np.log(shots[["people"]].to_numpy(float) / shots[["searchers", "shown_to"]].to_numpy(float))


def _contributions(searches: Searches, look_features: np.ndarray) -> np.ndarray:
    submitted, submits = (searches.looks[column].to_numpy(bool) for column in ("submitted", "submits"))
    return np.c_[look_features * ~submitted[:, None], ~submitted, submits & ~submitted, submitted]


def _totals(searches: Searches, contributions: np.ndarray) -> np.ndarray:
    return pd.DataFrame(contributions).groupby(searches.looks["shot_row"].to_numpy()).sum().to_numpy()


def _tally(context: np.ndarray, totals: np.ndarray) -> Tally:
    return Tally(context, totals[:, :-3], *totals[:, -3:].T)
