"""Comparing the concept methods on a collection's labelled shots."""

import numpy as np

from analysis.concepts import comparison
from lelantus.collection.concepts import offers
from lelantus.collection.concepts.examples import SHOWN, Examples, Grades, as_labels
from lelantus.collection.concepts.inputs import read_shots, without_rare_text
from lelantus.collection.concepts.spelling import listed, plain_words
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress

CIRCULAR_SHARE = 0.9
"""Captions leave much unsaid, so labels that they nearly always name come from them."""


def compare(
    collection: Collection,
    examples: Examples,
    use_captions: bool = False,
    splits: int = 3,
    random_state: int = 0,
    progress: Progress = no_progress,
) -> tuple[comparison.Comparison, list[str]]:
    """The comparison, and notes on what it covers. Shots of one video stay in one part."""
    grades, snapshot = Grades.of(examples), collection.snapshot()
    if not grades.shots:
        raise UserError("There are no labelled shots to compare on.")
    progress(0, "Reading the labelled shots")
    rows = np.array(collection.rows(grades.shots), np.int64)
    if use_captions and (share := named_in_captions(collection, snapshot, grades, rows)) >= CIRCULAR_SHARE:
        raise UserError(
            f"A typical label is named in the captions of {share:.0%} of its shots, so the labels seem to be "
            "made from them, and the text classifier would be given the answer. Leave out --use-captions."
        )
    offered = offers.offered(collection, snapshot, int(rows.max()))
    shots = without_rare_text(read_shots(collection, snapshot, rows, offered, use_captions))
    videos, labels = collection.video_spans(rows)[:, 0], as_labels(grades.matrix)
    found = comparison.compare(shots, labels, grades.names, videos, splits, random_state, progress)
    notes = {
        f"Left out, with too few examples: {listed(found.left_out)}.": bool(found.left_out),
        "Not all of these shots have embeddings. Run lelantus understand.": "embedding" not in offered,
        "Regions are cells of a grid, described by colour and edges.": offered["regions"] == offers.GRID,
        "Captions are among the features.": use_captions,
        "There is no text classifier: these shots have no speech, subtitles or on-screen text. Captions and "
        "file names are no features, since labels are often made from them.": "text"
        not in (shots.dtype.names or ()),
    }
    return found, [*examples.notes, *(note for note, applies in notes.items() if applies)]


def named_in_captions(collection: Collection, snapshot: Snapshot, grades: Grades, rows: np.ndarray) -> float:
    """The median, over the concepts, of the share of their captioned shots whose captions name them."""
    captions = [
        {word for (kind, _), text in texts.items() if kind == "caption" for word in plain_words(text)}
        for texts in collection.texts(rows, snapshot)
    ]
    shares = []
    for name, shown in zip(grades.names, grades.matrix.T == SHOWN, strict=True):
        if captioned := [captions[at] for at in np.flatnonzero(shown) if captions[at]]:
            words = set(plain_words(name))
            shares.append(np.mean([not words.isdisjoint(caption) for caption in captioned]))
    return float(np.median(shares)) if shares else 0.0
