import shutil

import pytest
import shiboken6
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox, QSlider, QWidget

from lelantus.collection.ingest import ingest
from lelantus.session.recording import Recording
from lelantus.session.task import Features, Task
from lelantus.session.timeline import read_trials
from lelantus.ui.search import gaze_link
from lelantus.ui.search import window as window_module
from lelantus.ui.search.window import SearchWindow
from tests.ui.driving import choose, click, place_of, press, search, settle, wait, wait_until
from tracker.sources.settings import TrackerSettings


@pytest.fixture
def open_window(qtbot, demo_collection):
    def open(collection=demo_collection, **options):
        window = SearchWindow(collection, **options)
        qtbot.addWidget(window)
        window.show()
        window.activateWindow()
        wait_until(window.isActiveWindow)
        settle(window.page)
        return window

    return open


def painted(window):
    return [tile.shot for tile, _, _ in window.link.layout.visible_tiles() if tile.role != "basket"]


def test_with_no_query_the_grid_browses_and_holds_only_what_is_on_view(open_window):
    window = open_window()
    shots = list(window.collection.shot_ids())
    assert 0 < len(painted(window)) < len(shots)
    assert painted(window) == shots[: len(painted(window))]
    assert not window.link.marker.isVisible()


def test_the_four_actions_and_the_way_back(open_window):
    window = open_window()
    page, collection = window.page, window.collection
    search(page, "horse")
    found = list(page.results.shots)
    assert "horse" in collection.transcript(found[0]).lower()

    click(page, 1, "submit")
    assert page.basket.shots == [found[1]]
    click(page, 0)
    assert (page.session.view.query.type, page.session.view.query.shot) == ("similar", found[0])
    press(window, Qt.Key_Left, Qt.AltModifier)
    click(page, 0, "video")
    assert list(page.results.shots) == list(collection.video_shot_ids(found[0]))
    press(window, Qt.Key_Left, Qt.AltModifier)
    click(page, 0, "neighbours")
    assert found[0] in painted(window)
    assert page.results.thumbnails.get(found[0]).transcript == collection.transcript(found[0])

    QTest.mouseClick(page.back, Qt.LeftButton)
    assert (list(page.results.shots), page.search_box.text()) == (found, "horse")
    QTest.mouseClick(page.forward, Qt.LeftButton)
    assert page.session.view.query.type == "neighbours"


def test_the_keyboard_moves_submits_undoes_and_resizes(open_window):
    window = open_window()
    page = window.page
    search(page, "the")
    shots, columns = page.results.shots, page.results.grid.columns
    for key in (Qt.Key_Space, Qt.Key_Down, Qt.Key_Space, Qt.Key_End, Qt.Key_Space):
        press(window, key)
    assert list(page.session.basket) == [shots[0], shots[columns], shots[-1]]
    settle(page)
    assert shots[-1] in painted(window)
    press(window, Qt.Key_Z, Qt.ControlModifier)
    assert page.basket.shots == [shots[columns], shots[0]]
    for _ in range(3):
        press(window, Qt.Key_Minus, Qt.ControlModifier)
    assert page.results.grid.columns > columns


def test_going_back_returns_to_the_same_place(open_window):
    page = open_window().page
    page.results.scrollbar.setValue(700)
    search(page, "map")
    assert page.results.scrollbar.value() == 0
    page.session.go(-1)
    assert page.results.scrollbar.value() == 700


def test_playback_starts_at_the_shot_and_can_be_paused_and_closed(open_window):
    window = open_window()
    page = window.page
    page.results.set_current(9)
    click(page, 9, "play")
    shot, player = window.collection.shot(page.results.shots[9]), page.player
    assert shot.start_s <= player.playback.position_s < shot.start_s + 10
    wait_until(lambda: player.playback.position_s > shot.start_s + 0.25)
    press(window, Qt.Key_Space)
    wait(100)
    paused_s = player.playback.position_s
    wait(250)
    assert player.playback.position_s == paused_s
    press(window, Qt.Key_Escape)
    assert player.isHidden() and page.session.playing is None


