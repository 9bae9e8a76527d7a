"""The tools beyond the simple window, each used as a person uses it."""

import base64
import json
import shutil
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QInputDialog, QLabel, QMessageBox

from lelantus.collection import Collection
from lelantus.collection.media import Cue
from lelantus.collection.writer import Writer
from lelantus.results import open_results
from lelantus.session.recording import Recording
from lelantus.session.task import Features, Task
from lelantus.ui.search.switches import usual_features
from lelantus.ui.search.window import SearchWindow
from tests.ui.driving import choose, click, place_of, press, search, settle, wait, wait_until

PEOPLE = 5
TOOLS = Features(preset="everything", gaze_rerank=False, gaze_strip=False)


@pytest.fixture(autouse=True)
def _fresh_preferences(tmp_path, monkeypatch):
    monkeypatch.setenv("LELANTUS_CONFIG", str(tmp_path / "config"))


@pytest.fixture
def collection(demo_collection, tmp_path):
    """With made-up faces: shot n shows person n % PEOPLE. A name is spoken too."""
    path = shutil.copytree(demo_collection, tmp_path / "collection")
    with Collection(path) as opened, Writer(path) as writer:
        faces = np.eye(16, dtype=np.float16)[np.arange(len(opened)) % PEOPLE]
        writer.append_features("face_embedding", "synthetic", faces)
        writer.append_features("faces", "synthetic", np.ones((len(faces), 3), np.float16))
        for video, _ in opened.videos():
            writer.set_speech(video, "added", [Cue(0, 20, "We owe this to Ada Lovelace, who wrote it down.")])
    return path


@pytest.fixture
def open_window(qtbot, collection):
    def open(features=TOOLS, **task):
        window = SearchWindow(collection, task=features and Task(features=features, **task))
        qtbot.addWidget(window)
        window.resize(1400, 800)
        window.show()
        window.activateWindow()
        wait_until(window.isActiveWindow)
        settle(window.page)
        return window

    return open


def results_of(page, act):
    before = page.session.view
    act()
    wait_until(lambda: page.session.view is not before)
    settle(page)
    return list(page.session.view.shot_ids)


def pick(chooser, words):
    wait_until(lambda: chooser.groups.count())
    chooser.typed.selectAll()
    QTest.keyClicks(chooser.typed, words)
    QTest.keyClick(chooser.typed, Qt.Key_Return)


def drop(page, file):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(file))])
    how = (Qt.MoveAction | Qt.CopyAction, data, Qt.LeftButton, Qt.ShiftModifier)
    QApplication.sendEvent(page, QDragEnterEvent(QPoint(700, 400), *how))
    covered = "drop" in [pane.name for pane in page.panes()]
    QApplication.sendEvent(page, event := QDropEvent(QPointF(700, 400), *how))
    return covered and event.dropAction() == Qt.CopyAction


def keyframe_file(window, index, path):
    shot = window.collection.shot_ids()[index]
    path.write_bytes(window.collection.keyframe_jpeg(shot))
    return shot, path


def rest_on(window, place, duration_ms=300):
    QTest.mouseMove(window.windowHandle(), place)
    wait(duration_ms)


def test_the_standard_window_shows_no_tool_and_no_key_reaches_one(open_window, tmp_path):
    window = open_window(Features())
    page = window.page
    search(page, "horse")
    click(page, 0, "submit")
    view = page.session.view
    for key in (Qt.Key_B, Qt.Key_L, Qt.Key_R, Qt.Key_P):
        press(window, key, Qt.ControlModifier)
    assert not drop(page, keyframe_file(window, 3, tmp_path / "a.jpg")[1])
    wait(200)
    assert page.session.view is view and not page.overlays.shown()
    assert not [
        each.text() for each in page.findChildren(QAbstractButton) if each.isVisible() and each.text()
    ]
    press(window, Qt.Key_M)
    assert (page.search_box.text(), page.session.maybes) == ("m", set())


