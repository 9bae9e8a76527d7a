"""What the attention view's tabs share, gathered on the results' thread."""

from typing import NamedTuple

import pandas as pd

from lelantus.results import Results
from lelantus.results.attention import UNKNOWN_ASPECT, Attention
from lelantus.results.selection import KIND_NOTES
from lelantus.session.panes import card_aspect
from lelantus.ui.panel.replay.pictures import keyframes_of, shot_title
from lelantus.ui.thumbnails import Loader


class Studied(NamedTuple):
    attention: Attention
    """Only for work on the results' thread."""
    pages: pd.DataFrame
    column_counts: list[int]
    names: dict[str, str]
    """Of each shot that was shown."""
    keyframes: Loader
    aspect: float
    note: str
    filters: list[str]

    def caption(self, *parts: str) -> str:
        """A saved picture names the filters that it was made under."""
        return "  ·  ".join([parts[0], *self.filters, *parts[1:]])

    @classmethod
    def of(cls, results: Results) -> "Studied":
        attention, footage, collection = Attention(results), results.corpus.footage, results.collection
        titles = map(shot_title, footage["video_file"], footage["start_s"])
        names, pages = dict(zip(footage.index, titles, strict=True)), attention.pages
        examples = [f": {names[shot]}" if shot in names else "" for shot in pages["example"]]
        return cls(
            attention,
            pages.assign(
                title=[title + example for title, example in zip(pages["title"], examples, strict=True)]
            ),
            attention.column_counts,
            names,
            keyframes_of(results),
            UNKNOWN_ASPECT if collection is None else card_aspect(collection),
            KIND_NOTES.get(results.kind, ""),
            [*results.selection.participants, *results.selection.topics, *results.selection.conditions],
        )
