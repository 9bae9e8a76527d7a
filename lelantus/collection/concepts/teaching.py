"""Teaching a collection new concepts, keeping their scores up to date, and forgetting them."""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from analysis.concepts import saving
from analysis.concepts.fusion import GlobalFusion
from analysis.concepts.learner import MIN_POSITIVES, POSITIVES_TO_CHOOSE, ConceptLearner
from analysis.concepts.methods import PLAIN_TEXT, applicable
from analysis.concepts.shots import MODALITIES, REGIONS, modalities_of
from lelantus.collection.analysers.base import append_at, batches, open_writer, rows_done
from lelantus.collection.concepts import offers, records
from lelantus.collection.concepts.codes import to_codes
from lelantus.collection.concepts.inputs import read_shots
from lelantus.collection.concepts.records import Lesson, Taught
from lelantus.collection.concepts.spelling import key
from lelantus.collection.concepts.vocabulary import CONCEPTS
from lelantus.collection.model import Snapshot
from lelantus.collection.qualities import NAMED
from lelantus.collection.reader import Collection
from lelantus.collection.writer import Writer
from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of

PRESUMED_NEGATIVES = 1000
ENOUGH_NEGATIVES = 200
MAX_CONCEPTS = 500
MAX_EXAMPLE_SHOTS = 20_000
MAX_NAME_LENGTH = 60
BATCH_ROWS = 2048


@dataclass(frozen=True)
class Examples:
    judgements: Mapping[str, Mapping[str, bool | None]]
    """For each concept, whether each shot shows it. None keeps a shot from being presumed a negative."""
    source: str = "examples"
    recordings: Sequence[str] = ()
    """Those whose searches the examples come from."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Summary:
    concepts: list[Taught]
    method: str
    precisions: dict[str, float]
    """The held-out MAP of each method that was tried."""
    passing: dict[str, int]
    """How many shots pass each concept's filter."""
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        taught = [
            f"Taught “{each.name}” from {each.positives} examples; {self.passing[each.name]:,} shots pass its filter."
            for each in self.concepts
        ]
        return " ".join([*taught, *self.notes])


def teach(
    collection_path: Path,
    examples: Examples,
    method: str | None = None,
    use_captions: bool = False,
    progress: Progress = no_progress,
) -> Summary:
    """Learn, score every shot, and commit it all at once. Unless a method is named, validation picks it."""
    with Collection(collection_path) as collection:
        snapshot = collection.snapshot()
        judgements, notes = _teachable(examples.judgements)
        lesson, learner = _learn(
            collection, snapshot, judgements, method, use_captions, part_of(progress, 0, 0.7)
        )
        lesson.source, lesson.recordings = examples.source, list(examples.recordings)
        model, end = offers.scoring_work(collection, snapshot, lesson)
        codes = _codes(collection, snapshot, lesson, learner, range(end), part_of(progress, 0.7, 1))
        content = saving.to_bytes({"learner": learner, "judgements": judgements, "method": method})
        with open_writer(collection.path, progress) as writer:
            taught = {key(each.name) for each in lesson.concepts}
            _store(
                writer,
                [*_without(writer, records.lessons(collection, collection.snapshot()), taught), lesson],
            )
            writer.set_document(lesson.id, content)
            writer.append_features(lesson.id, model, codes)
    if end < snapshot.shots:
        notes.append(
            f"{snapshot.shots - end:,} shots will be scored once lelantus understand has reached them."
        )
    if replaced := [
        name for name in CONCEPTS if key(name) in taught and records.READY_SET in snapshot.features
    ]:
        notes.append(f"Until forgotten, this replaces the ready-made {_some(replaced)}.")
    if "embedding" not in lesson.offered:
        notes.append(
            "It knows only colour, texture, edges and text. With the models' embeddings it learns far better."
        )
    return Summary(
        lesson.concepts,
        lesson.method,
        {name: float(values.mean()) for name, values in learner.precisions_.items()},
        {each.name: int((codes[:, each.column] >= to_codes(np.zeros(1))).sum()) for each in lesson.concepts},
        [*examples.notes, *notes],
    )


def teach_again(collection_path: Path, name: str, progress: Progress = no_progress) -> Summary:
    """From its stored examples and what the collection holds now, with those that were taught with it."""
    with Collection(collection_path) as collection:
        snapshot = collection.snapshot()
        lesson, _ = _find(collection, snapshot, name)
        stored = saving.from_bytes(collection.document(lesson.id, snapshot) or b"")
    judgements = {each.name: stored["judgements"][each.name] for each in lesson.concepts}
    examples = Examples(judgements, lesson.source, lesson.recordings)
    return teach(collection_path, examples, stored["method"], lesson.use_captions, progress)