def test_an_image_is_searched_by_when_dropped_or_pasted(open_window, tmp_path):
    window = open_window()
    page = window.page
    shot, file = keyframe_file(window, 7, tmp_path / "färg bild.jpg")
    assert results_of(page, lambda: drop(page, file) or pytest.fail("not taken as a copy"))[0] == shot

    shot, file = keyframe_file(window, 12, tmp_path / "other.jpg")
    QApplication.clipboard().setImage(QImage(str(file)))
    for focus in (page.results, page.search_box):
        focus.setFocus()
        assert results_of(page, lambda: press(window, Qt.Key_V, Qt.ControlModifier))[0] == shot
    QApplication.clipboard().setText("horse")
    page.search_box.setFocus()
    press(window, Qt.Key_V, Qt.ControlModifier)
    assert page.search_box.text() == "horse"

    (tmp_path / "notes.txt").write_text("no picture")
    drop(page, tmp_path / "notes.txt")
    wait_until(lambda: window.findChild(QMessageBox))
    assert "notes.txt: it is not an image" in window.findChild(QMessageBox).text()


def test_filters_become_chips_that_hold_until_they_are_removed(open_window):
    window = open_window()
    page, chooser = window.page, window.page.overlays.filters
    search(page, "horse")
    everything, subsession = list(page.results.shots), page.session.view.query.subsession
    press(window, Qt.Key_L, Qt.ControlModifier)
    moving = results_of(page, lambda: pick(chooser, "moving camera"))
    chooser.lacking.click()
    still = results_of(page, lambda: pick(chooser, "moving camera"))
    assert list(page.tools_bar.chips) == ["not moving-camera"]
    assert moving and still and sorted(moving + still) == sorted(everything)
    assert page.session.view.query.subsession == subsession

    press(window, Qt.Key_Escape)
    assert chooser.isHidden() and page.results.hasFocus()
    search(page, "map")
    assert page.session.view.request.filters == ("not moving-camera",)
    results_of(page, page.tools_bar.chips["not moving-camera"].click)
    assert (page.session.view.request.text, page.session.view.request.filters) == ("map", ())
    press(window, Qt.Key_Left, Qt.AltModifier)
    assert list(page.tools_bar.chips) == ["not moving-camera"]


def test_seen_shots_are_hidden_and_videos_kept_together(open_window):
    window = open_window()
    page = window.page
    page.results.set_current(40)
    settle(page)
    rest = [shot for shot in page.results.shots if shot not in page.session.in_plain_view]
    assert (
        results_of(page, page.tools_bar.hide_seen.click) == rest
        and 0 < len(rest) < len(window.collection) - 10
    )
    window = open_window()
    page = window.page
    click(page, 0)
    on_view = {tile.shot for tile, _, share in window.link.layout.visible_tiles() if share == 1}
    unseen = results_of(page, page.tools_bar.hide_seen.click)
    assert on_view and unseen and on_view.isdisjoint(unseen)
    results_of(page, page.tools_bar.hide_seen.click)
    page.tools_bar.grouping.click()
    videos = [
        shot.video for shot in window.collection.shots(results_of(page, lambda: choose(window, "By video")))
    ]
    assert sum(a != b for a, b in pairwise(videos)) == len(set(videos)) - 1 > 0


def test_faces_are_found_from_one_example_or_more(open_window):
    window = open_window()
    page, shots = window.page, list(window.collection.shot_ids())
    page.results.setFocus()
    first = shots[::PEOPLE]
    assert set(results_of(page, lambda: press(window, Qt.Key_F))[: len(first)]) == set(first)
    page.results.set_shots(shots, "result")
    QTest.mouseClick(window.windowHandle(), Qt.RightButton, pos=place_of(page, 1))
    both = first + shots[1::PEOPLE]
    assert set(results_of(page, lambda: choose(window, "Add this face"))[: len(both)]) == set(both)


