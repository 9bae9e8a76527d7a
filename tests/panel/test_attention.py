import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lelantus.results import Selection, open_results
from lelantus.results.attention import Attention
from lelantus.session.task import Features
from lelantus.ui.panel.replay.pictures import CAPTION_PX
from lelantus.ui.theme import colours
from tests.panel.driving import choose, click, settle, show, words
from tests.panel.test_replay import has_colour, save_as  # noqa: F401
from tests.results import scripted

QUERY = "<b>x</b> cats"


def add(study, code, tile_px, act, text=QUERY):
    """Someone who makes one query."""
    enrolment = study.enrol(code, "real")
    study.begin(enrolment)
    with scripted.recording(enrolment.path, study.collection_path, header=enrolment.header) as script:
        script.begin(replace(enrolment.tasks[-1], features=Features(tile_px=tile_px)))
        script.do("search", "text", text)
        outcome = act(script)
        script.end()
    return outcome


def attention_of(study, *codes):
    with open_results(study.path) as results:
        attention = Attention(results.select(Selection(codes)))
        return attention, attention.page(attention.pages["page"][0])


def test_people_are_pooled_on_the_picture_whatever_their_tile_size_and_scrolling(scripted_study):
    def small(script):
        script.away(1000)
        return script.look(10, 1000, at=(0.25, 0.75))

    def large(script):
        script.away(400)
        script.do("scroll_to", script.desk.grid.scroll_to_show(9, 0))
        assert script.desk.results.scroll_px > 0
        script.look(10, 600, at=(0.25, 0.75))

    shot = add(scripted_study, "A", 200, small)
    add(scripted_study, "B", 480, large, "<B>x</b>  Cats")
    attention, page = attention_of(scripted_study, "A", "B")

    assert attention.pages[["title", "participants"]].to_numpy().tolist() == [[f"“{QUERY}”", 2]]
    assert page.shots[9] == shot and [len(path) for path in page.scanpaths()] == [1, 1]
    for heats, place in [(page.heat(), 9), (attention.keyframe(shot).heat(), 0)]:
        assert list(heats) == [place]
        heat = heats[place]
        assert heat.max() == pytest.approx(1600, abs=50)
        peak = (np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) / heat.shape
        assert peak == pytest.approx([0.75, 0.25], abs=0.02)
    assert attention.column_counts == [7, 3]
    assert attention.by_position(7)["rate"].idxmax() == (2, 3)
    assert attention.by_position(3)["rate"].idxmax() == (4, 1)
    assert attention.moments(shot)["participant"].tolist() == ["A", "B"]


def test_rates_are_relative_to_time_visible_and_ignore_a_trial_without_gaze(scripted_study):
    def scan(script):
        script.look(1, 600)
        script.away(400)
        script.do("scroll_to", script.desk.grid.row_px + script.desk.grid.margin_px)
        script.look(5, 600)
        script.away(2400)

    add(scripted_study, "A", 480, scan)
    add(scripted_study, "B", 480, lambda script: script.look(1, 1000))
    add(scripted_study, "lost", 480, lambda script: script.gaze((np.nan, np.nan), 4000))
    alone, _ = attention_of(scripted_study, "A", "lost")
    assert alone.by_rank()["rate"][[1, 2, 5]].tolist() == pytest.approx([0.6, 0, 0.15], abs=0.03)
    assert alone.by_rank("looked")["rate"][[1, 2, 5]].tolist() == [1, 0, 1]
    assert alone.by_rank(query_type="similar").empty
    both = attention_of(scripted_study, "A", "B")[0].by_rank().loc[1]
    assert both["rate"] == pytest.approx(0.8, abs=0.03) and both["low"] < both["rate"] < both["high"]


def test_resizing_the_tiles_divides_a_rank_between_two_grids(scripted_study):
    def resize(script):
        script.look(4, 1000)
        script.away(200)
        script.do("resize_tiles", 480)
        script.away(2000)

    add(scripted_study, "A", 200, resize)
    attention, _ = attention_of(scripted_study, "A")
    assert attention.by_position(7)["rate"][1, 4] == pytest.approx(1000 / 1200, abs=0.03)
    assert attention.by_position(3)["rate"][2, 1] == 0
    assert attention.by_rank()["rate"][4] == pytest.approx(1000 / 3200, abs=0.01)


