"""Why a result ranks where it does: what each piece of evidence adds to its score."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from lelantus.session.views import View
from lelantus.ui.search.cards import LEFT_MIDDLE
from lelantus.ui.search.panel import Panel
from lelantus.ui.theme import colours
from lelantus.ui.widgets import label

MAX_PARTS = 9
WIDTH_PX, LINE_PX, NAME_PX, NUMBER_PX = 500, 26, 270, 48
RANKED = "What each piece of evidence adds to its score."
ASSISTED = " Gaze assistance also moves results: those that you have been shown come later."
LISTED = "These shots are listed in the collection's order, and not ranked."
UNKNOWN = "Its score is not at hand. Search again to see what it is made of."


class WhyPanel(Panel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "why", "")
        self._note, self.bars = label(look="muted", wrap=True), _Bars()
        self.fill(self._note, self.bars)
        self.setFixedWidth(WIDTH_PX)

    @property
    def text(self) -> str:
        return "\n".join([super().text, *(f"{name}  {value:+.2f}" for name, value in self.bars.parts)])

    def explain(self, view: View, place: int, assisted: bool) -> None:
        shot = view.shot_ids[place]
        parts = view.why(shot) if view.why else []
        if len(parts) > MAX_PARTS:
            small = sorted(parts, key=lambda part: abs(part[1]))[: len(parts) - MAX_PARTS + 1]
            rest = ("Everything else", sum(value for _, value in small))
            parts = [*(part for part in parts if part not in small), rest]
        self.title.setText(f"Why it is number {place + 1:,}")
        ranked = RANKED + ASSISTED * (assisted and not view.groups)
        self._note.setText(ranked if parts else LISTED if view.request is None else UNKNOWN)
        self.bars.parts = parts
        self.bars.setFixedHeight(len(parts) * LINE_PX)
        self.bars.update()
        self.show()
        self.adjustSize()


class _Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[str, float]] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, values = colours(), [0.0, *(value for _, value in self.parts)]
        scale_px = (self.width() - NAME_PX - NUMBER_PX) / (max(values) - min(values) or 1)
        zero_px = NAME_PX - min(values) * scale_px
        with QPainter(self) as painter:
            for line, (name, value) in enumerate(self.parts):
                area = QRectF(0, line * LINE_PX, self.width(), LINE_PX)
                painter.setPen(QColor(theme.text))
                name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, NAME_PX - 8)
                painter.drawText(area, LEFT_MIDDLE, name)
                painter.setPen(QColor(theme.muted))
                painter.drawText(
                    area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, f"{value:+.2f}"
                )
                bar = QRectF(zero_px, area.center().y() - 5, value * scale_px, 10).normalized()
                painter.fillRect(bar, QColor(theme.accent if value > 0 else theme.bad))
