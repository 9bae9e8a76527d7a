"""The methods of finding topics, side by side on the same data."""

from collections.abc import Callable

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from lelantus.results.selection import KIND_NOTES
from lelantus.ui.panel.tables import Column, FrameTable, percent
from lelantus.ui.widgets import Button, column, label, row

METHOD_NAMES = {
    "auto": "Lelantus (recommended)",
    "gaze-forest": "Gaze-driven forest (the paper's)",
    "forest": "Forest without gaze",
    "kmeans": "K-means",
}
COLUMNS: dict[str, Column | str] = {
    "method": Column("Method", METHOD_NAMES.__getitem__),
    "topics": "Topics",
    "unassigned": Column("Unassigned", tip="Subsessions that were given no topic"),
    "nmi": Column("Agreement (NMI)", tip="With the study's topics. 1 is perfect."),
    "ami": Column("Beyond chance (AMI)", tip="The same, where 0 is chance. Fairer when the counts differ."),
    "annotations": "Annotations",
    "precision": Column("Right", percent, "By the true labels"),
    "unsubmitted": "Added by gaze",
    "unsubmitted_precision": Column("Right among those", percent),
}


class ComparisonDialog(QDialog):
    def __init__(self, parent: QWidget, scores: pd.DataFrame, kind: str, use: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Methods compared")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table, self._use = FrameTable(COLUMNS, "Methods"), use
        self.table.set_frame(scores)
        self.table.fit_rows(len(scores))
        self.table.selectRow(0)
        about = (
            f"Each annotates under the topics that it found, without your changes. {KIND_NOTES.get(kind, '')}"
        )
        buttons = row(
            None, Button("Close", self.reject), Button("Use this method", self._choose, look="primary")
        )
        self.setLayout(
            column(
                label("Methods compared", "heading"),
                label(about, "muted", wrap=True),
                self.table,
                buttons,
                spacing=10,
                margin=20,
            )
        )
        self.setMinimumWidth(1080)

    def _choose(self) -> None:
        if len(chosen := self.table.selected()):
            self.accept()
            self._use(chosen["method"].iloc[0])
