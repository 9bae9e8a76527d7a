"""Which shots are relevant to which topic: qrels, or a table of labels."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.study.files import write_atomically
from tracker.textfiles import Columns, TextFile

LABEL_COLUMNS: Columns = {
    "image": ("shot", "shot id", "file", "file name", "image id", "video", "path"),
    "label": ("topic", "class", "concept", "category"),
}
VERDICT_COLUMN: Columns = {"relevant": ("relevance", "judgement", "judgment")}
VERDICTS = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0, "": -1.0}

Row = tuple[str, str, bool]


def topic_id(label: str) -> str:
    """The id of the topic that a label stands for."""
    return "_".join(label.casefold().split())


def read_judgements(path: Path, collection: Collection, topics: Sequence[str] | None = None) -> pd.DataFrame:
    """The columns topic, shot and relevant. A file that is named stands for all of its shots.

    `attrs["complete"]` holds the topics for which every shot that is not listed is not relevant, as with
    labels. For other topics such a shot is unjudged. `attrs["unknown"]` counts the names that are not in the
    collection, which are left out. With `topics`, only those are read, and under those ids.
    """
    file = TextFile(Path(path))
    header = file.find_header(LABEL_COLUMNS, VERDICT_COLUMN)
    complete: frozenset[str] = frozenset()
    if header is None:
        rows = qrels_rows(file)
    else:
        table = file.table(header, ["image", "label", "relevant"])
        table = table[(table["image"] != "") & (table["label"] != "")]
        labels = [topic_id(label) for label in table["label"]]
        if "relevant" in table:
            grades = [_grade(cell, file.path, line) for line, cell in table["relevant"].items()]
        else:
            grades, complete = [1.0] * len(table), frozenset(labels)
        judged = zip(labels, table["image"].tolist(), grades, strict=True)
        rows = [(topic, name, grade > 0) for topic, name, grade in judged if grade >= 0]
    if topics is not None:
        ours = _match_topics({topic for topic, _, _ in rows}, topics)
        rows = [(ours[topic], name, relevant) for topic, name, relevant in rows if topic in ours]
        complete = frozenset(ours[topic] for topic in complete if topic in ours)
    shots = {name: collection.resolve(name) for name in {name for _, name, _ in rows}}
    if shots and not any(shots.values()):
        raise UserError(
            f"Nothing that {path} names, such as {rows[0][1]}, is in {collection.path}. "
            "Name shots by their id or their file."
        )
    resolved = [(topic, shot, relevant) for topic, name, relevant in rows for shot in shots[name]]
    return _frame(resolved, complete, unknown=sum(not found for found in shots.values()))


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


def qrels_rows(file: TextFile) -> list[Row]:
    """topic, 0, shot, grade. TRECVID puts a stratum before the grade, and gives -1 for unjudged shots."""
    rows = []
    for number, line in enumerate(file.lines(), start=1):
        cells = line.replace("\ufeff", "").split()
        if not cells or not cells[0].strip("#"):
            continue
        if len(cells) not in (4, 5):
            raise UserError(
                f"{file.path}, line {number}: expected qrels (topic, 0, shot and relevance, with spaces "
                "between), or a table with the headings image and label."
            )
        if (grade := _grade(cells[-1], file.path, number)) >= 0:
            rows.append((cells[0], cells[2], grade > 0))
    return rows


def _grade(cell: str, path: Path, line: object) -> float:
    if cell.casefold() in VERDICTS:
        return VERDICTS[cell.casefold()]
    if not re.fullmatch(r"[-+]?\d+([.,]\d+)?", cell):
        raise UserError(f"{path}, line {line}: the relevance is {cell!r}. Give 1 or 0.")
    return float(cell.replace(",", "."))


def _match_topics(theirs: set[str], ours: Sequence[str]) -> dict[str, str]:
    """TRECVID's topic 0221 is 221 in its qrels, and its topic 501 is 1501 in those of ad-hoc search."""
    matches = {topic: topic for topic in ours if topic in theirs}
    free = {topic_id(topic).lstrip("0"): topic for topic in sorted(theirs - set(ours))}
    for topic in ours:
        plain = topic_id(topic).lstrip("0")
        spellings = [plain, f"1{plain}"] if re.fullmatch(r"\d{3}", plain) else [plain]
        match = next((free[spelling] for spelling in spellings if spelling in free), None)
        if match and topic not in theirs:
            matches.setdefault(match, topic)
    return matches
