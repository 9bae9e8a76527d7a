from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from lelantus.session.geometry import MAX_TILE_PX, MIN_TILE_PX, Grid, window_regions
from tracker.layouts import Rect

grids = st.builds(
    Grid,
    st.integers(500, 3800),
    st.integers(700, 2100),
    st.integers(1, 300),
    st.integers(MIN_TILE_PX, MAX_TILE_PX),
    st.floats(1.3, 1.8),
)


@given(grids, st.floats(0, 1))
def test_the_visible_range_is_the_cards_that_touch_the_viewport(grid, depth):
    scroll_px = round(depth * grid.max_scroll_px)
    viewport = Rect(0, scroll_px, grid.width_px, grid.height_px)
    assert list(grid.visible(scroll_px)) == [n for n in range(grid.count) if grid.card(n).overlap(viewport)]


@given(grids, st.integers(0, 299), st.floats(0.1, 10))
def test_a_picture_lies_within_its_card_and_the_card_can_be_found_and_shown(grid, index, aspect):
    index %= grid.count
    card, picture = grid.card(index), grid.picture(index, aspect)
    assert card.overlap(picture) == picture
    assert grid.index_at(*picture.centre) == index
    assert grid.index_at(card.right + 1, card.y) is None
    viewport = Rect(0, grid.scroll_to_show(index, grid.max_scroll_px // 2), grid.width_px, grid.height_px)
    assert viewport.overlap(card) == card


@given(st.integers(860, 4000), st.integers(560, 2200), st.text(max_size=600), st.integers(0, 9))
def test_the_parts_of_the_window_do_not_overlap(width_px, height_px, topic, examples):
    regions = window_regions(width_px, height_px, topic, examples)
    del regions["sidebar"]
    assert not any(one.overlap(other) for one, other in combinations(regions.values(), 2))
