"""Turns what the searcher does into calls on their session. Queries run off the UI thread."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from lelantus.session.queries import QueryType
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features
from lelantus.session.views import View
from lelantus.ui.background import Job


def card_buttons(features: Features) -> list[str]:
    offered = {"play": features.playback, "video": features.video, "neighbours": features.neighbours}
    return [*(name for name, on in offered.items() if on), "submit"]


class SearchActions(QObject):
    searching = Signal()
    found = Signal()
    """There are new results, and the searcher has not typed on meanwhile."""

    def __init__(self, owner: QWidget, search_box: QLineEdit) -> None:
        super().__init__(owner)
        self._owner, self._search_box = owner, search_box
        self._session: SearchSession | None = None
        self._job: Job | None = None

    def set_session(self, session: SearchSession | None) -> None:
        self._cancel_search()
        self._session = session

    def on_result(self, action: str, shot: str) -> None:
        session = self._session
        if not session:
            return
        offered = action in card_buttons(session.task.features)
        if action == "remove" or (action == "submit" and shot in session.basket):
            session.unsubmit(shot)
        elif action == "submit":
            session.submit(shot)
        elif action == "picture" and session.task.features.similar:
            self._search("similar", shot=shot)
        elif action == "play" and offered:
            session.play(shot)
        elif offered:
            self._search("video" if action == "video" else "neighbours", shot=shot)

    def on_basket(self, action: str, shot: str) -> None:
        self.on_result("remove" if action == "picture" else action, shot)

    def search_typed(self) -> None:
        text = self._search_box.text().strip()
        self._search("text" if text else "browse", text)

    def browse(self) -> None:
        self._search("browse")

    def go(self, steps: int) -> None:
        if self._session and self._session.active and self._session.can_go(steps):
            self._cancel_search()
            self._session.go(steps)

    def undo(self) -> None:
        if self._session:
            self._session.undo_submission()

    def stop_playing(self) -> None:
        if self._session:
            self._session.stop_playing()

    def scroll_to(self, scroll_px: int) -> None:
        if self._session:
            self._session.scroll_to(scroll_px)

    def move_to(self, index: int) -> None:
        if self._session:
            self._session.view.current = index

    def resize_tiles(self, tile_px: int) -> None:
        if self._session:
            self._session.resize_tiles(tile_px)

    def log(self, kind: str, **data: object) -> None:
        if self._session:
            self._session.log.event(kind, **data)

    def _search(self, type: QueryType, text: str = "", shot: str | None = None) -> None:
        session = self._session
        if not session or not session.active:
            return
        self._cancel_search()
        query, typed = session.ask(type, text, shot), self._search_box.text()
        self.searching.emit()

        def show(view: View) -> None:
            typed_since = self._search_box.text()
            session.show(view)
            if typed_since != typed:
                self._search_box.setText(typed_since)
            elif view.shot_ids:
                self.found.emit()

        def explain(note: str) -> None:
            show(View(query, [], note))

        self._job = Job(self._owner, lambda _: session.run(query), show, explain)

    def _cancel_search(self) -> None:
        if self._job:
            self._job.cancel()
