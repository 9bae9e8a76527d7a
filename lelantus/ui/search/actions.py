"""Turns what the searcher does into calls on their session. Queries run off the UI thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from lelantus.search import Request
from lelantus.session.queries import RAPID_TYPES, Query, QueryType
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features
from lelantus.session.views import View
from lelantus.ui.background import Job

RETRY_MS = 50
SWITCHES = {
    "picture": "similar",
    "play": "playback",
    "video": "video",
    "neighbours": "neighbours",
    "maybe": "maybe",
    "face": "face_search",
    "add_face": "face_search",
    "why": "explain",
}
"""The switch that offers each action on a card."""
IN_MENU = ("maybe", "face", "why")


def card_actions(features: Features) -> list[str]:
    offered = [action for action, switch in SWITCHES.items() if getattr(features, switch)]
    return offered + ["more"] * any(action in offered for action in IN_MENU)


def card_buttons(features: Features) -> list[str]:
    offered = card_actions(features)
    return [*(name for name in ("play", "video", "neighbours", "more") if name in offered), "submit"]


class SearchActions(QObject):
    """Does nothing that the session's features do not offer, whichever key or button asks."""

    searching = Signal()
    found = Signal()
    """There are new results, and the searcher has not typed on meanwhile."""
    failed = Signal(str)
    wants_panel = Signal(str, str)
    """`more` or `why`, and the shot."""

    def __init__(self, owner: QWidget, search_box: QLineEdit) -> None:
        super().__init__(owner)
        self.rapid_mode = "rsvp"
        self._owner, self._search_box = owner, search_box
        self._session: SearchSession | None = None
        self._job: Job | None = None

    def set_session(self, session: SearchSession | None) -> None:
        self._cancel_search()
        self._session = session

    def offers(self, switch: str) -> bool:
        return bool(self._session and getattr(self._session.task.features, switch))

    @property
    def is_searching(self) -> bool:
        return bool(self._job and not self._job.future.done())

    def on_result(self, action: str, shot: str) -> None:
        session = self._session
        if not session:
            return
        if action == "remove" or (action == "submit" and shot in session.basket):
            session.unsubmit(shot)
        elif action == "submit":
            session.submit(shot)
        elif action not in card_actions(session.task.features):
            return
        elif action == "maybe":
            session.submit(shot, maybe=shot not in session.maybes)
        elif action == "play":
            session.play(shot)
        elif action in ("more", "why"):
            self.wants_panel.emit(action, shot)
        elif action == "add_face":
            faces = (session.view.query.evidence or Request()).faces
            self._search("face", shot=shot, evidence=Request(faces=tuple(dict.fromkeys([*faces, shot]))))
        else:
            self._search("similar" if action == "picture" else action, shot=shot)  # type: ignore[arg-type]

    def on_basket(self, action: str, shot: str) -> None:
        self.on_result("remove" if action == "picture" else action, shot)

    def search_typed(self) -> None:
        if not self._session or not self.offers("text_search"):
            return
        filters = self._session.refinement.filters
        if text := self._search_box.text().strip():
            self._search("text", text)
        elif filters:
            self._search("best", ", ".join(filters), evidence=Request())
        else:
            self.browse()

    def search_by_images(self, read: Callable[[], tuple[bytes, ...]]) -> None:
        if self._session and self.offers("image_search"):
            self._cancel_search()
            found = partial(self._search_images, self._session)
            self._job = Job(self._owner, lambda _: read(), found, self.failed.emit)

    def search_from_basket(self, type: QueryType) -> None:
        """`feedback` or `face`."""
        if self._session and self._session.basket and self.offers({"face": "face_search"}.get(type, type)):
            self._search(type)

    def best_of(self, name: str, is_person: bool = False) -> None:
        self._search("best", name, evidence=Request(text=name) if is_person else None)

    def run_automatically(self) -> None:
        self._search("automatic")

    def refine(self, **changes: Any) -> None:
        if (session := self._session) and session.active:
            self._run(session, session.refine(replace(session.refinement, **changes)))

    def browse_rapidly(self, mode: str) -> None:
        """`rsvp`, `rsvp2` or `pages`."""
        view = self._session.view if self._session else None
        offered = self.offers("manual_browsing" if mode == "pages" else "rsvp")
        if offered and view and view.shot_ids and view.query.type not in RAPID_TYPES:
            self.rapid_mode = mode
            self._search("pages" if mode == "pages" else "rapid")

    def leave_rapid(self) -> None:
        if self._session and self._session.view.query.type in RAPID_TYPES:
            self.go(-1)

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

    def _search_images(self, session: SearchSession, images: tuple[bytes, ...]) -> None:
        """In a study, the window that the image came from has paused the search for a moment."""
        if session is self._session and session.active:
            self._search("image", evidence=Request(images=images))
        elif session is self._session and not session.end_reason:
            QTimer.singleShot(RETRY_MS, self, partial(self._search_images, session, images))

    def _search(
        self, type: QueryType, text: str = "", shot: str | None = None, evidence: Request | None = None
    ) -> None:
        if (session := self._session) and session.active:
            self._run(session, session.ask(type, text, shot, evidence))

    def _run(self, session: SearchSession, query: Query) -> None:
        self._cancel_search()
        typed = self._search_box.text()
        self.searching.emit()

        def show(view: View) -> None:
            typed_since = self._search_box.text()
            session.show(view)
            if typed_since != typed:
                self._search_box.setText(typed_since)
            elif view.shot_ids:
                self.found.emit()

        self._job = Job(
            self._owner, lambda _: session.run(query), show, lambda note: show(View(query, [], note))
        )

    def _cancel_search(self) -> None:
        if self._job:
            self._job.cancel()
