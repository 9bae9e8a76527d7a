import pandas as pd
import pytest
from scipy import stats

from lelantus.results import Selection, open_results
from lelantus.results.exports import export
from lelantus.results.missed import REASONS
from lelantus.results.outcome import NO_GAZE, OUTCOME_TABLES
from tests.outcome.studies import beside, one_trial
from tests.results import scripted


def judge(study, relevant, not_relevant=()):
    lines = [f"cats 0 {shot} {int(shot in relevant)}\n" for shot in (*relevant, *not_relevant)]
    study.judged_path.parent.mkdir(exist_ok=True)
    study.judged_path.write_text("".join(lines))


def test_each_missed_shot_has_the_one_reason_that_fits_and_its_moment(scripted_study):
    study = beside(scripted_study, conditions=[{"name": "large", "features": {"tile_px": 480}}])
    task, recording = one_trial(study)
    with recording as script:
        script.begin(task)
        script.do("search", "text", "maps")
        script.away()
        ranking = list(script.session.view.shot_ids)
        script.look(3, 200)
        script.away()
        looked_ms, passed_over = script.t_ms, script.look(3, 600)
        script.away()
        glanced = script.look(4, 60)
        script.away()
        unjudged, found, taken_back = ranking[0], ranking[1], ranking[4]
        for shot in (unjudged, found, taken_back):
            script.do("submit", shot)
        script.do("unsubmit", taken_back)
        (elsewhere,) = script.collection.resolve("dogs 14.jpg")
        script.end()
    expected = {
        elsewhere: "never retrieved",
        ranking[-1]: "never shown",
        glanced: "shown but not looked at",
        passed_over: "looked at and passed over",
        taken_back: "looked at and passed over",
    }
    judge(study, [found, *expected])
    with open_results(study.path) as results:
        outcome = results.outcome
        missed = outcome.missed_shots.set_index("shot")
        assert missed["reason"].to_dict() == expected
        assert missed["t_ms"].isna().to_dict() == {shot: shot == elsewhere for shot in expected}
        assert looked_ms <= missed["t_ms"][passed_over] < looked_ms + 100
        assert missed["rank"][ranking[-1]] == len(ranking)
        # The one relevant shot is second in the basket, and there are six.
        assert outcome.mean("average_precision") == pytest.approx(1 / 2 / 6)
        assert outcome.unjudged_share == outcome.trials["unjudged_share"][0] == 0.5
        assert outcome.fates("topic").loc["cats"].tolist() == [1, 2, 1, 1, 1]
        assert "one participant" in " ".join(outcome.notes)


def test_without_gaze_nothing_is_said_to_have_been_overlooked(scripted_study):
    study = beside(scripted_study, qrels=scripted_study.path.parent / "labels.csv")
    task, recording = one_trial(study)
    with recording as script:
        script.begin(task)
        script.do("search", "text", "cats")
        script.t_ms += 2000
        script.session.end("time")
    with open_results(study.path) as results:
        fates = results.outcome.fates("topic").loc["cats"]
        assert (fates[NO_GAZE], fates["shown but not looked at"]) == (10, 0)
        assert not results.outcome.missed_shots["has_gaze"].any()
        assert "No gaze was recorded in 1 trial" in " ".join(results.outcome.notes)


def test_found_and_missed_add_up_and_labels_leave_nothing_unjudged(scripted_study):
    with open_results(scripted_study.path) as results:
        outcome = results.outcome
        missed = outcome.missed_shots.groupby("trial").size()
        assert (outcome.trials.set_index("trial")["relevant_submitted"] + missed == 10).all()
        assert set(outcome.missed_shots["reason"]) <= set(REASONS)
        assert outcome.unjudged_share == 0


def test_conditions_are_compared_within_participants(scripted_study):
    with open_results(scripted_study.path) as results:
        outcome = results.outcome
        (row,) = outcome.differences("answer_ease").to_dict("records")
        means = outcome.trials.groupby(["participant", "condition"])["answer_ease"].mean().unstack()
        test = stats.ttest_rel(means[row["second"]], means[row["first"]])
        assert (row["design"], outcome.measures["answer_ease"].title) == ("paired", "How easy was it?")
        assert (row["low"], row["high"], row["p_value"]) == pytest.approx(
            (*test.confidence_interval(), test.pvalue)
        )
        assert row["effect_low"] < row["effect_size"] < row["effect_high"]


def test_excluded_trials_and_tutorials_are_never_pooled(scripted_study):
    scripted_study.exclusions.exclude(topic="cats", reason="Ambiguous")
    with open_results(scripted_study.path) as results:
        for outcome in (results.outcome, results.select(Selection(everything=True)).outcome):
            assert len(outcome.trials) == 9
            assert set(outcome.missed_shots["topic"]) == {"dogs", "boats", "maps"}


@pytest.mark.parametrize("judged", [True, False])
def test_the_tables_are_exported_with_their_meanings(scripted_study, tmp_path, judged):
    study = scripted_study if judged else beside(scripted_study)
    if not judged:
        scripted.take_part(study, "P01")
    with open_results(study.path) as results:
        export(results, "csv", tmp_path / "out")
        dictionary = pd.read_csv(tmp_path / "out" / "data_dictionary.csv")
        for name in OUTCOME_TABLES:
            table, saved = getattr(results.outcome, name), pd.read_csv(tmp_path / "out" / f"{name}.csv")
            assert (
                list(saved)
                == list(table)
                == dictionary["column"][dictionary["file"] == f"{name}.csv"].tolist()
            )
            assert len(saved) == len(table)
            assert bool(len(table)) == (judged or name == "outcomes")
