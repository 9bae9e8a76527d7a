"""The tab of attention by rank and by grid position."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QComboBox, QWidget

from lelantus.results.replay import QUERY_TITLES
from lelantus.study.files import drafting
from lelantus.ui.panel.attention.charts import Chart, Plot, paint_plot, plot_positions, plot_ranks
from lelantus.ui.panel.attention.study import Studied
from lelantus.ui.panel.attention.tabs import Saving
from lelantus.ui.panel.replay.pictures import CAPTION_PX, paint_caption, painted, save_png
from lelantus.ui.panel.view import PanelView, card, combo_box
from lelantus.ui.theme import colours
from lelantus.ui.widgets import column, label, row

MEASURES = {
    "dwell": (
        "Share of visible time spent looking",
        "Time looking at a tile, over the time that it was on screen.",
    ),
    "looked": (
        "Chance of being looked at",
        "Of the times that a tile came on screen, the share with a look.",
    ),
}
KINDS = {"": "All pages", "text": "Typed queries", **QUERY_TITLES, "browse": "Browsing"}
SAVED = QSize(1300, 560)


class PlacesTab(QWidget):
    def __init__(self, view: PanelView) -> None:
        super().__init__()
        self._view = view
        self._studied: Studied | None = None
        self.measure, self.kind = (
            combo_box("Measure"),
            combo_box("Kind of page"),
        )
        self.columns = combo_box("Width of the grid")
        for name, (title, _) in MEASURES.items():
            self.measure.addItem(title, name)
        for kind, title in KINDS.items():
            self.kind.addItem(title, kind)
        for box in (self.measure, self.kind, self.columns):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self._measure)
        self.ranks, self.positions = Chart(plot_ranks, "By rank"), Chart(plot_positions, "By position")
        self._meaning = label(look="muted", wrap=True)
        charts = row(card("By rank", self.ranks), card("By position in the grid", self.positions), spacing=16)
        charts.setStretch(0, 3)
        charts.setStretch(1, 2)
        self.setLayout(
            column(row(self.measure, self.kind, None, self.columns), charts, self._meaning, spacing=12)
        )

    def show_study(self, studied: Studied) -> None:
        self._studied, chosen = studied, self.columns.currentData()
        self.columns.clear()
        for count in studied.column_counts:
            self.columns.addItem(f"Grids of {count} column{'s' * (count != 1)}", count)
        self.columns.setCurrentIndex(max(0, self.columns.findData(chosen)))
        self.columns.setVisible(self.columns.count() > 1)
        self._measure()

    def saving(self) -> Saving | None:
        if self._studied is None or self.ranks.rates is None or self.positions.rates is None:
            return None
        caption = self._studied.caption(
            self.measure.currentText(), self.kind.currentText(), "Means with 95% intervals"
        )
        plots = [(plot_ranks, self.ranks.rates), (plot_positions, self.positions.rates)]
        write = partial(_save, plots, caption, self._studied.note)
        return Saving("Attention by rank and position", {".svg": "Drawing", ".png": "Picture"}, write)

    def _measure(self) -> None:
        if not self._studied:
            return
        attention = self._studied.attention
        measure, kind, columns = (box.currentData() for box in (self.measure, self.kind, self.columns))

        def show(rates: tuple[pd.DataFrame, pd.DataFrame]) -> None:
            self.ranks.set_rates(rates[0])
            self.positions.set_rates(rates[1])
            self._meaning.setText(
                f"{MEASURES[measure][1]} Each figure is the mean over participants, "
                "and a line is its 95% interval. Places that were rarely shown are left out."
            )

        self._view.compute(
            lambda: (attention.by_rank(measure, kind), attention.by_position(columns, measure, kind)),
            show,
            "places",
        )


def _save(plots: Sequence[tuple[Plot, pd.DataFrame]], caption: str, note: str, path: Path) -> None:
    height_px = SAVED.height() - CAPTION_PX

    def paint(painter: QPainter) -> None:
        painter.setFont(QApplication.font())
        painter.fillRect(0, 0, SAVED.width(), SAVED.height(), QColor(colours().surface))
        for (plot, rates), (x, width_px) in zip(plots, [(16, 760), (800, 484)], strict=True):
            paint_plot(painter, QRectF(x, 16, width_px, height_px - 24), plot, rates)
        paint_caption(painter, QRectF(0, height_px, SAVED.width(), CAPTION_PX), caption, note)

    if path.suffix.lower() != ".svg":
        save_png(painted(SAVED, paint, 2), path)
        return
    with drafting(path) as draft:
        drawing = QSvgGenerator()
        drawing.setFileName(str(draft))
        drawing.setSize(SAVED)
        drawing.setViewBox(QRect(0, 0, SAVED.width(), SAVED.height()))
        drawing.setTitle(caption)
        drawing.setDescription(note)
        with QPainter(drawing) as painter:
            paint(painter)
        del drawing  # It holds the file open, and Windows renames no open file.
