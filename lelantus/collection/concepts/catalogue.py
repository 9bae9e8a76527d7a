"""The concepts that a snapshot offers, and where the scores of each come from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lelantus.collection.concepts import records
from lelantus.collection.concepts.codes import LOG_ODDS, probability
from lelantus.collection.concepts.spelling import key, plain_words
from lelantus.collection.concepts.vocabulary import CONCEPTS, KINDS, MOTION
from lelantus.collection.model import Snapshot
from lelantus.collection.qualities import NAMED, Measure
from lelantus.collection.reader import Collection

Rows = Sequence[int] | np.ndarray

TAUGHT_GROUP = "Taught"
MOTION_MEASURES = ("moving-camera", "moving-subject")
FACE_CONFIDENCE_COLUMN = 1
# docs/methods/concepts.md says how these were fitted.
WITH_DETECTOR = (0.3, 0.85, 0.3)
"""The weights of the embedding's log-odds and the detector's, and the intercept."""
WITH_FACE_DETECTOR = (0.1, 1.0, 0.5)
"""An embedding passes over small faces, so the detector decides, and the embedding only orders."""
DETECTOR_ALONE = (0.95, -0.5)
DETECTED_LOG_ODDS = np.log((np.arange(256) + 1) / (256 - np.arange(256))).astype(np.float32)


class Columns(NamedTuple):
    feature_set: str
    columns: list[int]


class Entry(NamedTuple):
    group: str
    keyframe: Columns | None = None
    end: Columns | None = None
    detector: Columns | None = None


class Reader:
    """Reads all shots or some, fetching each feature set once however many concepts need it."""

    def __init__(self, collection: Collection, snapshot: Snapshot, rows: Rows | None) -> None:
        self._collection, self._snapshot = collection, snapshot
        self._rows = None if rows is None else np.asarray(rows, np.int64)
        self._fetched: dict[str, tuple[slice | np.ndarray, np.ndarray]] = {}
        self.count = snapshot.shots if self._rows is None else len(self._rows)

    def matrix(self, name: str) -> tuple[slice | np.ndarray, np.ndarray]:
        """Which of the shots the set has reached, and their rows of it."""
        if name not in self._fetched:
            end = min(self._snapshot.features[name].rows, self._snapshot.shots)
            if self._rows is None:
                self._fetched[name] = slice(end), self._collection.features(name, self._snapshot)[:end]
            else:
                reached = np.flatnonzero(self._rows < end)
                matrix = self._collection.features_at(name, self._snapshot, self._rows[reached])
                self._fetched[name] = reached, matrix
        return self._fetched[name]

    def measured(self, measure: Measure) -> np.ndarray:
        """NaN where the set has not reached."""
        found = np.full(self.count, np.nan, np.float32)
        reached, matrix = self.matrix(measure.feature_set)
        found[reached] = measure.score(matrix)
        return found

    def log_odds(self, source: Columns | None, meanings: np.ndarray) -> np.ndarray:
        """Of the highest of the columns. NaN where the set has not reached."""
        found = np.full(self.count, np.nan, np.float32)
        if source:
            reached, matrix = self.matrix(source.feature_set)
            values = np.asarray(matrix[:, source.columns[0]])
            for column in source.columns[1:]:
                values = np.maximum(values, matrix[:, column])
            found[reached] = meanings.take(values if values.dtype == np.uint8 else np.uint8(255 * values))
        return found


class Catalogue:
    def __init__(self, collection: Collection, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        taught = _taught(collection, snapshot)
        replaced = {key(name) for name in taught}
        ready = _ready(collection, snapshot)
        self.entries = taught | {name: entry for name, entry in ready.items() if key(name) not in replaced}
        own = {key(name): name for name in self.entries}
        self.by_words = {
            tuple(plain_words(alias)): own[key(name)]
            for name, concept in CONCEPTS.items()
            if key(name) in own
            for alias in concept.aliases
        } | {tuple(plain_words(name)): name for name in self.entries}
        self.by_key = {"".join(words): name for words, name in self.by_words.items()} | own

    def probabilities(self, reader: Reader, name: str, at_end: bool = False) -> np.ndarray:
        """NaN for shots that nothing has analysed."""
        entry = self.entries[name]
        if not (entry.keyframe or entry.detector):
            return np.maximum(*(reader.measured(NAMED[each]) for each in MOTION_MEASURES))
        found = seen = reader.log_odds(entry.keyframe, LOG_ODDS)
        if entry.detector:
            weights = WITH_FACE_DETECTOR if name == "face" else WITH_DETECTOR
            found = _folded(seen, reader.log_odds(entry.detector, DETECTED_LOG_ODDS), weights)
        if at_end and entry.end:
            # The detector saw only the keyframe, so it has no say once the picture has changed.
            last = reader.log_odds(entry.end, LOG_ODDS)
            found = np.where(np.isnan(last) | (last == seen), found, last)
        return probability(found)


def _folded(seen: np.ndarray, detected: np.ndarray, weights: tuple[float, float, float]) -> np.ndarray:
    """The log-odds from the embedding's and the detector's, either of which may be NaN."""
    both = weights[0] * seen + weights[1] * detected + weights[2]
    if np.isnan(both).any():
        alone = np.where(np.isnan(seen), DETECTOR_ALONE[0] * detected + DETECTOR_ALONE[1], seen)
        return np.where(np.isnan(both), alone, both)
    return both


def _taught(collection: Collection, snapshot: Snapshot) -> dict[str, Entry]:
    return {
        taught.name: Entry(
            TAUGHT_GROUP,
            Columns(lesson.id, [taught.column]),
            Columns(lesson.id, [lesson.columns + taught.column]),
        )
        for lesson in records.lessons(collection, snapshot)
        if lesson.id in snapshot.features
        for taught in lesson.concepts
    }


def _ready(collection: Collection, snapshot: Snapshot) -> dict[str, Entry]:
    columns = {name: at for at, name in enumerate(records.ready_columns(collection, snapshot))}
    has_ends = bool(columns) and records.READY_END_SET in snapshot.features
    has_ends = has_ends and collection.feature_model(
        records.READY_END_SET, snapshot
    ) == collection.feature_model(records.READY_SET, snapshot)
    detectors = _detectors(collection, snapshot)
    entries = {
        name: Entry(
            CONCEPTS[name].group if name in CONCEPTS else "Objects",
            Columns(records.READY_SET, [columns[name]]) if name in columns else None,
            Columns(records.READY_END_SET, [columns[name]]) if name in columns and has_ends else None,
            detectors.get(name),
        )
        for name in [*columns, *detectors]
    }
    return entries | ({MOTION: Entry("Setting")} if "motion" in snapshot.features else {})


def _detectors(collection: Collection, snapshot: Snapshot) -> dict[str, Columns]:
    found = {}
    if "objects" in snapshot.features:
        from lelantus.collection.analysers.objects import object_names

        classes = {name: at for at, name in enumerate(object_names(collection, snapshot))}
        found = {name: Columns("objects", [at]) for name, at in classes.items()}
        for name, kinds in KINDS.items():
            if set(kinds) <= set(classes):
                found[name] = Columns("objects", [classes[kind] for kind in kinds])
    if "faces" in snapshot.features:
        found["face"] = Columns("faces", [FACE_CONFIDENCE_COLUMN])
    return found
