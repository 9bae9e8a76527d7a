"""Opening a study: what is derived again, and what a bad file costs."""

import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from lelantus.progress import Cancelled
from lelantus.results import Correction, cache, open_results
from tests.results.scripted import take_part


def opened(study):
    """The results, and the participants who were derived."""
    messages = []
    results = open_results(study.path, lambda fraction, message: messages.append(message))
    return results, [message.split()[-1] for message in messages]


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_only_what_is_new_or_changed_is_derived(scripted_study):
    assert opened(scripted_study)[1] == []
    take_part(scripted_study, "P04")
    assert opened(scripted_study)[1] == ["P04"]
    change(scripted_study.recordings()[1].path, "DELETE FROM events WHERE kind = 'submit'")
    results, derived = opened(scripted_study)
    assert derived == ["P02"]
    assert set(results.submissions["participant"]) == {"P01", "P03", "P04"}


def test_a_damaged_cache_gives_the_same_tables(scripted_study):
    before, _ = opened(scripted_study)
    cut, flipped, emptied = (scripted_study.path / "results" / "recordings").iterdir()
    cut.write_bytes(cut.read_bytes()[:5000])
    data = bytearray(flipped.read_bytes())
    data[len(data) // 2] ^= 0xFF
    flipped.write_bytes(data)
    emptied.write_bytes(b"")
    after, derived = opened(scripted_study)
    assert len(derived) == 3
    for name in ("trials", "views", "looks", "actions"):
        pd.testing.assert_frame_equal(getattr(before, name), getattr(after, name))


def test_a_cache_that_cannot_be_written_only_costs_time(scripted_study):
    shutil.rmtree(scripted_study.path / "results")
    (scripted_study.path / "results").write_text("in the way")
    results, _ = opened(scripted_study)
    assert len(results.analysed_trials) == 12
    results.analyse(download=False)
    assert not results.latest_analysis().stale


def test_workers_derive_the_same_tables(scripted_study, monkeypatch):
    before, _ = opened(scripted_study)
    shutil.rmtree(scripted_study.path / "results")
    monkeypatch.setattr(cache, "PARALLEL_FROM_BYTES", 0)
    pd.testing.assert_frame_equal(before.looks, opened(scripted_study)[0].looks)


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE samples SET crc32 = 1",
        "UPDATE events SET data = '{}' WHERE kind = 'validation'",
        "UPDATE events SET data = '[1]' WHERE kind = 'answers'",
        "DELETE FROM tiles",
        None,
    ],
)
def test_a_damaged_recording_is_named_and_the_rest_opens(scripted_study, damage):
    path = scripted_study.recordings()[1].path
    change(path, damage) if damage else path.write_bytes(path.read_bytes()[:9000])
    results, _ = opened(scripted_study)
    (problem,) = results.problems
    assert problem.cause == "damaged" and path.name in problem.message
    assert results.participants["participant"].tolist() == ["P01", "P03"]


def test_a_correction_is_kept_unless_it_was_cancelled(scripted_study):
    def cancel(fraction, message):
        if fraction > 0:
            raise Cancelled

    results, longer = open_results(scripted_study.path), Correction(min_fixation_ms=400)
    with pytest.raises(Cancelled):
        results.corrected(longer, cancel)
    assert opened(scripted_study)[0].correction == Correction()
    results.corrected(longer)
    again, derived = opened(scripted_study)
    assert (again.correction, derived) == (longer, [])
    assert again.views["fixation_count"].sum() == results.views["fixation_count"].sum() / 2
    assert again.latest_analysis().stale


def test_without_its_collection_a_study_still_opens(scripted_study):
    shutil.rmtree(scripted_study.collection_path)
    results, _ = opened(scripted_study)
    assert [problem.cause for problem in results.problems] == ["collection"]
    assert len(results.analyse(download=False).annotations)


def test_shots_that_the_collection_lacks_are_reported(scripted_study):
    change(scripted_study.recordings()[0].path, "INSERT INTO shots VALUES ('gone', 'lost.mp4', 'v', 0, 1)")
    (problem,) = opened(scripted_study)[0].problems
    assert "lacks 1 of the shots" in problem.message and "lost.mp4" in problem.message
