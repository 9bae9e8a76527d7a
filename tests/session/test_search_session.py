import numpy as np
import pytest

from lelantus.collection import Collection
from lelantus.search import Searcher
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


def test_only_text_starts_a_subsession_and_going_back_resumes_the_original(session, writer):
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
    assert resumed.view.query.number not in earlier.queries
