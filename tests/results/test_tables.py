"""One recording to tables, against scripts whose every measure is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.tables import check_tables
from lelantus.results import Correction, Selection, open_results
from lelantus.results.columns import TABLES
from lelantus.results.visibility import visible_tiles
from lelantus.session.panes import pane_grid
from lelantus.session.recording import Header, Recording, RecordingWriter
from lelantus.session.task import Task
from lelantus.session.timeline import read_trials
from tests.results.scripted import recording
from tracker.fixations import DetectorSettings
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.quality import measure_validation
from tracker.samples import new_samples
from tracker.screen import Screen

CATS = Task(topic="cats", text="Find cats")


def about(duration_ms, fixations=1):
    """The detector places each end of a fixation within a sample or two."""
    return pytest.approx(duration_ms, abs=10 * fixations)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "one.sqlite"


def view_of(results, shot, query="cats"):
    subsessions = results.subsessions
    views = results.views[
        results.views["subsession"].isin(subsessions["subsession"][subsessions["query"] == query])
    ]
    return views.set_index("shot").loc[shot]


def test_gaze_measures_of_a_view(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin(CATS)
        script.do("search", "text", "cats")
        script.away(1000)
        first = script.look(1, 400, at=(0.25, 0.5))
        script.look(1, 300, at=(0.75, 0.5))
        glanced = script.look(2, 140)
        script.pupil_mm = 3.3
        second = script.look(8, 500)
        script.pupil_mm = 3.0
        script.look(1, 600)
        script.away(1000)
        script.end()
        columns = pane_grid(script.desk.results).columns
    results = open_results(file).corrected(Correction(min_fixation_ms=150))
    view = view_of(results, first)
    assert (view["fixation_count"], view["revisits"], view["rank"]) == (3, 1, 1)
    assert view["dwell_ms"] == about(1300, 3)
    assert view["longest_fixation_ms"] == about(600)
    assert view["first_fixation_ms"] == about(1000)
    assert view["visible_ms"] == pytest.approx(3940)
    assert view["sure_dwell_ms"] == view["dwell_ms"]
    assert view["pupil_change"] == pytest.approx(0, abs=0.005)
    assert view_of(results, second)["pupil_change"] == pytest.approx(0.1, abs=0.005)
    assert view_of(results, glanced)[["fixation_count", "dwell_ms"]].tolist() == [0, 0]
    looks = results.looks
    assert looks["counted"].tolist() == [True, True, False, True, True]
    assert looks.iloc[0][["picture_x", "picture_y"]].tolist() == pytest.approx([0.25, 0.5], abs=0.01)
    assert looks.iloc[3][["rank", "row", "column"]].tolist() == [8, 7 // columns + 1, 7 % columns + 1]
    assert results.fixations["shot"].dropna().tolist() == [first, first, glanced, second, first]
    assert results.shots.iloc[0][["shot", "dwell_ms"]].tolist() == [first, view["dwell_ms"]]
    assert results.subsessions["query"].tolist() == ["cats"]
    check_tables(results.subsessions, results.views)


def test_the_minimum_is_applied_after_pieces_merge(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin(CATS)
        script.away()
        shot = script.look(1, 60)
        for step in range(1, 4):
            script.do("scroll_to", step)
            script.look(1, 20, at=(0.5, 0.5 + step / script.desk.results.tiles[0].rect.height))
        script.away()
        script.end()
    results = open_results(file)
    assert view_of(results, shot, "")[["fixation_count", "dwell_ms"]].tolist() == [1, about(120)]
    assert not results.corrected(Correction(min_fixation_ms=200)).views["fixation_count"].any()


def test_time_visible_follows_scrolling_and_leaves_out_pauses(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin(CATS)
        top = script.look(1, 1000)
        script.do("scroll_to", 600)
        low = script.desk.results.tiles[-1]
        script.look(low.rank - 10, 2000)
        script.session.pause("experimenter", "One moment")
        script.look(low.rank - 11, 5000)
        script.session.resume("experimenter")
        script.away(500)
        script.end()
    results = open_results(file)
    assert view_of(results, top, "")["visible_ms"] == pytest.approx(1000)
    assert view_of(results, low.shot, "")["visible_ms"] == pytest.approx(2500)
    assert results.trials["duration_ms"].tolist() == results.subsessions["duration_ms"].tolist() == [3500]
    assert results.views["dwell_ms"].sum() == about(3000, 2)
    assert results.trials.iloc[0][["samples", "data_loss"]].tolist() == [875, 0]
    assert results.looks["page_y_px"].iloc[1] > 1080


def test_subsessions_actions_and_the_basket_as_it_stands(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin(CATS)
        script.do("search", "text", "cats")
        kept = script.look(1, 400)
        script.away(2000)
        script.look(1, 300)
        script.do("submit", kept)
        regretted = script.look(2, 400)
        script.do("submit", regretted)
        script.do("unsubmit", regretted)
        example = script.look(3, 400)
        script.do("search", "similar", shot=example)
        script.away()
        script.do("search", "text", "dogs")
        script.away(1000)
        script.do("go", -1)
        script.do("play", example)
        script.away(600)
        script.end()
    results = open_results(file)
    assert results.subsessions[["query", "duration_ms"]].to_numpy().tolist() == [
        ["cats", 4500],
        ["dogs", 1000],
    ]
    assert results.views.loc[results.views["submitted"], "shot"].tolist() == [kept]
    assert results.submissions[["shot", "search_ms"]].to_numpy().tolist() == [[kept, 2700]]
    assert view_of(results, example)[["clicked", "played"]].tolist() == [True, True]
    assert view_of(results, kept)[["fixation_count", "revisits", "aiming_count"]].tolist() == [2, 1, 1]
    assert view_of(results, kept)["aiming_ms"] == about(300)
    submit = results.actions[results.actions["kind"] == "submit"].iloc[0]
    assert submit[["query", "shot"]].tolist() == ["cats", kept]
    query = results.queries.iloc[1]
    assert results.ranking(query["recording"], query["query_number"])[:3] == [kept, regretted, example]
    assert (results.rankings["query_number"] == query["query_number"]).sum() == query["result_count"]


def test_gaze_on_the_basket_is_a_look_but_no_feature(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin(CATS)
        script.do("submit", script.desk.results.tiles[0].shot)
        script.look(1, 500, pane=next(pane for pane in script.shown.panes if pane.name == "basket"))
        script.end()
    results = open_results(file)
    assert results.looks[["role", "counted", "dwell_ms"]].to_numpy().tolist() == [["basket", False, 0]]
    assert results.views["dwell_ms"].sum() == 0


def test_a_resumed_trial_is_one_trial(file, animal_collection):
    with recording(file, animal_collection, closed=False) as script:
        script.begin(CATS)
        script.do("search", "text", "cats")
        script.do("submit", script.look(1, 1000))
    assert [problem.cause for problem in open_results(file).problems] == ["unfinished"]
    (earlier,) = read_trials(Recording(file))
    with recording(file, animal_collection, extra_fields=("x_px", "openness")) as script:
        script.validate()
        script.begin(CATS, earlier)
        script.look(2, 600)
        script.end()
    results = open_results(file)
    trial = results.trials.iloc[0]
    assert trial[["duration_ms", "shots_submitted", "fixations", "finished"]].tolist() == [1600, 1, 2, True]
    assert not results.problems
    samples = results.samples(trial["recording"])
    assert (len(samples), samples["trial"].count(), samples["openness"].count()) == (600, 400, 350)
    assert samples["x_px"].tolist() == (samples["x"] * 1920).tolist()
    assert set(samples["tracker_x_px"].dropna()) == {7.25}
    assert len(results.select(Selection(everything=True)).fixations) == 4


def test_drift_is_corrected_from_each_validation_to_the_next(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.drift = (0, 0.09)
        script.validate("drift")
        script.begin(CATS)
        first = script.look(1, 500)
        script.end()
        script.drift = (0, 0)
        script.event("calibration")
        script.begin(Task(2, "dogs", "Find dogs"))
        second = script.look(3, 500)
        script.end()
    before, raw = file.read_bytes(), open_results(file)
    assert first not in set(raw.looks["shot"])
    assert raw.trials["accuracy_deg"].tolist() == pytest.approx([2.37, np.nan], abs=0.01, nan_ok=True)
    corrected = raw.corrected(Correction(apply_drift=True))
    assert corrected.looks["shot"].tolist() == [first, second]
    assert corrected.looks["picture_y"].tolist() == pytest.approx([0.5, 0.5], abs=0.01)
    assert 0.3 < corrected.looks["inside_chance"][0] < 0.8
    samples = corrected.samples("P01")
    assert (samples["y"] - samples["corrected_y"]).max() == pytest.approx(0.09, abs=0.001)
    assert file.read_bytes() == before


def test_other_detector_settings_give_other_fixations(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin()
        script.look(1, 200)
        script.look(3, 600)
        script.end()
    results = open_results(file)
    assert len(results.fixations) == 2
    assert len(results.corrected(Correction(detector=DetectorSettings(min_duration_ms=300))).fixations) == 1


@pytest.mark.parametrize("content", ["no run", "no trial", "no gaze"])
def test_a_recording_with_next_to_nothing_has_every_column(file, animal_collection, content):
    if content == "no run":
        RecordingWriter.create(file, Header(participant="P01", collection=str(animal_collection))).close()
    else:
        with recording(file, animal_collection) as script:
            if content == "no gaze":
                script.begin()
                script.t_ms += 1000
            else:
                script.away()
    results = open_results(file)
    for name, columns in TABLES.items():
        assert list(getattr(results, name)) == list(columns)
    assert len(results.samples("P01")) == (100 if content == "no trial" else 0)
    assert bool(len(results.layouts("P01"))) == bool(len(results.views)) == (content == "no gaze")
    assert results.notes


def test_layout_rows_hold_the_gaze_that_was_mapped_to_them(file, animal_collection):
    with recording(file, animal_collection) as script:
        script.begin()
        script.do("scroll_to", 60)
        shot = script.look(2, 400, at=(0.5, 0.8))
        script.end()
    results = open_results(file)
    gaze, tiles = results.fixations.iloc[0], results.layouts("P01").query("end_ms > t_ms")
    inside = pd.Series(True, tiles.index)
    for point, start, size in (("x_px", "left_px", "width_px"), ("y_px", "top_px", "height_px")):
        inside &= (gaze[point] - tiles[start]).between(0, tiles[size])
    assert tiles["shot"][inside].tolist() == [shot]
    assert 0 < tiles["visible_share"][inside].item() < 1


rects = st.builds(
    Rect, st.integers(-50, 200), st.integers(-50, 200), st.integers(1, 200), st.integers(1, 200)
)
tiles = st.builds(Tile, st.sampled_from("abc"), st.integers(1, 9), st.just(1), st.just("result"), rects)
panes = st.builds(Pane, st.just("results"), rects, st.lists(tiles, max_size=4).map(tuple), st.integers(0, 90))
placements = st.builds(Placement, rects, st.just(250), st.just(250))


@given(
    st.lists(st.builds(Layout, st.just(0), placements, st.lists(panes, max_size=3).map(tuple)), max_size=3)
)
def test_visible_tiles_are_those_that_each_layout_reports(layouts):
    visible = visible_tiles(layouts)
    expected = [(n, *each) for n, layout in enumerate(layouts) for each in layout.visible_tiles()]
    assert visible.layout.tolist() == [n for n, *_ in expected]
    assert visible.tiles["rank"].take(visible.tile).tolist() == [tile.rank for _, tile, _, _ in expected]
    assert visible.rects.tolist() == [list(rect) for _, _, rect, _ in expected]
    assert visible.share.tolist() == pytest.approx([share for *_, share in expected])


def test_a_drift_check_does_not_hide_a_failed_validation(scripted_study):
    enrolment = scripted_study.enrol("P09", "real")
    with recording(enrolment.path, scripted_study.collection_path, "real", enrolment.header) as script:
        for purpose, error in (("calibration", 0.1), ("drift", 0.001)):
            samples = new_samples(60)
            samples["t_ms"], samples["x"], samples["y"] = np.arange(60) * 10, 0.5 + error, 0.5
            result = measure_validation([((0.5, 0.5), samples)], Screen(), 100).model_dump(mode="json")
            script.event("validation", purpose=purpose, passed=error < 0.01, result=result)
            if error > 0.01:
                script.event("override", reason="Glasses")
        script.begin(enrolment.tasks[0])
        script.event("note", text="Moved")
        script.end()
        script.begin(enrolment.tasks[1])
        script.end()
    results = open_results(scripted_study.path).select(Selection(participants=["P09"]))
    (trial,) = results.analysed_trials.itertuples()
    assert trial.accuracy_deg > 4 and trial.override_reason == "Glasses"
    assert "note" in set(results.actions["kind"])