def test_free_search_changes_features_from_its_menu_and_remembers_the_visible_ones(open_window):
    window = open_window(None)
    page = window.page
    assert page.session.task.features == usual_features() and not page.suggestions.isVisible()
    click(page, 0)
    for titles in (("Browsing", "Rapid serial"), ("Gaze", "A strip"), ("Ranking", "Match pictures")):
        window.features_button.click()
        choose(window, *titles)
    wait_until(lambda: page.session.view.query.type == "refine")
    assert page.tools_bar.rapid.isVisible() and page.suggestions.isVisible() and window.recorder
    assert not page.session.searcher.settings.embeddings
    assert open_window(None).page.session.task.features == usual_features().model_copy(update={"rsvp": True})


def test_a_concept_is_taught_from_the_basket(open_window, monkeypatch):
    window = open_window()
    page = window.page
    search(page, "horse")
    for index in range(4):
        click(page, index, "submit")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("my horses", True))
    window.basket_button.click()
    best = results_of(page, lambda: choose(window, "Teach"))
    assert page.heading.text() == "Best of my horses" and set(page.session.basket) <= set(best[:8])


def test_every_new_view_reaches_the_tables_through_a_recording(open_window, tmp_path, lelantus):
    window = open_window(topic="1", text="Find shots of a horse")
    page, path = window.page, tmp_path / "search.sqlite"
    window.record(path)
    wait_until(lambda: page.session.log is window.recorder)
    settle(page)

    automatic = results_of(page, page.tools_bar.automatic.click)
    press(window, Qt.Key_M)
    click(page, 2, "submit")
    wait_until(lambda: page.basket.shots == [automatic[2], automatic[0]])
    fed_back = results_of(page, page.basket.more.click)
    rest_on(window, place_of(page, 1))
    press(window, Qt.Key_W)
    assert page.overlays.why.geometry().contains(place_of(page, 1)) and page.overlays.why.bars.parts
    rest_on(window, place_of(page, 1), 600)

    _, file = keyframe_file(window, 7, tmp_path / "example.jpg")
    by_image = results_of(page, lambda: drop(page, file))
    file.unlink()
    rest_on(window, place_of(page, 4))
    page.tools_bar.best_of.click()
    results_of(page, lambda: pick(page.overlays.best_of, "lovelace"))
    press(window, Qt.Key_L, Qt.ControlModifier)
    page.overlays.filters.relaxed.click()
    refined = results_of(page, lambda: pick(page.overlays.filters, "moving camera"))
    results_of(page, lambda: press(window, Qt.Key_P, Qt.ControlModifier))
    assert page.rapid.isVisible() and not page.results.isVisible()
    press(window, Qt.Key_Escape)  # It first offers to check the maybe.
    results_of(page, lambda: press(window, Qt.Key_Escape))
    results_of(page, lambda: press(window, Qt.Key_R, Qt.ControlModifier))
    press(window, Qt.Key_Space)
    rest_on(window, page.rapid.mapTo(window, page.rapid.rect().center() - QPoint(150, 0)), 700)
    results_of(page, page.back.click)
    assert page.results.isVisible() and not page.session.can_go(1)
    window.close()

    results = open_results(path)
    queries = results.queries.set_index("type")
    starts = queries["subsession"] != queries["subsession"].shift()
    assert starts.to_dict() == {
        **dict.fromkeys(["browse", "automatic", "image", "best", "rapid"], True),
        **dict.fromkeys(["feedback", "refine", "pages"], False),
    }
    asked = queries["evidence"].dropna().map(json.loads)
    assert asked["feedback"]["feedback"] == {automatic[0]: 0.5, automatic[1]: -1, automatic[2]: 1}
    assert asked["feedback"]["text"] == asked["automatic"]["text"] and "horse" in asked["feedback"]["text"]
    assert (asked["refine"]["text"], queries["filters"]["refine"]) == (
        "Ada Lovelace",
        "relaxed moving-camera",
    )
    assert results.submissions[["shot", "maybe"]].to_numpy().tolist() == [
        [automatic[2], False],
        [automatic[0], True],
    ]

    dwell_ms = results.views.set_index(["subsession", "shot"])["dwell_ms"]
    assert dwell_ms[queries["subsession"]["image"], by_image[4]] > 150
    flashed = results.looks.loc[results.looks["subsession"] == queries["subsession"]["rapid"], "shot"]
    assert len(flashed) and set(flashed) <= set(refined)
    layouts = Recording(path).layouts()
    covered_ms = [each.t_ms for each in layouts if each.panes[-1].name == "why"]
    looks = results.looks[results.looks["query_number"] == queries["query_number"]["feedback"]]
    assert abs(looks.loc[looks["shot"] == fed_back[1], "offset_ms"].min() - covered_ms[0]) < 1
    assert {"tools", "chooser", "why", "rapid"} <= {pane.name for each in layouts for pane in each.panes}

    for format in ("csv", "trec"):
        assert lelantus("export", path, "--format", format, "--out", tmp_path / format).code == 0
    (image,) = Recording(path).events(["image"])
    exported = tmp_path / "csv" / "query-images" / asked["image"]["images"][0]
    assert exported.read_bytes() == base64.b64decode(image.data["jpeg"]) and Image.open(exported).width > 100
    (run,) = (tmp_path / "trec" / "participants").iterdir()
    assert [line.split()[2] for line in run.read_text().splitlines()] == [automatic[2], automatic[0]]


