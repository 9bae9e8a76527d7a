"""The row of shots that gaze assistance suggests."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from lelantus.session.assistance.strip import EMPTY_NOTE, PANE, REASONS, ROLE, strip_grid
from lelantus.session.search_session import SearchSession
from lelantus.ui.search.tile_view import TileView
from lelantus.ui.thumbnails import Thumbnail


class SuggestionStrip(TileView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(PANE, parent, background="raised")
        self.buttons, self.note = ["submit"], EMPTY_NOTE
        self._reasons: dict[str, str] = {}
        self.set_grid(strip_grid)

    def show_session(self, session: SearchSession) -> None:
        if list(self._reasons.items()) != session.suggestions:
            self._reasons = dict(session.suggestions)
            self.set_shots(list(self._reasons), ROLE)
        if self.submitted != (submitted := set(session.saved_basket())):
            self.submitted = submitted
            self.update()

    def thumbnail(self, shot: str) -> Thumbnail | None:
        """Its title says why it is here."""
        found = super().thumbnail(shot)
        return found and replace(found, title=REASONS[self._reasons[shot]])
