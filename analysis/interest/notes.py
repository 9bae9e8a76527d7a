"""Plain statements of what a small or incomplete study does not allow."""

import pandas as pd

from analysis.interest.evaluation import PAPER
from analysis.interest.model import InterestModel
from analysis.interest.saving import Model
from analysis.interest.searches import Searches


def notes_on(
    searches: Searches,
    model: Model,
    truth: pd.DataFrame | None,
    evaluation: pd.DataFrame,
    *,
    svm_wanted: bool,
) -> list[str]:
    if not searches.noticed.any():
        return ["No shot was fixated, clicked or submitted, so there is nothing to annotate or score."]
    notes = _on_model(searches, model, svm_wanted) + _on_scores(searches, evaluation)
    notes += [] if truth is None else _on_truth(searches, truth)
    if unassigned := searches.subsessions["group"].isna().sum():
        notes.append(f"Subsessions that belong to no topic give no annotations: {unassigned} here.")
    return notes


def _on_model(searches: Searches, model: Model, svm_wanted: bool) -> list[str]:
    notes = []
    views = searches.views
    has_gaze = views.groupby("participant")["fixation_count"].sum() > 0
    if not has_gaze.any():
        notes.append("There is no gaze, so only clicks, playback and submissions can give annotations.")
    elif not has_gaze.all():
        without = ", ".join(has_gaze.index[~has_gaze])
        notes.append(f"There is no gaze from {without}: only their clicks, playback and submissions count.")
    if not isinstance(model, InterestModel):
        return notes
    if svm_wanted:
        notes.append(
            "The paper's SVM needs fixated shots that were submitted and others that were not, "
            "so the default interest model was used."
        )
    if not model.trained_ and has_gaze.any():
        notes.append(
            "No fixated shot was submitted, so the interest model has its built-in weights, and its "
            "probabilities are only a ranking. A model saved from a study with submissions does better."
        )
    elif not model.calibrated_:
        notes.append(
            "The probabilities and expected precision are rough: calibrating them takes at least ten "
            "submissions of shots that a second person noticed under the same topic."
        )
    return notes


def _on_scores(searches: Searches, evaluation: pd.DataFrame) -> list[str]:
    if not searches.views["fixation_count"].any():
        return ["With no gaze, the interest models cannot be scored."]
    if not searches.views["submitted"].any():
        advice = " Relevance judgements would allow scores against the truth." if evaluation.empty else ""
        return [f"Nothing was submitted, so there are no scores against submissions.{advice}"]
    if searches.subsessions["participant"].nunique() < 2:
        return ["With one participant, nobody can be held out, so there are no scores."]
    if evaluation.empty:
        return ["No held-out participant fixated a shot that they submitted, so there are no scores."]
    notes = []
    if PAPER not in set(evaluation["model"]):
        notes.append(
            "The paper's SVM has no scores: the other participants gave it too little to learn from."
        )
    if not searches.views["aiming_count"].any():
        notes.append("No fixation is marked as aiming a click, so the leak from aiming was not measured.")
    return notes


def _on_truth(searches: Searches, truth: pd.DataFrame) -> list[str]:
    topics = set(searches.subsessions["topic"].dropna())
    if not topics:
        return ["The relevance judgements were not used, because the search had no set topics."]
    notes = []
    if unjudged := sorted(topics - set(truth["topic"])):
        notes.append(f"There are no relevance judgements for {', '.join(unjudged)}.")
    shots = searches.shots[searches.shots["topic"].isin(truth["topic"])]
    judged = pd.MultiIndex.from_frame(shots[["topic", "shot"]]).isin(truth.set_index(["topic", "shot"]).index)
    # Judgements that list only the relevant shots are meant to be complete.
    if len(shots) and not judged.any():
        notes.append("The relevance judgements name none of the shots that were looked at. Check their ids.")
    elif not truth["relevant"].all() and not judged.all():
        notes.append(
            f"{(~judged).sum()} of {len(shots)} candidate shots are unjudged and count as not relevant, "
            "so precision against the truth may be too low."
        )
    return notes