def test_filters_can_be_typed_as_on_the_command_line(open_window):
    page = open_window().page
    page.tools_bar.filters.click()
    results_of(page, lambda: pick(page.overlays.filters, "static camera, not zoom in"))
    assert list(page.tools_bar.chips) == ["static-camera", "not zoom-in"]
    results_of(page, lambda: pick(page.overlays.filters, "relaxed static camera"))
    assert list(page.tools_bar.chips) == ["not zoom-in", "relaxed static-camera"]


def test_no_line_of_the_key_list_is_cut_after_more_tools_are_turned_on(open_window):
    window = open_window(Features())
    keys = window.page.key_help
    for features in (Features(), TOOLS):
        window.set_features(features)
        press(window, Qt.Key_F1)
        lines = [each for each in keys.findChildren(QLabel) if each.isVisible()]
        assert lines and all(each.height() >= each.sizeHint().height() for each in lines)
        assert window.page.rect().contains(keys.geometry())
        press(window, Qt.Key_F1)


def test_the_basket_is_emptied_after_a_question(open_window, monkeypatch):
    window = open_window()
    for index in range(2):
        click(window.page, index, "submit")
    for agreed, left in ((False, 2), (True, 0)):
        monkeypatch.setattr("lelantus.ui.search.basket_tools.confirm", lambda *_, agreed=agreed: agreed)
        window.basket_button.click()
        choose(window, "Empty")
        assert len(window.page.session.basket) == left


def test_a_participant_is_not_told_to_install_anything(open_window):
    page = open_window(topic="1", text="Find shots of a horse").page
    search(page, "xylophone")
    assert page.results.note == "Nothing matched. Try other words, or fewer."


def test_a_word_typed_at_the_grid_keeps_a_first_letter_that_is_also_a_command(open_window, monkeypatch):
    monkeypatch.setattr("lelantus.ui.search.first_letter.WITHIN_A_WORD_MS", 60_000)
    window = open_window()
    page = window.page
    for word in ("man", "people", "van", "water", "forest"):
        search(page, "horse")
        for letter in word:
            press(window, letter)
        wait(100)
        assert page.search_box.text() == word and page.search_box.hasFocus()
        assert not page.session.basket and not page.session.playing and not page.overlays.shown()
