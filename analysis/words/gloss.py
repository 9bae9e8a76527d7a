"""The gloss vector measure of relatedness (Patwardhan and Pedersen 2006), built once from WordNet."""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from analysis import resources
from analysis.words.sketch import sketch
from analysis.words.spelling import STOP_WORDS
from analysis.words.wordnet import WordNet, read_wordnet, regular_stems

CACHE_FILE = "gloss-vectors-1.npz"
MIN_GLOSSES, MAX_GLOSSES = 5, 1000
"""A word in fewer glosses is no dimension. A word in more says nothing, and is dropped."""
DIMENSIONS = 4096
_WORDS_PER_BLOCK = 256
_MATRICES = ("senses", "glosses", "links", "contexts")


@dataclass
class GlossVectors:
    lemmas: dict[str, int]
    irregular: dict[str, str]
    senses: sparse.csr_matrix  # Lemmas by synsets.
    glosses: sparse.csr_matrix  # Synsets by the words of their glosses.
    links: sparse.csr_matrix  # Synsets by synsets: itself, and those whose glosses extend its own.
    contexts: sparse.csr_matrix  # Each word's weighted co-occurrence vector.

    def synsets(self, word: str) -> np.ndarray:
        """Of the word and of what it is an inflection of. Empty outside WordNet."""
        forms = [word.lower(), self.irregular.get(word.lower()), *regular_stems(word.lower())]
        rows = [self.lemmas[form] for form in forms if form in self.lemmas]
        starts, synsets = self.senses.indptr, self.senses.indices
        return np.array(sorted({s for row in rows for s in synsets[starts[row] : starts[row + 1]]}), int)

    def relatedness(self, words: Sequence[str]) -> np.ndarray:
        """For each two words, the highest cosine between their senses. NaN for a word outside WordNet."""
        senses = [self.synsets(word) for word in words]
        known = np.flatnonzero([len(found) for found in senses])
        scores = np.full((len(words), len(words)), np.nan, np.float32)
        blocks = []
        for start in range(0, len(known), _WORDS_PER_BLOCK):
            rows = known[start : start + _WORDS_PER_BLOCK]
            extended = self.links[np.concatenate([senses[row] for row in rows])] @ self.glosses
            vectors = normalize((extended @ self.contexts).toarray(), copy=False)
            starts = np.cumsum([0, *(len(senses[row]) for row in rows[:-1])])
            blocks.append((rows, vectors, starts))
            for other_rows, other_vectors, other_starts in blocks:
                best = np.maximum.reduceat(vectors @ other_vectors.T, starts)
                best = np.maximum.reduceat(best, other_starts, axis=1)
                scores[np.ix_(rows, other_rows)], scores[np.ix_(other_rows, rows)] = best, best.T
        scores[known, known] = 1
        return scores.clip(0, 1)

    def word_vectors(self, words: Sequence[str], width: int) -> np.ndarray:
        """A unit row for each word, over all its senses. Zero for a word outside WordNet."""
        senses = sparse.lil_matrix((len(words), self.links.shape[0]), dtype=np.float32)
        for row, word in enumerate(words):
            senses[row, self.synsets(word)] = 1
        extended = senses.tocsr() @ self.links @ self.glosses
        return normalize(extended @ sketch(self.contexts, width).toarray(), copy=False)


def load_gloss_vectors(*, download: bool = True) -> GlossVectors:
    """From the cache, or built and cached. Raises MissingResource where WordNet cannot be had."""
    path = resources.cache_folder() / CACHE_FILE
    with suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):  # Absent or damaged.
        return _read(path)
    vectors = _build(read_wordnet(resources.wordnet_path(download=download)))
    with suppress(OSError):  # A cache that cannot be written costs only time.
        _write(vectors, path)
    return vectors


def _build(wordnet: WordNet) -> GlossVectors:
    senses = defaultdict(list)
    for synset, lemmas in enumerate(wordnet.lemmas):
        for lemma in lemmas:
            senses[lemma].append(synset)

    @cache
    def stem(word: str) -> str:
        return wordnet.irregular.get(word) or next((s for s in regular_stems(word) if s in senses), word)

    def gloss_words(gloss: str) -> list[str]:
        return [stem(word) for word in re.findall("[a-z]{2,}", gloss.lower()) if word not in STOP_WORDS]

    counter = CountVectorizer(analyzer=gloss_words, binary=True, max_df=MAX_GLOSSES, dtype=np.float32)
    glosses = counter.fit_transform(wordnet.glosses)
    n_synsets, frequency = glosses.shape[0], glosses.getnnz(axis=0)
    together = normalize(glosses.T.tocsr() @ glosses[:, frequency >= MIN_GLOSSES])
    rarity = sparse.diags(np.log(n_synsets / frequency), dtype=np.float32)
    meanings = [(row, synset) for row, synsets in enumerate(senses.values()) for synset in synsets]
    return GlossVectors(
        lemmas={lemma: row for row, lemma in enumerate(senses)},
        irregular=wordnet.irregular,
        senses=_indicator(meanings),
        glosses=glosses,
        links=_indicator([*wordnet.links, *((synset, synset) for synset in range(n_synsets))]),
        contexts=sketch((rarity @ together).tocsr(), DIMENSIONS),
    )


def _indicator(pairs: list[tuple[int, int]]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(pairs), np.float32), tuple(np.array(pairs).T))).sign()


def _write(vectors: GlossVectors, path: Path) -> None:
    words = json.dumps([list(vectors.lemmas), vectors.irregular]).encode()
    arrays = {
        f"{name}.{part}": getattr(getattr(vectors, name), part)
        for name in _MATRICES
        for part in ("data", "indices", "indptr", "shape")
    }
    with resources.replacing(path) as partial:
        np.savez(partial, words=np.frombuffer(words, np.uint8), **arrays)


@cache
def _read(path: Path) -> GlossVectors:
    with np.load(path) as arrays:
        lemmas, irregular = json.loads(arrays["words"].tobytes())
        matrices = {
            name: sparse.csr_matrix(
                tuple(arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(arrays[f"{name}.shape"]),
            )
            for name in _MATRICES
        }
    return GlossVectors({lemma: row for row, lemma in enumerate(lemmas)}, irregular, **matrices)