def test_the_player_seeks_at_once_and_to_where_its_bar_is_clicked(open_window):
    window = open_window()
    page, player = window.page, window.page.player
    page.results.setFocus()
    for key in (Qt.Key_P, Qt.Key_Space, Qt.Key_Right):
        press(window, key)
    assert player.playback.position_s == pytest.approx(5, abs=0.5)
    length_s = window.collection.shot(window.collection.video_shot_ids(player.shot.id)[-1]).end_s
    bar = player.findChild(QSlider)
    wait(20)
    QTest.mouseClick(bar, Qt.LeftButton, pos=QPoint(bar.width() * 3 // 4, bar.height() // 2))
    assert player.playback.position_s == pytest.approx(0.75 * length_s, rel=0.03)


def test_escape_closes_the_keys_and_then_the_player_wherever_the_focus_is(open_window):
    window = open_window()
    page = window.page
    click(page, 0, "play")
    page.search_box.setFocus()
    press(window, Qt.Key_F1)
    assert page.key_help.isVisible()
    press(window, Qt.Key_Escape)
    assert page.key_help.isHidden() and page.session.playing
    press(window, Qt.Key_Escape)
    assert page.player.isHidden()


def test_no_key_acts_behind_the_curtain_and_typing_goes_on_afterwards(open_window):
    window = open_window()
    page = window.page
    search(page, '"horse"')
    assert page.heading.text() == 'Results for "horse"'
    press(window, Qt.Key_Space)
    page.search_box.setFocus()
    press(window, Qt.Key_S)

    def state():
        session, typed = page.session, page.search_box.text()
        return (
            list(session.basket),
            session.tile_px,
            session.view,
            typed,
            page.key_help.isHidden(),
            window.recorder,
        )

    before = state()
    page.session.pause("connecting", "Wait")
    for key in (Qt.Key_Z, Qt.Key_Minus, Qt.Key_G, Qt.Key_F):
        press(window, key, Qt.ControlModifier)
    for key in (Qt.Key_F1, Qt.Key_X, Qt.Key_Tab, Qt.Key_Space, Qt.Key_Return):
        press(window, key)
    press(window, Qt.Key_Left, Qt.AltModifier)
    assert state() == before
    page.session.resume("connecting")
    press(window, Qt.Key_T)
    assert page.search_box.text() == '"horse"st'


def test_a_query_typed_at_the_grid_goes_to_the_search_box_and_submits_nothing(open_window):
    window = open_window()
    search(window.page, "horse")
    assert window.page.results.hasFocus()
    for key in (Qt.Key_A, Qt.Key_Space, Qt.Key_M, Qt.Key_A, Qt.Key_P):
        press(window, key)
    assert window.page.search_box.text() == "a map" and not window.page.session.basket


def test_clicks_that_do_nothing_are_logged_without_a_shot(open_window, monkeypatch):
    window = open_window()
    page, clicks = window.page, []
    log_event = page.session.log.event

    def note(kind, **data):
        clicks.extend([(data["shot"], data["action"])] if kind == "click" else [])
        return log_event(kind, **data)

    monkeypatch.setattr(page.session.log, "event", note)
    QTest.mouseDClick(window.windowHandle(), Qt.LeftButton, pos=place_of(page, 0, "submit"))
    QTest.mouseClick(window.windowHandle(), Qt.RightButton, pos=place_of(page, 1))
    assert clicks == [(page.results.shots[0], "submit"), (None, None), (None, None)]
    assert list(page.session.basket) == [page.results.shots[0]]


def test_the_smallest_window_has_room_for_the_heading(open_window):
    window = open_window()
    window.resize(window.minimumSizeHint())
    settle(window.page)
    assert window.page.heading.width() > 110


def test_a_missing_video_and_an_unsearchable_collection_say_why(open_window, tmp_path):
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "one.png")
    ingest([tmp_path / "one.png"], tmp_path / "collection")
    (tmp_path / "one.png").unlink()
    page = open_window(tmp_path / "collection").page
    click(page, 0, "play")
    assert "not there any more" in page.player.problem.text()
    search(page, "<b>zebra</b>")
    assert "captions" in page.results.note
    assert page.heading.text() == "Results for “<b>zebra</b>”" and page.heading.textFormat() == Qt.PlainText


def test_time_runs_out_and_hides_the_results(open_window):
    window = open_window(task=Task(topic="t", text="Find it", duration_s=0.5))
    wait_until(lambda: window.page.session.end_reason == "time")
    settle(window.page)
    assert painted(window) == [] and window.page.topic.clock.text() == "0:00"


def test_a_condition_switches_actions_off(open_window):
    window = open_window(task=Task(features=Features(similar=False, playback=False, text_search=False)))
    for key in (Qt.Key_Return, Qt.Key_P):
        press(window, key)
    settle(window.page)
    assert window.page.session.view.query.type == "browse" and window.page.player.isHidden()
    assert window.page.search_box.isHidden()
    press(window, Qt.Key_F1)
    listed = [each.text() for each in window.page.key_help.findChildren(QLabel) if each.isVisible()]
    assert "All shots of this video" in listed and "Visually similar shots" not in listed


def test_the_basket_is_saved_and_media_is_added(open_window, demo_collection, tmp_path, monkeypatch):
    window = open_window(shutil.copytree(demo_collection, tmp_path / "collection"))
    click(window.page, 0, "submit")
    Image.new("RGB", (64, 48), "teal").save(tmp_path / "lagoon.png")
    window.add_media([tmp_path / "lagoon.png"])
    count = len(window.page.results.shots)
    wait_until(lambda: len(window.page.results.shots) == count + 1)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "basket.csv"), ""))
    window.basket_button.click()
    choose(window, "Save")
    assert (tmp_path / "basket.csv").read_text().splitlines()[1].startswith(window.page.results.shots[0])


