"""Which shots are relevant to which topic: qrels, or a table of labels."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.study.files import write_atomically
from lelantus.study.trec_files import cells_by_line, open_trec_file
from tracker.textfiles import Columns, Header, TextFile

LABEL_COLUMNS: Columns = {
    "image": ("shot", "shot id", "file", "file name", "image id", "video", "path"),
    "label": ("topic", "class", "concept", "category"),
}
VERDICT_COLUMN: Columns = {"relevant": ("relevance", "judgement", "judgment")}
VERDICTS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0, "": -1}
MAX_GRADE = 1000

Row = tuple[str, str, bool]


def topic_id(label: str) -> str:
    """The id of the topic that a label stands for."""
    return "_".join(unicodedata.normalize("NFKC", label).casefold().split())


@dataclass
class Qrels:
    """Judgements as a file gives them. Above 0 is relevant, and -1 is in the pool but not judged."""

    path: Path
    grades: dict[str, dict[str, int]] = field(default_factory=dict)
    strata: dict[str, dict[str, str]] = field(default_factory=dict)
    """For TRECVID's sampled pools."""
    is_complete: bool = False
    """Whether a shot that is not listed is not relevant, as with labels, rather than unjudged."""
    conflicts: int = 0
    unknown: frozenset[str] = frozenset()
    """The names that `in_collection` could not find."""

    def add(self, topic: str, name: str, grade: int) -> None:
        """Of two judgements of one shot, the later holds."""
        grades = self.grades.setdefault(topic, {})
        earlier = grades.setdefault(name, grade)
        if earlier != grade >= 0:
            grades[name] = grade
            self.conflicts += earlier >= 0

    def rows(self) -> list[Row]:
        """Each topic and name that is judged, and whether it is relevant."""
        return [
            (topic, name, grade > 0)
            for topic, grades in self.grades.items()
            for name, grade in grades.items()
            if grade >= 0
        ]

    def for_topics(self, topics: Sequence[str], keep_others: bool = False) -> "Qrels":
        """Those of these topics, under these ids."""
        ours = {topic: topic for topic in self.grades if keep_others} | match_topics(set(self.grades), topics)
        return replace(
            self,
            grades={ours[topic]: grades for topic, grades in self.grades.items() if topic in ours},
            strata={ours[topic]: strata for topic, strata in self.strata.items() if topic in ours},
        )

    def in_collection(self, collection: Collection) -> "Qrels":
        """By shot id. A file stands for all of its shots, and an unknown name stays as it is."""
        shots = shots_named({name for grades in self.grades.values() for name in grades}, collection)
        if shots and not any(shots.values()):
            raise UserError(
                f"Nothing that {self.path} names, such as {min(shots)}, is in {collection.path}. "
                "Name shots by their id or their file, or ingest with their master shot reference."
            )
        unknown = frozenset(name for name, found in shots.items() if not found)
        resolved = replace(self, grades={}, strata={}, unknown=unknown)
        for topic, grades in self.grades.items():
            for name, grade in grades.items():
                for shot in shots[name] or [name]:
                    resolved.add(topic, shot, grade)
        for topic, strata in self.strata.items():
            resolved.strata[topic] = {shot: strata[name] for name in strata for shot in shots[name] or [name]}
        return resolved

    def all_grades(self, rankings: Mapping[str, Sequence[str]]) -> dict[str, dict[str, int]]:
        """With a 0 for each ranked shot that labels do not list."""
        return {
            topic: dict.fromkeys(rankings.get(topic, ()) if self.is_complete else (), 0) | grades
            for topic, grades in self.grades.items()
        }

    def is_sampled(self) -> bool:
        return bool(self.strata) or any(-1 in grades.values() for grades in self.grades.values())

    def notes(self) -> list[str]:
        counts = {
            f"Judgements in {self.path.name} that overrule an earlier one of the same shot": self.conflicts,
            "Judged names that are not in the collection, and so can never be found": len(self.unknown),
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]


def read_qrels(path: Path) -> Qrels:
    """TREC's or TRECVID's qrels, or a table of labels or of verdicts."""
    file = open_trec_file(path)
    header = file.find_header(LABEL_COLUMNS, VERDICT_COLUMN)
    return _from_columns(file) if header is None else _from_table(file, header)


def shots_named(names: Iterable[str], collection: Collection) -> dict[str, list[str]]:
    return {name: collection.resolve(name) for name in names}


def read_judgements(path: Path, collection: Collection, topics: Sequence[str] | None = None) -> pd.DataFrame:
    """The columns topic, shot and relevant. A file that is named stands for all of its shots.

    `attrs["complete"]` holds the topics for which every shot that is not listed is not relevant, as with
    labels. For other topics such a shot is unjudged. `attrs["unknown"]` counts the names that are not in the
    collection, which are left out. With `topics`, only those are read, and under those ids.
    """
    qrels = read_qrels(path)
    qrels = (qrels if topics is None else qrels.for_topics(topics)).in_collection(collection)
    rows = [row for row in qrels.rows() if row[1] not in qrels.unknown]
    return _frame(rows, frozenset(qrels.grades if qrels.is_complete else ()), len(qrels.unknown))


