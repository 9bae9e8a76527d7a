"""The analysis of a study, and the researcher's decisions over it."""

import shutil

import numpy as np
import pandas as pd
import pytest

from lelantus.errors import UserError
from lelantus.results import Selection, open_results
from lelantus.results.curation import Clusters, topic_label, verdicts_by_annotation
from lelantus.results.decisions import Grouping, Verdicts
from tests.results.scripted import ANIMALS, take_part


def latest(study, selection=None):
    return open_results(study.path).select(selection or Selection()).latest_analysis()


def analysed(study, **settings):
    return open_results(study.path).analyse(**{"n_clusters": 4, "download": False} | settings)


def group_on(findings, topic):
    return findings.topics.set_index("topic")["group"][topic]


def test_annotations_carry_their_evidence(scripted_study):
    findings = latest(scripted_study)
    assert findings.agreement["nmi"] == pytest.approx(1)
    assert set(findings.summary["label"]) == set(ANIMALS)
    best = findings.annotations.iloc[0]
    assert best["chosen"] and best["relevant"]
    people, queries, fixations = findings.evidence(best["group"], best["shot"])
    assert sorted(people["participant"]) == ["P01", "P02", "P03"]
    assert set(queries["query"]) == set(fixations["query"]) == {"boats", "boat"}
    assert fixations["duration_ms"].sum() == pytest.approx(best["dwell_ms"])
    moment = fixations.iloc[0]
    shown = [
        each
        for each in findings.tables.recording(moment["recording"]).layouts()
        if each.t_ms <= moment["onset_ms"]
    ]
    assert best["shot"] in [tile.shot for tile, _, _ in shown[-1].visible_tiles()]


def test_an_analysis_is_made_once_and_knows_when_it_is_stale(scripted_study):
    steps = []
    findings = analysed(scripted_study, progress=lambda *step: steps.append(step))
    assert not steps and not findings.stale
    scripted_study.exclusions.exclude(topic="maps", reason="Too easy")
    assert findings.stale and "has changed" in findings.notes[0]
    scripted_study.exclusions.include(topic="maps")
    assert not findings.stale
    scripted_study.judged_path.write_text(f"cats 0 {findings.annotations['shot'][0]} 1\n")
    assert findings.stale and not findings.data_changed
    for file in (scripted_study.path / "results" / "analyses").rglob("*.npz"):
        file.write_bytes(b"junk")
    assert latest(scripted_study) is None
    assert not analysed(scripted_study).stale


def test_a_selection_filters_the_latest_analysis(scripted_study):
    findings = latest(scripted_study, Selection(topics=["cats"]))
    assert set(findings.annotations["label"]) == set(findings.subsessions["topic"]) == {"cats"}
    assert len(findings.topics) == 1 and not findings.stale
    assert findings.all_annotations["label"].nunique() == 4


def test_precision_and_verdicts_choose_the_annotations(scripted_study):
    findings = latest(scripted_study)
    findings.set_precision(0)
    assert findings.annotations["chosen"].all()
    best, worst = (findings.annotations.iloc[row][["group", "shot"]].tolist() for row in (0, -1))
    findings.judge(*best, False)
    findings.judge(*worst, True)
    findings.set_precision(0.8)
    table = findings.annotations
    undecided = table[table["verdict"].isna()]
    assert undecided["chosen"].tolist() == (undecided["expected_precision"] >= 0.8).tolist()
    assert table["chosen"].iloc[[0, -1]].tolist() == [False, True]
    findings.judge(*best, None)
    assert latest(scripted_study).annotations["chosen"].iloc[[0, -1]].tolist() == [True, True]
    with pytest.raises(UserError, match="between 0 and 1"):
        findings.set_precision(80)


