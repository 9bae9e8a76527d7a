"""What it says about a shot that some of the people who noticed it submitted it, and others did not.

An unsubmitted shot is no known negative. Some relevant shots are plain to everybody and others leave
everybody in doubt, so each shot has its own rate of submission, and the counts are beta-binomial.
"""

import numpy as np
from scipy.special import betaln

from analysis.interest.searches import Searches

USUAL_RATE, USUAL_RATE_LOOKS = 0.5, 10
RELEVANT_CONCENTRATION = 2.0
"""At a mean of a half, every rate is then as likely as any other."""
SLIP_RATE, SLIP_CONCENTRATION = 0.02, 20.0


def fit_submission_rate(searches: Searches) -> tuple[float, int]:
    """How often people submit a shot that somebody else did, and the number of times that they did."""
    looks = searches.looks[searches.looks["submits"].to_numpy(bool)]
    submitted = looks["submitted"].to_numpy(bool)
    by_others = searches.shots["submitted_by"].to_numpy(float)[looks["shot_row"].to_numpy(int)] - submitted
    confirmed = submitted[by_others > 0]
    rate = (confirmed.sum() + USUAL_RATE * USUAL_RATE_LOOKS) / (len(confirmed) + USUAL_RATE_LOOKS)
    return float(np.clip(rate, 0.1, 0.9)), int(confirmed.sum())


def submission_evidence(searches: Searches, rate: float) -> np.ndarray:
    """For each of `searches.shots`, the log of the likelihood ratio of relevant to irrelevant.

    The silence of someone who submitted nothing at all says nothing.
    """
    submitted = searches.shots["submitted_by"].to_numpy(float)
    passed_over = searches.looks.groupby("shot_row")["submits"].sum().to_numpy(float) - submitted

    def log_likelihood(mean: float, concentration: float) -> np.ndarray:
        alpha, beta = mean * concentration, (1 - mean) * concentration
        return betaln(alpha + submitted, beta + passed_over) - betaln(alpha, beta)

    return log_likelihood(rate, RELEVANT_CONCENTRATION) - log_likelihood(SLIP_RATE, SLIP_CONCENTRATION)
