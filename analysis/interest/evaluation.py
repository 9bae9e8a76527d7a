"""How well the interest models do on people whom they were not trained on."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from analysis.errors import AnalysisError
from analysis.interest.baselines import ClicksOnly, DwellThreshold
from analysis.interest.content import Content, weigh_content
from analysis.interest.model import InterestModel
from analysis.interest.paper import PaperModel
from analysis.interest.saving import Model
from analysis.interest.searches import Searches
from analysis.metrics import detection_scores, scored_average_precision

Scorer = InterestModel | PaperModel | DwellThreshold | ClicksOnly

DEFAULT, PAPER, DWELL, CLICKS = "default", "paper's SVM", "dwell threshold", "clicks only"
WITH_CONTENT = "default with content"
ALL, NO_AIMING, UNSUBMITTED = "all fixations", "without aiming fixations", "shots nobody submitted"

EVALUATION_COLUMNS = {
    "against": "What counts as right: the held-out people's submissions, other people's, or the truth",
    "condition": "All fixations, without aiming fixations, only unsubmitted shots, or with submissions known",
    "model": "The interest model or baseline",
    "average_precision": "Of the fixated shots ranked by score",
    "accuracy": "Share of fixated shots decided rightly",
    "precision": "Share of the chosen shots that are right; missing if none was chosen",
    "recall": "Share of the right fixated shots that were chosen",
    "false_detection_rate": "1 − precision",
    "f1": "Harmonic mean of precision and recall",
    "chance": "Share of the fixated shots that are right: the precision of guessing",
    "shots": "Fixated shots scored in a fold",
    "chosen": "Shots chosen in a fold",
}
_KEYS = ["against", "condition", "model"]
_FOLDS = 3


def fit_scorers(train: Searches, random_state: int = 0) -> dict[str, Scorer]:
    """The paper's SVM is left out where it has nothing to learn from."""
    scorers: dict[str, Scorer] = {DEFAULT: InterestModel().fit(train)}
    with suppress(AnalysisError):
        scorers[PAPER] = PaperModel(random_state=random_state).fit(train)
    return {**scorers, DWELL: DwellThreshold().fit(train), CLICKS: ClicksOnly()}


def evaluate(
    searches: Searches,
    truth: pd.DataFrame | None = None,
    *,
    saved_model: Model | None = None,
    content: Content | None = None,
    random_state: int = 0,
    progress: Callable[[float], None] = lambda fraction: None,
) -> pd.DataFrame:
    """EVALUATION_COLUMNS, as means over three folds of participants. Empty where nothing can be scored.

    With no submissions nothing is trained, so everyone is scored at once, by `saved_model` too.
    """
    rows: list[dict[str, Any]] = []
    participants = searches.subsessions["participant"]
    if not searches.views["submitted"].any():
        scorers = fit_scorers(searches) | ({"saved model": saved_model} if saved_model else {})
        rows += _against_truth(ALL, scorers, searches, truth, content)
    elif participants.nunique() > 1:
        order = np.random.default_rng(random_state).permutation(sorted(set(participants)))
        folds = np.array_split(order, min(_FOLDS, len(order)))
        for number, people in enumerate(folds):
            progress(number / len(folds))
            held_out = participants.isin(people)
            train, test = searches.select(~held_out), searches.select(held_out)
            rows += _score_fold(train, test, truth, content, random_state)
    table = pd.DataFrame(rows, columns=list(EVALUATION_COLUMNS)).groupby(_KEYS, sort=False).mean()
    return table.reset_index().sort_values("against", kind="stable", ignore_index=True, key=_against_order)


def _against_order(against: pd.Series) -> pd.Series:
    return against.map({"submissions": 0, "others' submissions": 1, "truth": 2})


def _score_fold(
    train: Searches, test: Searches, truth: pd.DataFrame | None, content: Content | None, random_state: int
) -> Iterator[dict[str, Any]]:
    scorers = fit_scorers(train, random_state)
    conditions = [(ALL, scorers, test)]
    if train.views["aiming_count"].any() or test.views["aiming_count"].any():
        conditions.append(
            (NO_AIMING, fit_scorers(train.without_aiming(), random_state), test.without_aiming())
        )
    for condition, fitted, tested in conditions:
        blind = tested.without_submissions()
        submitted = blind.lookup(test.shots, "submitted_by") > 0
        for name, scorer in fitted.items():
            yield from _row(
                "submissions", condition, name, blind, scorer.predict_submissions(blind), submitted
            )
        yield from _against_truth(condition, fitted, blind, truth, content)

    unsubmitted = test.shots["submitted_by"].to_numpy() == 0
    by_others = test.lookup(train.shots, "submitted_by")
    relevant = test.relevance(truth)
    decisions = _decisions(scorers, test, content)
    for name, scores in decisions.items():
        labels = np.where(unsubmitted, np.sign(by_others), np.nan)
        yield from _row("others' submissions", UNSUBMITTED, name, test, scores, labels)
        labels = np.where(unsubmitted & ~(by_others > 0), relevant, np.nan)
        yield from _row("truth", UNSUBMITTED, name, test, scores, labels)
    submissions = pd.DataFrame({"score": test.shots["submitted_by"], "passes": ~unsubmitted})
    delivered = {name: decisions[name] for name in (DEFAULT, WITH_CONTENT) if name in decisions}
    for name, scores in (delivered | {"submissions only": submissions}).items():
        yield from _row("truth", "submissions known", name, test, scores, relevant)


def _decisions(
    scorers: dict[str, Scorer], test: Searches, content: Content | None
) -> dict[str, pd.DataFrame]:
    decisions = {name: scorer.score_shots(test) for name, scorer in scorers.items()}
    if content is None:
        return decisions
    return {WITH_CONTENT: weigh_content(test, decisions[DEFAULT], content)} | decisions


def _against_truth(
    condition: str,
    scorers: dict[str, Scorer],
    test: Searches,
    truth: pd.DataFrame | None,
    content: Content | None,
) -> Iterator[dict[str, Any]]:
    if truth is not None:
        relevant = test.relevance(truth)
        for name, scores in _decisions(scorers, test, content).items():
            yield from _row("truth", condition, name, test, scores, relevant)


def _row(
    against: str, condition: str, model: str, test: Searches, scores: pd.DataFrame, labels: np.ndarray
) -> Iterator[dict[str, Any]]:
    """One row, over the fixated shots whose label is not NaN; or none, if none of them is right."""
    kept = (test.shots["fixation_count"].to_numpy() > 0) & ~np.isnan(labels)
    right, scores = labels[kept] > 0, scores[kept]
    if right.any():
        yield {
            **dict(zip(_KEYS, (against, condition, model), strict=True)),
            "average_precision": scored_average_precision(right, scores["score"]),
            **detection_scores(right, scores["passes"]),
            "chance": right.mean(),
            "shots": len(right),
            "chosen": scores["passes"].sum(),
        }
