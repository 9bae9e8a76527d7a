"""Through the real window, a real recorder, and the analysis panel."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lelantus.results import open_results
from lelantus.session.rapid.frames import shown_frames
from lelantus.session.rapid.geometry import hint_boxes
from lelantus.session.recording import Recording
from lelantus.session.task import Features, Task
from lelantus.session.timeline import read_trials
from lelantus.ui.panel.replay.pictures import CAPTION_PX, keyframes_of
from lelantus.ui.panel.replay.screen import Overlays
from lelantus.ui.panel.replay.video import Camera
from lelantus.ui.search.window import SearchWindow
from tests.panel.conftest import open_panel  # noqa: F401
from tests.panel.driving import settle, show
from tests.panel.test_replay import pixels_of
from tests.ui.conftest import _styled  # noqa: F401
from tests.ui.driving import press, wait, wait_until
from tracker.clock import now_ms


def open_window(collection, duration_s=None, **features):
    features = Features(rsvp=True, manual_browsing=True, maybe=True, **features)
    window = SearchWindow(collection, task=Task(duration_s=duration_s, features=features))
    window.setGeometry(0, 0, 790, 590)
    window.show()
    window.activateWindow()
    wait_until(window.isActiveWindow)
    return window


@pytest.fixture
def opened(qtbot, tiny_collection):
    def open_(**options):
        qtbot.addWidget(window := open_window(tiny_collection.path, **options))
        return window

    return open_


def record(window, path):
    window.record(path).result()
    wait_until(lambda: window.page.session.log is window.recorder)


def begin(window, key):
    press(window, key, Qt.ControlModifier)
    wait_until(lambda: window.page.rapid.run)
    loaded(window)
    return window.page.rapid.run


def loaded(window):
    wait(40)
    wait_until(lambda: not window.page.rapid.thumbnails.busy)
    wait(60)


def pane(window, name="rapid"):
    return next(each for each in window.link.layout.panes if each.name == name)


def centre(window, index):
    stage = pane(window)
    return QPoint(*map(round, stage.place(stage.tiles[index]).centre))


def test_gaze_on_frames_and_pages_reaches_the_looks_and_the_replay(opened, tmp_path, open_panel):  # noqa: F811
    window, path = opened(rsvp_start_ms=300), tmp_path / "rapid.sqlite"
    record(window, path)
    session, shots, grabs = window.page.session, list(window.collection.shot_ids()), []

    def grab():
        loaded(window)
        wait_until(lambda: "saving" not in pane(window).details.get("marks", ()))
        grabs.append((pixels_of(window.grab().toImage()), now_ms(), window.link.layout))
        wait(30)

    run = begin(window, Qt.Key_R)
    grab()
    QTest.mouseMove(window.windowHandle(), QPoint(*map(round, pane(window).rect.centre)))
    press(window, Qt.Key_Space)
    wait_until(lambda: run.browser.position >= 5)
    press(window, Qt.Key_J)
    press(window, Qt.Key_Space)
    flagged, last = list(session.basket), run.browser.position
    assert flagged == shots[last + 1 - len(flagged) : last + 1] and session.maybes == set(flagged)
    grab()
    press(window, Qt.Key_Return)
    loaded(window)
    QTest.mouseMove(window.windowHandle(), centre(window, 0))
    press(window, Qt.Key_I)
    wait(400)
    grab()
    for key in (Qt.Key_G, Qt.Key_Escape):
        press(window, key)
    assert list(session.basket) == flagged[:1] and session.view.query.type == "browse"
    QTest.mouseMove(window.windowHandle(), QPoint(5, 5))
    run = begin(window, Qt.Key_P)
    assert run.browser.position == last
    press(window, Qt.Key_Z)
    loaded(window)
    QTest.mouseMove(window.windowHandle(), centre(window, 4))
    wait(500)
    press(window, Qt.Key_L, Qt.ShiftModifier)
    grab()
    window.close()

    recording = Recording(path)
    frames = shown_frames(recording)
    assert [frame.tiles[0].shot for frame in frames][:last] == shots[:last]
    assert all(frame.interval_ms == 300 and frame.duration_ms > 200 for frame in frames[:last])
    with open_results(path) as results:
        looks, submissions = results.looks, results.submissions
    counted = looks[looks["counted"]].drop_duplicates("shot").set_index("shot")
    paced = looks[looks["paced"]].drop_duplicates("shot").set_index("shot")
    assert not paced["counted"].any() and not paced["dwell_ms"].any()
    for frame in frames[1:last]:
        look = paced.loc[frame.tiles[0].shot]
        assert (look["onset_ms"], look["offset_ms"] - look["onset_ms"]) == pytest.approx(frame[:2], abs=0.01)
    assert counted.loc[shots[last + 4], "dwell_ms"] > 300
    checking = looks[looks["role"] == "correction"]
    assert flagged[0] in set(checking["shot"]) and not checking["counted"].any()
    assert list(submissions["shot"]) == [flagged[0], shots[last + 4]]

    panel = open_panel(path)
    show(panel, "Attention")
    view = show(panel, "Replay")
    assert {"RSVP", "Manual browsing", "Began checking the marks"} <= {
        mark.text for mark in view.replay.marks
    }
    keyframes = keyframes_of(panel.state.results)
    for live, t_ms, layout in grabs:
        t_ms -= recording.runs[0].origin_ms
        panel.state.show_moment(recording.header.id, t_ms)
        settle(panel)
        wait_until(lambda: view.screen_view.complete)
        ours = [each for each in layout.panes if each.name.startswith("rapid")]
        assert len(ours) == 3 and all(each in view.screen_view.frame.layout.panes for each in ours)
        assert all(view.screen_view.thumbnail(tile) for each in ours for tile in each.tiles)
        replayed = pixels_of(Camera(view.replay, keyframes, Overlays(False, False, False), t_ms).image(t_ms))
        assert replayed[:-CAPTION_PX].shape == live.shape
        for x, y, width, height in [each.rect for each in ours] + [ours[1].place(t) for t in ours[1].tiles]:
            part = np.s_[int(y) : int(y + height), int(x) : int(x + width)]
            assert np.abs(replayed[part] - live[part]).mean() < 1.5
    assert view.screen_view.frame.maybes == {shots[last + 4]}


def test_tile_keys_go_by_position_and_the_mouse_does_the_same(opened):
    window = opened()
    run, session = begin(window, Qt.Key_P), window.page.session
    for _ in range(3):
        press(window, Qt.Key_Z)
    loaded(window)
    shots = run.browser.shots
    press(window, Qt.Key_Slash)
    press(window, Qt.Key_Q)
    assert window.page.search_box.text() == "" and window.page.rapid.hasFocus()
    # The key beside L on a German keyboard.
    scan_code = 0x27 if sys.platform == "win32" else 47
    event = QKeyEvent(QEvent.KeyPress, Qt.Key_Odiaeresis, Qt.NoModifier, scan_code, 0x29, 0, "ö")
    QApplication.sendEvent(window.page.rapid, event)
    QTest.mouseClick(window.windowHandle(), Qt.RightButton, pos=centre(window, 0))
    wait(40)
    assert session.ranked_basket() == [shots[11], shots[6], shots[0]] and session.maybes == {shots[0]}
    assert "".join(pane(window).details["keys"]) == "IOP[KLÖ'M,./"
    keys = pane(window, "rapid_keys")
    names = [key for key, _ in keys.details["hints"]]
    box = hint_boxes(keys.rect, len(names))[names.index("G")].moved(*keys.rect[:2])
    QTest.mouseClick(window.windowHandle(), Qt.LeftButton, pos=QPoint(*map(round, box.centre)))
    assert run.browser.position == 12


def test_a_held_key_drops_no_marks_unseen(opened):
    window = opened()
    begin(window, Qt.Key_R)
    for key in (Qt.Key_Space, Qt.Key_J, Qt.Key_Return):
        press(window, key)
    loaded(window)
    QApplication.sendEvent(window.page.rapid, QKeyEvent(QEvent.KeyPress, Qt.Key_G, Qt.NoModifier, "g", True))
    assert window.page.session.basket and window.page.rapid.run.stage == "correcting"


def test_the_keys_stay_with_the_run_after_tab_or_a_click_in_the_basket(opened):
    window = opened()
    begin(window, Qt.Key_P)
    page = window.page
    for key in (Qt.Key_I, Qt.Key_Tab, Qt.Key_O):
        press(window, key)
    wait_until(lambda: len(pane(window, "basket").tiles) == 2)
    basket = pane(window, "basket")
    place = QPoint(*map(round, basket.place(basket.tiles[0]).centre))
    QTest.mouseClick(window.windowHandle(), Qt.LeftButton, pos=place)
    wait(40)
    for key in (Qt.Key_Space, Qt.Key_K):
        press(window, key)
    assert list(page.session.basket) == list(page.session.view.shot_ids[0:3:2])


def test_marks_outlast_a_pause_a_new_search_and_the_end_of_the_time(opened):
    window = opened(rsvp_start_ms=100, duration_s=600)
    run, session = begin(window, Qt.Key_R), window.page.session
    press(window, Qt.Key_Space)
    wait_until(lambda: run.browser.position >= 3)
    press(window, Qt.Key_J)
    marked = list(session.basket)
    session.pause("tracker", "One moment")
    wait(250)
    assert [each.name for each in window.link.layout.panes] == ["curtain"]
    session.resume("tracker")
    wait(250)
    assert run.stage == "held" and pane(window).tiles[0].shot in marked
    press(window, Qt.Key_Space)
    assert run.stage == "running"
    press(window, Qt.Key_F, Qt.ControlModifier)
    assert run.stage == "held", "The stream stops when the keys go elsewhere."
    session.search("browse")
    assert window.page.rapid.run is None and window.page.results.isVisible()
    assert begin(window, Qt.Key_R).marks.unchecked == marked
    session.end("time")
    assert window.page.rapid.run is None and list(session.basket) == marked


KILLED = """
import os, sys
from pathlib import Path
from tests.rapid.test_window import *
from lelantus.ui.application import application
application()
window = open_window(Path(sys.argv[1]), rsvp_start_ms=100)
record(window, Path(sys.argv[2]))
run = begin(window, Qt.Key_R)
press(window, Qt.Key_Space)
wait_until(lambda: run.browser.position >= 9)
press(window, Qt.Key_J)
print(*window.page.session.basket, flush=True)
os._exit(9)
"""


def test_a_mark_made_just_before_the_window_dies_is_in_the_recording(tiny_collection, tmp_path, pytestconfig):
    command = [sys.executable, "-c", KILLED, tiny_collection.path, tmp_path / "killed.sqlite"]
    # The recorder shares the window's standard error, so this returns once it has ended too.
    child = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=120)
    assert child.returncode == 9 and child.stdout.split(), child.stderr
    (trial,) = read_trials(Recording(tmp_path / "killed.sqlite"))
    assert list(trial.basket) == child.stdout.split()
    assert all(event.data["maybe"] for event in trial.basket.values())