def catch_up(collection: Collection, lesson: Lesson, progress: Progress) -> None:
    """Score the shots that have come since, or learn again if the embeddings are new."""
    snapshot = collection.snapshot()
    if offers.needs_relearning(collection, snapshot, lesson):
        teach_again(collection.path, lesson.concepts[0].name, progress)
        return
    model, end = offers.scoring_work(collection, snapshot, lesson)
    if rows := range(rows_done(collection, lesson.id, model), end):
        learner = saving.from_bytes(collection.document(lesson.id, snapshot) or b"")["learner"]
        codes = _codes(collection, snapshot, lesson, learner, rows, progress)
        with open_writer(collection.path, progress) as writer:
            # Someone may have taught it again meanwhile.
            if lesson.token in {each.token for each in records.lessons(collection, collection.snapshot())}:
                append_at(writer, lesson.id, model, rows.start, codes)


def forget(collection_path: Path, name: str) -> str:
    with Collection(collection_path) as collection, Writer(collection.path) as writer:
        snapshot = collection.snapshot()
        _, taught = _find(collection, snapshot, name)
        _store(writer, _without(writer, records.lessons(collection, snapshot), {key(taught.name)}))
    return taught.name


def _find(collection: Collection, snapshot: Snapshot, name: str) -> tuple[Lesson, Taught]:
    taught = [(lesson, each) for lesson in records.lessons(collection, snapshot) for each in lesson.concepts]
    for lesson, each in taught:
        if key(each.name) == key(name):
            return lesson, each
    known = f"It has {_some([each.name for _, each in taught])}." if taught else "It has none."
    raise UserError(f"{collection.path} has no taught concept {name!r}. {known}")


def _without(writer: Writer, lessons: list[Lesson], keys: set[str]) -> list[Lesson]:
    for lesson in lessons:
        lesson.concepts = [each for each in lesson.concepts if key(each.name) not in keys]
        if not lesson.concepts:
            writer.set_document(lesson.id, None)
    return [lesson for lesson in lessons if lesson.concepts]


def _store(writer: Writer, lessons: list[Lesson]) -> None:
    writer.set_document(records.LESSONS_DOCUMENT, records.LESSONS.dump_json(lessons))


def _teachable(
    judgements: Mapping[str, Mapping[str, bool | None]],
) -> tuple[dict[str, dict[str, bool | None]], list[str]]:
    """Spellings of one name are joined, and concepts with too few examples are left out, with a note."""
    if len(judgements) > MAX_CONCEPTS:
        raise UserError(f"That is {len(judgements):,} concepts. Teach at most {MAX_CONCEPTS} at once.")
    joined: dict[str, dict[str, bool | None]] = {}
    names: dict[str, str] = {}
    measures = {key(spelling) for name, measure in NAMED.items() for spelling in (name, measure.label)}
    for typed, judged in judgements.items():
        name = " ".join(typed.split())
        if not key(name) or len(name) > MAX_NAME_LENGTH:
            raise UserError(
                f"{typed[:80]!r} cannot name a concept. Use words, of up to {MAX_NAME_LENGTH} characters."
            )
        if key(name) in measures:
            raise UserError(
                f"{name!r} is already a filter of camera work or composition. Choose another name."
            )
        its = joined.setdefault(names.setdefault(key(name), name), {})
        its |= {shot: shown for shot, shown in judged.items() if not its.get(shot)}
    few = [name for name, judged in joined.items() if sum(map(bool, judged.values())) < MIN_POSITIVES]
    if len(few) == len(joined):
        raise UserError(
            f"To teach {_some(few) or 'a concept'}, give at least {MIN_POSITIVES} shots that show it."
        )
    notes = [f"Left out, with fewer than {MIN_POSITIVES} examples: {_some(few)}."] if few else []
    return {name: judged for name, judged in joined.items() if name not in few}, notes


