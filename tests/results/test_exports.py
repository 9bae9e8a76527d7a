"""Each format, through `lelantus export`."""

import io
import json
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.progress import Cancelled
from lelantus.results import open_results
from lelantus.results.exports import export
from lelantus.results.exports.delimited import table_chunks
from lelantus.session.recording import Recording
from lelantus.spreadsheet import write_csv
from tests.results.scripted import recording, take_part

HOSTILE = '=1+1 <b>x</b>\té",'


@pytest.fixture
def exported(lelantus, tmp_path):
    def run(path, format, *options):
        outcome = lelantus("export", path, "--format", format, "--out", tmp_path / "out", *options)
        assert outcome.code == 0, outcome.err
        return tmp_path / "out"

    return run


def read(file, **options):
    return pd.read_csv(file, dtype={"recording": str}, **options)


def test_free_search_comes_back_sample_for_sample(tmp_path, animal_collection, exported):
    file = tmp_path / "free.sqlite"
    with recording(file, animal_collection, "mouse", extra_fields=("openness",)) as script:
        script.away()
        script.begin()
        script.do("search", "text", "cats")
        shot = script.look(2, 500)
        script.gaze((np.nan, np.nan), 200)
        script.look(2, 300)
        script.do("submit", shot)
        script.end()
    out, raw = exported(file, "csv"), Recording(file).samples()
    samples = read(out / "samples.csv")
    for name in raw.dtype.names:
        np.testing.assert_allclose(samples[name], raw[name], rtol=1e-13)
    np.testing.assert_allclose(samples["y_px"], raw["y"] * 1080, rtol=1e-13)
    dwell_ms = read(out / "looks.csv").groupby("shot")["dwell_ms"].sum()
    assert dwell_ms.to_dict() == read(out / "fixations.csv").groupby("shot")["duration_ms"].sum().to_dict()
    assert dwell_ms.to_dict() == {shot: pytest.approx(800, abs=50)}
    actions = read(out / "actions.csv").set_index("kind")
    assert actions.loc["submit", ["query", "shot", "data_kind"]].tolist() == ["cats", shot, "mouse"]
    assert shot in set(read(out / "layouts.csv").query("role == 'basket'")["shot"])
    assert "mouse pointer" in (out / "about.txt").read_text("utf-8")


def test_a_recording_with_no_trial_still_gives_its_samples(tmp_path, animal_collection, exported):
    with recording(tmp_path / "bare.sqlite", animal_collection) as script:
        script.away()
    assert len(read(exported(tmp_path / "bare.sqlite", "csv") / "samples.csv")) == 100


def test_the_dictionary_describes_every_column_and_text_stays_text(scripted_study, exported):
    take_part(scripted_study, "P04", query=HOSTILE)
    take_part(scripted_study, "sim01", "simulated")
    out, results = exported(scripted_study.path, "csv"), open_results(scripted_study.path)
    dictionary = read(out / "data_dictionary.csv")
    assert dictionary.notna().all(axis=None)
    tables = {file.name: read(file) for file in out.glob("*.csv") if file.name != "data_dictionary.csv"}
    described = dictionary.groupby("file")["column"].agg(list).to_dict()
    assert described == {name: list(table) for name, table in tables.items()}
    assert "How easy was it?" in dictionary.query("column == 'answer_ease'")["meaning"].iloc[0]
    assert f"'{HOSTILE} cat" in set(tables["actions.csv"]["query"]) & set(tables["queries.csv"]["query"])
    assert set(tables["trials.csv"]["answer_job"]) == {"'=cmd()"}
    assert [len(tables[name]) for name in ("trials.csv", "left_out_trials.csv")] == [16, 9]
    assert tables["views.csv"]["dwell_ms"].tolist() == pytest.approx(results.views["dwell_ms"].tolist())
    assert "sim01" not in set(tables["samples.csv"]["participant"])
    assert len(read(exported(scripted_study.path, "csv", "--all") / "trials.csv")) == 25


cells = st.none() | st.text(st.sampled_from('=+a1 ,"\n\ré[]'), max_size=6)


@given(
    st.lists(st.tuples(cells, st.floats(allow_infinity=False), st.booleans(), st.integers(-9, 9)), min_size=1)
)
def test_the_fast_writer_agrees_with_the_plain_one(rows):
    table, plain = pd.DataFrame(rows, columns=["=text", "number", "flag", "count"]), io.StringIO()
    write_csv(table, plain)
    fast = io.BytesIO(b"".join(table_chunks(table)))
    pd.testing.assert_frame_equal(read(fast), read(io.StringIO(plain.getvalue())), rtol=1e-13, atol=0)


