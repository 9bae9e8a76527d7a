"""One split, from training to scores. The test side is seen only through `_unlabelled`, and by the judge."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.interest.evaluation import DEFAULT, PAPER, fit_scorers
from analysis.interest.paper import GazeSVM, PaperModel
from analysis.interest.searches import Searches
from analysis.protocol.scores import Judge, Row, clustering_rows
from analysis.protocol.splits import Split
from analysis.topics import AutoTopics, KeyframeVectors
from analysis.topics.affinity import affinity_matrix
from analysis.topics.forest import GazeForest
from analysis.topics.homogeneity import gaze_of
from analysis.topics.scaling import clusters_from_proximities, k_means


@dataclass(frozen=True)
class Settings:
    tree_counts: tuple[int, ...]
    cluster_counts: tuple[int, ...]
    """Tried in case 2, beside the true count."""
    keyframes: KeyframeVectors | None
    download: bool
    seed: int


@dataclass
class Outcome:
    annotation: list[Row] = field(default_factory=list)
    clustering: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def run_split(searches: Searches, truth: pd.DataFrame | None, settings: Settings, split: Split) -> Outcome:
    """Case 2 or, where topics are held out, cases 1 and 3, which share their trained models."""
    # On one thread, sums come out the same however many workers there are.
    with threadpool_limits(1):
        train, test = divide(searches, split)
        if not test.subsessions.size or not train.views["submitted"].any():
            return Outcome(
                notes=["Splits with nothing to test on, or no submission to train on, were left out."]
            )
        return _run(train, test, Judge(test, truth), settings, same_topics=split.topics is None)


def divide(searches: Searches, split: Split) -> tuple[Searches, Searches]:
    people = searches.subsessions["participant"].isin(split.participants)
    if split.topics is None:
        return searches.select(~people), searches.select(people)
    topics = searches.subsessions["topic"].isin(split.topics)
    return searches.select(~people & ~topics), searches.select(people & topics)


def _run(train: Searches, test: Searches, judge: Judge, settings: Settings, *, same_topics: bool) -> Outcome:
    outcome = Outcome()
    scorers = fit_scorers(train, settings.seed)
    blind = test.without_submissions()

    def annotate(case: int, method: str, model: str, grouped: Searches) -> None:
        for against in judge.targets:
            scorer = scorers[model]
            scores = (
                scorer.score_shots(grouped) if against == "truth" else scorer.predict_submissions(grouped)
            )
            about = {"case": case, "method": method, "model": model, "against": against}
            outcome.annotation += [about | row for row in judge.rows(grouped, scores, against)]

    paper = scorers.get(PAPER)
    if paper is None:
        outcome.notes.append(
            "Splits whose training side gave the paper's SVM too little have no scores for it."
        )
    if not same_topics:
        for model in scorers:
            annotate(1, "known topics", model, blind)
    true_count = test.subsessions["topic"].nunique()
    if true_count < 2:
        return outcome

    case = 2 if same_topics else 3
    counts = sorted({true_count, *(settings.cluster_counts if same_topics else ())})
    trees = settings.tree_counts if same_topics else settings.tree_counts[-1:]
    svm = paper.svm_ if isinstance(paper, PaperModel) else None
    for method, n_trees, count, clusters in _clusterings(
        _unlabelled(blind), svm, trees, counts, settings, outcome
    ):
        about = {"case": case, "method": method, "trees": n_trees, "clusters": count}
        outcome.clustering += [about | row for row in clustering_rows(test, clusters)]
        model = DEFAULT if method == "auto" else PAPER
        is_main = count is None if method == "auto" else count == true_count and n_trees in (None, trees[-1])
        if is_main and model in scorers:
            annotate(case, method, model, blind.regroup([str(n) if n >= 0 else None for n in clusters]))
    return outcome


def _unlabelled(blind: Searches) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With nothing that tells the topic or its boundaries."""
    subsessions = blind.subsessions[["subsession", "participant", "query", "start_ms", "duration_ms"]]
    # The break between two topics would mark the boundary, so each subsession starts as the last one ends.
    elapsed_ms = (
        subsessions.sort_values("start_ms", kind="stable").groupby("participant")["duration_ms"].cumsum()
    )
    start_ms = elapsed_ms - subsessions["duration_ms"]
    unknown = subsessions.assign(topic=None, trial=subsessions["participant"], start_ms=start_ms)
    return unknown, blind.views.drop(columns=["group", "topic", "trial"], errors="ignore")


def _clusterings(
    tables: tuple[pd.DataFrame, pd.DataFrame],
    svm: GazeSVM | None,
    tree_counts: tuple[int, ...],
    counts: list[int],
    settings: Settings,
    outcome: Outcome,
) -> Iterator[tuple[str, int | None, int | None, np.ndarray]]:
    """Method, trees, clusters asked for, and the clusters. Small forests are the start of the largest."""
    affinity, notes = affinity_matrix(*tables, keyframes=settings.keyframes, download=settings.download)
    outcome.notes += notes
    for count in counts:
        yield "kmeans", None, count, k_means(affinity, count, settings.seed)
    for method, classifier in {"forest": None, **({"gaze-forest": svm} if svm else {})}.items():
        forest = GazeForest(svm=classifier, n_trees=tree_counts[-1], random_state=settings.seed)
        forest.fit(affinity, gaze=gaze_of(*tables))
        for n_trees in tree_counts:
            by_count = clusters_from_proximities(forest.proximities(n_trees), counts, settings.seed)
            yield from ((method, n_trees, count, clusters) for count, clusters in by_count.items())
    auto = AutoTopics(download=settings.download, random_state=settings.seed).fit(tables[0], views=tables[1])
    outcome.notes += auto.notes_
    yield "auto", None, None, auto.labels_
    yield from (("auto", None, count, auto.with_count(count)) for count in counts)
