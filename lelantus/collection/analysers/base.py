"""What analysers share. They compute without the writer's lock, and take it only to commit."""

import importlib.util
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from filelock import Timeout

from analysis.resources import Model
from lelantus.collection.reader import Collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress

COMMIT_EVERY_S = 5
EXTRA_FIX = 'It needs the models extra. In the Lelantus folder: pip install ".[models]"'

Describe = Callable[[Collection, range], Mapping[str, np.ndarray]]
"""Gives, for some rows of a collection, a matrix for each feature set."""


class Analyser(ABC):
    """A resumable step. Its module holds one instance, as ANALYSER, and imports nothing heavy."""

    name: str
    gain: str
    """What the user gains, in one sentence."""
    packages: tuple[str, ...] = ()
    """What it imports from the models extra."""
    models: tuple[Model, ...] = ()
    """What `lelantus models fetch` gathers for it."""
    cost: float = 1
    """Its time for a shot, in embeddings. It only shares out the progress bar."""

    def missing(self) -> str | None:
        """Why it cannot run, and the fix."""
        return None if all(map(importlib.util.find_spec, self.packages)) else EXTRA_FIX

    def recorded_model(self, collection: Collection) -> str | None:
        """What has analysed this collection so far."""
        return recorded_model(collection, self.name)

    @abstractmethod
    def pending(self, collection: Collection) -> int:
        """How many shots are left. It loads no model."""

    @abstractmethod
    def run(self, collection_path: Path, progress: Progress) -> None:
        """Analyse the shots that are left. `understand` adds the step's name and time left to messages."""


class FeatureAnalyser(Analyser):
    """Gives every shot a row in some feature sets, in the collection's order."""

    feature_sets: tuple[str, ...]
    batch_size = 4

    @abstractmethod
    def load(self, model: str) -> Describe: ...

    def model(self, collection: Collection) -> str:
        """The model to run, as it will be recorded."""
        return self.models[0].name(self.recorded_model(collection))

    def recorded_model(self, collection: Collection) -> str | None:
        return recorded_model(collection, self.feature_sets[0])

    def pending(self, collection: Collection) -> int:
        return len(collection) - rows_done(collection, self.feature_sets[0], self.model(collection))

    def run(self, collection_path: Path, progress: Progress) -> None:
        with Collection(collection_path) as collection:
            self.run_with(self.model(collection), collection, progress)

    def run_with(
        self, model: str, collection: Collection, progress: Progress, describe: Describe | None = None
    ) -> None:
        rows = range(rows_done(collection, self.feature_sets[0], model), len(collection))
        if not rows:
            return
        progress(0, f"loading {model}, which is downloaded the first time")
        describe = describe or self.load(model)
        with FeatureBuffer(collection.path, model, rows.start, progress) as buffer:
            for batch in batches(rows, self.batch_size):
                buffer.add(describe(collection, batch))
                progress((batch.stop - rows.start) / len(rows), f"{batch.stop:,} of {rows.stop:,} shots")


class FeatureBuffer:
    """Gathers rows from `first_row` on. Commits every few seconds, and on leaving `with` for any reason."""

    def __init__(self, path: Path, model: str, first_row: int, progress: Progress = no_progress) -> None:
        self._path, self._model, self._first_row, self._progress = path, model, first_row, progress
        self._held: list[Mapping[str, np.ndarray]] = []
        self._committed_s = time.monotonic()

    def __enter__(self) -> "FeatureBuffer":
        return self

    def __exit__(self, *exception: object) -> None:
        self._commit()

    def add(self, matrices: Mapping[str, np.ndarray]) -> None:
        self._held.append(matrices)
        if time.monotonic() - self._committed_s > COMMIT_EVERY_S:
            self._commit()

    def _commit(self) -> None:
        held, self._held = self._held, []
        if held:
            with open_writer(self._path, self._progress) as writer:
                for name in held[0]:
                    matrix = np.concatenate([matrices[name] for matrices in held])
                    append_at(writer, name, self._model, self._first_row, matrix)
            self._first_row += len(matrix)
        self._committed_s = time.monotonic()


def open_writer(path: Path, progress: Progress = no_progress) -> Writer:
    """A Writer, for `with`, as soon as no other is at work. Cancelling ends the wait."""
    while True:
        try:
            return Writer(path)
        except UserError as error:
            if not isinstance(error.__cause__, Timeout):
                raise
        progress(0, "waiting for another Lelantus to finish adding to the collection")


def append_at(writer: Writer, name: str, model: str, first_row: int, matrix: np.ndarray) -> None:
    """Append rows, less any that another run of the same step has committed meanwhile."""
    stored = writer.feature_rows(name, model)
    if stored < first_row:
        raise UserError(f"Another Lelantus is making {name} with a different model. Let one of them finish.")
    if stored < first_row + len(matrix):
        writer.append_features(name, model, matrix[stored - first_row :])


def recorded_model(collection: Collection, feature_set: str) -> str | None:
    snapshot = collection.snapshot()
    return collection.feature_model(feature_set, snapshot) if feature_set in snapshot.features else None


def rows_done(collection: Collection, feature_set: str, model: str) -> int:
    """Where a step resumes with this model."""
    snapshot = collection.snapshot()
    if feature_set in snapshot.features and collection.feature_model(feature_set, snapshot) == model:
        return snapshot.features[feature_set].rows
    return 0


def batches(rows: range, size: int) -> Iterator[range]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def keyframes(collection: Collection, rows: Sequence[int]) -> list[np.ndarray]:
    """As RGB arrays."""
    import cv2

    jpegs = (np.frombuffer(collection.keyframe_jpeg(shot), np.uint8) for shot in collection.ids_at(rows))
    return [np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)) for jpeg in jpegs]
