from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lelantus.search import Searcher
from lelantus.session.assistance.assistant import Assistant
from lelantus.session.log import Log
from lelantus.session.queries import Refinement
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.desk import Desk
from lelantus.session.task import Features, Task
from tracker.mapping import Look
from tracker.screen import Screen


class Searching(Log):
    """A session with assistance, whose looks and clock the test supplies."""

    def __init__(self, farm, topic="animals", **features):
        self.t_ms, self.events, self.kind = 0.0, [], farm.kind
        features = Features(**{"gaze_rerank": True, "gaze_strip": True} | features)
        task = Task(topic=topic, features=features)
        self.session = SearchSession(farm, Searcher(farm, features.search_settings), task, self)
        self.assistant = Assistant(self.session)
        self.desk = Desk(self.session, Screen())
        self.search("1984")

    def now_ms(self):
        return self.t_ms

    def event(self, kind, /, **data):
        self.events.append((kind, data))
        return 0

    def layout(self, layout):
        self.assistant.painted(layout)

    def paint(self):
        self.desk.paint()
        self.desk.paint()

    def search(self, text):
        self.session.search("text", text)
        self.paint()

    def scroll(self, screens):
        grid = self.desk.grid
        wanted_px = self.session.view.scroll_px + int(screens * grid.height_px)
        self.session.scroll_to(min(max(wanted_px, 0), grid.max_scroll_px))
        self.paint()

    def tiles(self, role="result"):
        return [tile for tile, _ in self.desk.readable_tiles() if tile.role == role]

    def look(self, tile, duration_ms):
        self.t_ms += duration_ms
        self.assistant.looked([Look(self.t_ms - duration_ms, self.t_ms, tile, 0.5, 0.5, False)])

    def scan(self, role="result"):
        """Lingers on one kind, and glances at the others. Returns that kind: the commonest on view."""
        ((liked, _),) = Counter(self.kind[tile.shot] for tile in self.tiles(role)).most_common(1)
        for tile in self.tiles(role):
            self.look(tile, 900 if self.kind[tile.shot] == liked else 160)
        self.plan()
        return liked

    def plan(self):
        self.t_ms += 1000
        if work := self.assistant.work():
            self.assistant.adopt(work())
        self.paint()

    def next_kinds(self, count=10):
        start = self.desk.grid.visible(self.session.view.scroll_px).stop
        return {self.kind[shot] for shot in self.session.view.shot_ids[start : start + count]}

    def offered(self, reason):
        return [shot for shot, why in self.session.suggestions if why == reason]


@pytest.mark.parametrize("embeddings", [True, False], ids=["embeddings", "MPEG-7"])
def test_lingering_brings_up_more_of_that_kind_and_offers_what_was_not_submitted(farm, embeddings):
    searching = Searching(farm, embeddings=embeddings)
    before, on_view = list(searching.session.view.shot_ids), [tile.shot for tile in searching.tiles()]
    assert len(searching.next_kinds()) > 1
    liked = searching.scan()
    assert searching.next_kinds() == {liked}
    assert searching.session.view.shot_ids[: len(on_view)] == on_view
    assert sorted(searching.session.view.shot_ids) == sorted(before)

    submitted = next(shot for shot in on_view if farm.kind[shot] == liked)
    searching.session.submit(submitted)
    searching.plan()
    searching.scroll(2)
    noticed, likely = searching.offered("noticed"), searching.offered("likely")
    assert noticed and set(noticed) <= set(on_view) - {submitted}
    assert {farm.kind[shot] for shot in noticed} == {liked}
    assert likely and not set(likely) & {*on_view, *(tile.shot for tile in searching.tiles())}


def test_a_query_asked_again_leads_with_what_was_skipped_and_not_with_what_was_declined(farm):
    searching = Searching(farm)
    first = searching.tiles()
    declined, skipped = first[0:10:2], first[1:10:2]
    for tile in declined:
        searching.look(tile, 200)
    searching.search("1984")
    order = searching.session.view.shot_ids
    assert max(order.index(tile.shot) for tile in skipped) < min(order.index(tile.shot) for tile in declined)


