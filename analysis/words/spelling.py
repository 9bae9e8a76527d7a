"""Queries as words, and as vectors of their letter sequences."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer

# scikit-learn's list holds a few words that people do search for.
STOP_WORDS = ENGLISH_STOP_WORDS - {"bill", "fire", "mill", "system", "interest", "back", "top", "bottom"}


def plain(query: str) -> str:
    """In lower case, with single spaces, which also replace the underscores of concept names."""
    return " ".join(unicodedata.normalize("NFKC", query).casefold().replace("_", " ").split())


def content_words(query: str) -> list[str]:
    """Without stop words, unless the query has no others."""
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", plain(query)))
    return [word for word in words if word not in STOP_WORDS] or words


def spelling_vectors(texts: Sequence[str]) -> sparse.csr_matrix:
    """Unit rows of TF-IDF over each word's runs of three to five letters. Zero for a text with no word."""
    words = [content_words(text) for text in texts]
    if not any(words):
        return sparse.csr_matrix((len(texts), 1), dtype=np.float32)
    # Words recur, so each is cut into runs once.
    by_word = CountVectorizer(analyzer=list, dtype=np.float32)
    uses = by_word.fit_transform(words)
    by_run = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), dtype=np.float32)
    runs = by_run.fit_transform(by_word.get_feature_names_out())
    return TfidfTransformer(sublinear_tf=True).fit_transform(uses @ runs)