def write_qrels(judgements: pd.DataFrame, path: Path) -> None:
    """In trec_eval's form, all or nothing."""
    rows = sorted(judgements[["topic", "shot", "relevant"]].itertuples(index=False))
    write_atomically(path, "".join(f"{topic} 0 {shot} {int(relevant)}\n" for topic, shot, relevant in rows))


def study_truth(
    qrels: Path | None, judged: Path | None, topics: Sequence[str], collection: Collection
) -> pd.DataFrame | None:
    """Judgements of these topics, under these ids. Those in `judged` win."""
    if qrels and not qrels.is_file():
        raise UserError(f"The study's qrels file {qrels} is missing. Restore it, or change `qrels`.")
    rows: list[Row] = []
    complete: set[str] = set()
    unknown = 0
    for path in (qrels, judged):
        if path and path.is_file() and path.stat().st_size:
            found = read_judgements(path, collection, topics)
            rows += found.itertuples(index=False, name=None)
            complete |= found.attrs["complete"]
            unknown += found.attrs["unknown"]
    return _frame(rows, frozenset(complete), unknown) if rows else None


def describe_coverage(qrels: Path, topics: Sequence[str], collection: Collection) -> str:
    """How well a file fits a study, to be told when it is chosen and not after the last participant."""
    truth = study_truth(qrels, None, topics, collection)
    if truth is None:
        raise UserError(f"{qrels} judges none of the topics. Give them the ids that it uses.")
    relevant = truth[truth["relevant"]]
    sentences = [f"Relevant shots in {qrels.name}: {len(relevant)}."]
    covered = set(relevant["topic"])
    if lacking := [topic for topic in topics if topic not in covered]:
        sentences.append(f"Topics that have none: {', '.join(lacking)}.")
    if truth.attrs["unknown"]:
        sentences.append(f"Names in it that are not in the collection: {truth.attrs['unknown']}.")
    return " ".join(sentences)


def _frame(rows: list[Row], complete: frozenset[str], unknown: int) -> pd.DataFrame:
    latest = {(topic, shot): relevant for topic, shot, relevant in rows}
    frame = pd.DataFrame(
        [(*key, value) for key, value in latest.items()], columns=["topic", "shot", "relevant"]
    )
    frame = frame.astype({"topic": str, "shot": str, "relevant": bool})
    frame.attrs = {"complete": complete, "unknown": unknown}
    return frame


def _from_table(file: TextFile, header: Header) -> Qrels:
    table = file.table(header, ["image", "label", "relevant"])
    table = table[(table["image"] != "") & (table["label"] != "")]
    qrels, id_of = Qrels(file.path, is_complete="relevant" not in table), cache(topic_id)
    verdicts = table["relevant"].tolist() if "relevant" in table else ["1"] * len(table)
    columns = table.index.tolist(), table["label"].tolist(), table["image"].tolist(), verdicts
    for line, label, name, verdict in zip(*columns, strict=True):
        qrels.add(id_of(label), name, _grade(verdict, file.path, line))
    return qrels


def _from_columns(file: TextFile) -> Qrels:
    """topic, 0, shot, grade. TRECVID puts a stratum before the grade, and gives -1 for unjudged shots."""
    qrels, width = Qrels(file.path), 0
    for line, cells in cells_by_line(file, 4):
        width = width or len(cells)
        if width not in (4, 5):
            raise UserError(
                f"{file.path}, line {line}: expected qrels (topic, 0, shot and relevance, with spaces "
                "between), or a table with the headings image and label."
            )
        if len(cells) != width:
            raise UserError(
                f"{file.path}, line {line}: expected {width} columns, as in the lines above. "
                "For names with spaces, put tabs between the columns."
            )
        qrels.add(cells[0], cells[2], _grade(cells[-1], file.path, line))
        if width == 5:
            qrels.strata.setdefault(cells[0], {})[cells[2]] = cells[3]
    return qrels


def _grade(cell: str, path: Path, line: int) -> int:
    if (grade := _grade_of(cell)) is None:
        raise UserError(
            f"{path}, line {line}: the relevance is {cell[:40]!r}. Give 1 or 0, or a grade up to {MAX_GRADE}."
        )
    return grade


@lru_cache(64)
def _grade_of(cell: str) -> int | None:
    if not re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell):
        return VERDICTS.get(cell.casefold())
    grade = float(cell.replace(",", "."))
    return None if grade > MAX_GRADE else -1 if grade < 0 else math.ceil(grade)


def _plain(topic: str) -> str:
    return topic_id(topic).lstrip("0").removesuffix(".0")


def match_topics(theirs: set[str], ours: Sequence[str]) -> dict[str, str]:
    """TRECVID's topic 0221 is 221 in its qrels, and its topic 501 is 1501 in those of ad-hoc search."""
    matches = {topic: topic for topic in ours if topic in theirs}
    free = {_plain(topic): topic for topic in sorted(theirs - set(ours))}
    for topic in ours:
        plain = _plain(topic)
        spellings = [plain, f"1{plain}"] if re.fullmatch(r"\d{3}", plain) else [plain]
        match = next((free[spelling] for spelling in spellings if spelling in free), None)
        if match and topic not in theirs:
            matches.setdefault(match, topic)
    return matches
