"""Runs every split, and gathers the tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from analysis.errors import AnalysisError
from analysis.interest.searches import Searches
from analysis.parallel import parallel_map
from analysis.protocol.cases import Outcome, Settings, run_split
from analysis.protocol.scores import Row, summarise, whole_splits
from analysis.protocol.splits import MAX_SPLITS, Split, participant_splits, topic_splits
from analysis.tables import check_truth
from analysis.topics import KeyframeVectors

TREE_COUNTS = (10, 50, 100, 200, 500)

_ANNOTATION_KEYS = ["case", "method", "model", "against"]
_CLUSTERING_KEYS = ["case", "method", "trees", "clusters"]


@dataclass(frozen=True, eq=False)
class Reproduction:
    """Tidy tables. Summaries have `measure`, `mean`, `low`, `high` (95%, over participants) and `splits`."""

    annotation: pd.DataFrame
    """By `case`, `method`, `model` and `against` (submissions or truth)."""
    annotation_by_topics: pd.DataFrame
    """Cases 1 and 3 by `test_topics` too: the rows of the paper's Tables 4 and 5."""
    clustering: pd.DataFrame
    """`nmi` and `ami` by `case`, `method`, `trees` and `clusters`, which is missing where auto chose it."""
    splits: pd.DataFrame
    """Every `value` behind the means, with its `split`, `test_participants` and `test_topics`."""
    notes: list[str]


def reproduce(
    subsessions: pd.DataFrame,
    views: pd.DataFrame,
    *,
    keyframes: KeyframeVectors | None = None,
    truth: pd.DataFrame | None = None,
    seed: int = 0,
    max_splits: int = MAX_SPLITS,
    tree_counts: Sequence[int] = TREE_COUNTS,
    cluster_counts: Sequence[int] | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    download: bool = True,
    progress: Callable[[float, str], None] | None = None,
) -> Reproduction:
    """The three cases of section 9.1. The result depends on `seed`, and not on `jobs` or `scheduler`.

    `cluster_counts` defaults to 1, 1.5, 2 and 2.5 times the topics: the paper's 4, 6, 8 and 10.
    `scheduler` is the address of a Dask scheduler. `progress` may raise to cancel.
    """
    report = progress or (lambda fraction, message: None)
    if not len(tree_counts) or min([max_splits, *tree_counts, *(cluster_counts or ())]) < 1:
        raise AnalysisError("The numbers of splits, trees and clusters must be at least 1.")
    everything = Searches.of(subsessions, views)
    searches = everything.select(everything.subsessions["topic"].notna())
    n_topics = searches.subsessions["topic"].nunique()
    splits, notes = _plan(searches, max_splits, np.random.default_rng(seed))
    if splits and len(searches.subsessions) < len(everything.subsessions):
        notes.append("Free search has no true topics to score against, and was left out.")
    settings = Settings(
        tree_counts=tuple(sorted(set(tree_counts))),
        cluster_counts=tuple(cluster_counts or (n_topics * halves // 2 for halves in (2, 3, 4, 5))),
        keyframes=keyframes,
        download=download,
        seed=seed,
    )
    work = partial(run_split, searches, None if truth is None else check_truth(truth), settings)
    outcomes: list[Outcome] = []

    def tell() -> None:
        report(len(outcomes) / max(len(splits), 1), f"{len(outcomes)} of {len(splits)} splits done")

    tell()
    for outcome in parallel_map(work, splits, jobs=jobs, scheduler=scheduler, waiting=tell):
        outcomes.append(outcome)
        tell()

    annotation = _table([outcome.annotation for outcome in outcomes], splits, _ANNOTATION_KEYS)
    clustering = _table([outcome.clustering for outcome in outcomes], splits, _CLUSTERING_KEYS)
    clustering = clustering.astype({"trees": "Int64", "clusters": "Int64"})
    return Reproduction(
        annotation=summarise(annotation, _ANNOTATION_KEYS),
        annotation_by_topics=summarise(
            annotation[annotation["case"] != 2], [*_ANNOTATION_KEYS, "test_topics"]
        ),
        clustering=summarise(clustering, _CLUSTERING_KEYS),
        splits=whole_splits(pd.concat([annotation, clustering], ignore_index=True)),
        notes=list(dict.fromkeys([*notes, *(note for outcome in outcomes for note in outcome.notes)])),
    )


def _plan(searches: Searches, limit: int, rng: np.random.Generator) -> tuple[list[Split], list[str]]:
    people, topics = (sorted(set(searches.subsessions[column])) for column in ("participant", "topic"))
    for lacking, what in [
        (len(topics) < 2, "at least two set topics"),
        (len(people) < 2, "at least two participants"),
        (not searches.views["submitted"].any(), "submissions to train on"),
    ]:
        if lacking:
            return [], [f"The protocol needs {what}, which this study does not have."]
    notes = []
    if not searches.views["fixation_count"].any():
        notes.append("There is no gaze, so only the clustering is scored.")
    if len(topics) == 2:
        notes.append("With two topics, case 1 holds out one at a time, and case 3 cannot be run.")
    if len(people) < 4:
        notes.append("Intervals need two participants in each test set, and so at least four in the study.")
    return topic_splits(people, topics, limit, rng) + participant_splits(people, limit, rng), notes


def _table(rows_by_split: list[list[Row]], splits: list[Split], keys: list[str]) -> pd.DataFrame:
    rows = [
        {
            **row,
            "split": number,
            "test_participants": ", ".join(split.participants),
            "test_topics": ", ".join(split.topics or ["all"]),
        }
        for number, (split, rows) in enumerate(zip(splits, rows_by_split, strict=True))
        for row in rows
    ]
    columns = [*keys, "split", "test_participants", "test_topics", "measure", "left_out", "value"]
    table = pd.DataFrame(rows, columns=columns).astype({"case": int, "split": int, "value": float})
    return table.sort_values("case", kind="stable", ignore_index=True)
