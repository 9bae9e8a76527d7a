"""The bar above the results: history, what is on view, and the size of the tiles."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from lelantus.session.geometry import MAX_TILE_PX, MIN_TILE_PX
from lelantus.session.search_session import SearchSession
from lelantus.session.views import View
from lelantus.ui.widgets import Button, ElidedLabel, label, row

TILE_STEP_PX = 40
EXAMPLE_PX = QSize(72, 42)
ROOM_FOR_SLIDER_PX, ROOM_FOR_COUNT_PX = 760, 600


class Toolbar(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("toolbar")
        self.setProperty("look", "bar")
        self.back = Button(icon_name="back", tip="Back (Alt+Left)")
        self.forward = Button(icon_name="forward", tip="Forward (Alt+Right)")
        self.browse = Button(icon_name="grid", tip="Browse all shots")
        self.keys = Button(icon_name="help", tip="Keys (F1)")
        self.heading, self.count = ElidedLabel(look="heading"), label(look="muted")
        self.example = label()
        """The outside image that was searched by."""
        self.example.setContentsMargins(0, 0, 8, 0)
        self.tile_size = QSlider(Qt.Orientation.Horizontal)
        self.tile_size.setRange(MIN_TILE_PX, MAX_TILE_PX)
        self.tile_size.setPageStep(TILE_STEP_PX)
        self.tile_size.setFixedWidth(96)
        self.tile_size.setToolTip("Tile size")
        self.tile_size.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._resizable = True
        history = (self.back, self.forward, self.browse)
        self.tools = row(
            *history, 8, self.example, self.heading, self.count, 14, self.tile_size, 8, self.keys, spacing=2
        )
        self.tools.setStretchFactor(self.heading, 1)
        self.tools.setContentsMargins(12, 0, 16, 0)
        self.setLayout(self.tools)

    def show_session(self, session: SearchSession) -> None:
        self.back.setEnabled(session.can_go(-1))
        self.forward.setEnabled(session.can_go(1))
        self.tile_size.setValue(session.tile_px)
        self._resizable = session.task.features.resize_tiles
        self._fit_slider()

    def show_view(self, view: View) -> None:
        self.heading.setText(view.heading)
        self.count.setText(f"{len(view.shot_ids):,} shot{'' if len(view.shot_ids) == 1 else 's'}")
        images = view.query.evidence.images if view.query.evidence else ()
        picture = QPixmap()
        if images and isinstance(images[0], bytes) and picture.loadFromData(images[0]):
            scale, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
            picture = picture.scaled(EXAMPLE_PX * scale, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            picture.setDevicePixelRatio(scale)
        self.example.setPixmap(picture)
        self.example.setVisible(not picture.isNull())

    def step_tile_size(self, steps: int) -> None:
        self.tile_size.setValue(self.tile_size.value() + steps * TILE_STEP_PX)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_slider()

    def _fit_slider(self) -> None:
        """In a narrow window the heading needs the room, and the keys still change the size."""
        self.tile_size.setVisible(self._resizable and self.width() >= ROOM_FOR_SLIDER_PX)
        self.count.setVisible(self.width() >= ROOM_FOR_COUNT_PX)
