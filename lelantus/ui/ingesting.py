"""Adding media to a collection from a window."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from lelantus.collection import is_collection
from lelantus.progress import Cancelled, Progress
from lelantus.ui.background import ProgressDialog, on_ui_thread
from lelantus.ui.widgets import show_problem

if TYPE_CHECKING:
    from lelantus.collection.ingest import IngestReport

LISTED_PROBLEMS = 8


def ask_for_media(parent: QWidget, folder: bool) -> list[Path]:
    if folder:
        names = [QFileDialog.getExistingDirectory(parent, "Choose a folder of videos or images")]
    else:
        names, _ = QFileDialog.getOpenFileNames(parent, "Choose videos or images")
    return [Path(name) for name in names if name]


def ingest_with_progress(
    parent: QWidget, paths: Sequence[Path], collection_path: Path, on_done: Callable[[], object]
) -> ProgressDialog:
    """`on_done` is also called after Cancel, since what was finished by then is kept.

    If it puts another window in the parent's place, it returns that, and problems are shown there.
    """
    after_cancel = on_ui_thread(parent, on_done)

    def work(progress: Progress) -> "IngestReport":
        from lelantus.collection.ingest import ingest

        try:
            return ingest(paths, collection_path, progress=progress)
        except Cancelled:
            if is_collection(collection_path):
                after_cancel()
            raise

    def finish(report: "IngestReport") -> None:
        successor = on_done()
        if lines := report.problems():
            more = [f"…and {len(lines) - LISTED_PROBLEMS} more."] if len(lines) > LISTED_PROBLEMS else []
            window = successor if isinstance(successor, QWidget) else parent
            show_problem(window, "Not everything could be added", "\n\n".join(lines[:LISTED_PROBLEMS] + more))

    return ProgressDialog(parent, "Adding to the collection", work, finish)
