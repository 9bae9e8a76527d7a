"""What a simulated searcher types."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from lelantus.collection import Collection

STRAY_CHANCE = 0.08
TASK_WORDS = {"shot", "shots", "showing", "video", "videos", "photo", "photos", "image", "images"}


def content_words(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    return [word for word in words if word not in ENGLISH_STOP_WORDS and word not in TASK_WORDS]


class Vocabulary:
    """Starts from the topic's keywords or wording, and picks up words from the shots that are found."""

    def __init__(
        self, topic_text: str, keywords: Sequence[str], collection: Collection, random: np.random.Generator
    ) -> None:
        self._collection, self._random = collection, random
        self.own = list(keywords) or [" ".join(content_words(topic_text)[-3:]) or topic_text]
        self._learned: Counter[str] = Counter()
        self._typed: set[str] = set()

    def learn_from(self, shot: str) -> None:
        self._learned.update(content_words(self._collection.transcript(shot)))

    def next_query(self) -> str:
        query = self._stray() if self._typed and self._random.random() < STRAY_CHANCE else self._on_topic()
        self._typed.add(query)
        return query

    def _on_topic(self) -> str:
        if fresh := [keyword for keyword in self.own if keyword not in self._typed]:
            return self._pick_early(fresh)
        keyword = self._pick_early(self.own)
        related = [
            word
            for word, _ in self._learned.most_common(12)
            if word not in keyword and word not in self._typed
        ]
        if not related:
            return keyword
        word = self._pick_early(related)
        return word if self._random.random() < 0.4 else f"{keyword} {word}"

    def _stray(self) -> str:
        shots = self._collection.shot_ids()
        words = content_words(self._collection.transcript(shots[int(self._random.integers(len(shots)))]))
        return str(self._random.choice(words)) if words else self._on_topic()

    def _pick_early(self, options: list[str]) -> str:
        return options[min(int(self._random.geometric(0.35)) - 1, len(options) - 1)]
