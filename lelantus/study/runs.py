"""Runs: a ranking of shots for each topic, in TREC's columns or TRECVID's XML."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from lelantus.errors import UserError
from lelantus.study.trec_files import cells_by_line, is_xml, open_trec_file, parse_xml
from tracker.textfiles import TextFile

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Run:
    name: str
    rankings: dict[str, list[str]]
    """For each topic, the shots' names, best first."""
    is_manual: bool = False
    elapsed_s: dict[str, float] = field(default_factory=dict)

    def as_trec(self) -> str:
        """trec_eval orders by score and ignores the rank, so the scores fall without ties."""
        tag = "_".join(self.name.split())
        return "".join(
            f"{topic} Q0 {shot} {rank} {len(shots) - rank + 1} {tag}\n"
            for topic, shots in self.rankings.items()
            for rank, shot in enumerate(shots, 1)
        )

    def as_xml(self) -> str:
        """For the ad-hoc search task. Training type D is for systems that learnt from any other data."""

        def add(parent: Element, tag: str, attributes: dict[str, str]) -> Element:
            return SubElement(
                parent, tag, {key: _NOT_IN_XML.sub("", text) for key, text in attributes.items()}
            )

        root = Element("videoAdhocSearchResults")
        about = {"trType": "D", "class": "M" if self.is_manual else "F", "pid": self.name, "priority": "1"}
        run = add(root, "videoAdhocSearchRunResult", about | {"desc": self.name})
        for topic, shots in self.rankings.items():
            elapsed = f"{self.elapsed_s.get(topic, 0):.2f}"
            result = add(run, "videoAdhocSearchTopicResult", {"tNum": topic, "elapsedTime": elapsed})
            for rank, shot in enumerate(shots, 1):
                add(result, "item", {"seqNum": str(rank), "shotId": shot})
        indent(root)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def read_run(path: Path) -> Run:
    """As trec_eval orders it: by score, and among equal scores by name, backwards."""
    file = open_trec_file(path)
    scores: dict[str, dict[str, float]] = {}
    name = ""
    for where, topic, shot, score, tag in _from_xml(file) if is_xml(file) else _from_columns(file):
        if scores.setdefault(topic, {}).setdefault(shot, score) != score:
            raise UserError(f"{path}, {where}: {shot} is ranked twice for topic {topic}. Remove one.")
        name = tag
    if not scores:
        raise UserError(f"{path} holds no results. Give a TREC run, or TRECVID's XML.")
    ordered = {
        topic: sorted(zip(its.values(), its, strict=True), reverse=True) for topic, its in scores.items()
    }
    return Run(name or path.stem, {topic: [shot for _, shot in pairs] for topic, pairs in ordered.items()})


def _from_columns(file: TextFile) -> Iterator[tuple[str, str, str, float, str]]:
    for line, cells in cells_by_line(file, 6):
        if len(cells) < 6:
            raise UserError(
                f"{file.path}, line {line}: expected a run (topic, Q0, shot, rank, score and the run's name, "
                "with spaces between). The run comes first, and then the qrels."
            )
        _number(cells[3], file, f"line {line}", "rank")  # A name with a space in it would shift the score.
        yield f"line {line}", cells[0], cells[2], _number(cells[4], file, f"line {line}", "score"), cells[5]


def _from_xml(file: TextFile) -> Iterator[tuple[str, str, str, float, str]]:
    """The search tasks of all years differ only in their elements' names, and so does the feature task."""
    runs = [element for element in parse_xml(file, "run").iter() if element.tag.endswith("RunResult")]
    if len(runs) > 1:
        raise UserError(f"{file.path} holds {len(runs)} runs. Give each a file of its own.")
    for run in runs:
        for result in run:
            topic = (result.get("tNum") or result.get("fNum") or "").strip()
            for place, item in enumerate(result.iter("item"), 1):
                where, shot = f"item {place} of topic {topic}", item.get("shotId", "").strip()
                if not topic or not shot:
                    raise UserError(f"{file.path}: each topic needs a tNum, and each item a shotId.")
                rank = _number(item.get("seqNum", ""), file, where, "seqNum")
                yield where, topic, shot, -rank, run.get("sysId") or run.get("pid") or ""


def _number(cell: str, file: TextFile, where: str, name: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise UserError(f"{file.path}, {where}: the {name} is {cell[:40]!r}. Give a number.")
    return value
