"""The panel's frame: navigation, filters, and whichever view is shown."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QProgressBar, QStackedWidget, QWidget

from lelantus.study import is_study
from lelantus.ui.application import theme_button
from lelantus.ui.panel import study_actions
from lelantus.ui.panel.filters import FilterBar
from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.view import EmptyState, PanelView
from lelantus.ui.panel.watching import RecordingWatcher
from lelantus.ui.screens import roomy_size
from lelantus.ui.theme import colours, icon
from lelantus.ui.widgets import Button, ElidedLabel, brand, column, frame, row, set_tip, tip

BUSY_DELAY_MS = 300


class Entry(NamedTuple):
    module: str
    view: str
    icon_name: str


VIEWS = {
    "Overview": Entry("overview", "OverviewView", "person"),
    "Replay": Entry("replay", "ReplayView", "play"),
    "Attention": Entry("attention", "AttentionView", "eye"),
    "Correction": Entry("correction", "CorrectionView", "target"),
    "Topics": Entry("topics", "TopicsView", "clusters"),
    "Annotations": Entry("annotations", "AnnotationsView", "tag"),
    "Judging": Entry("judging", "JudgingView", "check"),
    "Search outcome": Entry("outcome", "OutcomeView", "chart"),
    "Report and exports": Entry("report", "ReportView", "report"),
}
TOOLS = {
    "Run a participant": (study_actions.run_participant, "record"),
    "Edit the study": (study_actions.edit_study, "edit"),
    "Simulate participants": (study_actions.add_simulated, "plus"),
    "Search the collection": (study_actions.search_collection, "search"),
}


class PanelWindow(QWidget):
    """For a study's folder, or one recording. It appears at once, and fills when the results have opened."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        path = Path(path).resolve()
        self.state = PanelState(path, self)
        self.views: dict[str, PanelView] = {}
        self._stale: set[str] = set()
        self._build()
        self.setWindowTitle(f"{path.name} – Lelantus")
        self.resize(roomy_size(QApplication.primaryScreen()))
        self.notice.say(f"Opening {path.name}", "", icon_name="folder")
        self._connect()
        self.watcher = RecordingWatcher(self.state, path / "recordings") if is_study(path) else None
        self.state.reload()

    @property
    def current_view(self) -> PanelView | None:
        widget = self._stack.currentWidget()
        return widget if isinstance(widget, PanelView) else None

    def show_view(self, title: str) -> Any:
        """Returns the view, or None while there is nothing for it to show."""
        self.navigation.setCurrentRow(list(VIEWS).index(title))
        return self.current_view

    def closeEvent(self, event: QCloseEvent) -> None:
        for view in self.views.values():
            view.close()
        self.state.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.layout():
            self._paint_icons()
        super().changeEvent(event)

    def _build(self) -> None:
        self.filters, self.notice, self._stack = FilterBar(self.state), EmptyState(), QStackedWidget()
        self._stack.addWidget(self.notice)
        content = frame(column(self.filters, self._stack, spacing=0), "plain")
        self._bar = QProgressBar(content, maximum=0)
        self._bar.hide()
        self.setLayout(row(self._sidebar(), content, spacing=0))
        self._paint_icons()

    def _sidebar(self) -> QFrame:
        self.navigation, self._name = QListWidget(), ElidedLabel(look="muted")
        self.navigation.setAccessibleName("Views")
        self.navigation.setProperty("look", "navigation")
        self.navigation.setIconSize(QSize(18, 18))
        self.navigation.addItems(list(VIEWS))
        self.tools = {
            text: Button(f" {text}", partial(action, self.state), icon_name=icon_name, look="menu")
            for text, (action, icon_name) in TOOLS.items()
        }
        for button in self.tools.values():
            button.hide()
        heading = column(row(brand(), None, theme_button()), self._name, spacing=2)
        heading.setContentsMargins(8, 2, 0, 8)
        sidebar = frame(
            column(heading, self.navigation, *self.tools.values(), spacing=2, margin=12), "sidebar"
        )
        sidebar.setFixedWidth(216)
        return sidebar

    def _connect(self) -> None:
        state = self.state
        self._busy_timer = QTimer(self, interval=BUSY_DELAY_MS, singleShot=True)
        self._busy_timer.timeout.connect(self._show_bar)
        state.busy_changed.connect(self._show_busy)
        state.progressed.connect(self._show_progress)
        state.changed.connect(self._changed)
        state.failed.connect(self._failed)
        state.view_requested.connect(self.show_view)
        state.moment_requested.connect(self._show_moment)
        self.navigation.currentRowChanged.connect(self._show_current)
        QShortcut(QKeySequence("F5"), self, state.reload)
        for number, title in enumerate(VIEWS, 1):
            QShortcut(QKeySequence(f"Ctrl+{number}"), self, partial(self.show_view, title))

    def _changed(self) -> None:
        snapshot = self.state.snapshot
        assert snapshot
        self._stale = set(VIEWS)
        self.setWindowTitle(f"{snapshot.name} – Lelantus")
        self._name.setText(snapshot.name)
        set_tip(self._name, str(self.state.path))
        for text, button in self.tools.items():
            button.setVisible(snapshot.results.study is not None or text == "Search the collection")
        self._paint_icons()
        if self.navigation.currentRow() < 0:
            self.show_view("Overview")
        else:
            self._show_current()

    def _show_current(self) -> None:
        if (snapshot := self.state.snapshot) is None:
            return
        title = self.navigation.currentItem().text()
        self.filters.title.setText(title)
        if not snapshot.choices["participants"] and not (title == "Overview" and snapshot.problem_count):
            self._say_what_is_next()
            return
        if snapshot.analysis_pending and title != "Overview":
            self.notice.say("Loading the analysis", "", icon_name="tag")
            self._stack.setCurrentWidget(self.notice)
            return
        if title not in self.views:
            entry = VIEWS[title]
            self.views[title] = getattr(import_module(f"{__package__}.{entry.module}"), entry.view)(
                self.state
            )
            self._stack.addWidget(self.views[title])
        self._stack.setCurrentWidget(self.views[title])
        if title in self._stale:
            self._stale.remove(title)
            self.views[title].refresh()

    def _say_what_is_next(self) -> None:
        message = (
            "Run the first participant, or try the study out with simulated ones. Recordings from another "
            "machine appear here by themselves once they are copied into the study's recordings folder."
        )
        actions = [(text, partial(action, self.state)) for text, (action, _) in list(TOOLS.items())[:3]]
        self.notice.say("No recordings yet", message, *actions, icon_name="person")
        self._stack.setCurrentWidget(self.notice)

    def _show_moment(self, recording_id: str, t_ms: float) -> None:
        if replay := self.show_view("Replay"):
            replay.seek_to(recording_id, t_ms)

    def _failed(self, message: str) -> None:
        self.notice.say(
            "This cannot be opened", message, ("Try again", self.state.reload), icon_name="warning"
        )
        self._stack.setCurrentWidget(self.notice)

    def _show_busy(self, busy: bool) -> None:
        self._busy_timer.start() if busy else self._busy_timer.stop()
        self._bar.hide()
        self._bar.setRange(0, 0)

    def _show_bar(self) -> None:
        self._bar.setGeometry(0, self.filters.height() - 2, self.filters.width(), 3)
        self._bar.show()

    def _show_progress(self, fraction: float, message: str) -> None:
        self._bar.setRange(0, 1000)
        self._bar.setValue(round(fraction * 1000))
        if self.state.snapshot is None:
            self.notice.message.setText(message)

    def _paint_icons(self) -> None:
        for place, entry in enumerate(VIEWS.values()):
            self.navigation.item(place).setIcon(icon(entry.icon_name, colours().muted))
        flawed = bool(self.state.snapshot and self.state.snapshot.problem_count)
        self.navigation.item(0).setToolTip(tip("Some files need your attention." * flawed))
        if flawed:
            self.navigation.item(0).setIcon(icon("warning", colours().warning))
