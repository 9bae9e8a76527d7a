"""Subsessions as vectors: what their queries mean, and what was chosen or dwelt on in their results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from analysis.errors import AnalysisError
from analysis.words.gloss import load_gloss_vectors
from analysis.words.sentences import load_sentence_encoder
from analysis.words.sketch import sketch
from analysis.words.spelling import content_words, plain, spelling_vectors

WIDTH = 512
"""Of each kind of sparse evidence, once dense."""
SPELLING_SHARE = 0.3
_MAX_QUERY_CHARACTERS = 2000


def text_vectors(queries: Sequence[str], model: str | None, download: bool) -> tuple[np.ndarray, list[str]]:
    """A row for each query, of length 1 at most and 0 for an empty one; and notes on what was missing."""
    cleaned = np.array([plain(query[:_MAX_QUERY_CHARACTERS]) for query in queries], object)
    rows, texts = pd.factorize(cleaned, sort=True)
    worded = np.array([bool(content_words(text)) for text in texts])
    if not worded.any():
        return np.zeros((len(queries), 1), np.float32), []
    spelling = _dense(spelling_vectors(texts))
    notes = []
    try:
        meaning = load_sentence_encoder(model, download=download).encode(texts)
    except AnalysisError as no_model:
        try:
            meaning = _gloss_meaning(texts, download)
        except AnalysisError:
            return spelling[rows], [f"With no WordNet either, queries were compared by spelling. {no_model}"]
        notes.append(f"Queries were compared by WordNet and spelling, which is less accurate. {no_model}")
    meaning[~worded] = 0
    return np.hstack([meaning * (1 - SPELLING_SHARE) ** 0.5, spelling * SPELLING_SHARE**0.5])[rows], notes


def interest_vectors(views: pd.DataFrame, n: int, level: str) -> np.ndarray:
    """A row for each subsession, over the shots or the videos that drew its interest. `views` has `row`."""
    interest = (views["clicked"] | views["played"] | views["submitted"]).to_numpy(np.float32)
    dwell_ms = views["dwell_ms"].fillna(0).to_numpy(float)
    if (dwell_ms > 0).any():
        # Everything shown gets a glance. Only dwell beyond the usual says what was sought.
        usual_ms, long_ms = np.quantile(dwell_ms[dwell_ms > 0], [0.5, 0.95])
        interest += ((dwell_ms - usual_ms) / max(long_ms - usual_ms, 1)).clip(0, 1) / 2
    columns, names = pd.factorize(views[level], sort=True)
    kept = (interest > 0) & (columns >= 0)
    if not kept.any():
        return np.zeros((n, 1), np.float32)
    rows = views["row"].to_numpy()
    matrix = sparse.csr_matrix((interest[kept], (rows[kept], columns[kept])), shape=(n, len(names)))
    matrix.data = np.log1p(matrix.data)
    rarity = np.log((1 + np.count_nonzero(matrix.getnnz(axis=1))) / matrix.getnnz(axis=0).clip(1))
    return _dense(normalize(matrix @ sparse.diags(rarity, dtype=np.float32)))


def _gloss_meaning(texts: Sequence[str], download: bool) -> np.ndarray:
    gloss = load_gloss_vectors(download=download)
    counter = TfidfVectorizer(analyzer=content_words, dtype=np.float32)
    weights = counter.fit_transform(texts)
    return normalize(weights @ gloss.word_vectors(counter.get_feature_names_out(), WIDTH))


def _dense(vectors: sparse.csr_matrix) -> np.ndarray:
    return sketch(vectors, WIDTH).toarray()
