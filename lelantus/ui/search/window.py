"""Free search of a collection, with gaze shown or recorded on request."""

from concurrent.futures import Future, TimeoutError
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QKeySequence, QScreen, QShortcut
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from lelantus.collection import Collection
from lelantus.collection.files import known_as
from lelantus.errors import UserError
from lelantus.search import Searcher
from lelantus.session.log import Log
from lelantus.session.recorder.client import Recorder
from lelantus.session.recording import Header
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features, Task
from lelantus.ui.application import theme_button
from lelantus.ui.background import Job, when_done
from lelantus.ui.ingesting import ask_for_media, ingest_with_progress
from lelantus.ui.screens import TrackedScreen, measure_screen, roomy_size, window_positions_are_known
from lelantus.ui.search.analysis_bar import RECORDING, AnalysisBar
from lelantus.ui.search.basket_tools import empty_basket, save_basket, teach_from_basket
from lelantus.ui.search.gaze_link import GazeLink
from lelantus.ui.search.menus import add_item, new_menu, open_below
from lelantus.ui.search.page import SearchPage
from lelantus.ui.search.retry import Retry
from lelantus.ui.search.switches import features_menu, remember_features, remembered_features
from lelantus.ui.widgets import Button, column, confirm, label, show_problem
from tracker.fixations import DetectorSettings
from tracker.sources.settings import TrackerSettings

CLOSE_TIMEOUT_S = 20
SETTLING_MS = 300
"""Work in the background waits this long, so that the first keyframes come first."""
NOTHING_YET = (
    "Nothing has been found yet, but the collection is still being analysed. "
    "Results will appear here as soon as there are any."
)
FREE_SEARCH_PARTICIPANT = "free-search"