def test_other_files_are_never_overwritten(scripted_study, exported, lelantus):
    out = exported(scripted_study.path, "trec")
    (out / "samples.csv").write_text("mine")
    before = sorted(out.rglob("*"))
    refusal = lelantus("export", scripted_study.path, "--out", out)
    assert refusal.code == 1 and "samples.csv exists" in refusal.err
    assert sorted(out.rglob("*")) == before
    open_results(scripted_study.path).withdraw("P02")
    exported(scripted_study.path, "trec")
    assert sorted(file.stem for file in out.rglob("*.run")) == ["P01", "P03"]
    (out / "qrels.txt").write_text("edited")
    assert "was changed" in lelantus("export", scripted_study.path, "--format", "trec", "--out", out).err
    assert [(out / name).read_text() for name in ("samples.csv", "qrels.txt")] == ["mine", "edited"]


def test_a_cancelled_export_leaves_nothing(scripted_study, tmp_path):
    def cancel(fraction, message):
        if "samples" in message:
            raise Cancelled

    with pytest.raises(Cancelled):
        export(open_results(scripted_study.path), "csv", tmp_path / "out", cancel)
    assert not list((tmp_path / "out").iterdir())


def test_bids_passes_the_validator(scripted_study, exported, need):
    validator = shutil.which("bids-validator-deno", path=sysconfig.get_path("scripts"))
    need(validator, "bids-validator-deno is not installed")
    take_part(scripted_study, "P-01", query=HOSTILE)
    with recording(scripted_study.recordings()[1].path, scripted_study.collection_path) as script:
        script.gaze((np.nan, np.nan), 100)
    out = exported(scripted_study.path, "bids")
    outcome = subprocess.run([validator, out, "--json"], capture_output=True, encoding="utf-8")
    issues = json.loads(outcome.stdout)["issues"]["issues"]
    assert ([issue for issue in issues if issue["severity"] == "error"], outcome.returncode) == ([], 0)
    assert len(list(out.glob("sub-*"))) == 4 and len(list(out.glob("sub-P02/beh/*run-2*"))) == 4
    stem = out / "sub-P03" / "beh" / "sub-P03_task-search"
    sidecar = json.loads(next(stem.parent.glob("*eye1_physio.json")).read_bytes())
    gaze = read(f"{stem}_recording-eye1_physio.tsv.gz", sep="\t", names=sidecar["Columns"])
    assert (sidecar["RecordedEye"], len(gaze)) == ("left", len(scripted_study.recordings()[2].samples()))
    events = read(f"{stem}_events.tsv", sep="\t")
    assert events.query("trial_type == 'trial'")["analysed"].tolist() == [False, True, True, True, True]
    fixation = events.query("trial_type == 'fixation'").dropna(subset="shot").iloc[0]
    during = gaze[(gaze["timestamp"] / 1000 - fixation["onset"]).between(0, fixation["duration"])]
    assert during["x_coordinate"].median() == pytest.approx(fixation["x"] * 1920, abs=1)
    queries = pd.concat(read(file, sep="\t")["query"] for file in out.rglob("*_events.tsv"))
    assert "'=1+1 <b>x</b> é\", cat" in set(queries)


def test_trec_runs_rank_each_basket_in_order(scripted_study, exported):
    out, results = exported(scripted_study.path, "trec"), open_results(scripted_study.path)
    names = ["topic", "q0", "shot", "rank", "score", "tag"]
    run = read(out / "participants" / "P02.run", sep=" ", names=names).query("topic == 'dogs'")
    basket = results.submissions.query("participant == 'P02' and topic == 'dogs'")["shot"].tolist()
    assert run.sort_values("score", ascending=False)["shot"].tolist() == basket
    assert run["score"].is_unique and set(run["tag"]) == {"P02"}
    assert len((out / "qrels.txt").read_text().splitlines()) == 40
    assert read(out / "annotations.run", sep=" ", names=names)["topic"].nunique() == 4


def test_annotations_of_simulated_searchers_as_csv_json_and_webvtt(simulated_study, exported):
    findings = open_results(simulated_study).analyse(download=False)
    name = "=1+1 <b>x</b> --> &"
    findings.rename("topic:map", name)
    rejected, kept = findings.annotations.query("label == @name")["shot"][:2]
    findings.judge("topic:map", rejected, False)
    findings.judge("topic:map", kept, True)
    out = exported(simulated_study, "annotations")
    table, document = read(out / "annotations.csv"), json.loads((out / "annotations.json").read_bytes())
    assert len(table) == len(document["annotations"]) == findings.annotations["chosen"].sum()
    assert list(table) == read(out / "annotations_dictionary.csv")["column"].tolist()
    assert rejected not in set(table["shot"][table["label"] == f"'{name}"])
    assert document["data_kind"] == "simulated" and name in [
        each["label"] for each in document["annotations"]
    ]
    shot = findings.tables.collection.shot(kept)
    track = out / "webvtt" / f"{shot.video.stem}.vtt"
    assert (round(shot.start_s * 1000), round(shot.end_s * 1000)) in [
        (c.start, c.end) for c in pysubs2.load(track)
    ]
    assert "=1+1 &lt;b&gt;x&lt;/b&gt; --&gt; &amp;" in track.read_text("utf-8")
