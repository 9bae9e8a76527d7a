"""“man” typed at the grid begins with the key for a maybe. Only the next letter shows that it was a word."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

from lelantus.session.search_session import SearchSession
from lelantus.ui.search.tile_view import OFFERED_KEYS, TileView
from tracker.clock import now_ms

WITHIN_A_WORD_MS = 700


class _Press(NamedTuple):
    letter: str
    t_ms: float
    shot: str
    submitted: bool
    maybe: bool


class FirstLetter(QObject):
    def __init__(self, results: TileView) -> None:
        super().__init__(results)
        self.session: SearchSession | None = None
        self._results = results
        self._press: _Press | None = None
        results.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            results, session = self._results, self.session
            is_command = OFFERED_KEYS.get(Qt.Key(event.key())) in results.offered and not event.modifiers()
            if is_command and session and results.current < len(results.shots):
                shot = results.shots[results.current]
                self._press = _Press(
                    event.text(), now_ms(), shot, shot in session.basket, shot in session.maybes
                )
            elif not event.text().isalnum():
                self._press = None
        return False

    def take_back(self) -> str:
        """The letter that has just acted as a command, if any. The basket is as it was before it."""
        press, self._press, session = self._press, None, self.session
        if not press or not session or now_ms() - press.t_ms > WITHIN_A_WORD_MS:
            return ""
        session.stop_playing()
        session.submit(press.shot, press.maybe) if press.submitted else session.unsubmit(press.shot)
        return press.letter
