"""The embeddings of a study's keyframes and queries, by which its annotations are confirmed or doubted."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from analysis.resources import MissingResource
from lelantus.collection import Collection, Snapshot
from lelantus.collection.models import siglip
from lelantus.progress import Progress
from lelantus.results.tables import Tables

if TYPE_CHECKING:
    from analysis.interest.content import Content

FEATURE_SET = "embedding"
QUERIES_PER_TOPIC, QUERIES_OF_FREE_SEARCH = 6, 60
"""Only the commonest are embedded: each takes a moment, and the rare ones hardly move a topic's mean."""
NO_EMBEDDINGS = (
    "The keyframes have no embeddings, so their content could not confirm or doubt the annotations. "
    "To add them, install the models extra and run: lelantus understand COLLECTION"
)
NO_ENCODER = "Keyframes were compared with each other, but not with the queries. "


class Embeddings(NamedTuple):
    """What there is to work with. A change in it calls for a new analysis."""

    model: str
    rows: int
    reads_queries: bool


def embeddings_of(tables: Tables) -> Embeddings | None:
    if tables.collection is None:
        return None
    with Collection(tables.collection.path) as collection:
        if (snapshot := _snapshot(tables, collection)) is None:
            return None
        model, reads_queries = collection.feature_model(FEATURE_SET, snapshot), False
    with suppress(MissingResource):
        reads_queries = bool(siglip.encoder(model))
    return Embeddings(model, snapshot.features[FEATURE_SET].rows, reads_queries)


def load_content(tables: Tables, progress: Progress) -> tuple[Content | None, list[str]]:
    """With notes on what is lacking."""
    from analysis.interest.content import Content

    if tables.collection is None:
        return None, ["Without the collection, the keyframes' content cannot confirm or doubt annotations."]
    views = tables.views
    noticed = (views[["fixation_count", "clicked", "played", "submitted"]].astype(float) > 0).any(axis=1)
    shots = np.array(sorted(set(views.loc[noticed, "shot"]) - set(tables.corpus.missing_shots)), object)
    with Collection(tables.collection.path) as collection:
        if (snapshot := _snapshot(tables, collection)) is None:
            return None, [NO_EMBEDDINGS]
        rows = np.array(collection.rows(shots), np.int64)
        reached = rows < snapshot.features[FEATURE_SET].rows
        keyframes = pd.DataFrame(collection.features_at(FEATURE_SET, snapshot, rows[reached]), shots[reached])
        model = collection.feature_model(FEATURE_SET, snapshot)
    notes = []
    if not reached.all():
        notes.append(f"{(~reached).sum()} of {len(rows)} shots have no embedding yet, and go by gaze alone.")
    try:
        return Content(keyframes, _embedded_queries(tables.subsessions, model, progress)), notes
    except MissingResource as error:
        return Content(keyframes), [*notes, f"{NO_ENCODER}{error}"]


def _snapshot(tables: Tables, now: Collection) -> Snapshot | None:
    """The study's own, if it has embeddings for all. Later ones serve too: no participant is affected."""
    assert tables.collection is not None
    pinned = tables.collection.snapshot()
    complete = FEATURE_SET in pinned.features and pinned.features[FEATURE_SET].rows >= pinned.shots
    snapshot = pinned if complete else now.snapshot()
    return snapshot if FEATURE_SET in snapshot.features else None


def _embedded_queries(subsessions: pd.DataFrame, model: str, progress: Progress) -> pd.DataFrame | None:
    typed, texts = subsessions[subsessions["query"] != ""], set()
    for topic, queries in typed.groupby(typed["topic"].fillna(""))["query"]:
        commonest = queries.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        texts.update(commonest.index[: QUERIES_PER_TOPIC if topic else QUERIES_OF_FREE_SEARCH])
    vectors = {}
    for done, text in enumerate(sorted(texts)):
        progress(done / len(texts), "Comparing the queries with the keyframes")
        vectors[text] = siglip.encoder(model).texts([text])[0]
    return pd.DataFrame(np.array(list(vectors.values())), list(vectors)) if vectors else None
