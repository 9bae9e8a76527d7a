"""One person on one task: their queries, basket and countdown. The window and simulations both drive it."""

import base64
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from lelantus.collection import Collection
from lelantus.search import Request, Searcher
from lelantus.search.searcher import NO_EMBEDDINGS, NO_MATCH, NO_TEXT
from lelantus.session.asking import evidence_for, heading_for
from lelantus.session.geometry import MAX_TILE_PX, MIN_TILE_PX
from lelantus.session.log import Log
from lelantus.session.queries import (
    AUTONOMOUS_TYPES,
    RAPID_TYPES,
    Query,
    QueryType,
    Refinement,
    image_name,
    promoted,
)
from lelantus.session.recording import ShotIdentity
from lelantus.session.seen import Seen
from lelantus.session.task import Features, Task
from lelantus.session.timeline import Trial
from lelantus.session.views import View, run_query
from tracker.layouts import Layout

MAX_HISTORY = 200
QUERIES_PER_TRIAL = 1_000_000
"""Each trial numbers its queries in a range of its own, so that numbers are unique in a recording."""


class SearchSession:
    """Begins at once, browsing the collection. With `earlier`, it continues a trial that was cut short.

    The searcher must have been made with the task's `features.search_settings`.
    """

    def __init__(
        self, collection: Collection, searcher: Searcher, task: Task, log: Log, earlier: Trial | None = None
    ) -> None:
        self.collection, self.searcher, self.task, self.log = collection, searcher, task, log
        self.tile_px = task.features.tile_px
        self.basket: dict[str, int] = dict.fromkeys(earlier.basket if earlier else (), 0)
        """Each submitted shot, with the number of the event that submitted it."""
        self.maybes: set[str] = set(earlier.maybes if earlier else ())
        """Those in the basket of which the searcher is unsure."""
        self.suggestions: list[tuple[str, str]] = []
        """What gaze assistance offers: shots, each with a reason."""
        self.prepare: Callable[[View], None] | None = None
        """Gaze assistance's chance to work on new results, on the thread that found them."""
        self.playing: str | None = None
        self.pauses: dict[str, str] = {}
        """Each reason why the countdown stands, with what to tell the participant."""
        self.end_reason: str | None = None
        self.observers: list[Callable[[], None]] = []
        self._seen = Seen(earlier.layouts if earlier else ())
        self._queries: dict[int, Query] = dict(earlier.queries) if earlier else {}
        last_number = max(self._queries, default=(task.trial - 1) * QUERIES_PER_TRIAL)
        self._query_numbers: Iterator[int] = itertools.count(last_number + 1)
        self._latest = Query(last_number, "browse", last_number)
        """The query on view, or the one whose results are awaited."""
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
            features=task.features.model_dump(),
        )
        if earlier and earlier.history:
            self._restore_history(earlier)
        else:
            self.search("browse")

    @property
    def view(self) -> View:
        return self._history[self._position]

    @property
    def active(self) -> bool:
        """Whether the searcher may act."""
        return self._running_since_ms is not None

    @property
    def seen(self) -> set[str]:
        """The results of which any part has been painted in this trial."""
        return self._seen.painted

    @property
    def in_plain_view(self) -> set[str]:
        """Those of them of which at least half has been on view."""
        return self._seen.in_plain_view

    @property
    def refinement(self) -> Refinement:
        return self._latest.refinement

    @property
    def subsession_text(self) -> str:
        """What was typed to begin the subsession on view."""
        first = self._queries[self.view.query.subsession]
        return "" if first.type == "best" else first.text

    def ask(
        self, type: QueryType, text: str = "", shot: str | None = None, evidence: Request | None = None
    ) -> Query:
        """Logs a query. Pass it to `run`, and the view that comes back to `show`.

        Only an image, a person's best-of set and several faces need `evidence` to say what is wanted.
        """
        refinement = replace(self.refinement, filters=()) if type == "browse" else self.refinement
        if type in RAPID_TYPES:
            evidence, refinement = self.view.query.evidence, self.view.query.refinement
            text = self._queries[self.view.query.subsession].text if type == "rapid" else ""
        elif evidence is None:
            evidence = evidence_for(self, type, text, shot)
        for image in evidence.images if type == "image" and evidence else ():
            if isinstance(image, bytes):
                self.log.event("image", name=image_name(image), jpeg=base64.b64encode(image).decode())
        subsession = 0 if type in AUTONOMOUS_TYPES else self.view.query.subsession
        heading = heading_for(self, type, text, shot)
        return self._log_query(Query(0, type, subsession, text, shot, heading, evidence, refinement))

    def refine(self, refinement: Refinement) -> Query:
        """Asks the latest query again. Where that only listed shots, the filters alone make a best-of set."""
        latest = self._latest
        if latest.evidence not in (None, Request()):
            return self._log_query(replace(latest, type="refine", text="", shot=None, refinement=refinement))
        self._latest = replace(latest, refinement=refinement)
        if refinement.filters:
            return self.ask("best", ", ".join(refinement.filters), evidence=Request())
        return self.ask(latest.type, shot=latest.shot) if latest.shot else self.ask("browse")

    def run(self, query: Query) -> View:
        """Safe on any thread."""
        before = self.view if query.type in RAPID_TYPES else None
        view = run_query(query, before, self.collection, self.searcher)
        if self.task.topic or self.task.tutorial:
            # A participant can neither ingest nor install anything.
            view.note = view.note.replace(NO_TEXT, NO_MATCH).replace(NO_EMBEDDINGS, "").strip()
        if prepare := self.prepare:
            prepare(view)
        return view

    def show(self, view: View) -> None:
        if self.end_reason:
            return
        self.stop_playing()
        self._history = [*self._history[: self._position + 1], view][-MAX_HISTORY:]
        self._turn_to(view)
        shots = [] if view.query.type == "browse" else list(view.shot_ids)
        self.log.event("results", query=view.query.number, count=len(view.shot_ids), shots=shots)
        self._changed()

    def search(
        self, type: QueryType, text: str = "", shot: str | None = None, evidence: Request | None = None
    ) -> None:
        self.show(self.run(self.ask(type, text, shot, evidence)))

    def promote(self, start: int, shots: Sequence[str]) -> None:
        """For gaze assistance: moves results up to this place, which lies past all that have been shown."""
        self.view.shot_ids = promoted(self.view.shot_ids, start, shots)
        self.log.event("rerank", query=self.view.query.number, start=start, shots=list(shots))
        self._changed()

    def suggest(self, suggestions: Sequence[tuple[str, str]]) -> None:
        self.suggestions = list(suggestions)
        shots, reasons = [shot for shot, _ in suggestions], [reason for _, reason in suggestions]
        self.log.event("suggest", query=self.view.query.number, shots=shots, reasons=reasons)
        self._changed()

    def set_features(self, features: Features) -> None:
        """For free search. A study's conditions stay as they are."""
        if features.search_settings != self.task.features.search_settings:
            self.searcher = Searcher(self.collection, features.search_settings)
        self.task = replace(self.task, features=features)
        self.log.event("features", features=features.model_dump())
        self._changed()

    def can_go(self, steps: int) -> bool:
        return 0 <= self._position + steps < len(self._history)

    def go(self, steps: int) -> None:
        """Back (-1) or forward (1), which resumes that view's subsession."""
        if self.active and self.can_go(steps):
            self.stop_playing()
            self._turn_to(self._history[self._position + steps])
            self._latest = self.view.query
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

    def submit(self, shot: str, maybe: bool = False) -> None:
        """Also makes a shot that is in the basket a maybe, or a sure one."""
        if self.active and (shot not in self.basket or maybe != (shot in self.maybes)):
            unsure = {"maybe": True} if maybe else {}
            number = self.log.event("submit", shot=shot, query=self.view.query.number, **unsure)
            self.basket.setdefault(shot, number)
            (self.maybes.add if maybe else self.maybes.discard)(shot)
            self._changed()

    def unsubmit(self, shot: str) -> None:
        if self.active and shot in self.basket:
            del self.basket[shot]
            self.maybes.discard(shot)
            self.log.event("unsubmit", shot=shot, query=self.view.query.number)
            self._changed()

    def undo_submission(self) -> None:
        if self.basket:
            self.unsubmit(next(reversed(self.basket)))

    def saved_basket(self) -> list[str]:
        """The submissions that are safe on disk, and so shown as done: newest first, and maybes last."""
        confirmed = self.log.confirmed
        saved = [shot for shot, number in reversed(self.basket.items()) if number <= confirmed]
        return sorted(saved, key=self.maybes.__contains__)

    def ranked_basket(self) -> list[str]:
        """In the order of submission, with the maybes after the rest."""
        return sorted(self.basket, key=self.maybes.__contains__)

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
        self._seen.add(layout)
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

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Observers hear only once of what changes within."""
        observers, self.observers = self.observers, []
        try:
            yield
        finally:
            self.observers = observers
            self._changed()

    def _turn_to(self, view: View) -> None:
        """Rapid browsing leaves the history when it is left, so that Back never sets pictures flashing."""
        self._history = [each for each in self._history if each is view or each.query.type not in RAPID_TYPES]
        self._position = self._history.index(view)

    def _log_query(self, query: Query) -> Query:
        number = next(self._query_numbers)
        hidden = frozenset(self.in_plain_view if query.refinement.hide_seen else ())
        query = replace(query, number=number, subsession=query.subsession or number, hidden=hidden)
        self._latest = self._queries[number] = query
        self.log.event("query", **query.logged())
        return query

    def _restore_history(self, earlier: Trial) -> None:
        """Up to the view that the searcher was on. An RSVP run is left for the results that it began from."""
        queries = [earlier.queries[number] for number in earlier.history[-MAX_HISTORY:]]
        self._history = [
            self.run(query) if query.type == "browse" else View(query, earlier.results[query.number])
            for query in queries
            if query.type not in RAPID_TYPES
        ]
        self._position = len(self._history) - 1
        self.go(0)

    def _stop_clock(self) -> None:
        self._used_ms, self._running_since_ms = self.used_ms, None

    def _changed(self) -> None:
        for observer in list(self.observers):
            observer()
