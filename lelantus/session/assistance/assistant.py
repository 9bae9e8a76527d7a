"""When assistance may act, and on what. Nothing that is, or has been, under the eyes ever moves."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from lelantus.session.assistance.attention import Attention, Place
from lelantus.session.assistance.planning import Evidence, Plan, make_plan
from lelantus.session.assistance.strip import NOTICED, PANE
from lelantus.session.assistance.topics import Topics
from lelantus.session.geometry import Grid
from lelantus.session.panes import pane_grid
from lelantus.session.queries import RAPID_TYPES
from lelantus.session.search_session import SearchSession
from lelantus.session.views import View
from tracker.layouts import Layout
from tracker.mapping import Look

PLAN_EVERY_MS = 1000.0
PROMOTED = 120
"""About three screens. The next plan comes before anybody has read that far."""
RENEW_AFTER_SCREENS = 0.75
NOTICED_SHARE = 1 / 6
"""Of the strip's places, at least, while there are such shots."""
MAYBE_GRADE, TAKEN_OUT_GRADE = 0.5, -0.5
RSVP_MARK_GRADE = 0.1
"""A mark reaches back over several frames, most of which are wrong."""


class Assistant:
    """Tell it of each layout and look. Run what `work` gives on any thread, and hand the plan to `adopt`.

    All its own calls are quick, and belong on the session's thread.
    """

    def __init__(self, session: SearchSession) -> None:
        self.session = session
        self.held = False
        """Set it while gaze or the pointer is on the strip, which then stays as it is."""
        self._attention, self._topics = Attention(), Topics(one_topic=session.task.topic is not None)
        self._view: View | None = None
        self._shown: dict[int, int] = {}
        """For each query, how many of its results are settled."""
        self._submitted: dict[str, tuple[int, float]] = {}
        """The query and grade of each shot in the basket; below 0 if it was taken out again."""
        self._prepared: dict[int, Plan] = {}
        self._plan: Plan | None = None
        self._planned_ms = -PLAN_EVERY_MS
        self._planned_on: object = None
        self._grid: Grid | None = None
        self._places = self._renewed_at_px = 0
        self._outdated = False
        """The strip is still that of another subsession."""
        session.prepare = self._prepare
        # First, so that no other observer sees new results before they are in order.
        session.observers.insert(0, self._follow)
        self._follow()

    def close(self) -> None:
        self.session.prepare = None
        self.session.observers.remove(self._follow)
        if self.session.suggestions and not self.session.end_reason:
            self.session.suggest([])

    def painted(self, layout: Layout) -> None:
        self._attention.painted(layout)
        view = self.session.view
        for pane in layout.panes:
            if pane.name == PANE and (grid := pane_grid(pane)):
                self._places = grid.columns
            elif pane.name == "results" and (grid := pane_grid(pane)):
                self._grid = grid
                # A card whose picture is still loading is no tile, but has its place on the screen.
                query = pane.tiles[0].query if pane.tiles else view.query.number
                self._shown[query] = max(self._shown.get(query, 0), grid.visible(pane.scroll_px).stop)
        moved_px = abs(view.scroll_px - self._renewed_at_px)
        if self._grid and moved_px >= RENEW_AFTER_SCREENS * self._grid.height_px:
            self._offer(renew=True)

    def looked(self, looks: Iterable[Look]) -> None:
        self._attention.advance(self.session.log.now_ms())
        if self.session.task.features.gaze_evidence:
            self._attention.looked(look for look in looks if self._topics.has_free_gaze(look.tile.query))

    def work(self) -> Callable[[], Plan] | None:
        """None unless a new plan is due."""
        session, now_ms = self.session, self.session.log.now_ms()
        self._attention.advance(now_ms)
        view = session.view
        if self._outdated and session.active:
            self._offer(renew=False)
        if now_ms - self._planned_ms < PLAN_EVERY_MS or not session.active or view.query.type in RAPID_TYPES:
            return None
        evidence = self._attention.changes, dict(self._submitted)
        basis = evidence, view.query.number, session.task.features, self._places, self.held
        if basis == self._planned_on:
            return None
        self._planned_ms, self._planned_on = now_ms, basis
        return partial(make_plan, session.searcher, view, self._evidence(view))

    def adopt(self, plan: Plan) -> None:
        """The searcher may have moved on since the work began, so this goes by the screen as it is now."""
        if plan.query == self.session.view.query.number and self.session.active:
            self._plan = plan
            self._promote(plan)
            self._offer(renew=False)

    def _prepare(self, view: View) -> None:
        """On the thread that ran the query."""
        number = view.query.number
        if view.query.type in RAPID_TYPES:
            self._prepared[number] = Plan(number)
        else:
            self._prepared[number] = make_plan(self.session.searcher, view, self._evidence(view))

    def _evidence(self, view: View) -> Evidence:
        queries, submitted = self._topics.related(view.query), self._submitted.copy()
        return Evidence(
            self._attention.copy(queries),
            {shot: grade for shot, (query, grade) in submitted.items() if query in queries},
            self._topics.wanted(view.query),
        )

    def _follow(self) -> None:
        session, view = self.session, self.session.view
        before, self._view = self._view, view
        self._follow_basket()
        if session.playing:
            self._attention.acted(Place(view.query.number, session.playing), "played")
        if view is before:
            return
        query, self._plan = view.query, self._prepared.pop(view.query.number, None)
        self._renewed_at_px = view.scroll_px
        if before and query.type not in RAPID_TYPES and before.query.type not in RAPID_TYPES:
            self._outdated |= query.subsession != before.query.subsession
        if self._topics.add(query) and query.shot and before:
            self._attention.acted(Place(before.query.number, query.shot), "clicked")
        if self._plan:
            self._shown[query.number] = int(query.type == "similar")  # Its example stays first.
            self._planned_ms = session.log.now_ms()
            self._promote(self._plan)
            self._offer(renew=query.type not in RAPID_TYPES)
        elif query.number not in self._shown and view.request is not None:
            # These results are from before assistance began.
            seen = (place for place, shot in enumerate(view.shot_ids, 1) if shot in session.seen)
            self._shown[query.number] = max(seen, default=0)

    def _follow_basket(self) -> None:
        session, number = self.session, self.session.view.query.number
        for shot, (query, _) in list(self._submitted.items()):
            if shot not in session.basket:
                self._submitted[shot] = query, TAKEN_OUT_GRADE
        for shot in session.basket:
            query, _ = self._submitted.get(shot, (number, 0))
            unsure = MAYBE_GRADE if self._topics.has_free_gaze(query) else RSVP_MARK_GRADE
            self._submitted[shot] = query, unsure if shot in session.maybes else 1.0

    def _promote(self, plan: Plan) -> None:
        view = self.session.view
        if not (plan.order and self.session.task.features.gaze_rerank):
            return
        # The window may have scrolled, or loaded a picture, without yet having said so.
        on_screen = self._on_screen().stop if self._shown[plan.query] > 1 else 0
        start = max(self._shown[plan.query], on_screen)
        tail = set(view.shot_ids[start:])
        best = [shot for shot in plan.order if shot in tail][:PROMOTED]
        if best != list(view.shot_ids[start : start + len(best)]):
            self.session.promote(start, best)

    def _offer(self, renew: bool) -> None:
        """The strip is renewed only as the results move. Meanwhile, noticed shots take its last places."""
        session, plan, places = self.session, self._plan, self._places
        if self._outdated and not self.held:
            self._outdated, renew = False, True
            if plan is None and session.suggestions:
                session.suggest([])
        if renew:
            self._renewed_at_px = session.view.scroll_px
        if self.held or plan is None or not places or not session.task.features.gaze_strip:
            return
        offered = [] if renew else session.suggestions[:places]
        if not offered:
            self._attention.refill_strip(session.view.query.number)
            visible = self._on_screen()
            at_hand = {*session.view.shot_ids[visible.start : visible.stop], *session.basket}
            offered = [(shot, reason) for shot, reason in plan.suggestions if shot not in at_hand][:places]
        lacking = max(1, round(places * NOTICED_SHARE)) - sum(reason == NOTICED for _, reason in offered)
        last_first = [place for place in reversed(range(len(offered))) if offered[place][1] != NOTICED]
        noticed = (shot for shot in plan.noticed if shot not in session.basket and shot not in dict(offered))
        empty = range(len(offered), places)
        for place, shot in zip([*empty, *last_first[: max(lacking - len(empty), 0)]], noticed, strict=False):
            offered[place : place + 1] = [(shot, NOTICED)]
        if offered != session.suggestions:
            session.suggest(offered)

    def _on_screen(self) -> range:
        view = self.session.view
        return (
            replace(self._grid, count=len(view.shot_ids)).visible(view.scroll_px) if self._grid else range(0)
        )
