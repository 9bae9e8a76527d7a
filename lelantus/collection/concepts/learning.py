"""From examples in a collection to a model, and from the model to scores."""

import hashlib
import secrets
from collections.abc import Mapping

import numpy as np

from analysis.concepts.fusion import GlobalFusion
from analysis.concepts.learner import MIN_POSITIVES, POSITIVES_TO_CHOOSE, ConceptLearner
from analysis.concepts.methods import PLAIN_TEXT, applicable
from analysis.concepts.shots import MODALITIES, REGIONS, modalities_of
from lelantus.collection.analysers.base import batches
from lelantus.collection.concepts import offers
from lelantus.collection.concepts.codes import to_codes
from lelantus.collection.concepts.examples import ABSENT, SHOWN, UNLISTED, Grades, as_labels
from lelantus.collection.concepts.inputs import read_shots, without_rare_text
from lelantus.collection.concepts.records import Lesson, Taught
from lelantus.collection.concepts.spelling import key, listed
from lelantus.collection.model import Snapshot
from lelantus.collection.reader import Collection
from lelantus.errors import UserError
from lelantus.progress import Progress

PRESUMED_NEGATIVES = 1000
ENOUGH_NEGATIVES = 200
BATCH_ROWS = 2048


def learn(
    collection: Collection,
    snapshot: Snapshot,
    grades: Grades,
    method: str | None,
    use_captions: bool,
    progress: Progress,
) -> tuple[Lesson, ConceptLearner]:
    progress(0, "Reading the examples")
    rows = np.array(collection.rows(grades.shots), np.int64)
    last_row = int(rows.max())
    offered = offers.offered(collection, snapshot, last_row)
    positives, negatives = ((grades.matrix == grade).sum(axis=0) for grade in (SHOWN, ABSENT))
    enough = (negatives >= ENOUGH_NEGATIVES) & grades.representative
    others = rows[:0] if enough.all() else _other_rows(snapshot, offered, rows)
    rows = np.append(rows, others)
    matrix = np.pad(grades.matrix, ((0, len(others)), (0, 0)), constant_values=UNLISTED)
    presumed = (matrix == UNLISTED) & ~enough
    labels = np.where(presumed, 0, as_labels(matrix))
    if lacking := np.array(grades.names)[(labels == 0).sum(axis=0) < MIN_POSITIVES].tolist():
        raise UserError(
            f"Cannot teach {listed(lacking)}: the collection needs {MIN_POSITIVES} shots that do not show it."
        )

    worth_regions = method == REGIONS if method else positives.max() >= POSITIVES_TO_CHOOSE
    wanted = {name: model for name, model in offered.items() if name != REGIONS or worth_regions}
    shots = without_rare_text(read_shots(collection, snapshot, rows, wanted, use_captions))
    if method and method not in (possible := applicable(shots, len(grades.names))):
        choices = ", ".join(dict.fromkeys([*possible, REGIONS]))
        raise UserError(f"There is no method {method!r} for these examples. Choose from {choices}.")
    videos = collection.video_spans(rows)[:, 0]
    learner = ConceptLearner([method] if method else None).fit(shots, labels, videos, presumed, progress)

    facts = zip(grades.names, positives, negatives, learner.precisions_[learner.method_], strict=True)
    lesson = Lesson(
        id="taught-" + hashlib.sha256(" ".join(sorted(map(key, grades.names))).encode()).hexdigest()[:12],
        token=secrets.token_hex(6),
        concepts=[
            Taught(name=name, column=column, positives=shown, negatives=absent, average_precision=precision)
            for column, (name, shown, absent, precision) in enumerate(facts)
        ],
        columns=len(grades.names),
        method=learner.method_,
        modalities=_modalities_read(learner, shots),
        offered=offered,
        last_row=last_row,
        use_captions=use_captions,
    )
    return lesson, learner


def score(
    collection: Collection,
    snapshot: Snapshot,
    lesson: Lesson,
    learner: ConceptLearner,
    rows: range,
    progress: Progress,
) -> np.ndarray:
    """Rows of the lesson's feature set. Only the embedding is known of where a shot ends."""
    read = {name: lesson.offered[name] for name in lesson.modalities}
    ends = snapshot.features.get("end_embedding")
    alike = ends and read.get("embedding") == collection.feature_model("end_embedding", snapshot)
    codes = []
    for batch in batches(rows, BATCH_ROWS):
        progress((batch.start - rows.start) / len(rows), f"Scoring shots: {batch.start:,} of {rows.stop:,}")
        shots = read_shots(collection, snapshot, batch, read, lesson.use_captions)
        at_keyframe = to_codes(learner.decision_function(shots))
        at_end = at_keyframe.copy()
        if ends and alike and (ended := range(batch.start, min(batch.stop, ends.rows))):
            last = collection.features_at("end_embedding", snapshot, ended)
            if len(moved := np.flatnonzero((last != shots["embedding"][: len(last)]).any(axis=1))):
                shots["embedding"][moved] = last[moved]
                at_end[moved] = to_codes(learner.decision_function(shots[moved]))
        codes.append(np.hstack([at_keyframe, at_end]))
    return np.concatenate(codes)


def _other_rows(snapshot: Snapshot, offered: Mapping[str, str], rows: np.ndarray) -> np.ndarray:
    """A sample of the shots that have all that is offered, to stand in for negatives."""
    modelled = [name for name, model in offered.items() if model not in ("", offers.GRID)]
    end = min([snapshot.shots, *(snapshot.features[name].rows for name in modelled)])
    others = np.setdiff1d(np.arange(end), rows, assume_unique=True)
    return np.sort(np.random.default_rng(0).permutation(others)[:PRESUMED_NEGATIVES])


def _modalities_read(learner: ConceptLearner, shots: np.ndarray) -> list[str]:
    if learner.method_ in (*MODALITIES, REGIONS, PLAIN_TEXT):
        return ["text" if learner.method_ == PLAIN_TEXT else learner.method_]
    if isinstance(learner.detector_, GlobalFusion):
        return list(learner.detector_.features_)
    return modalities_of(shots)
