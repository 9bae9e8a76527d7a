import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.search import Searcher
from lelantus.session.log import Log
from lelantus.session.rapid.browsers import CATCH_UP_MS, PAGE_SIZES
from lelantus.session.rapid.geometry import arrange, card_of, hint_boxes, rapid_regions
from lelantus.session.rapid.keys import BLOCK, key_name
from lelantus.session.rapid.panes import rapid_panes
from lelantus.session.rapid.run import CORRECTION_MS_PER_SHOT, RapidRun
from lelantus.session.search_session import SearchSession
from lelantus.session.task import Features, Task
from tracker.layouts import Rect

SHOTS = [f"s{number}" for number in range(2000)]


class Clock(Log):
    def __init__(self):
        self.t_ms, self.events, self.saved = 0.0, [], math.inf

    @property
    def confirmed(self):
        return self.saved

    def now_ms(self):
        return self.t_ms

    def event(self, kind, /, **data):
        self.events.append((kind, data))
        return len(self.events)


class Desk:
    """Stands in for the view: it paints after each key and each tick."""

    def __init__(self, collection, mode, shots=SHOTS, duration_s=None, **features):
        self.clock, self.missing, self.onsets = Clock(), set(), []
        task = Task(duration_s=duration_s, features=Features(maybe=True, **features))
        self.session = SearchSession(collection, Searcher(collection), task, self.clock)
        self.run = RapidRun(self.session, shots, mode)
        self.paint()

    @property
    def shots(self):
        return list(self.run.on_view.shots) if self.run.on_view else []

    def panes(self):
        return rapid_panes(self.run, 1200, 800, 1.5, lambda shot: None if shot in self.missing else 1.5, {})

    def paint(self):
        if self.shots and self.shots != (self.onsets and self.onsets[-1][1]):
            self.onsets.append((self.clock.t_ms, self.shots))
        self.run.painted([shot for shot in self.shots if shot not in self.missing], self.clock.t_ms)

    def press(self, *keys, maybe=False):
        for key in keys:
            self.run.press(key, maybe)
            self.paint()

    def wait(self, duration_ms, step_ms=10):
        for _ in range(round(duration_ms / step_ms)):
            self.clock.t_ms += step_ms
            self.run.tick(lambda shot: shot not in self.missing)
            self.paint()


@pytest.fixture(scope="module")
def desk(tiny_collection):
    return lambda *arguments, **options: Desk(tiny_collection, *arguments, **options)


@pytest.mark.parametrize(
    ("mode", "interval_ms", "expected"),
    [
        ("rsvp", 100, SHOTS[24:31]),
        ("rsvp", 200, SHOTS[12:16]),
        ("rsvp", 300, SHOTS[8:11]),
        ("rsvp2", 600, SHOTS[8:12]),
    ],
)
def test_a_mark_reaches_back_over_the_reaction_time(desk, mode, interval_ms, expected):
    at = desk(mode, rsvp_start_ms=interval_ms)
    at.press("Space")
    at.wait(3050)
    at.press("J")
    assert list(at.session.basket) == expected and at.session.maybes == set(expected)


def test_speed_changes_from_the_next_frame_and_within_the_studys_limit(desk):
    at = desk("rsvp", rsvp_fastest_ms=200)
    at.press("Space", "Z", "Z", "Z")
    at.wait(700)
    at.press("A")
    at.wait(500)
    assert [t_ms for t_ms, _ in at.onsets] == [0, 400, 600, 800, 1100]
    assert desk("rsvp", rsvp_start_ms=100, rsvp_fastest_ms=300).run.stream.interval_ms == 300


@given(st.lists(st.one_of(st.floats(0, 3), st.floats(0, 3000)), min_size=5, max_size=60))
def test_no_delay_skips_a_frame_or_cuts_one_short(desk, delays_ms):
    at = desk("rsvp", rsvp_start_ms=100)
    at.press("Space")
    for delay_ms in delays_ms:
        step_ms = at.run.due_ms - at.clock.t_ms + delay_ms + 1e-6
        at.wait(step_ms, step_ms)
    times_ms = [t_ms for t_ms, _ in at.onsets]
    assert [shots[0] for _, shots in at.onsets] == SHOTS[: len(delays_ms) + 1]
    assert min(b - a for a, b in pairwise(times_ms)) > 100 - CATCH_UP_MS - 0.01


