"""The open results, as the panel's one working thread holds them. Nothing here needs Qt."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lelantus.progress import Progress

if TYPE_CHECKING:
    from lelantus.collection import Collection
    from lelantus.results import Results, Selection
    from lelantus.results.findings import Findings


class Snapshot(NamedTuple):
    results: "Results"
    findings: "Findings | None"
    collection: "Collection | None"
    name: str
    choices: dict[str, list[str]]
    """For each field of a Selection, the values that the recordings have."""
    problem_count: int
    analysis_pending: bool
    """There is an analysis, and the next snapshot will have it."""


class Shelf:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results: Results | None = None
        self._findings: Findings | None = None
        self._basis: object = None
        self._truth: object = None
        self._is_first = True

    def reopen(self, progress: Progress) -> None:
        from lelantus.results import open_results

        self.replace(self.results.refreshed(progress) if self.results else open_results(self.path, progress))

    def replace(self, results: "Results") -> None:
        if self.results and results.corpus is not self.results.corpus:
            if results.study is None:
                # A lone recording has no folder, so its analysis lives only in memory.
                results.corpus.memory.update(self.results.corpus.memory)
            self.results.close()
        self.results, self._findings, self._basis = results, None, None

    def snapshot(self, selection: "Selection | None") -> Snapshot:
        """With the exclusions and decisions as they are now."""
        from lelantus.results.analyses import has_latest

        assert self.results
        results = self.results
        trials = results.corpus.trials
        proper = trials[~trials["tutorial"]]
        choices = {
            "participants": [entry.participant for entry in results.corpus.entries],
            "topics": sorted(set(proper["topic"].dropna())),
            "conditions": sorted(set(proper["condition"].dropna()) - {""}),
            "kind": list(map(str, results.kinds)),
        }
        self.results = results = self._selected(
            results, _still_possible(selection or results.selection, choices)
        )
        kept = self._findings if self._findings and self._findings.kind == results.kind else None
        # Loading an analysis takes as long as all the rest, and the first view needs none.
        pending, self._is_first = self._is_first and has_latest(results), False
        self._findings = kept.within(results) if kept else None if pending else results.latest_analysis()
        name = results.study.protocol.name if results.study else self.path.name
        return Snapshot(
            results, self._findings, results.collection, name, choices, len(results.problems), pending
        )

    def _selected(self, results: "Results", selection: "Selection") -> "Results":
        """After a verdict or a renaming, the tables that have been built still hold."""
        basis = selection, results.study.exclusions.read() if results.study else None
        if basis != self._basis or results.truth is not self._truth:
            self._basis, self._truth = basis, results.truth
            return results.select(selection)
        return results

    def close(self) -> None:
        if self.results:
            self.results.close()


def _still_possible(selection: "Selection", choices: dict[str, list[str]]) -> "Selection":
    """Without, say, a participant who has been withdrawn."""
    participants, topics, conditions = (
        [value for value in getattr(selection, field) if value in choices[field]]
        for field in ("participants", "topics", "conditions")
    )
    kind = selection.kind if selection.kind in choices["kind"] else None
    return type(selection)(participants, topics, conditions, kind)
