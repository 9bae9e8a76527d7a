import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.collection.composition import describe_composition
from lelantus.collection.qualities import COLUMNS, NAMED
from tests.collection.media import scene

SIZE = width, height = 480, 270
PLACES = {
    "left": (0.18, 0.5),
    "centre": (0.5, 0.5),
    "right": (0.82, 0.5),
    "top": (0.5, 0.18),
    "bottom": (0.5, 0.82),
}


def qualities(picture, beginning=""):
    row = describe_composition(picture.astype(np.uint8))[None]
    names = [name for name in COLUMNS["qualities"] if name.startswith(beginning)]
    return {name for name in names if NAMED[name].score(row) >= NAMED[name].precise}


def spot(x, y, share=0.3):
    mask = np.zeros((height, width), np.float32)
    cv2.ellipse(mask, ((x * width, y * height), (share * width, share * height), 0), 1, -1)
    return mask[..., None]


def busy(seed):
    return np.tile(scene(seed, (width // 3, height // 3)), (3, 3, 1))


@pytest.mark.parametrize("place", PLACES)
def test_the_focus_and_the_light_are_placed(place):
    picture, mask = busy(1), spot(*PLACES[place])
    focused = picture * mask + cv2.GaussianBlur(picture, (0, 0), 3) * (1 - mask)
    assert qualities(focused, "focus") | qualities(focused, "shallow") == {f"focus-{place}", "shallow-focus"}
    assert qualities(picture * (0.25 + 0.75 * mask), "light") == {f"light-{place}"}


def test_even_pictures_have_no_place_and_bars_change_nothing():
    assert qualities(busy(2)) <= {"strong-graphics"}
    assert qualities(np.full((height, width, 3), 128)) == qualities(np.zeros((height, width, 3))) == set()
    lit = busy(1) * (0.35 + 0.65 * spot(0.5, 0.18))
    assert qualities(np.pad(lit, ((60, 60), (0, 0), (0, 0))), "light") == {"light-top"}


@pytest.mark.parametrize(
    ("x", "y", "strong"),
    [
        (1 / 3, 1 / 3, True),
        (2 / 3, 2 / 3, True),
        (2 / 3, 1 / 3, True),
        (0.5, 0.5, False),
        (0.12, 0.15, False),
    ],
)
def test_a_subject_on_the_thirds(x, y, strong):
    ground, mask = 100 + cv2.GaussianBlur(scene(3, SIZE), (0, 0), 9) / 5, spot(x, y, 0.22)
    assert bool(qualities(busy(4) * mask + ground * (1 - mask), "thirds")) == strong


def test_strong_graphics_need_both_bold_colours_and_lines():
    colours = np.array([(230, 20, 20), (250, 220, 0), (20, 40, 220), (0, 170, 60)], np.uint8)
    stripes = colours[np.add.outer(np.arange(height), np.arange(width)) // 70 % 4]
    assert qualities(stripes, "strong")
    grey, lamplit = (stripes.mean(axis=2, keepdims=True) * tint for tint in ((1, 1, 1), (1, 0.7, 0.3)))
    for weak in (grey, lamplit, cv2.GaussianBlur(stripes, (0, 0), 40)):
        assert not qualities(weak, "strong")


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([1, 30, 256]))
def test_every_measure_scores_any_picture(rows, columns, levels):
    picture = np.random.default_rng(0).integers(0, levels, (rows, columns, 3), dtype=np.uint8)
    row = describe_composition(picture)[None]
    for measure in (measure for measure in NAMED.values() if measure.feature_set == "qualities"):
        (score,) = measure.score(row)
        assert (score.dtype, 0 <= score <= 1) == (np.float32, True)