def test_small_delays_do_not_add_up(desk):
    at = desk("rsvp", rsvp_start_ms=100)
    at.press("Space")
    at.wait(30_000, 3)
    assert at.onsets[299][0] == pytest.approx(29_900, abs=3)


def test_a_frame_waits_for_its_picture(desk):
    at = desk("rsvp", rsvp_start_ms=100)
    at.missing = {"s2"}
    at.press("Space")
    at.wait(500)
    at.missing = set()
    at.wait(150)
    assert at.onsets == [(0, ["s0"]), (100, ["s1"]), (510, ["s2"]), (610, ["s3"])]


def test_correction_confirms_drops_and_ranks_maybes_last(desk):
    at = desk("rsvp", rsvp_start_ms=200)
    at.session.submit("s3")
    at.press("Space")
    at.wait(1050)
    at.press("J", "Enter")
    assert at.shots == ["s2", "s4", "s5"], "What was judged before is neither demoted nor asked again."
    assert {tile.role for tile in at.panes()[1].tiles} == {"correction"}
    at.press("I", maybe=True)
    at.press("P", "G")
    assert (at.session.ranked_basket(), at.session.maybes) == (["s3", "s5", "s2"], {"s2"})
    at.press("Space")
    assert (at.run.stage, at.shots) == ("held", ["s5"])


@pytest.mark.parametrize("mode", ["rsvp", "rsvp2"])
@pytest.mark.parametrize("every_ms", [700, 3000, 20_000])
def test_the_stream_stops_in_time_to_correct_what_was_marked(desk, mode, every_ms):
    at = desk(mode, duration_s=120, rsvp_start_ms=200)
    at.press("Space")
    while at.run.stage == "running":
        at.wait(50, 50)
        if at.clock.t_ms % every_ms == 0:
            at.press("J")
    needed_ms = len(at.session.basket) * CORRECTION_MS_PER_SHOT
    assert 0 < needed_ms < at.session.time_left_ms < needed_ms + 8000
    assert "Time is nearly up" in at.panes()[1].details["text"]
    at.press("F")
    assert at.run.stage == "break"
    marked = list(at.session.basket)
    at.session.end("time")
    at.press("Space", "G")
    assert list(at.session.basket) == marked


def test_an_answer_after_the_last_frame_still_counts(desk):
    at = desk("rsvp", SHOTS[:10], rsvp_start_ms=100)
    at.press("Space")
    at.wait(1350)
    at.press("J")
    assert (at.run.stage, list(at.session.basket)) == ("break", ["s7", "s8", "s9"])


def test_frames_that_an_interruption_left_unanswered_come_again(desk):
    at = desk("rsvp", rsvp_start_ms=200)
    at.press("Space")
    at.wait(2050)
    at.session.pause("tracker", "One moment")
    at.run.interrupt()
    at.press("J", "Space")
    at.wait(5000)
    at.session.resume("tracker")
    at.wait(1000)
    assert (at.run.stage, at.shots, at.session.basket) == ("held", ["s7"], {})


def test_pages_mark_by_key_and_pass_over_nothing_when_resized(desk):
    at = desk("pages", SHOTS[:40])
    at.press("O", "K", "K", "P")
    at.press("I", maybe=True)
    at.press("G", "A", "H", "Z", "Z", "Z", "Z", "Z", "Z")
    assert at.shots == SHOTS[6:22]
    at.press("8", "/", "G", "G", "G")
    assert at.session.ranked_basket() == ["s1", "s4", "s5", "s6", "s21", "s0"]
    assert {shot for _, shots in at.onsets for shot in shots} == set(SHOTS[:40])
    at.press("I", "G", "Space", "O", "G")
    assert at.session.ranked_basket() == ["s1", "s0", "s4", "s5", "s6", "s21"]
    assert not at.session.maybes and not at.run.marks.unchecked


def test_no_key_acts_on_a_picture_that_is_not_shown(desk):
    at = desk("pages")
    at.missing = {"s1"}
    at.paint()
    at.press("O", "H")
    assert list(at.session.basket) == ["s0", "s2", "s3"]


def test_a_mark_shows_as_done_only_once_it_is_saved(desk):
    at = desk("pages")
    at.clock.saved = 0
    at.press("I")
    assert at.panes()[1].details["marks"][0] == "saving"
    at.clock.saved = len(at.clock.events)
    assert at.panes()[1].details["marks"][0] == "relevant"