def test_the_mouse_is_gaze_and_every_action_is_recorded_on_one_clock(open_window, tmp_path):
    window = open_window()
    page, handle = window.page, window.windowHandle()
    window.record(tmp_path / "mouse.sqlite")
    wait_until(lambda: page.session.log is window.recorder and page.indicator.text())
    window.show_gaze(True)
    search(page, "horse")
    shot = page.results.shots[0]
    QTest.mouseMove(handle, place_of(page, 0))
    wait_until(lambda: window.recorder.status.shot == shot and window.link.marker.isVisible())
    wait(400)
    assert (window.link.marker.geometry().center() - place_of(page, 0)).manhattanLength() <= 3
    click(page, 1, "submit")
    wait_until(lambda: page.basket.shots)
    page.results.scrollbar.setValue(50)
    click(page, 1, "play")
    QTest.mouseMove(handle, QPoint(5, 5))
    wait(200)
    window.close()

    recording = Recording(tmp_path / "mouse.sqlite")
    assert recording.closed and recording.kind == "mouse"
    kinds = [event.kind for event in recording.events()]
    assert kinds[3:] == [
        "query",
        "results",
        "click",
        "submit",
        "scroll",
        "click",
        "play",
        "play_stop",
        "trial_end",
    ]
    look = next(
        look for look in recording.mapped_gaze().looks if look.tile.shot == shot and look.duration_ms > 350
    )
    assert recording.events(["results"])[-1].t_ms < look.onset_ms < recording.events(["submit"])[0].t_ms
    assert list(read_trials(recording)[0].basket) == [recording.events(["click"])[0].data["shot"]]
    assert shot in recording.shots()


def test_a_tracker_that_fails_leaves_no_file_and_no_other_takes_its_place(open_window, tmp_path):
    window = open_window(tracker=TrackerSettings(name="replay", file=str(tmp_path / "absent.csv")))
    window.record(tmp_path / "gaze.sqlite")
    wait_until(lambda: window.findChild(QMessageBox))
    assert "absent.csv" in window.findChild(QMessageBox).text()
    assert not (tmp_path / "gaze.sqlite").exists() and not window.page.indicator.text()


def test_gaze_is_still_mapped_after_another_window_has_been_deleted(open_window):
    window, other = open_window(tracker=TrackerSettings(name="lsl")), QWidget()
    other.screen()
    shiboken6.delete(other)
    window.showFullScreen()
    settle(window.page)
    assert painted(window)


def test_where_positions_are_hidden_a_tracker_maps_gaze_only_in_fullscreen(open_window, monkeypatch):
    for module in (gaze_link, window_module):
        monkeypatch.setattr(module, "window_positions_are_known", lambda: False)
    assert not open_window().isFullScreen()
    window = open_window(tracker=TrackerSettings(name="lsl"))
    assert window.isFullScreen() and painted(window)
    window.showNormal()
    settle(window.page)
    assert painted(window) == []
