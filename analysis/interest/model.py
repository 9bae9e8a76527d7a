"""Our default interest model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator

from analysis.interest.features import ACTION_FEATURES, FEATURES, Views, fit_scaling, standard_features
from analysis.interest.logistic import Examples, fit_cautiously, fit_logistic
from analysis.interest.searches import Searches
from analysis.interest.submissions import fit_submission_rate, submission_evidence
from analysis.metrics import best_f1_threshold
from analysis.tables import VIEW_COLUMNS, check_views

# Weight and penalty. With no submissions to learn from, these weights stand. Any other feature starts from
# 0, and must earn its weight on groups that it was not fitted to.
_PRIOR = {"constant": (-2.0, 0.1), "attention": (1.0, 1.0), "clicked": (1.5, 1.0), "played": (1.0, 1.0)}
_PRIOR_WEIGHTS = np.array([_PRIOR.get(name, (0.0, np.nan)) for name in ["constant", *FEATURES]])
_CROWD_PRIOR = np.array([(0.0, 0.1), (1.0, 3.0), (0.0, 3.0), (1.0, 3.0)])
"""Likewise, for the columns of `_crowd_design`."""
_ENOUGH_EXAMPLES = 10
_GLANCES, _GLANCE_MS = 5, 200.0
_MOST_BY_GAZE = 0.9
"""Striking shots draw long looks too, so no amount of gaze makes a shot certain."""
_WITHOUT_GAZE = 0.2
"""Where the tracker missed a look that must have happened, its absence is no evidence."""


class InterestModel(BaseEstimator):
    """Logistic stages: one person's interest in a tile, then a shot's relevance from everyone's looks.

    Fitting is deterministic, and works on any study. `trained_` says that there were submissions to learn
    from, and `calibrated_` that enough of them were of shots that a second person noticed.
    """

    def fit(self, searches: Searches) -> "InterestModel":
        views = searches.views
        self.means_, self.scales_ = fit_scaling(views)
        features = self._features(views)
        submitted = views["submitted"].to_numpy()
        # Nobody submits a shot twice, so their other views of it are not refusals.
        elsewhere = views["submitted"].groupby(searches.look_of_view).transform("any").to_numpy() & ~submitted
        submits = views.groupby("participant")["submitted"].transform("any").to_numpy()
        rows = _has_evidence(views) & submits & ~elsewhere & (searches.look_of_view >= 0)
        design = np.c_[np.ones(len(views)), features]
        examples = Examples(design, submitted, np.ones(len(views)))[rows]
        self.weights_ = fit_cautiously(
            examples, _PRIOR_WEIGHTS[:, 0], _PRIOR_WEIGHTS[:, 1], _blocks(views[rows])
        )
        self.trained_ = bool(examples.labels.any())
        self.agreement_, confirmed = fit_submission_rate(searches)
        self.calibrated_ = confirmed >= _ENOUGH_EXAMPLES
        self.crowd_weights_ = self._fit_crowd(searches)
        self.labelling_rate_ = self._labelling_rate(searches)
        # Where nobody submits, no gaze aims at a button, and relevant shots draw less of it.
        unaimed = searches.without_aiming() if views["aiming_count"].any() else searches
        self.unaimed_rate_ = self._labelling_rate(unaimed)
        return self.fit_threshold(searches)

    def fit_threshold(self, searches: Searches) -> "InterestModel":
        """Sets where `predict_submissions` says yes, for the best F1 on these groups."""
        fixated = searches.shots["fixation_count"].to_numpy() > 0
        chance = _for_each_searcher(self._anyone_submits(searches), searches)[fixated]
        best = best_f1_threshold(searches.shots["submitted_by"][fixated] > 0, chance)
        self.submission_threshold_ = best if np.isfinite(best) else 0.5
        return self

    def interest(self, views: pd.DataFrame) -> np.ndarray:
        """For each view, the chance that its shot is relevant, from that look alone. 0 with no look or click.

        One page is enough, and `submitted` is not read. Earlier pages of the same person give a better
        baseline of their habits. Without a `participant` column the views are taken as one person's.
        """
        return _relevance(self.submission_chance(views), self.unaimed_rate_)

    def submission_chance(self, views: pd.DataFrame) -> np.ndarray:
        """The first stage: for each view, the chance that this person submits the shot."""
        views = _checked_pages(views)
        return self._first_stage(views, self._features(views))

    def score_shots(self, searches: Searches) -> pd.DataFrame:
        """For each of `searches.shots`: the `probability` that it is relevant, and that as log odds, `score`.

        Submissions count as evidence where there are any. `passes` is a probability of a half or more.
        """
        shots = searches.shots
        rate = self.labelling_rate_ if shots["submitted_by"].any() else self.unaimed_rate_
        by_gaze = _relevance(self._share_submitting(searches), rate)
        by_gaze -= (1 - _MOST_BY_GAZE) * by_gaze**4
        untracked = ((shots["submitted_by"] > 0) & (shots["fixation_count"] == 0)).to_numpy(bool)
        by_gaze = np.maximum(by_gaze, np.where(untracked, _WITHOUT_GAZE, 1e-9))
        score = logit(by_gaze) + submission_evidence(searches, self.agreement_)
        return pd.DataFrame({"score": score, "probability": expit(score), "passes": score >= 0})

    def predict_submissions(self, searches: Searches) -> pd.DataFrame:
        """The paper's task: from gaze and clicks, whether any of these people submits each shot."""
        chance = self._anyone_submits(searches)
        passes = _for_each_searcher(chance, searches) >= self.submission_threshold_
        return pd.DataFrame({"score": chance, "probability": chance, "passes": passes})

    def _features(self, views: pd.DataFrame) -> np.ndarray:
        return standard_features(views, self.means_, self.scales_)

    def _first_stage(self, views: pd.DataFrame, features: np.ndarray) -> np.ndarray:
        return expit(self.weights_[0] + features @ self.weights_[1:]) * _has_evidence(views)

    def _crowd_design(self, searches: Searches) -> np.ndarray:
        """For each of `searches.shots`: 1, the mean first-stage verdict, how often and how long it was seen.

        The first stage sees one look at a time. It cannot know that many queries brought a shot back.
        """
        shots, views = searches.shots, searches.views
        never = np.ones(len(searches.looks) + 1)  # The last takes the views that are of no look.
        np.multiply.at(never, searches.look_of_view, 1 - self._first_stage(views, self._features(views)))
        share = np.bincount(searches.looks["shot_row"], 1 - never[:-1]) / shots["people"].to_numpy(float)
        noticings = np.bincount(searches.shot_of_view[searches.noticed & (searches.shot_of_view >= 0)])
        returns = _relative(pd.Series(noticings), shots["group"].to_numpy())
        # The dwell of a lone look has been weighed already.
        dwell = _relative(shots["dwell_ms"].clip(lower=1), shots["group"].to_numpy()) * (1 - 1 / noticings)
        return np.c_[np.ones(len(shots)), logit(share.clip(1e-4, 1 - 1e-4)), returns, dwell]

    def _fit_crowd(self, searches: Searches) -> np.ndarray:
        submitters = searches.views["participant"][searches.views["submitted"]].unique()
        searches = searches.select(searches.subsessions["participant"].isin(submitters))
        design, shots = self._crowd_design(searches), searches.shots
        share = shots["submitted_by"].to_numpy(float) / shots["people"].to_numpy(float)
        labels = np.repeat([True, False], len(share))
        examples = Examples(np.r_[design, design], labels, np.r_[share, 1 - share])
        return fit_logistic(examples, *_CROWD_PRIOR.T)

    def _labelling_rate(self, searches: Searches) -> float:
        """The predicted share on the shots that were submitted (Elkan and Noto, 2008, their first estimator).

        `agreement_` stands in where there are few. Alone it would be too high, since the shots that
        several people submit are the plainest.
        """
        submitters = searches.shots["submitted_by"].to_numpy(float)
        total = self._share_submitting(searches) @ submitters + self.agreement_ * _ENOUGH_EXAMPLES
        return float(total / (submitters.sum() + _ENOUGH_EXAMPLES))

    def _share_submitting(self, searches: Searches) -> np.ndarray:
        """Of the people who noticed each shot, judging by gaze and clicks alone."""
        return expit(self._crowd_design(searches) @ self.crowd_weights_)

    def _anyone_submits(self, searches: Searches) -> np.ndarray:
        return 1 - (1 - self._share_submitting(searches)) ** searches.shots["people"].to_numpy(float)


