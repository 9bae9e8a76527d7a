import pytest

from lelantus.errors import UserError
from lelantus.results import Selection, open_results
from lelantus.results.judging import Judging
from tests.outcome.studies import beside
from tests.results import scripted


@pytest.fixture
def unjudged(scripted_study):
    study = beside(scripted_study, topics=["cats", "dogs"])
    for code in ("P01", "P02"):
        scripted.take_part(study, code)
    with open_results(study.path) as results:
        yield results


def test_a_pool_holds_the_submitted_annotated_and_top_ranked_shots(unjudged):
    def of_cats(table):
        return set(table["shot"][table["topic"] == "cats"])

    findings = unjudged.analyse(download=False)
    submitted, rankings = of_cats(unjudged.submissions), unjudged.rankings
    unseen = next(iter(of_cats(findings.annotations) - submitted))
    findings.judge("topic:cats", unseen, True)
    assert set(Judging(unjudged, depth=0).pools["cats"]) == submitted
    assert unseen in Judging(unjudged, findings, depth=0).pools["cats"]
    assert set(Judging(unjudged, depth=7).pools["cats"]) == of_cats(rankings[rankings["rank"] <= 7])


def test_the_order_is_seeded_and_no_selection_shows_in_it(unjudged):
    pools = Judging(unjudged).pools
    assert Judging(unjudged.select(Selection(participants="nobody", conditions="none"))).pools == pools
    assert pools["cats"] not in (Judging(unjudged, seed=1).pools["cats"], sorted(pools["cats"]))
    assert [shot for shot in Judging(unjudged, depth=15).pools["cats"] if shot in pools["cats"]] == pools[
        "cats"
    ]


def test_verdicts_are_saved_at_once_reach_the_scores_and_can_be_taken_back(unjudged):
    first, second = Judging(unjudged), Judging(unjudged)
    shot = unjudged.submissions.query("topic == 'cats'")["shot"].iloc[0]
    other = first.pools["dogs"][0]
    first.judge("cats", shot, True)
    second.judge("dogs", other, False)
    assert Judging(unjudged).verdicts == {("cats", shot): True, ("dogs", other): False}
    outcome = unjudged.select(Selection(topics="cats")).outcome
    assert (outcome.mean("average_precision"), outcome.unjudged_share) == (1, 0.5)
    first.judge("cats", shot, None)
    first.judge("dogs", other, None)
    assert Judging(unjudged).unjudged("cats") == first.pools["cats"]
    assert not unjudged.select(Selection()).outcome.judged


def test_labels_judge_what_they_do_not_list_and_a_verdict_overrules_them(scripted_study, tmp_path):
    with open_results(scripted_study.path) as results:
        judging = Judging(results, depth=15)
        (unlisted,) = results.collection.resolve("cats 12.jpg")
        assert judging.verdict("cats", unlisted) is False
        assert not judging.unjudged("cats")
        judging.judge("cats", unlisted, True)
        count = judging.save_qrels(tmp_path / "saved.qrels")
        lines = (tmp_path / "saved.qrels").read_text().splitlines()
        assert f"cats 0 {unlisted} 1" in lines
        assert (len(lines), sum(line.endswith(" 1") for line in lines)) == (count, 41) == (60, 41)
        with pytest.raises(UserError, match="The study itself uses"):
            judging.save_qrels(scripted_study.path / scripted_study.protocol.qrels)


def test_a_damaged_file_of_verdicts_is_named_and_kept(unjudged):
    judging = Judging(unjudged)
    path = unjudged.study.judged_path
    path.parent.mkdir(exist_ok=True)
    path.write_text("cats 0\n")
    with pytest.raises(UserError, match=r"qrels\.txt, line 1"):
        judging.judge("cats", judging.pools["cats"][0], True)
    assert path.read_text() == "cats 0\n"
