"""The report with its figures and methods text, the exports, and the gaze paper's protocol."""

import html
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFileDialog,
    QFrame,
    QLayout,
    QScrollArea,
    QSpinBox,
    QTextEdit,
)

from lelantus.progress import Progress
from lelantus.results import Results
from lelantus.results.cache import RESULTS_FOLDER
from lelantus.results.exports import export
from lelantus.results.report import report_page, save_figures, write_report
from lelantus.results.report.chart import Chart, short
from lelantus.results.report.page import Blank, Page, Paragraph
from lelantus.results.summaries import counted
from lelantus.ui.panel.chart_view import ChartView
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import PanelView, card
from lelantus.ui.theme import colours
from lelantus.ui.widgets import Button, ElidedLabel, column, frame, label, row, set_tip

EXPORTS = {
    "csv": ("Tables as CSV", "Trials, outcomes, missed shots and all gaze, with a data dictionary."),
    "bids": ("BIDS dataset", "Raw gaze and events, to archive or share."),
    "trec": ("TREC runs", "Each person’s baskets and the qrels, for trec_eval."),
    "annotations": ("Annotations", "As CSV, JSON, and a WebVTT track for each video."),
}
ABOUT_REPORT = (
    "One web page with the figures, tables, settings and methods text, for what the filters select."
)
ABOUT_PROTOCOL = (
    "Runs its three experiments on this study, with K-means, both forests and the default method. "
    "It takes some minutes."
)
BEYOND_REACH = "A later withdrawal does not reach files outside the study’s results folder."


