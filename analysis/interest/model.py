"""Our default interest model."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.base import BaseEstimator

from analysis.interest.features import ACTION_FEATURES, FEATURES, fit_scaling, standard_features
from analysis.interest.logistic import Examples, fit_cautiously, fit_logistic
from analysis.interest.pooling import blocks_of, fit_pooling, tally_shots
from analysis.interest.searches import Searches
from analysis.metrics import best_f1_threshold
from analysis.tables import check_views

# Weight and penalty. With no submissions to learn from, these weights stand. Any other feature starts from
# 0, and must earn its weight on groups that it was not fitted to.
_PRIOR = {"constant": (-2.0, 0.1), "attention": (1.0, 1.0), "clicked": (1.5, 1.0), "played": (1.0, 1.0)}
_PRIOR_WEIGHTS = np.array([_PRIOR.get(name, (0.0, np.nan)) for name in ["constant", *FEATURES]])
_CROWD_PRIOR = np.array([(0.0, 0.1), (1.0, 3.0), (0.5, 3.0)])
"""Likewise, for the columns of `_crowd_design`."""
_ENOUGH_EXAMPLES = 10
_BRIEFEST_MS = 50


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
        examples = Examples(design, submitted, np.ones(len(views)), np.zeros(len(views)))[rows]
        self.weights_ = fit_cautiously(
            examples, _PRIOR_WEIGHTS[:, 0], _PRIOR_WEIGHTS[:, 1], blocks_of(views[rows])
        )
        self.trained_ = bool(examples.labels.any())
        spread = np.std(features[searches.noticed] @ self.weights_[1:]) if searches.noticed.any() else 0.0
        self.spread_ = max(float(spread), 0.5)

        pooling = fit_pooling(searches, self._look_features(searches, features))
        self.gaze_weights_, self.verdict_weights_, self.agreement_, confirmed = pooling
        self.calibrated_ = confirmed >= _ENOUGH_EXAMPLES
        self.crowd_weights_ = self._fit_crowd(searches)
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
        return self._relevance(self.submission_chance(views))

    def submission_chance(self, views: pd.DataFrame) -> np.ndarray:
        """The first stage: for each view, the chance that this person submits the shot."""
        views = _checked_pages(views)
        return self._first_stage(views, self._features(views))

    def score_shots(self, searches: Searches) -> pd.DataFrame:
        """For each of `searches.shots`: the `probability` that it is relevant, and that as log odds, `score`.

        Submissions count as evidence where there are any. `passes` is a probability of a half or more.
        """
        if searches.shots["submitted_by"].any():
            tally = tally_shots(searches, self._look_features(searches, self._features(searches.views)))
            score = tally.verdict_design(self.gaze_weights_) @ self.verdict_weights_
        else:
            score = logit(self._relevance(self._share_submitting(searches)).clip(1e-9, 1 - 1e-9))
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

    def _relevance(self, submission_chance: np.ndarray) -> np.ndarray:
        """About that chance over the chance of submitting a relevant shot, but never above 1."""
        return 1 - (1 - submission_chance) ** (1 / self.agreement_)

    def _crowd_design(self, searches: Searches) -> np.ndarray:
        """For each of `searches.shots`: 1, the first stage's mean verdict, and how often it was noticed.

        The first stage sees one look at a time. It cannot know that many queries brought a shot back.
        """
        shots, views = searches.shots, searches.views
        best = np.zeros(len(searches.looks) + 1)  # The last takes the views that are of no look.
        np.maximum.at(best, searches.look_of_view, self._first_stage(views, self._features(views)))
        share = np.bincount(searches.looks["shot_row"], best[:-1]) / shots["people"].to_numpy(float)
        noticings = np.bincount(searches.shot_of_view[searches.noticed & (searches.shot_of_view >= 0)])
        returns = _relative(pd.Series(noticings), shots["group"].to_numpy())
        return np.c_[np.ones(len(shots)), logit(share.clip(1e-4, 1 - 1e-4)), returns]

    def _fit_crowd(self, searches: Searches) -> np.ndarray:
        submitters = searches.views["participant"][searches.views["submitted"]].unique()
        searches = searches.select(searches.subsessions["participant"].isin(submitters))
        design, shots = self._crowd_design(searches), searches.shots
        share = shots["submitted_by"].to_numpy(float) / shots["people"].to_numpy(float)
        labels = np.repeat([True, False], len(share))
        examples = Examples(np.r_[design, design], labels, np.r_[share, 1 - share], np.zeros(len(labels)))
        return fit_logistic(examples, *_CROWD_PRIOR.T)

    def _share_submitting(self, searches: Searches) -> np.ndarray:
        """Of the people who noticed each shot, judging by gaze and clicks alone."""
        return expit(self._crowd_design(searches) @ self.crowd_weights_)

    def _anyone_submits(self, searches: Searches) -> np.ndarray:
        return 1 - (1 - self._share_submitting(searches)) ** searches.shots["people"].to_numpy(float)

    def _look_features(self, searches: Searches, features: np.ndarray) -> np.ndarray:
        """For each of `searches.looks`: the first stage's verdict, its total dwell, its mean features."""
        rows = searches.noticed & (searches.look_of_view >= 0)
        looks = searches.look_of_view[rows]
        means = pd.DataFrame(features[rows]).groupby(looks).mean().to_numpy()
        people = searches.views["participant"][rows].groupby(looks).first().to_numpy()
        dwell = _relative(
            searches.views["dwell_ms"][rows].groupby(looks).sum().clip(lower=_BRIEFEST_MS), people
        )
        return np.c_[means @ self.weights_[1:] / self.spread_, dwell, means]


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
    weights = _PRIOR_WEIGHTS[:, 0]
    return expit(weights[0] + standard_features(views, *fit_scaling(views)) @ weights[1:]) * _has_evidence(
        views
    )


def _checked_pages(views: pd.DataFrame) -> pd.DataFrame:
    return check_views(
        views.assign(**{name: "" for name in ("subsession", "participant") if name not in views})
    )


def _has_evidence(views: pd.DataFrame) -> np.ndarray:
    return np.any([views[name].to_numpy() > 0 for name in ("fixation_count", *ACTION_FEATURES)], axis=0)
