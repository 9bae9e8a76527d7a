"""Files of every released format must open whole. If one fails, add a migration, and keep the archive."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from lelantus.collection import Collection
from lelantus.collection.analysers import understand
from lelantus.collection.ingest import ingest
from lelantus.results import Selection, open_results
from lelantus.results.columns import TABLES
from lelantus.search import Request, Searcher, concepts
from lelantus.session.recording import Recording
from lelantus.session.timeline import read_trials
from lelantus.study import Study
from tests.formats.contents import READERS, as_json
from tests.study.making import make_pictures, write_run


def test_the_first_version_is_kept():
    assert Path(__file__).with_name("version-1.zip").is_file()


@pytest.mark.parametrize("name", READERS)
def test_everything_reads_as_it_was_written(kept, name):
    expected = json.loads((kept / "expected.json").read_bytes())[name]
    found = as_json(READERS[name](kept))
    for part in expected:
        assert found[part] == expected[part], part


@pytest.mark.parametrize("name", ["collection/collection.db", "search.sqlite"])
def test_every_table_has_rows(kept, name):
    with closing(sqlite3.connect(kept / name)) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        assert tables and all(database.execute(f"SELECT 1 FROM {table}").fetchone() for table in tables)


def test_the_collection_is_searched_by_every_kind_of_evidence(kept):
    with Collection(kept / "collection") as collection:
        searcher, shots = Searcher(collection), list(collection.shot_ids())
        for word, shot in {"cafe": -1, "still": -1, "leuchtturm": 0, "lighthouse": 0, "newsflash": 0}.items():
            assert searcher.text(word).shot_ids[0] == shots[shot], word
        assert not searcher.text("veraltet").shot_ids, "text that was replaced"
        assert searcher.text("zeppelins").shot_ids, "a published annotation"
        assert searcher.search(Request(shots=(shots[-1],))).shot_ids[:2] == [shots[-1], shots[1]]
        either = [searcher.search(Request(filters=(name,))).shot_ids for name in ("opening", "not opening")]
        assert sorted(either[0] + either[1]) == sorted(shots)
        assert collection.resolve(collection.aliases(shots)[2].upper()) == [shots[2]]
    with Study(kept / "study").open_collection() as pinned:
        assert not Searcher(pinned).text("zeppelins").shot_ids


def test_the_collection_grows_and_its_taught_model_scores_the_new_shots(kept):
    with Collection(kept / "collection") as collection:
        (kept / "copy.jpg").write_bytes(collection.keyframe_jpeg(collection.shot_ids()[0]))
    pictures = [kept / "copy.jpg", make_pictures(kept / "new", ["noise.jpg"])]
    assert len(ingest(pictures, kept / "collection").added) == 2
    assert not understand(kept / "collection", "concepts").problems()
    with Collection(kept / "collection") as collection:
        assert concepts.scores(collection, collection.snapshot(), "opening")[-2:].all()


def test_the_recording_gives_its_tables(kept):
    (trial,) = read_trials(Recording(kept / "search.sqlite"))
    with open_results(kept / "search.sqlite") as results:
        assert results.queries["type"].nunique() == 13
        assert results.looks["counted"].any() and results.looks["paced"].any()
        assert set(results.submissions.query("maybe")["shot"]) == trial.maybes != set()
        assert {"interruption", "tracker lost", "storage failed"} <= set(results.gaps["reason"])


def test_the_study_is_analysed_with_its_decisions(kept):
    with open_results(kept / "study") as results:
        assert not results.problems and results.published.count
        everything = results.select(Selection(everything=True))
        assert not [name for name in TABLES.keys() - {"gaps"} if getattr(everything, name).empty]
        findings = results.analyse(n_clusters=3, download=False)
        accepted = findings.all_annotations.query("verdict == 'accepted'")
        assert accepted["label"].tolist() == ["Zeppelins"]
        assert findings.regrouped and findings.precision == 0.8


def test_the_study_goes_on(kept):
    study = Study(kept / "study")
    assert not study.changes()
    write_run(study.resume("sim04")).close()
    assert study.participants()[-1].state == "finished"
    assert study.enrol("P01", "real").protocol.time_per_topic_s == 20
