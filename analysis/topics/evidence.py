"""Subsessions as vectors: what their queries mean, and what was chosen or dwelt on in their results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from analysis.errors import AnalysisError
from analysis.tables import ACTIONS
from analysis.topics.linkage import group_sums
from analysis.topics.rows import queries_of, resize, with_rows
from analysis.words.gloss import load_gloss_vectors
from analysis.words.sentences import load_sentence_encoder
from analysis.words.sketch import sketch
from analysis.words.spelling import content_words, plain, spelling_vectors

WIDTH = 512
"""Of each kind of sparse evidence, once dense."""
SPELLING_SHARE = 0.3
INTEREST_WEIGHT = 0.8
"""The length of a fully trusted interest vector, beside a query's 1."""
_MAX_QUERY_CHARACTERS = 2000
_TRUST_SAMPLE = 500


@dataclass(frozen=True)
class Evidence:
    points: np.ndarray
    """A row for each subsession: `text_width` columns for its query, then those for its interest."""
    text_width: int
    interest_weight: float
    wordings: np.ndarray
    """Equal queries have one number. Each empty query has its own."""
    finds: np.ndarray
    """How many shots each subsession clicked, played or submitted."""

    @property
    def text(self) -> np.ndarray:
        return self.points[:, : self.text_width]

    def pooled(self, groups: np.ndarray) -> np.ndarray:
        """A unit row for each group, in which one click weighs the same however many queries had none."""
        sums = group_sums(self.points, groups)
        resize(sums[:, : self.text_width], 1)
        resize(sums[:, self.text_width :], self.interest_weight)
        return resize(sums, 1)


def gather_evidence(
    subsessions: pd.DataFrame, views: pd.DataFrame, model: str | None, download: bool
) -> tuple[Evidence, list[str]]:
    """With notes on what was missing or not used."""
    queries = [plain(query[:_MAX_QUERY_CHARACTERS]) for query in queries_of(subsessions)]
    wordings, texts = pd.factorize(np.array(queries, object), sort=True)
    text, notes = text_vectors(texts, model, download)
    text = _centred(text[wordings])
    keys = np.where([bool(query) for query in queries], wordings, -1 - np.arange(len(queries)))
    wordings = np.unique(keys, return_inverse=True)[1]
    views = with_rows(views, subsessions)
    interest = _centred(np.hstack([interest_vectors(views, len(text), level) for level in ("video", "shot")]))
    weight = INTEREST_WEIGHT * _trust(interest, text) if interest.any() else 0.0
    if interest.any() and not weight:
        notes.append("Shared shots were not seen to go with similar queries, so they were not used.")
    points = np.hstack([text, resize(interest, weight)]) if weight else text
    finds = np.bincount(views["row"], views[ACTIONS].any(axis=1), len(text))
    return Evidence(points, text.shape[1], weight, wordings, finds), notes


def text_vectors(texts: Sequence[str], model: str | None, download: bool) -> tuple[np.ndarray, list[str]]:
    """A row for each query (0 for an empty one), and what was missing."""
    worded = np.array([bool(content_words(text)) for text in texts])
    if not worded.any():
        return np.zeros((len(texts), 1), np.float32), []
    spelling = _dense(spelling_vectors(texts))
    notes = []
    try:
        meaning = load_sentence_encoder(model, download=download).encode(texts)
    except AnalysisError as no_model:
        try:
            meaning = _gloss_meaning(texts, download)
        except AnalysisError:
            return spelling, [f"With no WordNet either, queries were compared by spelling. {no_model}"]
        notes.append(f"Queries were compared by WordNet and spelling, which is less accurate. {no_model}")
    meaning[~worded] = 0
    return np.hstack([meaning * (1 - SPELLING_SHARE) ** 0.5, spelling * SPELLING_SHARE**0.5]), notes


def interest_vectors(views: pd.DataFrame, n: int, level: str) -> np.ndarray:
    """A row for each subsession, over the shots or the videos that drew its interest. `views` has `row`."""
    interest = views[ACTIONS].any(axis=1).to_numpy(np.float32, copy=True)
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
    # Where a few videos each hold everything, sharing one says less than sharing a shot.
    length = np.float32(1 - np.exp(-rarity[matrix.indices]).mean())
    return _dense(normalize(matrix @ sparse.diags(rarity, dtype=np.float32))) * length


def _trust(interest: np.ndarray, text: np.ndarray) -> float:
    """From 0 to 1: how far subsessions with the same interest have more alike queries than others have."""
    worded = text.any(axis=1)
    rows = np.flatnonzero(interest.any(axis=1) & worded)
    if len(rows) < 10:  # Too few to tell, or nothing else to go on.
        return 1.0
    sample = rows[:: len(rows) // _TRUST_SAMPLE + 1]
    shared = interest[sample] @ interest.T
    shared[np.arange(len(sample)), sample] = shared[:, ~worded] = -np.inf
    alike = text[sample] @ text.T
    partners = alike[np.arange(len(sample)), shared.argmax(axis=1), None]
    # Somers' D: 1 if each partner has the most alike query of all, and 0 by chance.
    agreement = np.sign(partners - alike[:, rows]).mean(axis=1)
    return float(np.clip(4 * (agreement.mean() - agreement.std() / len(sample) ** 0.5), 0, 1).round(1))


def _centred(vectors: np.ndarray) -> np.ndarray:
    """In place: what all rows share is taken out, so that unrelated rows have a cosine near 0."""
    present = vectors.any(axis=1, keepdims=True)
    # The mean of a few rows is mostly those rows themselves, so it is shrunk.
    np.subtract(vectors, vectors.sum(axis=0) / np.float32(present.sum() + 2), out=vectors, where=present)
    return resize(vectors, 1)


def _gloss_meaning(texts: Sequence[str], download: bool) -> np.ndarray:
    gloss = load_gloss_vectors(download=download)
    counter = TfidfVectorizer(analyzer=content_words, dtype=np.float32)
    weights = counter.fit_transform(texts)
    return normalize(weights @ gloss.word_vectors(counter.get_feature_names_out(), WIDTH))


def _dense(vectors: sparse.csr_matrix) -> np.ndarray:
    return sketch(vectors, WIDTH).toarray()
