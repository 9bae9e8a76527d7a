"""Shows the report's figures and tables in the panel, so that both always say the same."""

from pathlib import Path

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from lelantus.results.report.chart import Chart, Ink
from lelantus.results.report.page import Table
from lelantus.ui.background import Job
from lelantus.ui.panel.tables import Column, FrameTable
from lelantus.ui.theme import colours
from lelantus.ui.widgets import show_problem

SCREEN_DPI, REDRAW_DELAY_MS, SMALLEST_PX = 96, 60, (320, 160)
FILE_TYPES = {"SVG drawing (*.svg)": ".svg", "PNG picture (*.png)": ".png"}


class ChartView(QWidget):
    """Drawn off the UI thread, at its own size and in the theme's colours."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.image = QImage()
        self._job: Job | None = None
        self._timer = QTimer(self, interval=REDRAW_DELAY_MS, singleShot=True)
        self._timer.timeout.connect(self._draw)
        self.setMinimumSize(*SMALLEST_PX)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._job is not None

    def set_chart(self, chart: Chart | None) -> None:
        self.chart, self.image = chart, QImage()
        self.setAccessibleName(chart.title if chart else "")
        self.update()
        self._timer.start()

    def save(self) -> None:
        """In the report's colours and size, whatever the theme."""
        if not (chart := self.chart):
            return
        name, chosen = QFileDialog.getSaveFileName(self, "Save the figure", chart.name, ";;".join(FILE_TYPES))
        if name:
            ending = (
                "" if Path(name).suffix.lower() in FILE_TYPES.values() else FILE_TYPES.get(chosen, ".svg")
            )
            Job(self, lambda _: chart.save(name + ending), lambda _: None)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self.image.deviceIndependentSize().scaled(
            self.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio
        )
        with QPainter(self) as painter:
            if self.image.isNull() and self.chart and self.busy:
                painter.setPen(QColor(colours().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(0, 0, size.width(), size.height()), self.image)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._timer.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._timer.start()

    def _draw(self) -> None:
        if self._job or not (chart := self.chart):
            return self._timer.start() if self._job else None
        theme, ratio = colours(), self.devicePixelRatioF()
        ink = Ink(theme.surface, theme.text, theme.muted, theme.raised, theme.accent)
        size_in = self.width() / SCREEN_DPI, self.height() / SCREEN_DPI

        def show(png: bytes) -> None:
            self._job = None
            if chart is self.chart:
                self.image = QImage.fromData(png)
                self.update()

        def fail(message: str) -> None:
            show(b"")
            show_problem(self, "The figure cannot be drawn", message)

        self._job = Job(self, lambda _: chart.render("png", ink, size_in, SCREEN_DPI * ratio), show, fail)


def show_table(view: FrameTable, table: Table) -> None:
    view.set_frame(table.frame, {name: Column(*heading) for name, heading in table.headings.items()})
