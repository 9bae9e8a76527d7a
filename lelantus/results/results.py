"""A study's or a recording's results: the one object that commands, windows and notebooks use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from lelantus.errors import UserError
from lelantus.progress import Progress, no_progress, part_of
from lelantus.results import packing, publishing, withdrawal
from lelantus.results.corpus import Corpus
from lelantus.results.correction import Correction
from lelantus.results.decisions import Decisions, Publication
from lelantus.results.selection import Selection
from lelantus.results.tables import Tables
from lelantus.study import Study

if TYPE_CHECKING:
    from analysis.interest.saving import Model
    from lelantus.results.findings import Findings


def open_results(path: Path | str, progress: Progress = no_progress) -> "Results":
    """Opens a study's folder, or one recording's file. What is not in the cache is derived first."""
    return Results(Corpus.open(Path(path), None, progress), Selection())


class Results(Tables):
    """The recordings as they were when opened, and the exclusions as they were when selected."""

    analysis_problem = ""
    """Why `latest_analysis` gave None, where there is a saved one that cannot be loaded."""

    def __enter__(self) -> "Results":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the collection's files."""
        self.corpus.close()

    def select(self, selection: Selection) -> "Results":
        """The same recordings under this selection, which replaces the present one."""
        return Results(self.corpus, selection)

    def refreshed(self, progress: Progress = no_progress) -> "Results":
        """With the recordings that are there now."""
        return Results(
            Corpus.open(self.path, None if self.study else self.correction, progress), self.selection
        )

    def corrected(self, correction: Correction, progress: Progress = no_progress) -> "Results":
        """Derives everything again. A study keeps the correction, unless the work is cancelled."""
        results = Results(Corpus.open(self.path, correction, progress), self.selection)
        if self.study:
            Decisions(self.path).change_settings(correction=correction)
        return results

    def analyse(
        self,
        method: str = "auto",
        n_clusters: int | None = None,
        model: "Model | Path | str | None" = None,
        download: bool = True,
        progress: Progress = no_progress,
    ) -> "Findings":
        """Analyses the selection, or loads the same analysis made before. It becomes the latest."""
        from lelantus.results import analyses, findings

        request, analysis = analyses.run_analysis(self, method, n_clusters, model, download, progress)
        analyses.mark_latest(self, request, analysis)
        return findings.Findings(self, request, analysis)

    def latest_analysis(self) -> "Findings | None":
        """The latest for this kind of data, filtered by this selection. It may be `stale`."""
        from lelantus.results import analyses

        try:
            latest, self.analysis_problem = analyses.load_latest(self), ""
        except UserError as error:
            latest, self.analysis_problem = None, str(error)
        if latest is None:
            return None
        from lelantus.results.findings import Findings

        return Findings(self, *latest)

    def compare_methods(
        self,
        methods: Sequence[str] = (),
        n_clusters: int | None = None,
        download: bool = True,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """A row for each method (by default, all) on the same data, without the researcher's decisions."""
        from analysis.topics import METHODS
        from lelantus.results import analyses, comparison

        methods, rows = methods or METHODS, []
        for done, method in enumerate(methods):
            step = part_of(progress, done / len(methods), (done + 1) / len(methods))
            _, analysis = analyses.run_analysis(self, method, n_clusters, None, download, step)
            rows.append(comparison.method_scores(analysis))
        return pd.DataFrame(rows)

    @property
    def published(self) -> Publication | None:
        return publishing.published(self.study) if self.study and self.collection is not None else None

    def publish(self, findings: "Findings | None" = None, not_real: bool = False) -> int:
        """Makes text search find the latest analysis's chosen annotations. Returns their number.

        Simulated, mouse and replayed data need `not_real`. No selection narrows what is published.
        """
        study, findings = self._own_study("published"), findings or self.latest_analysis()
        if findings is None:
            advice = f"There is no analysis to publish. Make one: lelantus analyse {self.path}"
            raise UserError(self.analysis_problem or advice)
        self.corpus.refuse_withdrawn()
        return publishing.publish(study, findings.within(self), not_real)

    def unpublish(self) -> int:
        return publishing.unpublish(self._own_study("published"))

    def withdraw(self, recording_id: str) -> "Results":
        """Deletes the recording and all that was derived or published from it. Returns what is left."""
        study = self._own_study("withdrawn from")
        self.close()
        withdrawal.withdraw(study, withdrawal.find_recording(study, recording_id))
        self.corpus.memory.clear()
        return self.refreshed()

    def pack(
        self, destination: Path | str, all_keyframes: bool = False, progress: Progress = no_progress
    ) -> None:
        """Copies the whole study with its keyframes, whatever the selection."""
        packing.pack(self._own_study("packed"), self, Path(destination), all_keyframes, progress)

    def _own_study(self, done: str) -> Study:
        if self.study is None:
            raise UserError(
                f"Only a study can be {done}. Copy {self.path.name} into one's recordings folder."
            )
        return self.study
