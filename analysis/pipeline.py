"""The whole analysis of a study: interest model, topics, annotations and their evaluation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.annotation import annotate, evidence
from analysis.archive import read_archive, write_archive
from analysis.errors import AnalysisError
from analysis.interest.content import Content
from analysis.interest.evaluation import evaluate
from analysis.interest.model import InterestModel
from analysis.interest.notes import notes_on
from analysis.interest.paper import PaperModel
from analysis.interest.saving import Model, model_from_dict, model_to_dict
from analysis.interest.searches import Searches
from analysis.tables import VIEW_COLUMNS, check_truth
from analysis.topics import METHODS, KeyframeVectors, Topics, find_topics

_FILE = "analysis.npz"
_VERSION = 2


@dataclass(frozen=True, eq=False)
class Analysis:
    method: str
    topics: Topics
    """The discovered topics. `clusters` follows the rows of `searches.subsessions`."""
    annotations: pd.DataFrame
    """Every candidate: see `analysis.annotation.ANNOTATION_COLUMNS`."""
    evaluation: pd.DataFrame
    """From held-out participants only: see `analysis.interest.evaluation.EVALUATION_COLUMNS`."""
    model: Model
    notes: list[str]
    """In plain words, what could not be computed and why."""
    searches: Searches
    """The checked tables, with each subsession's `group` and `cluster`."""
    truth: pd.DataFrame | None
    content: Content | None = None
    """The embeddings that the annotations were weighed by, if they were."""

    def evidence(self, group: str, shot: str) -> pd.DataFrame:
        """The views behind one annotation: who looked, under which query, when and for how long."""
        return evidence(self.searches, group, shot)

    def regrouped(
        self,
        clusters: ArrayLike | None = None,
        labels: Mapping[int, str] | None = None,
        *,
        known_topics: bool = False,
    ) -> "Analysis":
        """Annotated again under the discovered topics, or under `clusters` after a merge or a split.

        `clusters` has a number for each subsession, with -1 for none. `labels` renames clusters or names new
        ones. With `known_topics`, only subsessions of free search go by their cluster. Nothing is refitted.
        """
        clusters = np.asarray(self.topics.clusters if clusters is None else clusters, int)
        names = {**self.topics.labels, **(labels or {})}
        names = {n: names.get(n, f"Topic {n + 1}") for n in np.unique(clusters[clusters >= 0]).tolist()}
        topics = Topics(clusters, names, self.topics.notes, self.topics.positions.copy)
        searches, group_labels = _grouped(self.searches, topics, known_topics)
        annotations = annotate(searches, self.model, group_labels, names, self.truth, self.content)
        return replace(self, topics=topics, searches=searches, annotations=annotations)

    def save(self, folder: Path | str) -> None:
        settings = {
            "version": _VERSION,
            "method": self.method,
            "notes": self.notes,
            "model": model_to_dict(self.model),
            "topic_labels": [[int(cluster), label] for cluster, label in self.topics.labels.items()],
            "topic_notes": self.topics.notes,
        }
        tables = {
            "subsessions": self.searches.subsessions,
            "views": self.searches.views[[*VIEW_COLUMNS, "participant", "group"]],
            "positions": pd.DataFrame(self.topics.positions, columns=["x", "y"]),
            "annotations": self.annotations,
            "evaluation": self.evaluation,
            **({} if self.truth is None else {"truth": self.truth}),
            **({} if self.content is None else self.content.to_tables()),
        }
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_archive(Path(folder) / _FILE, settings, tables)

    @classmethod
    def load(cls, folder: Path | str) -> "Analysis":
        try:
            settings, tables = read_archive(Path(folder) / _FILE)
            if settings["version"] != _VERSION:
                raise AnalysisError(f"Another version of Lelantus wrote {folder}. Analyse the study again.")
            searches = Searches(tables["subsessions"], tables["views"])
            topics = Topics(
                searches.subsessions["cluster"].to_numpy(),
                dict(settings["topic_labels"]),
                settings["topic_notes"],
                tables["positions"].to_numpy().copy,
            )
            return cls(
                method=settings["method"],
                topics=topics,
                annotations=tables["annotations"],
                evaluation=tables["evaluation"],
                model=model_from_dict(settings["model"]),
                notes=settings["notes"],
                searches=searches,
                truth=tables.get("truth"),
                content=Content.from_tables(tables),
            )
        except (OSError, EOFError, BadZipFile, ValueError, LookupError, TypeError):
            raise AnalysisError(f"{folder} holds no readable analysis. Analyse the study again.") from None


