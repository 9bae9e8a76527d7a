"""What one searcher has been shown, and what their eyes and hands did with it."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lelantus.session.assistance.strip import ROLE
from lelantus.session.seen import RESULT_ROLES
from tracker.layouts import Layout, Tile
from tracker.mapping import Look

MIN_LOOK_MS = 100.0
"""The gaze paper's minimum."""
MIN_SHOWING_MS = 300.0
"""What scrolls past faster has had no chance of being looked at."""


class Encounter(NamedTuple):
    """One shot in one query's results, or in one filling of the strip. The fields are columns of a view."""

    fixation_count: int = 0
    dwell_ms: float = 0.0
    longest_fixation_ms: float = 0.0
    area_px: float = math.nan
    clicked: bool = False
    played: bool = False


class Place(NamedTuple):
    query: int
    """In the strip, 0 less the number of its filling."""
    shot: str


@dataclass
class Attention:
    """Cheap to add to, since the window's thread does that. Another thread works on a `copy`."""

    encounters: dict[Place, Encounter] = field(default_factory=dict)
    changes: int = 0
    _filled_under: list[int] = field(default_factory=lambda: [0])
    """The query at each filling of the strip."""
    _layout: Layout | None = None
    _counted: bool = False

    def copy(self, queries: Container[int]) -> dict[Place, Encounter]:
        """Those under these queries, in the results or in the strip."""
        return {
            place: encounter
            for place, encounter in self.encounters.copy().items()
            if (place.query if place.query > 0 else self._filled_under[-place.query]) in queries
        }

    def refill_strip(self, query: int) -> None:
        self._filled_under.append(query)

    def painted(self, layout: Layout) -> None:
        self.advance(layout.t_ms)
        self._layout, self._counted = layout, False

    def advance(self, t_ms: float) -> None:
        """Takes note of the tiles on the screen, once they have stood still for long enough."""
        if self._layout and not self._counted and t_ms - self._layout.t_ms >= MIN_SHOWING_MS:
            self._counted = True
            for tile, _, share in self._layout.visible_tiles():
                if share >= 0.5 and (place := self._place(tile)) and place not in self.encounters:
                    self._set(place, Encounter())

    def looked(self, looks: Iterable[Look]) -> None:
        for look in looks:
            if (duration_ms := round(look.duration_ms, 6)) >= MIN_LOOK_MS and (
                place := self._place(look.tile)
            ):
                before = self.encounters.get(place, Encounter())
                after = before._replace(
                    fixation_count=before.fixation_count + 1,
                    dwell_ms=before.dwell_ms + duration_ms,
                    longest_fixation_ms=max(before.longest_fixation_ms, duration_ms),
                    area_px=look.tile.rect.width * look.tile.rect.height,
                )
                self._set(place, after)

    def acted(self, place: Place, action: str) -> None:
        before = self.encounters.get(place, Encounter())
        if not getattr(before, action):
            self._set(place, before._replace(**{action: True}))  # type: ignore[arg-type]

    def _set(self, place: Place, encounter: Encounter) -> None:
        self.encounters[place] = encounter
        self.changes += 1

    def _place(self, tile: Tile) -> Place | None:
        if tile.role == ROLE:
            return Place(1 - len(self._filled_under), tile.shot)
        return Place(tile.query, tile.shot) if tile.role in RESULT_ROLES else None
