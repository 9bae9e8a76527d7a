"""Scored annotations: which shots belong under which topic, and on what evidence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.interest.content import Content, weigh_content
from analysis.interest.saving import Model
from analysis.interest.searches import Searches

ANNOTATION_COLUMNS = {
    "group": "topic:NAME for a topic that the study set, or cluster:NUMBER for a discovered one",
    "label": "The group's name, which is the annotation",
    "shot": "The shot's id",
    "video": "The video that holds the shot",
    "score": "Log odds of relevance by the default model, or the SVM's distance from its hyperplane",
    "probability": "Estimated chance that the shot is relevant (for the SVM: that it is submitted)",
    "expected_precision": "Mean probability of the group's shots down to this one, submitted or not alike",
    "passes": "The shot is annotated at the default threshold",
    "submitted": "Somebody submitted the shot in this group; if not, gaze and clicks alone propose it",
    "people": "Participants who fixated or acted on the shot in this group",
    "submitted_by": "Participants who submitted it",
    "clicked_by": "Participants who used it as the example of a query",
    "played_by": "Participants who played it",
    "fixation_count": "Everyone's fixations on it",
    "dwell_ms": "Everyone's dwell on it",
    "gaze_probability": "`probability` before the keyframe's content was weighed; missing where it was not",
    "query_likeness": "Share of the group's candidates whose keyframes are no more like its queries",
    "shot_likeness": "The same for likeness to the group's other submitted and attended shots",
    "content_evidence": "What the keyframe's content added to `score`: above 0 confirms, and below 0 doubts",
    "topic": "The known topic of most of the group's subsessions; missing in free search",
    "cluster": "The discovered topic under which the shot drew most dwell; -1 is unassigned",
    "cluster_label": "That discovered topic's label",
    "relevant": "The truth under `topic`, where unjudged counts as not relevant; missing without judgements",
}


def annotate(
    searches: Searches,
    model: Model,
    labels: Mapping[str, str],
    cluster_labels: Mapping[int, str],
    truth: pd.DataFrame | None = None,
    content: Content | None = None,
) -> pd.DataFrame:
    """ANNOTATION_COLUMNS for every candidate, by group, best first. The subsessions need a `cluster`."""
    shots = searches.shots
    clusters = _cluster_with_most_dwell(searches)
    table = pd.concat([shots, weigh_content(searches, model.score_shots(searches), content)], axis=1).assign(
        label=shots["group"].map(labels),
        submitted=shots["submitted_by"] > 0,
        fixation_count=shots["fixation_count"].round().astype(int),
        cluster=clusters,
        cluster_label=[cluster_labels.get(cluster, "") for cluster in clusters.tolist()],
        relevant=pd.array(searches.relevance(truth), "boolean"),
    )
    table = table.dropna(subset="score").sort_values(
        ["group", "score", "shot"], ascending=[True, False, True]
    )
    table["expected_precision"] = expected_precision(table)
    return table[list(ANNOTATION_COLUMNS)].reset_index(drop=True)


def expected_precision(ranked: pd.DataFrame) -> pd.Series:
    """Keeping the rows where this is at least p gives a set whose expected precision is at least p.

    Submitted and unsubmitted shots are counted apart, or the near-certain submissions would pay for a long
    tail of poor guesses. So the promise also holds for what gaze adds, on its own, in each group.
    """
    alike = [ranked["group"], ranked["submitted"]]
    probabilities = ranked["probability"].groupby(alike)
    running_mean = probabilities.cumsum() / (probabilities.cumcount() + 1)
    return running_mean.groupby([*alike, ranked["probability"]]).transform("min")


def evidence(searches: Searches, group: str, shot: str) -> pd.DataFrame:
    """The views behind one annotation, longest dwell first, with their person, trial, query and time."""
    views = searches.views
    views = views[searches.noticed & (views["shot"] == shot) & (views["group"] == group)]
    about = searches.subsessions[["subsession", "trial", "topic", "query", "start_ms"]]
    views = about.merge(views.drop(columns=about.columns[1:], errors="ignore"), on="subsession")
    return views.sort_values("dwell_ms", ascending=False, kind="stable", ignore_index=True)


def _cluster_with_most_dwell(searches: Searches) -> np.ndarray:
    kept = searches.noticed & (searches.shot_of_view >= 0)
    views = searches.views.loc[kept, ["subsession", "dwell_ms"]]
    views = views.assign(
        row=searches.shot_of_view[kept],
        cluster=views["subsession"].map(searches.subsessions.set_index("subsession")["cluster"]),
    )
    dwell = views.groupby(["row", "cluster"], as_index=False)["dwell_ms"].sum()
    most = dwell.sort_values(["row", "dwell_ms"]).drop_duplicates("row", keep="last")
    return most["cluster"].to_numpy(int)
