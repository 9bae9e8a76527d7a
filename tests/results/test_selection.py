"""Which trials count, and the tables that sum them up."""

import shutil

import pytest

from lelantus.errors import UserError
from lelantus.results import Selection, open_results
from lelantus.results.columns import ROW_TABLES
from lelantus.study import Study
from tests.results.scripted import take_part


def test_a_trial_has_its_outcomes_quality_and_answers(scripted_study):
    results = open_results(scripted_study.path)
    assert results.trials["tutorial"].sum() == 3
    trials = results.analysed_trials
    assert trials["order"].tolist() == [1, 2, 3, 4] * 3
    assert set(trials["condition"]) == {"plain", "large"}
    assert trials["answer_ease"].tolist() == trials["trial_number"].tolist()
    assert set(trials["answer_job"]) == set(results.participants["answer_job"]) == {"=cmd()"}
    outcomes = trials[["shots_submitted", "precision", "recall", "average_precision", "unjudged_submitted"]]
    assert outcomes.drop_duplicates().to_numpy().tolist() == [[2, 1, 0.2, 0.2, 0]]
    assert trials["accuracy_deg"].max() < 0.01
    assert results.participants[["trials_planned", "trials_finished"]].to_numpy().tolist() == [[4, 4]] * 3


def test_a_selection_filters_every_table(scripted_study):
    results = open_results(scripted_study.path)
    chosen = results.select(Selection(participants=["P02"], topics=["cats"]))
    for name in ROW_TABLES:
        table = getattr(chosen, name)
        assert set(table["participant"]) == (set() if name == "gaps" else {"P02"})
        assert set(table["topic"].dropna()) <= {"cats"}
    assert chosen.shots["dwell_ms"].sum() == pytest.approx(chosen.trials["dwell_ms"].item())
    assert set(results.select(Selection(conditions="large")).views["condition"]) == {"large"}
    assert results.select(Selection(topics=["unicorns"])).shots.empty
    assert results.shots["submitted"].max() == results.shots["participants"].max() == 3


def test_exclusions_are_listed_but_not_pooled(scripted_study):
    first = scripted_study.recordings()[0].header.id
    scripted_study.exclusions.exclude(first, reason="Slept")
    scripted_study.exclusions.exclude(topic="maps", reason="Too easy")
    results = open_results(scripted_study.path)
    assert set(results.views["participant"]) == {"P02", "P03"}
    assert set(results.views["topic"]) == {"cats", "dogs", "boats"}
    assert set(results.trials["exclusion_reason"].dropna()) == {"Slept", "Too easy"}
    assert results.participants["excluded"].tolist() == [True, False, False]
    assert "Left out: 6 excluded trials." in results.notes
    assert results.select(Selection(everything=True)).views["trial"].nunique() == 15
    scripted_study.exclusions.include(first)
    assert len(results.select(Selection()).analysed_trials) == 9


def test_kinds_of_data_are_never_pooled(scripted_study):
    take_part(scripted_study, "sim01", "simulated")
    results = open_results(scripted_study.path)
    assert (results.kind, results.kinds) == ("real", ["real", "simulated"])
    assert set(results.looks["data_kind"]) == {"real"}
    assert any("4 trials of simulated data" in note for note in results.notes)
    for selection in (Selection(kind="simulated"), Selection(["sim01"])):
        simulated = results.select(selection)
        assert set(simulated.looks["participant"]) == {"sim01"}
        assert "simulated" in simulated.notes[0]
        assert simulated.latest_analysis() is None
    for recording in scripted_study.recordings()[:3]:
        scripted_study.exclusions.exclude(recording.header.id, reason="Pilot")
    with pytest.raises(UserError, match="no trial to analyse"):
        results.select(Selection()).analyse(download=False)
    with pytest.raises(UserError, match="mixes"):
        results.select(Selection(everything=True)).analyse(download=False)


def test_equal_codes_from_two_labs_stay_two_people(scripted_study):
    other = Study(shutil.copytree(scripted_study.path, scripted_study.path.with_name("other")))
    take_part(scripted_study, "P04")
    take_part(other, "p04")
    shutil.copy(other.recordings()[-1].path, scripted_study.recordings_path)
    results = open_results(scripted_study.path)
    assert results.views["participant"].str.casefold().nunique() == 5
    assert any("share a code" in note for note in results.notes)


def test_a_study_with_nobody_in_it_opens(scripted_study):
    shutil.rmtree(scripted_study.recordings_path)
    results = open_results(scripted_study.path)
    assert all(getattr(results, name).empty for name in (*ROW_TABLES, "participants", "trials", "shots"))
    assert results.notes == ["There is no trial to analyse."]
    assert not list((scripted_study.path / "results" / "recordings").iterdir())