class SearchWindow(QWidget):
    def __init__(
        self,
        collection_path: Path,
        tracker: TrackerSettings | None = None,
        task: Task | None = None,
        tracked_screen: QScreen | None = None,
        analyse: bool = True,
    ) -> None:
        """Without `analyse`, the slow analysers are offered, and do not start by themselves."""
        super().__init__()
        self.collection = Collection(collection_path)
        self.recorder: Recorder | None = None
        self.recording_path: Path | None = None
        self._tracker = tracker or TrackerSettings(name="mouse")
        self._task, self._analyse = task or Task(features=remembered_features()), analyse
        screen = tracked_screen or QApplication.primaryScreen()
        self._screen = measure_screen(screen)
        self.setWindowTitle(f"{known_as(collection_path).name} – Lelantus")
        self.page, self.banner = SearchPage(), label(look="alert", wrap=True)
        self.analysis = AnalysisBar(self.collection)
        self.analysis.ended.connect(self._warm_up)
        self._retry = Retry(self.page)
        self.setLayout(column(self.page, self.banner, self.analysis, spacing=0))
        self.banner.hide()
        self.resize(roomy_size(screen))
        self.link = GazeLink(
            self, self.page, None if self._tracker.name == "mouse" else TrackedScreen(screen)
        )
        self._add_tools()
        self._begin(Log())
        if self.link.tracked_screen:
            self.setScreen(screen)
            self.move(screen.availableGeometry().topLeft())
            if not window_positions_are_known():
                self.showFullScreen()
        watch = QTimer(self, interval=100)
        watch.timeout.connect(self._show_status)
        watch.start()
        QTimer.singleShot(SETTLING_MS, self, self._prepare)

    def connect_tracker(self) -> Recorder:
        if self.recorder is None or self.recorder.status.failure:
            self.recorder = self.link.recorder = Recorder(self._tracker, self._screen, DetectorSettings())
        return self.recorder

    def record(self, path: Path) -> Future[None]:
        """Starts a new search that is recorded. The future says whether the tracker and the file worked."""
        recorder = self.connect_tracker()
        header = Header(
            participant=FREE_SEARCH_PARTICIPANT,
            collection=str(self.collection.path.resolve()),
            screen=self._screen,
        )
        started = recorder.record(path, header)
        self.recording_path = path
        self._show_status()
        self.analysis.poll()
        self._hold("Connecting to the tracker…")
        when_done(self, started, lambda _: self._begin(recorder), self._could_not_record)
        return started

    def stop_recording(self) -> None:
        if self.recorder and self.recording_path and self.page.session:
            self.recording_path = None
            self.page.session.end("stopped")
            when_done(self, self.recorder.stop_recording(), lambda _: None)
            self._begin(Log(), keep_basket=True)

    def show_gaze(self, shown: bool) -> None:
        self.link.show_gaze = shown
        self.gaze_button.setChecked(shown)
        if shown:
            self.connect_tracker()

    def set_features(self, features: Features) -> None:
        before, self._task = self._task.features, replace(self._task, features=features)
        remember_features(features)
        if features.gaze_assistance:
            self.connect_tracker()
        self.page.set_features(features)
        if features.search_settings != before.search_settings:
            self._warm_up()

    def add_media(self, paths: list[Path]) -> None:
        if paths:
            self.analysis.halt()
            ingest_with_progress(self, paths, self.collection.path, self._reopen)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.page.player.stop()
        self.analysis.halt()
        recorder, self.recorder, self.link.recorder = self.recorder, None, None
        if recorder and not recorder.status.failure:
            if self.page.session:
                self.page.session.end("stopped")
            try:
                recorder.close().result(CLOSE_TIMEOUT_S if self.recording_path or recorder.info else 0)
            except UserError as error:
                # The window stays, since this message may say where the recording was rescued to.
                self.recording_path = None
                self._begin(Log())
                show_problem(self, "The recording", str(error))
                event.ignore()
            except TimeoutError:
                pass  # The recorder finishes by itself.

    def _add_tools(self) -> None:
        self.gaze_button = Button(
            "", lambda: self.show_gaze(not self.link.show_gaze), icon_name="eye", tip="Show gaze (Ctrl+G)"
        )
        self.gaze_button.setCheckable(True)
        QShortcut(QKeySequence("Ctrl+G"), self).activated.connect(self.gaze_button.click)
        self.record_button = Button(
            "", self._toggle_recording, icon_name="record", tip="Record this search, or stop"
        )
        self.add_button = Button("", self._offer_media, icon_name="folder", tip="Add videos or images")
        self.features_button = Button(
            "", self._offer_features, icon_name="switches", tip="Features and analysis"
        )
        for button in (
            self.features_button,
            self.gaze_button,
            self.record_button,
            self.add_button,
            theme_button(),
        ):
            self.page.tools.addWidget(button)
        self.basket_button = Button(
            "", self._offer_basket_uses, icon_name="more", tip="Save or empty the basket, or teach from it"
        )
        self.page.basket_tools.addWidget(self.basket_button)

    def _begin(self, log: Log, keep_basket: bool = False) -> None:
        before, searcher = self.page.session, Searcher(self.collection, self._task.features.search_settings)
        session = SearchSession(self.collection, searcher, self._task, log)
        if before and keep_basket:
            for shot in before.basket:
                session.submit(shot, shot in before.maybes)
        self.page.set_session(session)
        self._show_status()

    def _prepare(self) -> None:
        self._warm_up()
        self.analysis.look_over(start=self._analyse)

    def _warm_up(self) -> None:
        """If a model is missing, each search that has to do without it says so."""
        if session := self.page.session:
            Job(self, lambda _: session.searcher.warm_up(), lambda _: None, lambda _: None)

    def _hold(self, message: str) -> None:
        if self.page.session:
            self.page.session.pause("connecting", message)

    def _could_not_record(self, message: str) -> None:
        self.recording_path = None
        if self.page.session:
            self.page.session.resume("connecting")
        show_problem(self, "Nothing is being recorded", message)

    def _show_status(self) -> None:
        status = self.recorder.status if self.recorder else None
        recording = bool(status and status.recording)
        kind = {"mouse": " mouse", "replay": " a replay"}.get(self._tracker.name, " gaze")
        self.page.set_indicator(f"Recording{kind}" if recording else "")
        self.record_button.set_icon("stop" if self.recording_path else "record")
        self.add_button.setEnabled(not self.recording_path)
        self.setProperty(RECORDING, self.recording_path is not None)
        problem = status.problem if status else None
        if self.recorder and self.link.position_is_unknown:
            problem = problem or "Gaze can be placed only while this window fills the tracked screen."
        if self.recorder and not problem:
            warnings = [each.message for each in list(self.recorder.notices) if each.kind == "device"]
            problem = warnings[-1] if warnings else None
        view = self.page.session.view if self.page.session else None
        problem = problem or (view.note if view and view.shot_ids else None)
        self.page.set_empty_note(NOTHING_YET if self.analysis.work else "")
        if not self.recording_path:
            self._retry.poll()
        self.banner.setText(problem or "")
        self.banner.setVisible(bool(problem))

    def _toggle_recording(self) -> None:
        if self.recording_path:
            self.stop_recording()
            return
        question = "A recording starts a new search, with an empty basket."
        if self.page.session and self.page.session.basket and not confirm(self, "Record", question, "Record"):
            return
        name = f"search-{datetime.now():%Y-%m-%d-%H%M%S}.sqlite"
        keep = QFileDialog.Option.DontConfirmOverwrite
        path, _ = QFileDialog.getSaveFileName(
            self, "Record gaze and actions to", name, "Recordings (*.sqlite)", options=keep
        )
        if path:
            self.record(Path(path))

    def _offer_features(self) -> None:
        menu = features_menu(self, self._task.features, self.set_features)
        add_item(menu, "Analysis of this collection…", self.analysis.show_details)
        open_below(menu, self.features_button)

    def _offer_media(self) -> None:
        menu = new_menu(self)
        for title, folder in (("Add files…", False), ("Add a folder…", True)):
            add_item(menu, title, partial(self._choose_media, folder))
        open_below(menu, self.add_button)

    def _offer_basket_uses(self) -> None:
        if session := self.page.session:
            menu = new_menu(self)
            add_item(menu, "Save as CSV…", partial(save_basket, self, session))
            teach = add_item(
                menu, "Teach a concept…", partial(teach_from_basket, self, session, self.page.show_best_of)
            )
            teach.setEnabled(len(session.basket) > len(session.maybes) and not self.recording_path)
            empty = add_item(menu, "Empty the basket…", partial(empty_basket, self, session))
            empty.setEnabled(bool(session.basket))
            open_below(menu, self.basket_button)

    def _choose_media(self, folder: bool) -> None:
        self.add_media(ask_for_media(self, folder))

    def _reopen(self) -> None:
        self.collection = Collection(self.collection.path)
        self._begin(Log(), keep_basket=True)
        self._prepare()
