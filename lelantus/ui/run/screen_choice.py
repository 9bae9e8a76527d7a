"""Chooses the tracked screen, and holds it against the study's geometry."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QWidget

from lelantus.study.protocol import Protocol
from lelantus.study.run.checks import resolution_mismatch, size_mismatch
from lelantus.ui.application import preferences
from lelantus.ui.screens import measure_screen
from lelantus.ui.widgets import Button, column, label, row


class ScreenChoice(QWidget):
    """Chooses by itself only the screen that the study names or, if it names none, the only one."""

    changed = Signal()
    adopt_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._protocol: Protocol | None = None
        self._is_strict = self._can_adopt = True
        self.screens = QComboBox(placeholderText="Choose the screen that the tracker is fixed to")
        self.measured = QCheckBox("I have measured it: the study is right")
        self.problem = label(look="alert", wrap=True)
        self._adopt = Button("Set the study to this screen", self.adopt_requested.emit)
        self._adopt.setAutoDefault(False)
        self.setLayout(column(self.screens, self.problem, self.measured, row(self._adopt, None)))
        self.screens.activated.connect(lambda _: self._judge())
        self.measured.clicked.connect(self._remember)
        application = QApplication.instance()
        if isinstance(application, QApplication):
            application.screenAdded.connect(self._list_screens)
            application.screenRemoved.connect(self._list_screens)

    def hold_against(self, protocol: Protocol, is_strict: bool, can_adopt: bool) -> None:
        """Unless `is_strict`, a wrong geometry is pointed out but bars nothing."""
        renamed = self._protocol is None or self._protocol.screen_name != protocol.screen_name
        self._protocol, self._is_strict, self._can_adopt = protocol, is_strict, can_adopt
        self._list_screens() if renamed else self._judge()

    @property
    def chosen(self) -> QScreen | None:
        screens, index = QApplication.screens(), self.screens.currentIndex()
        return screens[index] if 0 <= index < len(screens) else None

    @property
    def obstacle(self) -> str | None:
        """Why the run cannot start on it."""
        resolution, size = self._mismatches()
        if self.chosen is None:
            named = self._protocol and self._protocol.screen_name
            missing = f"The study's screen, {named}, is not connected. Connect it, or choose another."
            return missing if named else "Choose the screen that the tracker is fixed to."
        return (resolution or (None if self.measured.isChecked() else size)) if self._is_strict else None

    @property
    def departure(self) -> str | None:
        """For the record, if the experimenter chose another screen than the study's."""
        named = self._protocol and self._protocol.screen_name
        if self.chosen and named and self.chosen.name() != named:
            return f"The run is on the screen {self.chosen.name()}, not on the study's {named}."
        return None

    def _list_screens(self) -> None:
        screens, named = QApplication.screens(), self._protocol and self._protocol.screen_name
        self.screens.clear()
        for screen in screens:
            size = measure_screen(screen)
            self.screens.addItem(f"{screen.name() or 'Screen'}  ({size.width_px}×{size.height_px})")
        fitting = [index for index, screen in enumerate(screens) if not named or screen.name() == named]
        self.screens.setCurrentIndex(fitting[0] if len(fitting) == 1 else -1)
        self._judge()

    def _mismatches(self) -> tuple[str | None, str | None]:
        if self.chosen is None or self._protocol is None:
            return None, None
        wanted, real = self._protocol.screen, measure_screen(self.chosen)
        return resolution_mismatch(wanted, real), size_mismatch(wanted, real)

    def _judge(self) -> None:
        resolution, size = self._mismatches()
        self.measured.setChecked(size is not None and preferences().value("measured_screen") == size)
        self.measured.setVisible(bool(size and not resolution and self._is_strict))
        self._adopt.setVisible(bool((resolution or size) and self._can_adopt))
        doubt = None if self.measured.isChecked() else size
        text = self.obstacle or resolution or doubt or self.departure
        self.problem.setText(text or "")
        self.problem.setVisible(bool(text))
        self.changed.emit()

    def _remember(self, measured: bool) -> None:
        preferences().setValue("measured_screen", self._mismatches()[1] if measured else "")
        self._judge()
