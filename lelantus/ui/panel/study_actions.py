"""What can be done to a study from its panel. Each window loads only when it is asked for."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog

from lelantus.errors import EXPECTED_ERRORS
from lelantus.progress import Progress, part_of
from lelantus.ui.application import present
from lelantus.ui.panel.state import PanelState
from lelantus.ui.widgets import show_problem

if TYPE_CHECKING:
    from lelantus.results import Results

Action = Callable[[PanelState], None]


def _telling_problems(action: Action) -> Action:
    @wraps(action)
    def attempt(state: PanelState) -> None:
        try:
            action(state)
        except EXPECTED_ERRORS as error:
            show_problem(state.window, "Lelantus", str(error))

    return attempt


@_telling_problems
def search_collection(state: PanelState) -> None:
    from lelantus.ui.search.window import SearchWindow

    present(SearchWindow(state.results.corpus.collection_path))


@_telling_problems
def edit_study(state: PanelState) -> None:
    from lelantus.ui.designer import DesignerWindow

    present(DesignerWindow(state.results.path)).saved.connect(state.reload)


@_telling_problems
def run_participant(state: PanelState) -> None:
    """The participant's window hides this one for as long as it is open."""
    from lelantus.study import Study
    from lelantus.ui.run import start_run

    start_run(Study(state.results.path), state.window, state.reload)


def add_simulated(state: PanelState) -> None:
    question = "Simulated participants test a study's set-up. They are never pooled with people.\n\nHow many?"
    count, agreed = QInputDialog.getInt(state.window, "Add simulated participants", question, 4, 1, 100)

    def work(results: "Results", progress: Progress) -> "Results":
        from lelantus.study import Study
        from lelantus.study.simulate import simulate

        simulate(Study(results.path), count, progress=part_of(progress, 0, 0.8))
        return results.refreshed(part_of(progress, 0.8, 1))

    if agreed:
        state.run("Simulating participants", work, changes=True)


def analyse(state: PanelState, method: str | None = None, n_clusters: int | None = None) -> None:
    """All the data of the present kind, since filters only narrow what is shown. By default as before."""
    if method is None:
        before = state.findings.request if state.findings else None
        method, n_clusters = (before.method, before.n_clusters) if before else ("auto", None)

    def work(results: "Results", progress: Progress) -> "Results":
        unfiltered(results).analyse(method, n_clusters, progress=progress)
        return results

    state.run("Analysing", work, changes=True)


def unfiltered(results: "Results") -> "Results":
    from lelantus.results import Selection

    return results.select(Selection(kind=results.kind))