def test_decisions_survive_a_new_participant_and_a_new_analysis(scripted_study):
    findings = latest(scripted_study).under_discovered_topics()
    dogs = group_on(findings, "dogs")
    shot = findings.annotations.query("group == @dogs")["shot"].iloc[0]
    findings.judge(dogs, shot, False)
    findings.rename(dogs, "<b>Hounds</b>")
    findings.rename("topic:cats", "Felines")
    findings.merge([group_on(findings, "boats"), group_on(findings, "maps")])
    assert findings.topics["subsessions"].tolist() == [12, 6, 6]
    shutil.rmtree(scripted_study.path / "results")
    take_part(scripted_study, "P04")
    again = analysed(scripted_study)
    assert "Felines" in set(again.annotations["label"])
    again = again.under_discovered_topics()
    assert again.topics["subsessions"].tolist() == [16, 8, 8]
    assert again.labels[group_on(again, "dogs")] == "<b>Hounds</b>"
    assert again.annotations.query("verdict == 'rejected'")[["label", "shot"]].to_numpy().tolist() == [
        ["<b>Hounds</b>", shot]
    ]
    merged = again.topics["group"][0]
    again.split(merged, again.subsessions.query("topic == 'maps'")["subsession"])
    assert again.agreement["nmi"] == pytest.approx(1)
    again.split(group_on(again, "cats"), again.subsessions.query("query == 'cat'")["subsession"])
    assert {"cat", "cats"} < set(again.topics["label"])
    again.undo_regrouping()
    assert again.topics["subsessions"].tolist() == [8] * 4 and not again.regrouped


def test_a_merged_topic_splits_by_itself(scripted_study):
    findings = latest(scripted_study)
    findings.merge([group_on(findings, "boats"), group_on(findings, "dogs")])
    findings.split("cluster:0")
    assert findings.agreement["nmi"] == pytest.approx(1)
    for mistake in (lambda: findings.merge(["cluster:0"]), lambda: findings.split("cluster:0", [])):
        with pytest.raises(UserError, match="hoose"):
            mistake()
    with pytest.raises(UserError, match="not one of"):
        findings.rename("cluster:99", "x")


def clusters_of(numbers, groupings=()):
    table = pd.DataFrame({"subsession": [f"r:{n}" for n in range(len(numbers))], "query": "q"})
    return Clusters(table, np.array(numbers), {n: f"label {n}" for n in set(numbers) - {-1}}, groupings)


def test_verdicts_follow_subsessions_and_not_cluster_numbers():
    before = clusters_of([0, 0, 0, 1, 1, 1, 1, 1])
    decisions = [Verdicts(topic=before.members(before.numbers == 0), accepted={"good": True, "bad": False})]

    def verdicts(*arguments):
        return verdicts_by_annotation(decisions, clusters_of(*arguments))

    assert verdicts([1, 1, -1, 0, 0, 0, 0, 0]) == {("cluster:1", "good"): True, ("cluster:1", "bad"): False}
    assert {group for group, _ in verdicts([1, 1, 2, 0, 0, 0, 0, 0])} == {"cluster:1", "cluster:2"}
    assert verdicts([0] * 8) == {("cluster:0", "bad"): False}
    assert len(verdicts([0] * 8, [Grouping(topic=before.members(np.ones(8, bool)))])) == 2


@pytest.mark.parametrize(
    ("topic", "text", "label"),
    [
        ("traffic_light", "Find shots of traffic lights", "traffic light"),
        ("0221", "Find shots of a person opening a door.", "a person opening a door"),
        ("t1", "Boats at sea", "Boats at sea"),
    ],
)
def test_a_topic_is_labelled_in_words(topic, text, label):
    assert topic_label(topic, text, ["query"]) == label


def test_methods_are_compared_on_the_same_data(scripted_study):
    results = open_results(scripted_study.path)
    table = results.compare_methods(["auto", "kmeans"], n_clusters=4, download=False)
    assert table[["method", "topics"]].to_numpy().tolist() == [["auto", 4], ["kmeans", 4]]
    assert table["nmi"].min() > 0.9
    assert results.latest_analysis().method == "auto"


def test_one_recording_is_analysed_but_keeps_no_decisions(scripted_study):
    path = scripted_study.recordings()[0].path
    before = sorted(path.parent.iterdir())
    findings = open_results(path).analyse(download=False)
    assert findings.annotations["chosen"].any()
    with pytest.raises(UserError, match="Only a study"):
        findings.rename("topic:cats", "Felines")
    assert sorted(path.parent.iterdir()) == before


def test_new_judgements_reach_the_annotations_without_a_new_analysis(scripted_study):
    results = open_results(scripted_study.path)
    best = results.analyse(download=False).annotations.iloc[0]
    assert best["relevant"]
    scripted_study.judged_path.parent.mkdir(exist_ok=True)
    scripted_study.judged_path.write_text(f"{best['group'].removeprefix('topic:')} 0 {best['shot']} 0\n")
    assert not results.latest_analysis().annotations.iloc[0]["relevant"]