def label_matrix(
    collection: Collection, judgements: Mapping[str, Mapping[str, bool | None]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the shots that are named, their labels (NaN if unjudged), and which of those were given."""
    shots = list({shot for judged in judgements.values() for shot in judged})
    if len(shots) > MAX_EXAMPLE_SHOTS:
        raise UserError(f"The examples are {len(shots):,} shots. Give at most {MAX_EXAMPLE_SHOTS:,}.")
    rows = np.array(collection.rows(shots), np.int64)
    place = {shots[at]: number for number, at in enumerate(np.argsort(rows))}
    labels = np.full((len(shots), len(judgements)), np.nan)
    given = np.zeros(labels.shape, bool)
    for column, judged in enumerate(judgements.values()):
        its = [place[shot] for shot in judged]
        labels[its, column], given[its, column] = np.array(list(judged.values()), float), True
    return np.sort(rows), labels, given


def with_text_if_any(shots: np.ndarray) -> np.ndarray:
    """Text that few shots have could only mislead."""
    names = list(shots.dtype.names or ())
    if "text" in names and np.mean([bool(passages) for passages in shots["text"]]) < 0.05:
        names.remove("text")
    return shots[names]


def _learn(
    collection: Collection,
    snapshot: Snapshot,
    judgements: dict[str, dict[str, bool | None]],
    method: str | None,
    use_captions: bool,
    progress: Progress,
) -> tuple[Lesson, ConceptLearner]:
    progress(0, "Reading the examples")
    rows, labels, given = label_matrix(collection, judgements)
    last_row, judged_negatives = int(rows[-1]), (labels == 0).sum(axis=0)
    offered = offers.offered(collection, snapshot, last_row)
    lacking = judged_negatives < ENOUGH_NEGATIVES
    if lacking.any():
        pins = [
            snapshot.features[name].rows
            for name in ("embedding", REGIONS)
            if offered.get(name, offers.GRID) != offers.GRID
        ]
        others = np.setdiff1d(np.arange(min([snapshot.shots, *pins])), rows)
        others = np.sort(np.random.default_rng(0).permutation(others)[:PRESUMED_NEGATIVES])
        rows, added = np.append(rows, others), ((0, len(others)), (0, 0))
        labels, given = np.pad(labels, added, constant_values=np.nan), np.pad(given, added)
    presumed = ~given & lacking
    labels[presumed] = 0
    if few := [
        name
        for name, count in zip(judgements, (labels == 0).sum(axis=0), strict=True)
        if count < MIN_POSITIVES
    ]:
        raise UserError(
            f"To teach {_some(few)}, the collection needs {MIN_POSITIVES} shots that do not show it."
        )
    worth_regions = method == REGIONS or (
        not method and (labels == 1).sum(axis=0).max() >= POSITIVES_TO_CHOOSE
    )
    wanted = {name: model for name, model in offered.items() if name != REGIONS or worth_regions}
    shots = with_text_if_any(read_shots(collection, snapshot, rows, wanted, use_captions))
    if method and method not in (possible := applicable(shots, len(judgements))):
        raise UserError(
            f"The method {method!r} is not possible with these examples. Choose {', '.join(possible)}."
        )
    videos = collection.video_spans(rows)[:, 0]
    learner = ConceptLearner([method] if method else None).fit(shots, labels, videos, presumed, progress)
    counts = zip(
        judgements,
        (labels == 1).sum(axis=0),
        judged_negatives,
        learner.precisions_[learner.method_],
        strict=True,
    )
    lesson = Lesson(
        id="taught-" + hashlib.sha256(" ".join(sorted(map(key, judgements))).encode()).hexdigest()[:12],
        token=secrets.token_hex(6),
        concepts=[
            Taught(
                name=name,
                column=column,
                positives=positives,
                negatives=negatives,
                average_precision=precision,
            )
            for column, (name, positives, negatives, precision) in enumerate(counts)
        ],
        columns=len(judgements),
        method=learner.method_,
        modalities=_modalities_read(learner, shots),
        offered=offered,
        last_row=last_row,
        use_captions=use_captions,
    )
    return lesson, learner


def _modalities_read(learner: ConceptLearner, shots: np.ndarray) -> list[str]:
    if learner.method_ in (*MODALITIES, REGIONS, PLAIN_TEXT):
        return [learner.method_.partition("-")[0]]
    return (
        list(learner.detector_.features_)
        if isinstance(learner.detector_, GlobalFusion)
        else modalities_of(shots)
    )


def _codes(
    collection: Collection,
    snapshot: Snapshot,
    lesson: Lesson,
    learner: ConceptLearner,
    rows: range,
    progress: Progress,
) -> np.ndarray:
    read = {name: lesson.offered[name] for name in lesson.modalities}
    ends = 0
    if "end_embedding" in snapshot.features and read.get("embedding") == collection.feature_model(
        "end_embedding", snapshot
    ):
        ends = snapshot.features["end_embedding"].rows
    codes = []
    for batch in batches(rows, BATCH_ROWS):
        progress((batch.start - rows.start) / len(rows), f"Scoring shots: {batch.start:,} of {rows.stop:,}")
        shots = read_shots(collection, snapshot, batch, read, lesson.use_captions)
        at_keyframe = to_codes(learner.decision_function(shots))
        at_end = at_keyframe.copy()
        if ended := range(batch.start, min(batch.stop, ends)):
            last = collection.features_at("end_embedding", snapshot, ended)
            if len(moved := np.flatnonzero((last != shots["embedding"][: len(last)]).any(axis=1))):
                shots["embedding"][moved] = last[moved]
                at_end[moved] = to_codes(learner.decision_function(shots[moved]))
        codes.append(np.hstack([at_keyframe, at_end]))
    return np.concatenate(codes)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
