import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.fixations import DetectorSettings
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.mapping import GazeMapper, map_gaze
from tracker.samples import new_samples
from tracker.screen import Screen

SCREEN, SETTINGS = Screen(), DetectorSettings()
WINDOW = Rect(0, 0, 1920, 1080)


def page(t_ms, scroll_px=0, name="a", query=1, covers=()):
    """A column of tiles 400 px wide and 180 px high, one every 200 px."""
    tiles = tuple(Tile(f"{name}{n}", n + 1, query, "result", Rect(700, 200 * n, 400, 180)) for n in range(20))
    return Layout(t_ms, Placement(WINDOW, 1920, 1080), (Pane("results", WINDOW, tiles, scroll_px), *covers))


def gaze(*path, rate_hz=300, noise_px=1.0, seed=0):
    """Straight lines through points of (t_ms, x_px, y_px)."""
    t_ms, x_px, y_px = np.array(path, float).T
    times_ms = np.arange(t_ms[0], t_ms[-1], 1000 / rate_hz)
    noise = np.random.default_rng(seed).normal(0, noise_px, (2, len(times_ms)))
    samples = new_samples(len(times_ms))
    samples["t_ms"] = times_ms
    samples["x"] = (np.interp(times_ms, t_ms, x_px) + noise[0]) / 1920
    samples["y"] = (np.interp(times_ms, t_ms, y_px) + noise[1]) / 1080
    return samples


def dwell(samples, layouts):
    looks = map_gaze(samples, layouts, SCREEN, SETTINGS).looks
    return [(look.tile.shot, pytest.approx(look.duration_ms, abs=35)) for look in looks]


STILL = gaze((0, 900, 290), (1000, 900, 290))


def test_a_fixation_is_divided_among_the_shots_that_were_under_it():
    assert dwell(STILL, [page(0), page(300, name="b"), page(800, 200, "b")]) == [
        ("a1", 300),
        ("b1", 500),
        ("b2", 200),
    ]


def test_pieces_on_one_shot_merge():
    assert dwell(STILL, [page(t_ms, t_ms / 20) for t_ms in range(0, 1000, 50)]) == [("a1", 1000)]


def test_gaze_on_a_cover_is_on_no_shot():
    covered = page(400, covers=[Pane("dialog", Rect(800, 200, 300, 300))])
    assert dwell(STILL, [page(0), covered, page(700)]) == [("a1", 400), ("a1", 300)]


def test_gaze_before_any_layout_or_off_the_screen_is_on_no_shot():
    assert dwell(STILL, [page(600)]) == [("a1", 400)]
    hanging_off = Layout(0, Placement(WINDOW.moved(0, -400), 1920, 1080), page(0).panes)
    assert dwell(gaze((0, 900, -110), (500, 900, -110)), [hanging_off]) == []


@pytest.mark.parametrize("rate_hz", [60, 300, 1200])
@pytest.mark.parametrize("speed_px_per_ms", [0.3, 0.8, 1.5])
def test_gaze_that_follows_a_scrolling_tile_is_dwell_on_it(rate_hz, speed_px_per_ms):
    moved_px = speed_px_per_ms * 480
    scrolling = [page(500 + t_ms, speed_px_per_ms * t_ms) for t_ms in range(0, 481, 16)]
    samples = gaze(
        (0, 900, 890),
        (500, 900, 890),
        (980, 900, 890 - moved_px),
        (1400, 900, 890 - moved_px),
        rate_hz=rate_hz,
    )
    looks = map_gaze(samples, [page(0), *scrolling], SCREEN, SETTINGS).looks
    assert {look.tile.shot for look in looks} == {"a4"}
    assert sum(look.duration_ms for look in looks) > 1280


def test_still_gaze_over_scrolling_tiles_follows_none():
    looks = map_gaze(STILL, [page(t_ms, t_ms) for t_ms in range(0, 1000, 16)], SCREEN, SETTINGS).looks
    assert [look.tile.shot for look in looks] == [f"a{n}" for n in range(1, 7)]
    assert not any(look.pursuit for look in looks)


def test_nothing_is_final_until_layouts_are_known_past_it():
    mapper = GazeMapper(SCREEN, SETTINGS)
    mapper.add_layout(page(0))
    mapper.add_samples(gaze((0, 900, 290), (500, 900, 290), (540, 200, 900), (1500, 200, 900)))
    assert mapper.advance(100).looks == []
    mapper.add_layout(page(200, name="late"))
    assert [look.tile.shot for look in mapper.advance(1500).looks + mapper.finish().looks] == ["a1", "late1"]


def test_a_wild_timestamp_does_not_stall_the_mapping():
    samples = np.concatenate([STILL, STILL])
    samples["t_ms"][len(STILL) :] += 1e13
    assert dwell(samples, [page(0)]) == [("a1", 1000), ("a1", 1000)]


@given(st.integers(0, 10_000), st.sampled_from([60, 300]), st.sampled_from([0, 100, 2500]))
def test_live_and_later_mapping_agree_exactly(seed, rate_hz, layout_delay_ms):
    random = np.random.default_rng(seed)
    path, layouts, t_ms, scroll_px = [], [page(0)], 0.0, 0.0
    for _ in range(12):
        x_px, y_px, duration_ms = (
            random.uniform(600, 1200),
            random.uniform(300, 1000),
            random.uniform(60, 600),
        )
        speed = random.choice([0, 0, 0.8])
        layouts += [
            page(t_ms + step, scroll_px + speed * step) for step in range(16, int(duration_ms), 16) if speed
        ]
        scroll_px += speed * duration_ms
        path += [
            (t_ms, x_px, y_px),
            (t_ms + duration_ms, x_px, y_px - random.choice([0, speed]) * duration_ms),
        ]
        t_ms += duration_ms + random.choice([30, 30, 30, 4500])
    samples = gaze(*path, rate_hz=rate_hz, noise_px=4, seed=seed)
    samples["x"][random.integers(len(samples)) :][:40] = np.nan

    mapper, waiting, fixations, looks = GazeMapper(SCREEN, SETTINGS), list(layouts), [], []
    for chunk in np.split(samples, np.sort(random.integers(1, len(samples), 150))):
        mapper.add_samples(chunk)
        known_ms = chunk["t_ms"].max(initial=0) - layout_delay_ms
        while waiting and waiting[0].t_ms < known_ms:
            mapper.add_layout(waiting.pop(0))
        final = mapper.advance(known_ms)
        fixations, looks = fixations + final.fixations, looks + final.looks
    for layout in waiting:
        mapper.add_layout(layout)
    final = mapper.finish()
    assert (fixations + final.fixations, looks + final.looks) == map_gaze(samples, layouts, SCREEN, SETTINGS)


rects = st.builds(Rect, st.integers(0, 1900), st.integers(0, 1000), st.integers(1, 900), st.integers(1, 900))


@given(st.lists(rects, max_size=3), st.integers(0, 2000))
def test_the_visible_share_of_a_tile_is_the_share_of_it_that_gaze_can_hit(covers, scroll_px):
    layout = page(0, scroll_px, covers=[Pane("cover", rect) for rect in covers])
    shares = {tile: share for tile, _, share in layout.visible_tiles()}
    points = np.random.default_rng(0).random((150, 2))
    for tile in layout.panes[0].tiles[scroll_px // 200 :][:7]:
        x, y, width, height = layout.panes[0].place(tile)
        hits = [
            layout.hit((x + across * width) / 1920, (y + down * height) / 1080) for across, down in points
        ]
        assert np.mean([bool(hit and hit.tile == tile) for hit in hits]) == pytest.approx(
            shares.get(tile, 0), abs=0.13
        )
