import numpy as np
import pytest

from lelantus.collection import Collection
from lelantus.search import Request, Searcher
from lelantus.session.queries import Refinement
from lelantus.session.recording import Header, Recording, RecordingWriter
from lelantus.session.search_session import SearchSession
from lelantus.session.simulation.eye import SimulatedEye
from lelantus.session.simulation.log import SimulatedLog
from lelantus.session.task import Task
from lelantus.session.timeline import read_trials
from tracker.screen import Screen

TASK = Task(trial=2, topic="horses", text="Find horses", duration_s=60)


@pytest.fixture
def writer(tmp_path):
    return RecordingWriter.create(tmp_path / "p.sqlite", Header(participant="P", collection=""))


@pytest.fixture
def session(demo_collection, writer):
    collection = Collection(demo_collection)
    log = SimulatedLog(writer, SimulatedEye(Screen(), 60, np.random.default_rng(0)))
    return SearchSession(collection, Searcher(collection), TASK, log)


def saved_trial(session, writer):
    session.log.commit()
    writer.close()
    (trial,) = read_trials(Recording(writer.path))
    return trial


def test_text_starts_a_subsession_and_going_back_resumes_the_original(session, writer):
    session.search("text", "horse")
    first = session.view.query
    session.search("similar", shot=session.view.shot_ids[0])
    session.search("text", "map")
    second = session.view.query
    session.go(-1)
    session.search("neighbours", shot=session.view.shot_ids[0])
    assert not session.can_go(1)
    subsessions = [query.subsession for query in saved_trial(session, writer).queries.values()]
    assert subsessions[1:] == [first.number, first.number, second.number, first.number]


def test_the_countdown_stands_until_every_reason_to_pause_has_gone(session, writer):
    session.log.wait(1000)
    session.pause("tracker", "Lost")
    session.pause("console", "Wait")
    session.submit(session.view.shot_ids[0])
    session.log.wait(5000)
    session.resume("tracker")
    session.log.wait(5000)
    session.resume("console")
    session.log.wait(2000)
    assert (session.time_left_ms, session.basket) == (57_000, {})
    assert [stretch[:2] for stretch in saved_trial(session, writer).stretches] == [
        (0, 1000),
        (11_000, 13_000),
    ]


def test_a_trial_that_was_cut_short_continues_with_its_time_and_basket(session, writer):
    first, second, third = session.view.shot_ids[:3]
    for shot in (first, second, third):
        session.submit(shot)
    session.undo_submission()
    session.log.wait(20_000)
    earlier = saved_trial(session, writer)
    assert earlier.end_reason is None

    resumed = SearchSession(session.collection, Searcher(session.collection), TASK, session.log, earlier)
    assert (resumed.time_left_ms, list(resumed.basket)) == (40_000, [first, second])
    assert resumed.ask("text", "horse").number not in earlier.queries


def test_resuming_returns_to_the_results_with_their_history_filters_and_maybes(session, writer):
    jpeg = session.collection.keyframe_jpeg(session.view.shot_ids[5])
    session.search("text", "horse")
    horses = session.view.shot_ids
    session.submit(horses[0], maybe=True)
    session.submit(horses[1], maybe=True)
    session.submit(horses[2])
    session.submit(horses[1])
    session.search("text", "map")
    session.go(-1)
    session.search("image", evidence=Request(images=(jpeg,)))
    session.show(session.run(session.refine(Refinement(("not moving-camera",), group_by="video"))))
    left = session.view
    session.search("rapid")
    earlier = saved_trial(session, writer)

    resumed = SearchSession(session.collection, session.searcher, TASK, session.log, earlier)
    assert resumed.ranked_basket() == [horses[1], horses[2], horses[0]]
    assert (resumed.view.query, resumed.view.shot_ids) == (left.query, left.shot_ids)
    assert resumed.run(resumed.refine(resumed.refinement)).shot_ids == left.shot_ids
    resumed.go(-2)
    assert (resumed.view.shot_ids, resumed.subsession_text) == (horses, "horse")


def test_rapid_browsing_keeps_the_order_on_view_and_goes_deeper(session):
    shot = session.view.shot_ids[0]
    session.search("similar", shot=shot, evidence=Request(shots=(shot,), limit=10))
    session.promote(5, session.view.shot_ids[-1:])
    shown = list(session.view.shot_ids)
    session.search("rapid")
    assert session.view.shot_ids[:10] == shown
    assert sorted(session.view.shot_ids) == sorted(session.collection.shot_ids())
