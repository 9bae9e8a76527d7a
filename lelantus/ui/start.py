"""The first window: recent work, and the ways to begin."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from lelantus import __version__
from lelantus.collection.files import collection_for_media
from lelantus.errors import EXPECTED_ERRORS
from lelantus.progress import Progress
from lelantus.study import is_study
from lelantus.ui.about import show_about
from lelantus.ui.application import present, theme_button
from lelantus.ui.background import ProgressDialog
from lelantus.ui.ingesting import ingest_with_progress
from lelantus.ui.opening import is_media_folder, open_demo, open_window, recent_paths
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, brand, column, frame, label, row, show_problem


class StartWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Lelantus")
        self.resize(860, 520)
        self._designer: QWidget | None = None
        self._saved_study: Path | None = None
        self.recent = self._recent_list()
        choices = [
            self._choice(
                "Open a folder…",
                "Videos and images to search, a collection, or a study.",
                "folder",
                self._browse,
            ),
            self._choice(
                "New study…", "Topics, timing, tracker and conditions for participants.", "edit", self._design
            ),
            self._choice(
                "Try the demo", "Drawn footage and eight simulated participants.", "play", self._demo
            ),
        ]
        footer = row(
            label(f"Version {__version__}", "muted"),
            None,
            Button("", lambda: show_about(self), icon_name="help", tip="About"),
            theme_button(),
        )
        tagline = label("Video search that knows which keyframe you are looking at.", "title", wrap=True)
        left = frame(
            column(row(brand(), None), 14, tagline, 14, *choices, None, footer, spacing=14, margin=28),
            "sidebar",
        )
        left.setFixedWidth(420)
        empty = label("Folders, collections and studies that you open are listed here.", "muted", wrap=True)
        if self.recent.count():
            empty.hide()
        self.setLayout(
            row(left, column(label("RECENT", "caption"), empty, self.recent, margin=28), spacing=0)
        )

    def open(self, path: Path) -> None:
        if self._is_busy():
            return
        if is_media_folder(path):
            collection = collection_for_media(path)
            ingest_with_progress(self, [path], collection, lambda: self._hand_over(open_window, collection))
        else:
            self._hand_over(open_window, path)

    def _is_busy(self) -> bool:
        """The second half of a double click must not start the same work again."""
        return self.isHidden() or self.findChild(ProgressDialog) is not None

    def _recent_list(self) -> QListWidget:
        recent = QListWidget()
        recent.setProperty("look", "navigation")
        recent.setAccessibleName("Recent")
        recent.setIconSize(QSize(22, 22))
        recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for path in recent_paths():
            symbol = icon("chart" if is_study(path) or path.is_file() else "grid", colours().accent)
            item = QListWidgetItem(symbol, f"{path.name}\n{path.parent}", recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        recent.itemActivated.connect(lambda item: self.open(Path(item.data(Qt.ItemDataRole.UserRole))))
        return recent

    def _choice(self, title: str, explanation: str, icon_name: str, action: Callable[[], None]) -> QWidget:
        button = Button(title, action, icon_name=icon_name, look="primary" if icon_name == "folder" else "")
        return frame(column(button, label(explanation, "muted", wrap=True), spacing=5))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open videos, a collection or a study"):
            self.open(Path(folder))

    def _design(self) -> None:
        from lelantus.ui.designer import DesignerWindow

        if self._designer is None:
            self._designer = designer = present(DesignerWindow())
            designer.saved.connect(self._note_study)
            designer.destroyed.connect(self._open_designed_study)
        self._designer.raise_()
        self._designer.activateWindow()

    def _note_study(self, path: Path) -> None:
        self._saved_study = path

    def _open_designed_study(self) -> None:
        study, self._saved_study, self._designer = self._saved_study, None, None
        if study:
            self.open(study)

    def _demo(self) -> None:
        if self._is_busy():
            return
        folder = user_data_path("lelantus", appauthor=False) / "demo"

        def build(progress: Progress) -> None:
            from lelantus.demo.build import build_and_analyse

            build_and_analyse(folder, progress)

        ProgressDialog(self, "Building the demo", build, lambda _: self._hand_over(open_demo, folder))

    def _hand_over(self, opener: Callable[[Path], QWidget], path: Path) -> QWidget | None:
        try:
            window = opener(path)
        except EXPECTED_ERRORS as error:
            show_problem(self, "Lelantus", str(error))
            return None
        self.close()
        return window
