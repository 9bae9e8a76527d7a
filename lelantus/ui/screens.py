"""Finding, measuring and keeping hold of the screen that a tracker is fixed to."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QWidget

from lelantus.errors import UserError
from tracker.screen import Screen


class TrackedScreen:
    """Looked up at each use: it may be plugged in anew, and PySide voids a QScreen with its widgets."""

    def __init__(self, screen: QScreen) -> None:
        self._name, self.place = screen.name(), screen.geometry()

    def find(self) -> QScreen | None:
        """None while it is unplugged, or has another size."""
        wanted = (self._name, self.place.size())
        alike = [each for each in QApplication.screens() if (each.name(), each.size()) == wanted]
        return min(alike, key=lambda each: each.geometry() != self.place, default=None)

    def is_filled_by(self, window: QWidget) -> bool:
        return window.isFullScreen() and not window.isMinimized() and window.screen() is self.find()


def window_positions_are_known() -> bool:
    return not QApplication.platformName().startswith("wayland")


def find_screen(name: str | None) -> QScreen:
    """The primary screen, unless another is named."""
    screens = {screen.name(): screen for screen in QApplication.screens()}
    if name and name not in screens:
        raise UserError(f"No screen is called {name!r}. Connect it, or choose one of: {', '.join(screens)}.")
    return screens[name] if name else QApplication.primaryScreen()


def roomy_size(screen: QScreen) -> QSize:
    """For a main window. It leaves room for the frame, whose size is unknown until the window is shown."""
    return (screen.availableSize() - QSize(16, 48)).boundedTo(QSize(1440, 900))


def measure_screen(screen: QScreen) -> Screen:
    """Its size as the system reports it, seen from the default distance."""
    size_px, size_mm = screen.size() * screen.devicePixelRatio(), screen.physicalSize()
    known_mm = {} if size_mm.isEmpty() else {"width_mm": size_mm.width(), "height_mm": size_mm.height()}
    return Screen(width_px=size_px.width(), height_px=size_px.height(), **known_mm)
