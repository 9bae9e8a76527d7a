"""The first window: recent work, and the ways to begin."""

from collections.abc import Callable
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from lelantus import __version__
from lelantus.errors import EXPECTED_ERRORS
from lelantus.progress import Progress
from lelantus.study import is_study
from lelantus.ui.about import show_about
from lelantus.ui.application import present, theme_button
from lelantus.ui.background import ProgressDialog
from lelantus.ui.ingesting import ingest_with_progress
from lelantus.ui.opening import collection_for_media, is_media_folder, open_demo, open_window, recent_paths
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, brand, column, frame, label, row, show_problem


class StartWindow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Lelantus")
        self.resize(860, 520)
        self.recent = QListWidget()
        self.recent.setProperty("look", "navigation")
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for path in recent_paths():
            symbol = icon("chart" if is_study(path) else "grid", colours().accent)
            item = QListWidgetItem(symbol, f"{path.name}\n{path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        self.recent.itemActivated.connect(lambda item: self.open(Path(item.data(Qt.ItemDataRole.UserRole))))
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
            column(brand(), 14, tagline, 14, *choices, None, footer, spacing=14, margin=28), "sidebar"
        )
        left.setFixedWidth(420)
        empty = label(
            "" if self.recent.count() else "Collections and studies that you open are listed here.",
            "muted",
            wrap=True,
        )
        empty.setVisible(not self.recent.count())
        self.setLayout(
            row(left, column(label("RECENT", "caption"), empty, self.recent, margin=28), spacing=0)
        )

    def open(self, path: Path) -> None:
        if is_media_folder(path):
            collection = collection_for_media(path)
            ingest_with_progress(self, [path], collection, lambda: self._hand_over(open_window, collection))
        else:
            self._hand_over(open_window, path)

    def _choice(self, title: str, explanation: str, icon_name: str, action: Callable[[], None]) -> QWidget:
        button = Button(title, action, icon_name=icon_name, look="primary" if icon_name == "folder" else "")
        return frame(column(button, label(explanation, "muted", wrap=True), spacing=5))

    def _browse(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open videos, a collection or a study"):
            self.open(Path(folder))

    def _design(self) -> None:
        from lelantus.ui.designer import DesignerWindow

        designer, saved = present(DesignerWindow()), list[Path]()
        designer.saved.connect(saved.append)
        designer.destroyed.connect(lambda: self.open(saved[-1]) if saved else None)

    def _demo(self) -> None:
        folder = user_data_path("lelantus", appauthor=False) / "demo"

        def build(progress: Progress) -> None:
            from lelantus.demo.build import build_and_analyse

            build_and_analyse(folder, progress)

        ProgressDialog(self, "Building the demo", build, lambda _: self._hand_over(open_demo, folder))

    def _hand_over(self, opener: Callable[[Path], QWidget], path: Path) -> None:
        try:
            opener(path)
        except EXPECTED_ERRORS as error:
            show_problem(self, "Lelantus", str(error))
        else:
            self.close()