class ReportView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self._charts: list[Chart] = []
        self._paragraphs: list[Paragraph] = []
        self._saved: Path | None = None
        self.status = label(look="banner", wrap=True)
        self.show_button = Button("Show", self._show_saved, icon_name="folder")
        status = row(self.status, self.show_button)
        status.setStretch(0, 1)
        self._status = frame(status)
        self._status.hide()
        side = QScrollArea(widgetResizable=True)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        cards = column(self._report_card(), self._export_card(), self._protocol_card(), None, spacing=12)
        side.setWidget(frame(cards, "plain"))
        side.setFixedWidth(390)
        previews = column(self._figure_card(), self._methods_card(), spacing=12)
        previews.setStretch(0, 1)
        previews.setStretch(1, 1)
        self.set_content(column(row(previews, side, spacing=12), self._status, spacing=12))

    def refresh(self) -> None:
        results, findings = self.state.results, self.state.findings
        self.open_button.setVisible(results.study is not None)
        if self._saved and not self._saved.exists():
            self._status.hide()  # A withdrawal has deleted it.
        self.compute(lambda: report_page(results, findings), self._show_page)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.content.layout():
            self._show_methods()

    def _report_card(self) -> QFrame:
        self.open_button = Button("Open the report", self._open_report, look="primary")
        buttons = row(self.open_button, Button("Save as…", self._save_report), None)
        return card("Report", label(ABOUT_REPORT, "muted", wrap=True), buttons)

    def _export_card(self) -> QFrame:
        self.export_buttons = {name: Button("Export…", partial(self._export, name)) for name in EXPORTS}
        rows: list[QLayout] = []
        for name, (title, about) in EXPORTS.items():
            self.export_buttons[name].setAccessibleName(f"Export: {title}")
            line = row(
                column(label(title), label(about, "muted", wrap=True), spacing=1), self.export_buttons[name]
            )
            line.setStretch(0, 1)
            rows.append(line)
        return card("Exports", *rows)

    def _protocol_card(self) -> QFrame:
        self.seed = QSpinBox(maximum=999_999)
        self.seed.setAccessibleName("Seed")
        set_tip(self.seed, "The same seed gives the same tables.")
        self.reproduce_button = Button("Reproduce…", self._reproduce)
        controls = row(self.reproduce_button, None, label("Seed", "muted"), self.seed)
        return card("The gaze paper’s protocol", label(ABOUT_PROTOCOL, "muted", wrap=True), controls)

    def _figure_card(self) -> QFrame:
        self.chart, self._caption = ChartView(), ElidedLabel(look="muted")
        self.figures = QComboBox()
        self.figures.setAccessibleName("Figure")
        self.figures.setMinimumWidth(140)
        self.figures.activated.connect(self._show_figure)
        saving = (
            Button("Save figure…", self.chart.save, icon_name="save"),
            Button("Save all…", self._save_figures),
        )
        top = row(label("Figures", "heading"), 6, self.figures, None, *saving)
        top.setStretch(2, 1)
        self._figures = frame(column(top, self.chart, self._caption, spacing=10, margin=16), "card")
        return self._figures

    def _methods_card(self) -> QFrame:
        self.methods, self.blanks = QTextEdit(readOnly=True), label(look="warning")
        self.methods.setAccessibleName("Methods")
        self.methods.setStyleSheet("QTextEdit { border: none; padding: 0; }")
        copy = Button("Copy", lambda: QApplication.clipboard().setText(self._methods_text))
        top = row(label("Methods", "heading"), 6, self.blanks, None, copy)
        return frame(column(top, self.methods, spacing=6, margin=16), "card")

    @property
    def _methods_text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self._paragraphs)

    def _show_page(self, page: Page) -> None:
        self._charts, chosen = page.charts, self.figures.currentData()
        self.figures.clear()
        for chart in self._charts:
            self.figures.addItem(short(chart.title, 50), chart.name)
        self.figures.setCurrentIndex(max(0, self.figures.findData(chosen)))
        self._figures.setVisible(bool(self._charts))
        self._show_figure()
        self._paragraphs = [block for block in page.sections[0].blocks if isinstance(block, Paragraph)]
        blanks = sum(isinstance(part, Blank) for paragraph in self._paragraphs for part in paragraph.parts)
        self.blanks.setText(f"{counted(blanks, 'detail')} for your lab to fill in" if blanks else "")
        self._show_methods()

    def _show_figure(self) -> None:
        chart = self._charts[self.figures.currentIndex()] if self._charts else None
        self.chart.set_chart(chart)
        self._caption.setText(chart.caption if chart else "")

    def _show_methods(self) -> None:
        marked = f'<b style="color: {colours().warning}">{{}}</b>'
        paragraphs = (
            "".join(
                (marked if blank else "{}").format(html.escape(text)) for text, blank in paragraph.marked()
            )
            for paragraph in self._paragraphs
        )
        self.methods.setHtml("".join(f'<p style="line-height: 125%">{text}</p>' for text in paragraphs))

    def _open_report(self) -> None:
        findings = self.state.findings
        self._write(
            "the report", lambda results, progress: write_report(results, findings, None, progress), True
        )

    def _save_report(self) -> None:
        findings = self.state.findings
        name, _ = QFileDialog.getSaveFileName(self, "Save the report", "report.html", "Web page (*.html)")
        if name:
            path = name if Path(name).suffix.lower() in (".html", ".htm") else f"{name}.html"
            self._write(
                "the report", lambda results, progress: write_report(results, findings, path, progress)
            )

    def _save_figures(self) -> None:
        findings = self.state.findings
        self._write_into(
            "the figures", lambda results, out, progress: save_figures(results, findings, out, progress)
        )

    def _export(self, format: str) -> None:
        self._write_into("the export", lambda results, out, progress: export(results, format, out, progress))

    def _reproduce(self) -> None:
        def work(results: Results, progress: Progress) -> Path:
            from lelantus.results.reproduce import reproduce_protocol

            return reproduce_protocol(results, out, seed, progress).page

        seed = self.seed.value()
        if out := QFileDialog.getExistingDirectory(self, "Choose a folder for the protocol’s results"):
            self._write("the protocol’s results", work, True)

    def _write_into(self, what: str, write: Callable[[Results, str, Progress], object]) -> None:
        def work(results: Results, progress: Progress) -> Path:
            write(results, out, progress)
            return Path(out)

        if out := QFileDialog.getExistingDirectory(self, f"Choose a folder for {what}"):
            self._write(what, work)

    def _write(self, what: str, work: Callable[[Results, Progress], Path], then_show: bool = False) -> None:
        def done(path: Path) -> None:
            self._saved = path
            inside = path.resolve().is_relative_to(self.state.results.path / RESULTS_FOLDER)
            self.status.setText(f"Saved {what}: {path}" + ("" if inside else f"\n{BEYOND_REACH}"))
            self._status.show()
            if self.state.findings is None:
                self.state.update()  # Exporting annotations makes the first analysis.
            if then_show:
                self._show_saved()

        self._status.hide()
        self.state.run(f"Making {what}", work, done)

    def _show_saved(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved)))