def _relevance(submission_chance: np.ndarray, labelling_rate: float) -> np.ndarray:
    """About that chance over the chance of submitting a relevant shot, but never above 1."""
    return 1 - (1 - submission_chance) ** (1 / labelling_rate)


def _blocks(views: pd.DataFrame) -> np.ndarray:
    """What to hold out while tuning: whole groups, or whole shots where there are too few groups."""
    groups, names = pd.factorize(views["group"])
    return groups if len(names) >= 3 else pd.factorize(views["shot"])[0]


def _for_each_searcher(anyones_chance: np.ndarray, searches: Searches) -> np.ndarray:
    """Anyone's chance rises with the size of the group, so a threshold on it would suit one size only."""
    return 1 - (1 - anyones_chance) ** (1 / searches.shots["searchers"].to_numpy(float))


def _relative(amounts: pd.Series, sets: np.ndarray) -> np.ndarray:
    """The logarithm of each over the mean of its set."""
    return np.log((amounts / amounts.groupby(sets).transform("mean")).to_numpy(float))


def page_interest(views: pd.DataFrame, model: InterestModel | None = None) -> np.ndarray:
    """`InterestModel.interest` for live use. With no model, built-in weights rank the views given."""
    if model is not None:
        return model.interest(views)
    views = _checked_pages(views)
    return expit(_PRIOR_WEIGHTS[0, 0] + _built_in_evidence(views)) * _has_evidence(views)


def live_evidence(measures: Mapping[str, np.ndarray]) -> np.ndarray:
    """`page_interest` as log odds over an ordinary look's, from columns of one person's views so far.

    No table is built or checked. They count as one page, since a look's share of a page that has only begun
    says nothing; and a few imagined glances join them, so that even a first long look stands out.
    """
    count = len(measures["dwell_ms"])
    glance = {"fixation_count": 1.0, "dwell_ms": _GLANCE_MS, "longest_fixation_ms": _GLANCE_MS}
    glance |= {"clicked": 0.0, "played": 0.0}
    views = dict.fromkeys(VIEW_COLUMNS, np.full(count + _GLANCES, np.nan))
    views |= dict.fromkeys(["subsession", "participant"], np.zeros(count + _GLANCES))
    views |= {
        name: np.append(values, [glance.get(name, np.nan)] * _GLANCES) for name, values in measures.items()
    }
    return _built_in_evidence(views)[:count]


def _built_in_evidence(views: Views) -> np.ndarray:
    return standard_features(views, *fit_scaling(views)) @ _PRIOR_WEIGHTS[1:, 0]


def _checked_pages(views: pd.DataFrame) -> pd.DataFrame:
    return check_views(
        views.assign(**{name: "" for name in ("subsession", "participant") if name not in views})
    )


def _has_evidence(views: pd.DataFrame) -> np.ndarray:
    return np.any([views[name].to_numpy() > 0 for name in ("fixation_count", *ACTION_FEATURES)], axis=0)