def test_paging_is_stopped_for_correction_once(desk):
    at = desk("pages", duration_s=20)
    at.press("H")
    at.wait(15_000, 100)
    assert at.run.stage == "break"
    at.press("F", "I")
    at.wait(1000)
    assert at.run.stage == "paging"


def test_a_later_run_goes_on_where_the_last_ended_with_its_unchecked_marks(desk):
    at = desk("rsvp", rsvp_start_ms=300)
    at.press("Space")
    at.wait(1250)
    at.press("J", "Esc", "Esc")
    assert at.run.stage == "left"
    at.run = RapidRun(at.session, SHOTS, "pages", at.run)
    assert (at.shots[0], at.run.marks.unchecked) == ("s4", ["s2", "s3", "s4"])


def test_the_maybes_that_a_crash_left_can_be_checked(desk):
    at = desk("rsvp")
    at.session.submit("s7", maybe=True)
    at.session.submit("s8")
    at.run = RapidRun(at.session, SHOTS, "rsvp")
    at.press("Space", "Enter")
    assert at.shots == ["s7"]
    at.press("G")
    assert at.session.ranked_basket() == ["s8", "s7"], "It may have been meant as a maybe."


@given(
    st.sampled_from(["rsvp", "rsvp2", "pages"]),
    st.integers(0, 30),
    st.lists(
        st.sampled_from([*"JJAZFGGHIOK/", "Space", "Space", "Enter", "Home", "wait", "wait"]), max_size=60
    ),
)
def test_any_keys_leave_a_screen_that_says_how_to_go_on(desk, mode, count, keys):
    at = desk(mode, SHOTS[:count], duration_s=15)
    for key in keys:
        at.wait(500, 100) if key == "wait" else at.press(key)
        _, stage, hints = at.panes()
        assert stage.tiles or stage.details["title"]
        assert ["Esc", "Leave"] in hints.details["hints"] and len(hints.details["hints"]) <= 8
    assert set(at.session.basket) <= {shot for _, shots in at.onsets for shot in shots}


@given(st.integers(548, 3800), st.integers(500, 2100), st.sampled_from(PAGE_SIZES), st.floats(1, 16 / 9))
def test_cards_and_hints_fit_and_never_overlap(width_px, height_px, size, aspect):
    regions = rapid_regions(width_px, height_px)
    boxes, strip_px = arrange(regions["rapid"], size, aspect, True)
    cards = [card_of(box, strip_px) for box in boxes]
    for region, rects in [
        (regions["rapid"], cards),
        (regions["rapid_keys"], hint_boxes(regions["rapid_keys"], 8)),
    ]:
        assert all(rect.overlap(Rect(0, 0, region.width, region.height)) == rect for rect in rects)
        assert not any(a.overlap(b) for index, a in enumerate(rects) for b in rects[:index])


def test_tile_keys_are_clear_of_the_commands():
    assert not set("".join(BLOCK)) & set("FGHAZJ")
    assert all(len(set(size.keys)) == size.tiles for size in PAGE_SIZES)


@pytest.mark.parametrize(
    ("character", "xkb", "windows", "mac", "expected"),
    [
        ("I", 31, 0x17, 0x22, "I"),
        ("*", 17, 0x09, 0x1C, "8"),  # With Shift.
        ("Ö", 47, 0x27, 0x29, ";"),  # German.
        ("Z", 29, 0x15, 0x10, "Z"),
        ("-", 61, 0x35, 0x2C, "/"),
        ("M", 47, 0x27, 0x29, ";"),  # French.
        ("A", 24, 0x10, 0x0C, "A"),
        ("Ф", 38, 0x1E, 0x00, "A"),  # Russian.
        ("О", 44, 0x24, 0x26, "J"),
        ("O", 39, 0x1F, 0x01, ""),  # Dvorak.
        ("8", 80, 0x48, 0x5B, ""),  # The number pad.
        ("K", 0, 0, 0, "K"),  # No keyboard.
    ],
)
def test_keys_are_known_by_position_on_every_system(character, xkb, windows, mac, expected):
    assert key_name(character, xkb, 0, "linux") == expected
    assert key_name(character, windows, 0, "win32") == expected
    assert key_name(character, 0, mac, "darwin") == expected
