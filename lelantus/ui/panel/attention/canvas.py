"""Shows a drawing with its controls: heat map or scanpath, spread, and whose gaze."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QButtonGroup, QFrame, QSlider, QWidget

from lelantus.results.attention import DEFAULT_SPREAD, Page
from lelantus.session.geometry import Grid
from lelantus.ui.panel.attention.drawing import Drawing
from lelantus.ui.panel.attention.study import Studied
from lelantus.ui.panel.replay.pictures import CAPTION_PX, paint_caption, painted, save_png, scaled
from lelantus.ui.panel.view import PanelView, combo_box
from lelantus.ui.thumbnails import Loader, Thumbnail, Thumbnails
from lelantus.ui.widgets import Button, column, label, row

LEGEND_PX = 24
SAVED_PAGE, SAVED_KEYFRAME, SAVED_MARGIN_PX = QSize(1400, 8000), QSize(800, 640), 16


class Canvas(QAbstractScrollArea):
    shot_clicked = Signal(str)
    look_clicked = Signal(str, float)

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Heat map or scanpath")
        self.setMouseTracking(True)
        self.viewport().setAutoFillBackground(False)
        self.setMinimumSize(240, 160)
        self.drawing: Drawing | None = None
        self.thumbnails: Thumbnails | None = None
        self._keyframes: Loader | None = None

    @property
    def grid(self) -> Grid:
        assert self.drawing
        return self.drawing.grid(self.viewport().width() - 2, self.viewport().height())

    def set_drawing(self, drawing: Drawing, keyframes: Loader) -> None:
        if keyframes is not self._keyframes:
            if self.thumbnails:
                self.thumbnails.deleteLater()
            self._keyframes, self.thumbnails = keyframes, Thumbnails(keyframes, self)
            self.thumbnails.arrived.connect(self.viewport().update)
        if not (self.drawing and drawing.page.shots == self.drawing.page.shots):
            self.verticalScrollBar().setValue(0)
        self.drawing = drawing
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOff if drawing.is_keyframe else policy.ScrollBarAlwaysOn
        )
        self._fit_scrollbar()
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scrollbar()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self.drawing and self.thumbnails):
            return
        grid, scroll_px, shots = self.grid, self.verticalScrollBar().value(), self.drawing.page.shots
        with QPainter(self.viewport()) as painter:
            painter.translate(self._indent_px(), 0)
            self.drawing.paint(painter, grid, scroll_px, self.thumbnails.get)
        places = [*grid.visible(scroll_px), *grid.visible(scroll_px + grid.height_px)]
        box_px = QSize(*grid.picture_size_px) * self.devicePixelRatioF()
        self.thumbnails.want((shots[place] for place in places if place in shots), box_px)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        opens = self._action_at(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (action := self._action_at(event.position())):
            action()

    def _action_at(self, position: QPointF) -> Callable[[], None] | None:
        if not (drawing := self.drawing):
            return None
        grid, point = self.grid, position + QPointF(-self._indent_px(), self.verticalScrollBar().value())
        near = [
            ((centre - point).manhattanLength() - radius_px, path.recording, t_ms)
            for path in drawing.paths
            for (centre, radius_px), t_ms in zip(drawing.circles(grid, path), path.looks[:, 4], strict=True)
        ]
        if near and (nearest := min(near))[0] <= 2:
            return lambda: self.look_clicked.emit(*nearest[1:])
        place = None if drawing.is_keyframe else grid.index_at(point.x(), point.y())
        shot = None if place is None else drawing.page.shots.get(place)
        return (lambda: self.shot_clicked.emit(shot)) if shot else None

    def _indent_px(self) -> int:
        return (self.viewport().width() - 2 - self.grid.width_px) // 2

    def _fit_scrollbar(self) -> None:
        bar = self.verticalScrollBar()
        bar.setRange(0, self.grid.max_scroll_px if self.drawing and not self.drawing.is_keyframe else 0)
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(36)


class _Legend(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setFixedHeight(LEGEND_PX)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._canvas.drawing:
            with QPainter(self) as painter:
                self._canvas.drawing.paint_legend(painter, QRectF(self.rect()))


class GazeMap(QWidget):
    """A page or a keyframe, pooled or for one participant."""

    def __init__(self, view: PanelView, name: str) -> None:
        super().__init__()
        self._view, self._name = view, name
        self._shown: tuple[Studied, Page] | None = None
        self.canvas, self.summary = Canvas(), label(look="muted", wrap=True)
        self.canvas.look_clicked.connect(view.state.show_moment)
        self._legend = _Legend(self.canvas)
        self.heat, self.scanpath, modes = Button("Heat map"), Button("Scanpath"), QButtonGroup(self)
        for button in (self.heat, self.scanpath):
            button.setCheckable(True)
            modes.addButton(button)
        self.heat.setChecked(True)
        self.who = combo_box("Whose gaze")
        self.who.setFixedWidth(118)
        self.spread = QSlider(Qt.Orientation.Horizontal)
        self.spread.setRange(3, 25)
        self.spread.setValue(round(100 * DEFAULT_SPREAD))
        self.spread.setAccessibleName("Spread")
        self.spread.setToolTip("How far each look's heat spreads")
        self.spread.setMaximumWidth(110)
        self._spread_label = label("Spread", "muted")
        for signal in (modes.buttonClicked, self.who.activated, self.spread.valueChanged):
            signal.connect(self._redraw)
        self.controls = row(self.heat, self.scanpath, 6, self.who, spacing=4)
        below = row(self.summary, self._spread_label, self.spread)
        below.setStretchFactor(self.summary, 1)
        self.setLayout(column(self.controls, self.canvas, column(self._legend, below, spacing=2), spacing=8))

    def show_page(self, studied: Studied, page: Page) -> None:
        chosen, self._shown = self.who.currentData(), (studied, page)
        self.who.clear()
        self.who.addItem("Everyone")
        for recording_id, name in page.looks[["recording", "participant"]].drop_duplicates().to_numpy():
            self.who.addItem(name, recording_id)
        self.who.setCurrentIndex(max(0, self.who.findData(chosen)))
        self._redraw()

    def saver(self, title: str) -> Callable[[Path], None] | None:
        """What writes the whole drawing to a file, on any thread."""
        drawing = self.canvas.drawing
        if not (drawing and self._shown):
            return None
        studied, who = self._shown[0], [self.who.currentText()] * bool(self.who.currentData())
        caption = studied.caption(title, *who, drawing.summary)
        return lambda path: _save(drawing, studied, caption, path)

    def _redraw(self) -> None:
        for widget in (self._spread_label, self.spread):
            widget.setVisible(self.heat.isChecked())
        if not self._shown:
            return
        (studied, page), who = self._shown, self.who.currentData()
        spread = self.spread.value() / 100 if self.heat.isChecked() else None
        self._view.compute(
            lambda: Drawing(page.of_participant(who) if who else page, studied.aspect, spread),
            lambda drawing: self._show(drawing, studied),
            f"{self._name} drawing",
        )

    def _show(self, drawing: Drawing, studied: Studied) -> None:
        self.canvas.set_drawing(drawing, studied.keyframes)
        hint = " Click a look to replay it." if drawing.paths else ""
        self.summary.setText(drawing.summary + hint)
        self._legend.update()


def _save(drawing: Drawing, studied: Studied, caption: str, path: Path) -> None:
    largest, margin_px = SAVED_KEYFRAME if drawing.is_keyframe else SAVED_PAGE, SAVED_MARGIN_PX
    grid = drawing.grid(largest.width(), largest.height())
    rows = min(-(-grid.count // grid.columns), max(1, largest.height() // grid.row_px))
    if rows * grid.columns < grid.count:
        caption += f" Cut after result {rows * grid.columns:,}."
    height_px, width_px = rows * grid.row_px, largest.width() + 2 * margin_px

    def keyframe(shot: str) -> Thumbnail:
        picture = grid.picture(0, drawing.page.aspects[shot])
        return scaled(studied.keyframes(shot), 2 * picture.width, 2 * picture.height)

    def paint(painter: QPainter) -> None:
        below_px = height_px + margin_px
        drawing.paint_legend(painter, QRectF(margin_px, below_px, largest.width(), 2 * LEGEND_PX))
        paint_caption(
            painter, QRectF(0, below_px + 2 * LEGEND_PX, width_px, CAPTION_PX), caption, studied.note
        )
        painter.translate((width_px - grid.width_px) // 2, margin_px)
        painter.setClipRect(0, 0, grid.width_px, height_px)
        drawing.paint(painter, grid, 0, keyframe)

    save_png(painted(QSize(width_px, margin_px + height_px + 2 * LEGEND_PX + CAPTION_PX), paint, 2), path)
