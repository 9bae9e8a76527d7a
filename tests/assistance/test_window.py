from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from lelantus.results import open_results
from lelantus.session.recording import Recording
from lelantus.session.task import Features, Task
from lelantus.ui.search.cards import button_rects
from lelantus.ui.search.window import SearchWindow
from tests.ui.driving import place_of, search, settle, wait, wait_until


def open_window(qtbot, farm, features):
    window = SearchWindow(farm.path, task=Task(features=features))
    qtbot.addWidget(window)
    window.resize(1400, 860)
    window.show()
    window.activateWindow()
    wait_until(window.isActiveWindow)
    return window


def rest_on(window, point, duration_ms):
    """The mouse stands in for gaze."""
    QTest.mouseMove(window.windowHandle(), point)
    wait(duration_ms)


def linger_on(window, index):
    for each in (4, 6, 7, index, 4, 6):
        rest_on(window, place_of(window.page, each), 1200 if each == index else 220)


def test_it_is_off_until_the_user_turns_it_on_and_then_needs_no_recording(qtbot, farm):
    window = open_window(qtbot, farm, Features())
    page = window.page
    search(page, "1984")
    assert window.link.assisting.assistant is None and window.recorder is None
    assert "suggestions" not in [pane.name for pane in window.link.layout.panes]
    shown = [tile.shot for tile in page.results.painted_pane.tiles]
    window.set_features(Features(gaze_rerank=True, gaze_strip=True))
    wait_until(window.recorder.connected.done)
    settle(page)
    linger_on(window, 5)
    wait_until(lambda: (shown[5], "noticed") in page.session.suggestions)
    wait_until(lambda: farm.kind[page.session.view.shot_ids[len(shown) + 10]] == farm.kind[shown[5]])
    assert page.session.view.shot_ids[: len(shown)] == shown
    window.set_features(Features())
    wait_until(lambda: window.link.assisting.assistant is None)
    assert page.session.suggestions == []
    window.close()


def test_mouse_gaze_steers_the_results_and_the_recording_holds_what_was_really_shown(qtbot, farm, tmp_path):
    window = open_window(qtbot, farm, Features(gaze_rerank=True, gaze_strip=True))
    page, path = window.page, tmp_path / "search.sqlite"
    window.record(path)
    wait_until(lambda: page.session.log is window.recorder and window.link.assisting.assistant)
    search(page, "1984")
    session, strip = page.session, page.suggestions
    plain, count = list(session.view.shot_ids), len(page.results.painted_pane.tiles)
    liked = farm.kind[plain[5]]
    linger_on(window, 5)
    wait_until(lambda: (plain[5], "noticed") in session.suggestions)
    wait_until(lambda: {farm.kind[shot] for shot in page.results.shots[count : count + 5]} == {liked})
    assert list(page.results.shots[:count]) == plain[:count]

    x, y = button_rects(strip.grid, 0, strip.buttons)["submit"].centre
    offered, first = list(session.suggestions), strip.shots[0]
    rest_on(window, strip.mapTo(window, strip.rect().topLeft() + QPoint(100, 50)), 500)
    page.results.scrollbar.setValue(page.results.height())
    settle(page)
    QTest.mouseClick(window.windowHandle(), Qt.LeftButton, pos=strip.mapTo(window, QPoint(int(x), int(y))))
    assert list(session.basket) == [first] and session.suggestions == offered

    rest_on(window, QPoint(100, 700), 100)
    wait_until(lambda: not window.link.assisting.assistant.held)
    page.results.scrollbar.setValue(2 * page.results.height())
    wait_until(lambda: first not in strip.shots)
    settle(page)
    window.close()

    recording, number = Recording(path), session.view.query.number
    tiles = [tile for layout in recording.layouts() for pane in layout.panes for tile in pane.tiles]
    with open_results(path) as results:
        ranking = results.rankings.query("query_number == @number").set_index("rank")["shot"]
        assert ranking.tolist() == list(session.view.shot_ids) != plain
        assert all(ranking[tile.rank] == tile.shot for tile in tiles if tile.query == number)
        on_strip = results.looks[results.looks["role"] == "suggestion"]
        assert len(on_strip) and not on_strip["counted"].any()
        assert {"rerank", "suggest"} <= set(results.actions["kind"])
    logged = [event.data["shots"] for event in recording.events(["suggest"])]
    for layout in recording.layouts():
        shown = {tile.shot for pane in layout.panes for tile in pane.tiles if tile.role == "suggestion"}
        assert not shown or any(shown <= set(shots) for shots in logged)
