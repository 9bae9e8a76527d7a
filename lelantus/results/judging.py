"""Pools of shots to judge (Spärck Jones and van Rijsbergen, 1975), and the verdicts on them."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lelantus.errors import UserError
from lelantus.results.cache import key_of
from lelantus.results.curation import TOPIC
from lelantus.results.selection import Selection
from lelantus.results.tables import Tables
from lelantus.study.files import editing
from lelantus.study.judgements import read_qrels, study_truth, write_qrels
from lelantus.study.locations import locate

if TYPE_CHECKING:
    from lelantus.results.findings import Findings

DEFAULT_DEPTH = 10
RANKED_QUERIES = ("text", "similar", "image", "face", "best", "automatic", "feedback", "refine")
"""The others list shots in order of time, which says nothing of relevance."""

Verdicts = dict[tuple[str, str], bool]


class Judging:
    """A pool tells nothing of who found a shot, or how: no selection narrows it, and its order is shuffled.

    It holds what was submitted, annotated, or ranked down to `depth` by any query.
    """

    def __init__(
        self, tables: Tables, findings: "Findings | None" = None, depth: int = DEFAULT_DEPTH, seed: int = 0
    ) -> None:
        if tables.study is None:
            raise UserError(
                f"Only a study can be judged. Copy {tables.path.name} into its recordings folder."
            )
        if tables.collection is None:
            raise UserError(f"Judging needs the keyframes. {tables.corpus.collection[1][0].message}")
        self._study, self.collection = tables.study, tables.collection
        whole = Tables(tables.corpus, Selection(kind=tables.kind))
        trials = whole.analysed_trials.dropna(subset="topic")
        self.topics: dict[str, str] = dict(sorted(zip(trials["topic"], trials["topic_text"], strict=True)))
        """Each topic's text, as participants read it."""
        self.verdicts = self._read()
        """Those made here, by topic and shot."""
        self._given, self._complete = self._read_given()
        pooled = _pooled(whole, findings, depth)
        for topic, shot in self.verdicts:
            pooled[topic].add(shot)
        lacking = set(tables.corpus.missing_shots)
        # Ordered by a hash, shots keep their order when the pool grows.
        self.pools = {
            topic: sorted(pooled[topic] - lacking, key=lambda shot: key_of(seed, topic, shot))
            for topic in self.topics
        }

    def given(self, topic: str, shot: str) -> bool | None:
        """What the study's own file says. Labels make what they do not list not relevant; qrels do not."""
        return self._given.get((topic, shot), False if topic in self._complete else None)

    def verdict(self, topic: str, shot: str) -> bool | None:
        """The one made here or, failing that, the given one. None is unjudged."""
        return self.verdicts.get((topic, shot), self.given(topic, shot))

    def unjudged(self, topic: str) -> list[str]:
        return [shot for shot in self.pools[topic] if self.verdict(topic, shot) is None]

    def judge(self, topic: str, shot: str, relevant: bool | None) -> None:
        """Saves at once. None takes the verdict back."""
        if topic not in self.topics or shot not in self.collection:
            raise UserError(f"The study has no topic {topic}, or its collection has no shot {shot}.")
        with editing(self._study.judged_path):
            verdicts = self._read()  # Another window may be judging too.
            verdicts.pop((topic, shot), None)
            if relevant is not None:
                verdicts[topic, shot] = relevant
            _write(verdicts, self._study.judged_path)
        self.verdicts = verdicts

    def save_qrels(self, path: Path | str) -> int:
        """Every judgement, the study's own file included, in trec_eval's form. Returns their number."""
        path = Path(path).resolve()
        if path in (self._qrels_path, self._study.file, self._study.judged_path) or path.is_relative_to(
            self._study.recordings_path
        ):
            raise UserError(f"The study itself uses {path}. Save the judgements under another name.")
        implied = {(topic, shot): False for topic in self._complete for shot in self.pools.get(topic, ())}
        verdicts = implied | self._given | self._read()
        if not verdicts:
            raise UserError("No shot has been judged yet, so there is nothing to save.")
        _write(verdicts, path)
        return len(verdicts)

    @property
    def _qrels_path(self) -> Path | None:
        qrels = self._study.protocol.qrels
        return locate(self._study.path, qrels).resolve() if qrels else None

    def _read_given(self) -> tuple[Verdicts, frozenset[str]]:
        truth = study_truth(self._qrels_path, None, list(self.topics), self.collection)
        if truth is None:
            return {}, frozenset()
        rows = truth.itertuples(index=False)
        return {(topic, shot): relevant for topic, shot, relevant in rows}, truth.attrs["complete"]

    def _read(self) -> Verdicts:
        path = self._study.judged_path
        rows = read_qrels(path).rows() if path.is_file() and path.stat().st_size else []
        return {(topic, shot): relevant for topic, shot, relevant in rows}


def _write(verdicts: Verdicts, path: Path) -> None:
    rows = [(*key, relevant) for key, relevant in verdicts.items()]
    write_qrels(pd.DataFrame(rows, columns=["topic", "shot", "relevant"]), path)


def _pooled(whole: Tables, findings: "Findings | None", depth: int) -> dict[str, set[str]]:
    pairs = list(whole.submissions[["topic", "shot"]].itertuples(index=False, name=None))
    if findings is not None:
        chosen = findings.all_annotations
        chosen = chosen[chosen["chosen"] & chosen["group"].str.startswith(TOPIC)]
        pairs += chosen[["topic", "shot"]].itertuples(index=False, name=None)
    queries = whole.queries[whole.queries["type"].isin(RANKED_QUERIES)]
    for (recording_id, topic), asked in queries.groupby(["recording", "topic"]):
        packed = whole.corpus.entry(str(recording_id)).packed
        ranked = packed.tables["rankings"]
        ranked = ranked[(ranked["rank"] <= depth) & np.isin(ranked["query_number"], asked["query_number"])]
        pairs += [(topic, shot) for shot in packed.texts[np.unique(ranked["shot"])]]
    pools = defaultdict(set)
    for topic, shot in pairs:
        pools[topic].add(shot)
    return pools
