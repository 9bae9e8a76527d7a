"""The paper's affinity between subsessions (section 7.1): related queries plus shared example images."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize

from analysis.errors import AnalysisError
from analysis.resources import MissingResource
from analysis.topics.jaccard import KeyframeVectors, enhanced_jaccard
from analysis.topics.rows import queries_of, with_rows
from analysis.words.gloss import GlossVectors, load_gloss_vectors
from analysis.words.spelling import content_words, spelling_vectors

MAX_SUBSESSIONS = 5000
MAX_WORDS = 10_000


def affinity_matrix(
    subsessions: pd.DataFrame,
    views: pd.DataFrame,
    *,
    keyframes: KeyframeVectors | None = None,
    download: bool = True,
) -> tuple[np.ndarray, list[str]]:
    """Equation 7 for each two subsessions, and notes on what was missing."""
    _check_size(len(subsessions), MAX_SUBSESSIONS, "queries")
    notes = []
    try:
        gloss = load_gloss_vectors(download=download)
    except MissingResource as missing:
        gloss = None
        notes.append(f"Words were matched by spelling alone. {missing}")
    clicks = with_rows(views[views["clicked"].astype(bool)], subsessions)
    examples: list[set[str]] = [set() for _ in range(len(subsessions))]
    for row, shot in zip(clicks["row"], clicks["shot"], strict=True):
        examples[row].add(shot)
    return query_similarity(queries_of(subsessions), gloss) + enhanced_jaccard(examples, keyframes), notes


def query_similarity(queries: Sequence[str], gloss: GlossVectors | None) -> np.ndarray:
    """The mean of each word's best match in the other query, taken both ways. 0 for an empty query."""
    words = [content_words(query) for query in queries]
    vocabulary = {word: column for column, word in enumerate(sorted(set().union(*words)))}
    if not vocabulary:
        return np.zeros((len(queries), len(queries)))
    _check_size(len(vocabulary), MAX_WORDS, "different words")
    letters = spelling_vectors(list(vocabulary))
    related = (letters @ letters.T).toarray()
    if gloss:
        meaning = gloss.relatedness(list(vocabulary))
        related = np.where(np.isnan(meaning), related, meaning)
    best_match = np.zeros((len(queries), len(vocabulary)), np.float32)
    holds = sparse.lil_matrix(best_match.shape)
    for row, query in enumerate(words):
        columns = [vocabulary[word] for word in query]
        best_match[row] = related[columns].max(axis=0, initial=0)
        holds[row, columns] = 1
    one_way = normalize(holds.tocsr(), "l1") @ best_match.T
    return (one_way + one_way.T) / 2


def _check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise AnalysisError(
            f"The paper's methods compare all pairs, and take at most {limit:,} {what}, not {count:,}. "
            "Use the method auto."
        )
