"""Publishing, withdrawal and packing."""

import shutil

import pandas as pd
import pytest

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.results import Selection, open_results
from lelantus.results.exports import export
from lelantus.search import Searcher
from tests.results.scripted import take_part


def found(collection, text="zanzibar"):
    with collection:
        return set(Searcher(collection).text(text).shot_ids)


def with_rare_name(study):
    results = open_results(study.path)
    findings = results.latest_analysis()
    findings.rename("topic:cats", "zanzibar")
    return results, findings


def test_published_annotations_are_found_until_taken_back(scripted_study):
    results, findings = with_rare_name(scripted_study)
    rejected, *others = findings.annotations.query("label == 'zanzibar' and chosen")["shot"]
    results.latest_analysis().judge("topic:cats", rejected, False)
    count = results.publish(findings)
    assert count == results.published.count == findings.annotations["chosen"].sum() - 1
    assert found(Collection(scripted_study.collection_path)) == set(others) != set()
    assert found(scripted_study.open_collection()) == set()
    assert results.unpublish() == count
    assert found(Collection(scripted_study.collection_path)) == set()
    assert (results.published, results.unpublish()) == (None, 0)


def test_stale_or_simulated_annotations_are_not_published_unasked(scripted_study, lelantus):
    take_part(scripted_study, "sim01", "simulated")
    open_results(scripted_study.path).select(Selection(kind="simulated")).analyse(download=False)
    command = ("study", "publish", scripted_study.path)
    assert "simulated data" in lelantus(*command, "--kind", "simulated").err
    scripted_study.exclusions.exclude(topic="maps", reason="Too easy")
    assert "Analyse it again" in lelantus(*command).err
    assert open_results(scripted_study.path).published is None
    scripted_study.exclusions.include(topic="maps")
    assert lelantus(*command, "--kind", "simulated", "--not-real").out.startswith("Published")
    assert open_results(scripted_study.path).published.kind == "simulated"
    assert lelantus(*command, "--undo").code == 0
    assert open_results(scripted_study.path).published is None


def test_withdrawal_leaves_no_trace_but_the_id(scripted_study, tmp_path):
    gone = take_part(scripted_study, "Quentin", query="xylophone")
    open_results(scripted_study.path).analyse(n_clusters=4, download=False)
    results, findings = with_rare_name(scripted_study)
    findings.merge(["cluster:0", "cluster:1"])
    findings.rename("cluster:0", "both")
    results.publish()
    (scripted_study.path / "results" / "report.html").write_text("Quentin")
    other_window = open_results(scripted_study.path)
    rest = results.withdraw(gone)
    assert rest.participants["participant"].tolist() == ["P01", "P02", "P03"]
    assert rest.latest_analysis() is None and rest.published is None
    for attempt in (
        other_window.analyse,
        lambda: other_window.publish(findings),
        lambda: export(other_window, "csv", tmp_path),
    ):
        with pytest.raises(UserError, match="withdrawn"):
            attempt()
    for folder, traces in [
        (scripted_study.path, ("Quentin", "xylophone", gone)),
        (scripted_study.collection_path, ("zanzibar",)),
    ]:
        for file in folder.rglob("*"):
            if file.is_file() and file.name != "withdrawals.json":
                assert not any(trace.encode() in file.read_bytes() for trace in traces), file
    assert rest.analyse(n_clusters=4, download=False).topics["label"][0] == "both"


def test_withdrawal_waits_for_the_collection_that_holds_the_annotations(scripted_study, lelantus):
    with open_results(scripted_study.path) as results:
        results.publish()
    away = scripted_study.collection_path.rename(scripted_study.path.with_name("away"))
    assert "nothing was deleted" in lelantus("study", "withdraw", scripted_study.path, "P02", "--yes").err
    assert len(scripted_study.recordings()) == 3
    away.rename(scripted_study.collection_path)
    scripted_study.recordings()[1].path.write_bytes(b"damaged")
    outcome = lelantus("study", "withdraw", scripted_study.path, "p02", "--yes")
    assert outcome.code == 0 and "erased" in outcome.err
    assert len(list(scripted_study.recordings_path.iterdir())) == 2
    assert "no participant" in lelantus("study", "withdraw", scripted_study.path, "P09", "--yes").err


def test_a_packed_study_opens_with_nothing_else(scripted_study, tmp_path, lelantus):
    results, findings = with_rare_name(scripted_study)
    trials, shot = results.trials, findings.annotations["shot"][0]
    keyframe = results.collection.keyframe_jpeg(shot)
    results.close()
    assert "inside the study" in lelantus("study", "pack", scripted_study.path, scripted_study.path / "x").err
    assert lelantus("study", "pack", scripted_study.path, tmp_path / "packed").code == 0
    assert "not empty" in lelantus("study", "pack", scripted_study.path, tmp_path / "packed").err
    shutil.rmtree(scripted_study.path.parent)
    steps = []
    packed = open_results((tmp_path / "packed").rename(tmp_path / "moved"), lambda *step: steps.append(step))
    assert not steps and not packed.problems and not packed.study.changes()
    pd.testing.assert_frame_equal(packed.trials, trials)
    assert packed.collection.keyframe_jpeg(shot) == keyframe
    assert not packed.latest_analysis().stale
    assert "zanzibar" in packed.latest_analysis().labels.values()


def test_withdrawal_names_an_earlier_backup_folder_that_it_could_not_clear(
    scripted_study, tmp_path, lelantus
):
    scripted_study.save(
        scripted_study.protocol.model_copy(update={"backup_folder": str(tmp_path / "old-disk")})
    )
    gone = take_part(scripted_study, "P04")
    scripted_study.save(scripted_study.protocol.model_copy(update={"backup_folder": None}))
    (tmp_path / "old-disk").rmdir()
    outcome = lelantus("study", "withdraw", scripted_study.path, "P04", "--yes")
    assert outcome.code == 1 and "old-disk" in outcome.err and gone in outcome.err
    assert len(scripted_study.recordings()) == 3