def test_gaze_on_the_strip_is_no_sign_of_interest(farm):
    searching = Searching(farm)
    before = list(searching.session.view.shot_ids)
    tile, *others = searching.tiles("suggestion")
    searching.look(tile, 3000)
    for other in others:
        searching.look(other, 150)
    searching.plan()
    offered = {shot for shot, _ in searching.session.suggestions}
    assert [shot for shot in searching.session.view.shot_ids if shot not in offered] == [
        shot for shot in before if shot not in offered
    ]
    assert searching.offered("noticed") == []


def test_the_control_condition_ignores_gaze_but_follows_the_basket(farm):
    searching = Searching(farm, gaze_evidence=False)
    liked = searching.scan()
    assert searching.next_kinds() != {liked}
    chosen = next(tile.shot for tile in searching.tiles() if farm.kind[tile.shot] != liked)
    searching.session.submit(chosen)
    searching.plan()
    assert searching.next_kinds() == {farm.kind[chosen]}


def test_in_free_search_interest_stays_with_its_own_words(farm):
    searching = Searching(farm, topic=None)
    searching.scan()
    searching.search("duck")
    assert list(searching.session.view.shot_ids) == searching.session.searcher.text("duck").shot_ids
    assert searching.offered("noticed") == []
    searching.search("1984 1985")
    assert searching.offered("noticed")


def test_listed_and_grouped_results_keep_their_order_and_each_switch_works_alone(farm):
    browsing, grouped = Searching(farm), Searching(farm)
    browsing.session.search("browse")
    grouped.session.show(grouped.session.run(grouped.session.refine(Refinement(group_by="video"))))
    no_rerank, no_strip = Searching(farm, gaze_rerank=False), Searching(farm, gaze_strip=False)
    for searching in (browsing, grouped, no_rerank):
        searching.paint()
        searching.events.clear()
        searching.scan()
        searching.scroll(1)
        assert {kind for kind, _ in searching.events} == {"suggest", "scroll"}
    no_strip.scan()
    assert "suggest" not in dict(no_strip.events) and "rerank" in dict(no_strip.events)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(["scan", "down", "down", "up", "jump", "hold", "late", "submit", "again", "back"]),
        min_size=6,
        max_size=12,
    )
)
def test_nothing_that_was_shown_ever_moves_nor_the_strip_while_it_is_held(farm, steps):
    searching, places, late = Searching(farm), {}, None
    session, assistant = searching.session, searching.assistant
    for step in steps:
        strip = list(session.suggestions)
        if step == "scan":
            searching.scan()
        elif step in ("down", "up", "jump"):
            searching.scroll({"down": 0.8, "up": -0.4, "jump": 2.5}[step])
        elif step == "hold":
            assistant.held = not assistant.held
        elif step == "submit":
            session.submit(searching.tiles()[-1].shot)
        elif step == "again":
            searching.search("1984")
        elif step == "back":
            session.go(-1)
        # Each plan arrives one step after it was begun.
        if late:
            assistant.adopt(late())
        searching.t_ms += 1000
        late = assistant.work()
        searching.paint()
        for tile in searching.desk.results.tiles:
            assert places.setdefault((tile.query, tile.rank), tile.shot) == tile.shot
        number = session.view.query.number
        assert all(
            session.view.shot_ids[rank - 1] == shot
            for (query, rank), shot in places.items()
            if query == number
        )
        if assistant.held:
            assert session.suggestions == strip
        elif step in ("scan", "submit", "late"):
            assert all(
                now == before or now[1] == "noticed"
                for now, before in zip(session.suggestions, strip, strict=False)
            )


def test_the_strip_catches_up_with_a_query_made_while_it_was_held_and_with_back(farm):
    searching = Searching(farm, topic=None, gaze_rerank=False)
    session, assistant = searching.session, searching.assistant
    searching.plan()
    first = list(session.suggestions)
    assistant.held = True
    searching.search('"no such phrase"')
    searching.plan()
    assert session.suggestions == first != []
    assistant.held = False
    searching.plan()
    assert session.suggestions == []

    searching.search("1984")
    searching.plan()
    assert session.suggestions
    session.go(-1)
    searching.plan()
    assert session.suggestions == []
