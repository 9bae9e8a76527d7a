import shutil
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from lelantus.progress import Cancelled
from lelantus.results import Correction, open_results
from lelantus.results.replay import Replay
from lelantus.session.recording import Recording
from lelantus.session.task import Task
from lelantus.session.timeline import read_trials
from lelantus.ui.panel.replay.pictures import CAPTION_PX, keyframes_of
from lelantus.ui.panel.replay.screen import Overlays
from lelantus.ui.panel.replay.video import FRAMES_PER_S, Camera, export_video
from lelantus.ui.search.window import SearchWindow
from lelantus.ui.theme import colours
from tests.panel.driving import choose, settle, show, words
from tests.results import scripted
from tests.study.making import make_study
from tests.ui import driving
from tests.ui.driving import wait, wait_until
from tracker.clock import now_ms
from tracker.layouts import Pane, Rect, Tile

NOWHERE = (np.nan, np.nan)


@pytest.fixture
def record(scripted_study, tmp_path):
    """`with record() as script` adds a run to the recording at `record.path`."""

    def record_(**options):
        return scripted.recording(record_.path, scripted_study.collection_path, **options)

    record_.path = tmp_path / "one.sqlite"
    return record_


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    def answer(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return answer


def replay_of(path, correction=None):
    with open_results(path) as results:
        return Replay(results.corrected(correction) if correction else results, "P01")


def spans(replay, kind):
    return [(round(m.start_ms, -2), round(m.end_ms, -2), m.text) for m in replay.marks if m.kind == kind]


def pixels_of(image):
    image = image.convertToFormat(QImage.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def has_colour(pixels, colour):
    return (np.abs(pixels - list(bytes.fromhex(colour[1:]))).sum(axis=-1) < 70).sum() > 30


def test_a_frame_holds_the_screen_gaze_basket_and_countdown_of_its_moment(record):
    with record() as script:
        script.begin(Task(topic="cats", text="Find cats", duration_s=60))
        script.away(400)
        script.do("search", "text", "cats")
        shot = script.look(2, 600)
        script.event("click", x=0.4, y=0.2, shot=shot, action="submit")
        script.do("submit", shot)
        script.away(400)
        script.do("pause", "tracker", "One moment")
        script.gaze(NOWHERE, 2000)
        script.do("resume", "tracker")
        script.away(400)
        script.do("unsubmit", shot)
        script.away(400)
        script.end()
    replay = replay_of(record.path)

    looking = replay.frame(900)
    assert looking.layout.hit(*looking.gaze).tile.shot == shot
    assert looking.fixations[-1, 2:] == pytest.approx([500, 0], abs=30)
    assert (looking.basket, len(looking.clicks), looking.used_ms) == ((), 0, 900)
    assert replay.frame(1100).basket == (shot,)
    assert replay.frame(1100).clicks.tolist() == [[0.4, 0.2, 100]]
    assert (replay.frame(3000).gaze, replay.frame(3000).used_ms) == (None, 1400)
    assert (replay.frame(3900).basket, replay.frame(3900).used_ms) == ((), 1900)
    assert replay.frame(4400).trial is None
    assert spans(replay, "trial") == [(0, 4200, "cats")]
    assert spans(replay, "pause") == [(1400, 3400, "Paused")]
    assert spans(replay, "gap") == [(1400, 3400, "No gaze")]
    assert spans(replay, "submission") == [(1000, 1000, "Submitted a shot")]
    assert spans(replay, "query")[1] == (400, 1400, "“cats”")


def test_an_interruption_shows_nothing_and_the_basket_survives_it(record):
    with record(closed=False) as script:
        script.begin(Task(duration_s=60))
        script.do("submit", shot := script.look(1, 800))
        script.away(200)
    (earlier,) = read_trials(Recording(record.path))
    with record() as script:
        script.away(200)
        script.begin(Task(duration_s=60), earlier)
        script.away(400)
    replay = replay_of(record.path)
    assert spans(replay, "gap") == [(1000, 11_000, "Recording interrupted")]
    assert replay.frame(5000).layout is None and replay.frame(11_100).layout is None
    assert (replay.frame(11_500).basket, replay.frame(11_500).used_ms) == ((shot,), 1300)


def test_gaze_and_fixations_follow_the_correction(record):
    with record() as script:
        script.drift = (0.03, -0.02)
        script.validate()
        script.begin()
        script.gaze((0.5, 0.4), 600)
    for correction, place in [(None, (0.53, 0.38)), (Correction(apply_drift=True), (0.5, 0.4))]:
        frame = replay_of(record.path, correction).frame(900)
        assert frame.gaze == pytest.approx(place, abs=0.002)
        assert frame.fixations[-1, :2] == pytest.approx(place, abs=0.002)


def test_a_replayed_frame_matches_a_grab_taken_while_recording(
    qtbot, demo_collection, tmp_path, open_panel, save_as
):
    window = SearchWindow(demo_collection)
    qtbot.addWidget(window)
    window.setGeometry(0, 0, 1100, 720)
    window.show()
    window.activateWindow()
    window.record(tmp_path / "free.sqlite").result()
    page, grabs = window.page, []
    wait_until(lambda: page.session.log is window.recorder)
    for act in [
        lambda: None,
        lambda: page.results.scrollbar.setValue(197),
        lambda: driving.search(page, "horse"),
        lambda: (driving.click(page, 1, "submit"), wait_until(lambda: page.basket.shots)),
        lambda: (page.session.resize_tiles(150), window.resize(1011, 687)),
    ]:
        act()
        driving.settle(page)
        window.link.marker.hide()
        grabs.append((pixels_of(window.grab().toImage()), now_ms(), window.link.layout))
        wait(60)
    window.close()

    panel = open_panel(tmp_path / "free.sqlite")
    view, recording = show(panel, "Replay"), Recording(tmp_path / "free.sqlite")
    for switch in view.switches.values():
        switch.click()
    for number, (grab, t_ms, live) in enumerate(grabs):
        panel.state.show_moment(recording.header.id, t_ms - recording.runs[0].origin_ms)
        settle(panel)
        path = save_as(f"{number}.png")
        view.save_picture()
        settle(panel)
        replayed = np.asarray(Image.open(path).convert("RGB"), int)
        assert replayed[:-CAPTION_PX].shape == grab.shape
        assert has_colour(replayed[-CAPTION_PX:], colours().warning), "The picture says that this is a mouse."
        tiles = list(live.visible_tiles())
        assert len(tiles) > 5 and list(view.screen_view.frame.layout.visible_tiles()) == tiles
        for tile, (x, y, width, height), _ in tiles:
            part = np.s_[int(y) : int(y + height), int(x) : int(x + width)]
            assert np.abs(replayed[part] - grab[part]).mean() < 1.5, (number, tile)
    assert any(tile.role == "basket" for tile, _, _ in tiles)
    clicked = view.replay.frame(next(each.t_ms for each in recording.events(["click"])) + 1)
    assert clicked.pointer == pytest.approx(tuple(clicked.clicks[0, :2]))


def test_a_topics_example_picture_is_replayed_from_a_packed_study(scripted_study, tmp_path, open_panel):
    Image.new("RGB", (160, 90), "#00ff40").save(tmp_path / "example.png")
    topic = {"id": "cats", "text": "Find cats", "examples": [str(tmp_path / "example.png")]}
    study = make_study(tmp_path / "study", scripted_study.collection_path, topics=[topic])
    enrolment = study.enrol("P01", "real")
    study.begin(enrolment)
    with scripted.recording(enrolment.path, study.collection_path, header=enrolment.header) as script:
        script.begin(task := enrolment.tasks[-1])
        script.do("search", "text", "cats")
        tile = Tile(str(task.examples[0]), 1, 0, "example", Rect(0, 0, 120, 68))
        pane = Pane("examples", script.desk.regions["examples"], tiles=(tile,))
        script.layout(replace(script.shown, panes=(*script.shown.panes, pane)))
        script.away(1000)
        script.end()
    with open_results(study.path) as results:
        results.pack(tmp_path / "packed")
    shutil.rmtree(study.path)
    screen = show(open_panel(tmp_path / "packed"), "Replay").screen_view
    wait_until(lambda: screen.complete)
    assert has_colour(pixels_of(screen.grab().toImage()), "#00ff40")


def test_keys_clicks_and_playing_move_through_the_recording(panel):
    view = show(panel, "Replay")
    transport, replay = view.transport, view.replay

    def press(key, modifiers=Qt.NoModifier):
        QTest.keyClick(view.screen_view, key, modifiers)
        return transport.t_ms

    assert view.screen_view.frame.trial is replay.trials[0]
    assert [press(Qt.Key_Home), press(Qt.Key_Right), press(Qt.Key_Right, Qt.ShiftModifier)] == [
        0,
        1000,
        11_000,
    ]
    assert [press(Qt.Key_PageDown), press(Qt.Key_PageDown)] == [each.start_ms for each in replay.trials[:2]]
    assert press(Qt.Key_Down) in [mark.start_ms for mark in replay.marks if mark.kind == "query"][1:]
    line, third = transport.whole_line, replay.trials[2]
    QTest.mouseClick(line, Qt.LeftButton, pos=QPoint(round(line.x_of(third.start_ms + 30_000)), 12))
    assert view.screen_view.frame.used_ms == pytest.approx(30_000, abs=500)
    assert view.trial.currentText() == f"3. {third.topic}"
    assert transport.trial_line.span_ms[0] == third.start_ms
    assert {"query", "submission"} <= {mark.kind for mark in transport.trial_line.marks}
    press(Qt.Key_Plus)
    assert transport.speed.currentText() == "2×"
    transport.seek(replay.end_ms - 300)
    press(Qt.Key_Space)
    assert transport.playing
    wait_until(lambda: not transport.playing)
    assert view.screen_view.frame.t_ms == replay.end_ms


def test_filters_choose_what_is_replayed_and_a_jump_reaches_past_them(panel):
    view = show(panel, "Replay")
    choose(panel, "participants", "sim03")
    choose(panel, "topics", "map")
    assert (view.participant.currentText(), view.screen_view.frame.trial.topic) == ("sim03", "map")
    other = panel.state.results.corpus.entry("sim02").id
    show(panel, "Overview")
    panel.state.show_moment(other, 54_321)
    settle(panel)
    assert panel.current_view is view
    assert (view.participant.currentText(), view.screen_view.frame.t_ms) == ("sim02", 54_321)


def test_a_trial_becomes_a_labelled_video(record, open_panel, save_as):
    with record(kind="simulated") as script:
        script.away(1000)
        script.begin(Task(topic="cats", text="<b>x</b>"))
        script.do("search", "text", "<b>x</b> cats")
        script.look(1, 1600)
        script.end()
    panel = open_panel(record.path)
    view = show(panel, "Replay")
    assert "“<b>x</b> cats”" in words(view)
    view.transport.speed.setCurrentText("4×")
    path = save_as("trial.mp4")
    view.save_video(whole=False)
    settle(panel)
    with av.open(str(path)) as video:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]
    assert len(frames) == 0.4 * FRAMES_PER_S + 1
    assert has_colour(frames[5][:-CAPTION_PX], "#ff3d81") and has_colour(
        frames[5][-CAPTION_PX:], colours().warning
    )


def test_a_cancelled_video_leaves_the_earlier_file(scripted_study, tmp_path):
    def cancel(fraction, message):
        if fraction > 0:
            raise Cancelled

    path = tmp_path / "out" / "video.mp4"
    path.parent.mkdir()
    path.write_text("earlier")
    with open_results(scripted_study.path) as results, pytest.raises(Cancelled):
        camera = Camera(Replay(results, "P01"), keyframes_of(results), Overlays(), 1000)
        export_video(camera, path, 0, 5000, 1, cancel)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == "earlier"


def test_without_its_collection_or_any_gaze_a_recording_still_replays(record, scripted_study, open_panel):
    with record() as script:
        script.begin()
        script.t_ms += 3000
    shutil.rmtree(scripted_study.collection_path)
    view = show(open_panel(record.path), "Replay")
    view.grab()
    wait_until(lambda: view.screen_view.complete)
    frame = view.screen_view.frame
    tile, _, _ = next(frame.layout.visible_tiles())
    assert frame.gaze is None and view.screen_view.thumbnail(tile).title == "boats 00"
    assert spans(view.replay, "gap") == [(0, 3000, "No gaze")]
    assert "No pictures" in words(view)
