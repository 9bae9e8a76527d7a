"""What free search can do with a basket: save it, empty it, or teach a concept from it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

from lelantus.progress import Progress
from lelantus.session.asking import passed_over
from lelantus.session.search_session import SearchSession
from lelantus.ui.background import ProgressDialog
from lelantus.ui.widgets import confirm, show_problem

QUESTION = "What do the shots in the basket show? The name becomes a filter and a best-of set."


def save_basket(parent: QWidget, session: SearchSession) -> None:
    path, _ = QFileDialog.getSaveFileName(parent, "Save the basket", "basket.csv", "CSV (*.csv)")
    if path:
        import pandas as pd

        from lelantus.spreadsheet import write_csv

        rows = [
            (shot.id, str(shot.video), shot.start_s, shot.end_s, shot.id in session.maybes)
            for shot in session.collection.shots(session.ranked_basket())
        ]
        write_csv(pd.DataFrame(rows, columns=["shot", "video", "start_s", "end_s", "maybe"]), Path(path))


def empty_basket(parent: QWidget, session: SearchSession) -> None:
    if confirm(parent, "Empty the basket", "This takes out every shot, and cannot be undone.", "Empty"):
        with session.at_once():
            for shot in list(session.basket):
                session.unsubmit(shot)


def teach_from_basket(parent: QWidget, session: SearchSession, on_taught: Callable[[str], object]) -> None:
    """The maybes are left out, and results that were passed over count against."""
    name, agreed = QInputDialog.getText(parent, "Teach a concept", QUESTION, text=session.subsession_text)
    if not agreed or not (name := " ".join(name.split())):
        return
    positives, negatives = (
        [shot for shot in session.basket if shot not in session.maybes],
        passed_over(session),
    )

    def work(progress: Progress) -> str:
        from lelantus.search.concepts import teach

        return str(teach(session.collection.path, name, positives, negatives, progress))

    def finish(summary: str) -> None:
        on_taught(name)
        show_problem(parent, "Teach a concept", summary)

    ProgressDialog(parent, "Teaching a concept", work, finish)