def test_every_look_that_counts_has_its_place(simulated_study):
    with open_results(simulated_study) as results:
        assert results.exposures["dwell_ms"].sum() == pytest.approx(results.looks["dwell_ms"].sum())
        assert Attention(results).pages["dwell_ms"].sum() == pytest.approx(results.shots["dwell_ms"].sum())


def test_from_a_page_to_a_shot_to_its_moment_of_replay(scripted_study, open_panel):
    shot = add(scripted_study, "A", 240, lambda script: (script.away(), script.look(3, 900))[1])
    panel = open_panel(scripted_study.path)
    view = show(panel, "Attention")
    view.pages.find_box.setText("<b>")
    settle(panel)
    assert view.pages.table.texts("Query") == [f"“{QUERY}”"]
    assert f"“{QUERY}”" in words(view) and "1 look by 1 participant." in words(view)

    canvas = view.pages.map.canvas
    middle = canvas.drawing.picture(canvas.grid, 2).center().toPoint()
    hottest = canvas.viewport().grab().toImage().pixelColor(middle)
    assert min(hottest.red(), hottest.green()) > 180 and hottest.blue() < 130
    QTest.mouseClick(canvas.viewport(), Qt.LeftButton, pos=middle)
    settle(panel)
    assert view.shots.isVisible() and view.shots.table.selected()["shot"].tolist() == [shot]
    assert view.shots.map.canvas.drawing.page.shots == {0: shot}
    view.shots.moments.select_where("participant", ["A"])
    click(panel, "Replay", view)
    replay = panel.current_view
    frame = replay.screen_view.frame
    assert replay.participant.currentText() == "A" and frame.layout.hit(*frame.gaze).tile.shot == shot

    show(panel, "Attention").bar.setCurrentIndex(0)
    replay.transport.seek(0)
    click(panel, "Scanpath", view)
    QTest.mouseClick(canvas.viewport(), Qt.LeftButton, pos=middle)
    settle(panel)
    assert panel.current_view is replay and replay.screen_view.frame.t_ms == frame.t_ms


def test_the_table_of_shots_sorts_and_follows_the_filters(scripted_study, open_panel):
    panel = open_panel(scripted_study.path)
    view = show(panel, "Attention")
    view.bar.setCurrentIndex(1)
    settle(panel)
    table = view.shots.table
    table.sortByColumn(7, Qt.DescendingOrder)
    assert table.texts("Submitted")[:9] == ["3"] * 8 + ["0"]
    choose(panel, "participants", "P02")
    choose(panel, "topics", "cats")
    assert table.texts("Submitted")[:3] == ["1", "1", "0"]
    assert table.texts("Shot")[0].startswith("cats") and table.texts("Dwell")[0] == "1.6 s"


def test_saved_pictures_say_that_they_are_simulated(panel, save_as):  # noqa: F811
    view = show(panel, "Attention")
    for tab, name in enumerate(["page.png", "shot.png", "ranks.svg"]):
        view.bar.setCurrentIndex(tab)
        settle(panel)
        path = save_as(name)
        click(panel, "Save picture…", view)
        if name.endswith(".png"):
            pixels = np.asarray(Image.open(path).convert("RGB"))
            assert has_colour(pixels[-2 * CAPTION_PX :].astype(int), colours().warning)
    texts = " ".join(each.text for each in ElementTree.parse(path).findall(".//{*}text"))
    assert "These data are simulated" in texts and "Rank in the results" in texts
    view.grab()
    assert view.places.ranks.spots[0][1].startswith("Rank 1: ")


def test_free_search_without_gaze_or_a_collection_opens(scripted_study, tmp_path, open_panel):
    with scripted.recording(tmp_path / "free.sqlite", scripted_study.collection_path, "mouse") as script:
        script.begin()
        script.gaze((np.nan, np.nan), 1000)
    shutil.rmtree(scripted_study.collection_path)
    panel = open_panel(tmp_path / "free.sqlite")
    view = show(panel, "Attention")
    assert view.pages.table.texts("Query") == ["All shots"]
    for tab in range(3):
        view.bar.setCurrentIndex(tab)
        settle(panel)
        view.grab()
        assert "No pictures" in words(view) and (tab == 2 or "No look fell here." in words(view))
    assert view.places.ranks.rates.empty