def analyse(
    subsessions: pd.DataFrame,
    views: pd.DataFrame,
    *,
    method: str = "auto",
    n_clusters: int | None = None,
    keyframes: KeyframeVectors | None = None,
    content: Content | None = None,
    truth: pd.DataFrame | None = None,
    model: Model | None = None,
    topics: Topics | None = None,
    download: bool = True,
    random_state: int = 0,
    progress: Callable[[float, str], None] | None = None,
) -> Analysis:
    """Annotates under the study's known topics, and under discovered ones where the search was free.

    `auto` uses our interest model, with `content` to confirm or doubt it. The paper's methods use its SVM
    alone. A `model` from another study, or `topics` found before, are used as they are. `truth` is for
    scoring only. `progress` may raise to cancel.
    """
    report = progress or (lambda fraction, message: None)
    if method not in METHODS:
        raise AnalysisError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    report(0.0, "Checking the tables")
    searches = Searches.of(subsessions, views)
    truth = None if truth is None else check_truth(truth)
    saved_model, paper_model = model, model if isinstance(model, PaperModel) else None
    if paper_model is None and method != "auto":
        report(0.05, "Training the paper's SVM")
        paper_model = _paper_model(searches, random_state)
    if topics is None:
        report(0.15, "Finding topics")
        set_topics = searches.subsessions["topic"]
        count_is_known = (
            method != "auto" and n_clusters is None and set_topics.notna().all() and set_topics.nunique() > 1
        )
        topics = find_topics(
            searches.subsessions,
            searches.views,
            method=method,
            n_clusters=set_topics.nunique() if count_is_known else n_clusters,
            svm=paper_model.svm_ if paper_model else None,
            keyframes=keyframes,
            download=download,
            random_state=random_state,
        )
        if count_is_known:
            topics.notes.append("The paper's methods were given the study's number of topics.")
    searches, labels = _grouped(searches, topics, known_topics=True)
    report(0.4, "Annotating")
    if model is None and paper_model and searches.subsessions["topic"].isna().any():
        # It was trained on whole trials of free search, and now has topics to pool by.
        paper_model = _paper_model(searches, random_state) or paper_model
    model = model or paper_model or InterestModel().fit(searches)
    content = content if method == "auto" and isinstance(model, InterestModel) else None
    annotations = annotate(searches, model, labels, topics.labels, truth, content)
    evaluation = evaluate(
        searches,
        truth,
        saved_model=saved_model,
        content=content,
        random_state=random_state,
        progress=lambda fraction: report(0.5 + fraction / 2, "Scoring on held-out participants"),
    )
    notes = notes_on(searches, model, truth, evaluation, svm_wanted=method != "auto" and saved_model is None)
    report(1.0, "Done")
    return Analysis(
        method, topics, annotations, evaluation, model, notes + topics.notes, searches, truth, content
    )


def _paper_model(searches: Searches, random_state: int) -> PaperModel | None:
    try:
        return PaperModel(random_state=random_state).fit(searches)
    except AnalysisError:
        return None


def _grouped(searches: Searches, topics: Topics, known_topics: bool) -> tuple[Searches, dict[str, str]]:
    """The searches with their `group` and `cluster`, and each group's label."""
    if len(topics.clusters) != len(searches.subsessions):
        counts = f"{len(topics.clusters)} subsessions, but the study has {len(searches.subsessions)}"
        raise AnalysisError(f"The clusters are of {counts}. Find the topics again.")
    labels = {f"cluster:{cluster}": label for cluster, label in topics.labels.items()}
    groups = [f"cluster:{cluster}" if cluster >= 0 else None for cluster in topics.clusters]
    if known_topics:
        for row, topic in searches.subsessions["topic"].dropna().items():
            groups[row] = f"topic:{topic}"
            labels[f"topic:{topic}"] = topic
    clustered = Searches(searches.subsessions.assign(cluster=topics.clusters), searches.views)
    return clustered.regroup(groups), labels
