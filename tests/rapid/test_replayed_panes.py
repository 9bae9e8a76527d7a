"""Replay draws what the window's other panes showed."""

import numpy as np
import pytest
from PySide6.QtCore import QSize

from lelantus.results import open_results
from lelantus.results.replay import Replay
from lelantus.session.assistance.strip import LIKELY, NOTICED
from lelantus.session.recording import Recording
from lelantus.ui.panel.replay.pictures import keyframes_of
from lelantus.ui.panel.replay.screen import Overlays
from lelantus.ui.panel.replay.video import Camera
from lelantus.ui.theme import colours
from tests.panel.test_replay import has_colour, pixels_of
from tests.rapid.test_window import opened, record  # noqa: F401
from tests.ui.conftest import _styled  # noqa: F401
from tests.ui.driving import settle, wait, wait_until
from tracker.clock import now_ms


@pytest.fixture
def recorded(opened, tmp_path):  # noqa: F811
    """A recording, with its window's pixels and panes at one moment."""
    window = opened(gaze_strip=True, filters=True)
    window.link.assisting.tick = lambda *_: None
    record(window, tmp_path / "free.sqlite")
    page, session = window.page, window.page.session
    session.show(session.run(session.refine(type(session.refinement)(filters=("static-camera",)))))
    shots = session.view.shot_ids
    session.submit(shots[0], maybe=True)
    session.suggest([(shots[20], NOTICED), (shots[21], LIKELY)])
    page.search_box.setFocus()
    wait_until(lambda: page.basket.shots and page.suggestions.painted_pane.tiles)
    settle(page)
    live, t_ms, layout = pixels_of(window.grab().toImage()), now_ms(), window.link.layout
    wait(30)
    window.close()
    t_ms -= Recording(tmp_path / "free.sqlite").runs[0].origin_ms
    return tmp_path / "free.sqlite", t_ms, live, {pane.name: pane for pane in layout.panes}


def part_of(pixels, rect):
    return pixels[int(rect.y) : int(rect.bottom), int(rect.x) : int(rect.right)]


def test_suggestions_chips_and_maybes_are_replayed(recorded):
    path, t_ms, live, panes = recorded
    with open_results(path) as results:
        replay, keyframes = Replay(results, "free-search"), keyframes_of(results)
        replayed = pixels_of(Camera(replay, keyframes, Overlays(False, False, False), t_ms).image(t_ms))
        small = keyframes(panes["results"].tiles[0].shot, QSize(100, 70)).image
    assert small.width() >= 100 or small.height() >= 70, "A small keyframe is not shrunk as a large one is."
    assert len(panes["suggestions"].tiles) == 2
    difference = np.abs(
        part_of(replayed, panes["suggestions"].rect) - part_of(live, panes["suggestions"].rect)
    )
    assert (difference.max(axis=-1) > 40).sum() < 50, "The captions say why, as they did."
    chips = part_of(replayed, panes["tools"].rect)
    assert (chips == list(bytes.fromhex(colours().accent_soft[1:]))).all(axis=-1).sum() > 1000
    assert all(
        has_colour(part_of(replayed, panes[name].rect), colours().warning) for name in ("results", "basket")
    )
