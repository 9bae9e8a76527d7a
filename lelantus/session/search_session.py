"""One person on one task: their queries, basket and countdown. The window and simulations both drive it."""

import itertools
from collections.abc import Callable, Iterator

from lelantus.collection import Collection
from lelantus.search import Searcher
from lelantus.session.geometry import MAX_TILE_PX, MIN_TILE_PX
from lelantus.session.log import Log
from lelantus.session.queries import AUTONOMOUS_TYPES, Query, QueryType, View, run_query
from lelantus.session.recording import ShotIdentity
from lelantus.session.task import Task
from lelantus.session.timeline import Trial
from tracker.layouts import Layout

MAX_HISTORY = 200
QUERIES_PER_TRIAL = 1_000_000
"""Each trial numbers its queries in a range of its own, so that numbers are unique in a recording."""


class SearchSession:
    """Begins at once, browsing the collection. With `earlier`, it continues a trial that was cut short."""

    def __init__(
        self, collection: Collection, searcher: Searcher, task: Task, log: Log, earlier: Trial | None = None
    ) -> None:
        self.collection, self.task, self.log = collection, task, log
        self.tile_px = task.features.tile_px
        self.basket: dict[str, int] = dict.fromkeys(earlier.basket if earlier else (), 0)
        """Each submitted shot, with the number of the event that submitted it."""
        self.playing: str | None = None
        self.pauses: dict[str, str] = {}
        """Each reason why the countdown stands, with what to tell the participant."""
        self.end_reason: str | None = None
        self.observers: list[Callable[[], None]] = []
        self._searcher = searcher
        last_number = max(earlier.queries if earlier else (), default=(task.trial - 1) * QUERIES_PER_TRIAL)
        self._query_numbers: Iterator[int] = itertools.count(last_number + 1)
        self._history: list[View] = []
        self._position = -1
        self._identified: set[str] = set()
        self._used_ms = earlier.used_ms if earlier else 0.0
        self._running_since_ms: float | None = log.now_ms()
        log.event(
            "trial_start",
            trial=task.trial,
            topic=task.topic,
            text=task.text,
            condition=task.condition,
            tutorial=task.tutorial,
            duration_s=task.duration_s,
        )
        self.search("browse")

    @property
    def view(self) -> View:
        return self._history[self._position]

    @property
    def active(self) -> bool:
        """Whether the searcher may act."""
        return self._running_since_ms is not None

    @property
    def subsession_text(self) -> str:
        """What was typed to begin the subsession on view."""
        subsession = self.view.query.subsession
        return next((view.query.text for view in self._history if view.query.number == subsession), "")

    def ask(self, type: QueryType, text: str = "", shot: str | None = None) -> Query:
        """Logs a query. Pass it to `run`, and the view that comes back to `show`."""
        number = next(self._query_numbers)
        subsession = number if type in AUTONOMOUS_TYPES else self.view.query.subsession
        self.log.event("query", query=number, type=type, subsession=subsession, text=text, shot=shot)
        return Query(number, type, subsession, text, shot)

    def run(self, query: Query) -> View:
        """Safe on any thread."""
        return run_query(query, self.collection, self._searcher)

    def show(self, view: View) -> None:
        if self.end_reason:
            return
        self.stop_playing()
        self._history = [*self._history[: self._position + 1], view][-MAX_HISTORY:]
        self._position = len(self._history) - 1
        shots = [] if view.query.type == "browse" else list(view.shot_ids)
        self.log.event("results", query=view.query.number, count=len(view.shot_ids), shots=shots)
        self._changed()

    def search(self, type: QueryType, text: str = "", shot: str | None = None) -> None:
        self.show(self.run(self.ask(type, text, shot)))

    def can_go(self, steps: int) -> bool:
        return 0 <= self._position + steps < len(self._history)

    def go(self, steps: int) -> None:
        """Back (-1) or forward (1), which resumes that view's subsession."""
        if self.active and self.can_go(steps):
            self.stop_playing()
            self._position += steps
            self.log.event("navigate", query=self.view.query.number, steps=steps)
            self._changed()

    def scroll_to(self, scroll_px: int) -> None:
        if scroll_px != self.view.scroll_px:
            self.view.scroll_px = scroll_px
            self.log.event("scroll", query=self.view.query.number, scroll_px=scroll_px)

    def resize_tiles(self, tile_px: int) -> None:
        tile_px = min(max(tile_px, MIN_TILE_PX), MAX_TILE_PX)
        if self.task.features.resize_tiles and tile_px != self.tile_px:
            self.tile_px = tile_px
            self.log.event("tile_size", tile_px=tile_px)
            self._changed()

    def submit(self, shot: str) -> None:
        if self.active and shot not in self.basket:
            self.basket[shot] = self.log.event("submit", shot=shot, query=self.view.query.number)
            self._changed()

    def unsubmit(self, shot: str) -> None:
        if self.active and shot in self.basket:
            del self.basket[shot]
            self.log.event("unsubmit", shot=shot, query=self.view.query.number)
            self._changed()

    def undo_submission(self) -> None:
        if self.basket:
            self.unsubmit(next(reversed(self.basket)))

    def saved_basket(self) -> list[str]:
        """The submissions that are safe on disk, newest first. Only these are shown as done."""
        return [shot for shot, number in reversed(self.basket.items()) if number <= self.log.confirmed]

    def play(self, shot: str) -> None:
        if self.active:
            self.stop_playing()
            self.playing = shot
            self.log.event(
                "play", shot=shot, query=self.view.query.number, from_s=self.playback_start_s(shot)
            )
            self._changed()

    def playback_start_s(self, shot: str) -> float:
        """Where the query's words are spoken or, failing that, where the shot begins."""
        return self.view.moments_s.get(shot, self.collection.shot(shot).start_s)

    def stop_playing(self) -> None:
        if self.playing:
            self.log.event("play_stop", shot=self.playing)
            self.playing = None
            self._changed()

    def painted(self, layout: Layout) -> None:
        """Logs a layout, after the identity of each shot that it shows for the first time."""
        shown = {tile.shot for pane in layout.panes for tile in pane.tiles if tile.role != "example"}
        if new := sorted(shown - self._identified):
            self._identified.update(new)
            self.log.shots(
                ShotIdentity(shot.id, str(shot.video), shot.video_id, shot.start_s, shot.end_s)
                for shot in self.collection.shots(new)
            )
        self.log.layout(layout)

    @property
    def used_ms(self) -> float:
        since_ms = self._running_since_ms
        return self._used_ms + (0 if since_ms is None else self.log.now_ms() - since_ms)

    @property
    def time_left_ms(self) -> float | None:
        return None if self.task.duration_s is None else max(0.0, self.task.duration_s * 1000 - self.used_ms)

    def pause(self, reason: str, message: str) -> None:
        if self.end_reason or self.pauses.get(reason) == message:
            return
        self.stop_playing()
        self._stop_clock()
        self.pauses[reason] = message
        self.log.event("pause", reason=reason, message=message)
        self._changed()

    def resume(self, reason: str) -> None:
        if self.end_reason or self.pauses.pop(reason, None) is None:
            return
        if not self.pauses:
            self._running_since_ms = self.log.now_ms()
        self.log.event("resume", reason=reason)
        self._changed()

    def end(self, reason: str) -> None:
        """Ends the trial for good. One that is merely dropped can be resumed."""
        if not self.end_reason:
            self.stop_playing()
            self._stop_clock()
            self.end_reason = reason
            self.log.event("trial_end", reason=reason)
            self._changed()

    def _stop_clock(self) -> None:
        self._used_ms, self._running_since_ms = self.used_ms, None

    def _changed(self) -> None:
        for observer in list(self.observers):
            observer()
