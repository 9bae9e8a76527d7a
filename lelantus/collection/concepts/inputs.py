"""A collection's shots as the concept learners take them."""

from collections.abc import Mapping, Sequence

import numpy as np

from analysis.concepts.shots import REGIONS, Passage, describe_shots
from lelantus.collection.analysers.base import keyframes
from lelantus.collection.concepts.offers import DESCRIPTORS, GRID, TEXT_KINDS
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.collection.words import stems, tokens

GRID_CELLS = 3
CELL_PX = 32
MIN_TEXT_SHARE = 0.02
_SUBTITLE_ENDINGS = {"srt", "vtt", "ass", "ssa", "sub"}


def read_shots(
    collection: Collection,
    snapshot: Snapshot,
    rows: Sequence[int] | np.ndarray,
    offered: Mapping[str, str],
    use_captions: bool = False,
) -> np.ndarray:
    """With a field for each modality that is offered."""
    vectors = {
        modality: np.hstack([collection.features_at(name, snapshot, rows) for name in names])
        for modality, names in (DESCRIPTORS | {"embedding": ("embedding",)}).items()
        if modality in offered
    }
    if offered.get(REGIONS) == GRID:
        vectors[REGIONS] = np.array([grid_regions(*keyframes(collection, [row])) for row in rows])
    elif REGIONS in offered:
        width = collection.features_at("embedding", snapshot, rows[:1]).shape[1]
        vectors[REGIONS] = collection.features_at(REGIONS, snapshot, rows).reshape(len(rows), -1, width)
    text = passages(collection, snapshot, rows, use_captions) if "text" in offered else None
    return describe_shots(text, **vectors)


def passages(
    collection: Collection, snapshot: Snapshot, rows: Sequence[int] | np.ndarray, use_captions: bool
) -> list[list[Passage]]:
    """Stemmed as for search. File names and annotations never enter: labels are often made of them."""
    kinds = (*TEXT_KINDS, "caption") if use_captions else TEXT_KINDS
    shots = [
        [(tokens(text), _is_english(kind, source)) for (kind, source), text in texts.items() if kind in kinds]
        for texts in collection.texts(rows, snapshot)
    ]
    terms = stems(word for shot in shots for words, _ in shot for word in words)
    return [
        [Passage(" ".join(terms[word] for word in words), english) for words, english in shot]
        for shot in shots
    ]


def _is_english(kind: str, source: str) -> bool:
    """Speech and subtitles name their language in their source. Other text is taken as English."""
    codes = {word for word in tokens(source) if word.isalpha() and len(word) < 4} - _SUBTITLE_ENDINGS
    return kind not in ("speech", "subtitles") or not codes or bool(codes & {"en", "eng"})


def grid_regions(picture: np.ndarray) -> np.ndarray:
    """Without models: each cell of a grid, by its colours and its edges in four directions."""
    import cv2

    side = GRID_CELLS * CELL_PX
    small = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab).astype(np.float32)
    down, across = np.gradient(lab[..., 0])
    edges = np.abs(np.dstack([across, down, (across + down) / 2**0.5, (across - down) / 2**0.5]))
    cells = np.dstack([lab, edges]).reshape(GRID_CELLS, CELL_PX, GRID_CELLS, CELL_PX, -1)
    means, spreads = cells.mean(axis=(1, 3)), cells[..., :3].std(axis=(1, 3))
    heights = np.indices((GRID_CELLS, GRID_CELLS))[0] / 2
    # Each part is scaled to vary about as much as the others.
    parts = [means[..., :3] / (50, 10, 10), np.log1p(means[..., 3:]), np.log1p(spreads), heights]
    return np.dstack(parts).reshape(GRID_CELLS**2, -1)


def without_rare_text(shots: np.ndarray) -> np.ndarray:
    """Text that hardly any shot has gives a classifier nothing to learn."""
    names = list(shots.dtype.names or ())
    if "text" in names and np.mean([bool(passages) for passages in shots["text"]]) < MIN_TEXT_SHARE:
        names.remove("text")
    return shots[names]
