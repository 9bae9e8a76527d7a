import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.metrics import average_precision
from analysis.retrieval import by_depth, inferred_scores, score_topics

RUN = "1 Q0 a 1 3 mine\n1 Q0 b 2 2 mine\n1 Q0 c 3 1 mine\n"
QRELS = "1 0 a 1\n1 0 b 0\n1 0 c 1\n"


@pytest.fixture
def scores(lelantus, written):
    def evaluate(run, qrels, *options):
        outcome = lelantus("evaluate", written("run", run), written("qrels", qrels), "--json", *options)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out) | {"notes": outcome.err}

    return evaluate


@pytest.mark.parametrize(
    ("expected", "options"),
    [("out.test", []), ("out.test.a", ["--all-measures"]), ("out.test.aq", ["--all-measures", "-q"])],
)
def test_the_output_is_trec_evals_to_the_letter(lelantus, public_data, expected, options):
    folder = public_data("trecvid") / "trec_eval"
    outcome = lelantus("evaluate", folder / "results.test", folder / "qrels.test", *options)
    assert outcome.out == (folder / expected).read_text()


def test_json_has_every_measure(lelantus, public_data):
    folder = public_data("trecvid") / "trec_eval"
    found = json.loads(lelantus("evaluate", folder / "results.test", folder / "qrels.test", "--json").out)
    runid, *lines = map(str.split, (folder / "out.test.a").read_text().splitlines())
    assert found.pop("runid") == runid[2]
    assert found == pytest.approx({name: float(value) for name, _, value in lines}, abs=5.1e-5)


def test_scores_decide_the_order_and_ties_go_backwards_by_name(scores):
    assert scores("1 Q0 a 1 5 r\n1 Q0 b 2 5 r\n", "1 0 a 1\n")["map"] == 0.5
    assert scores("1 Q0 b 1 0.5 r\n1 Q0 a 2 0.50000000001 r\n", "1 0 a 1\n")["map"] == 1


def test_topics_in_only_one_file_are_named(scores):
    run, qrels = RUN + "3 Q0 a 1 1 mine\n", QRELS + "2 0 a 1\n"
    common, every = scores(run, qrels), scores(run, qrels, "--all-topics")
    assert (common["num_q"], common["map"]) == (1, pytest.approx(5 / 6))
    assert "no judgements: 3" in common["notes"] and "no results: 2" in common["notes"]
    assert (every["num_q"], every["num_ret"], every["num_rel"], every["map"]) == (
        2,
        3,
        3,
        pytest.approx(5 / 12),
    )


def test_trecvids_spellings_of_a_topic_match(scores):
    assert scores("0221 Q0 a 1 1 r\n501 Q0 a 1 1 r\n", "221 0 a 1\n1501 0 a 1\n")["num_rel_ret"] == 2


def test_only_the_first_results_can_be_scored(scores):
    assert scores(RUN, QRELS, "-M", 2)["map"] == 0.5


def test_labels_are_complete_and_name_photos_loosely(scores):
    found = scores("big_dog Q0 b.jpg 1 2 r\nbig_dog Q0 a.jpg 2 1 r\n", "image,label\nphotos/A.JPG,Big dog\n")
    assert (found["map"], found["unj_5"]) == (0.5, 0)


def test_case_is_ignored_unless_it_tells_names_apart(scores):
    assert scores("1 Q0 shotoahu_1 1 2 r\n1 Q0 b 2 1 r\n", "1 0 shotOahu_1 1\n1 0 b 1\n")["map"] == 1
    assert scores("1 Q0 a 1 2 r\n1 Q0 A 2 1 r\n", "1 0 A 1\n")["map"] == 0.5


def test_a_run_that_names_no_judged_shot_is_pointed_out(scores):
    assert "--collection" in scores(RUN, "1 0 x 1\n")["notes"]


def test_a_real_sampled_pool(lelantus, public_data, written):
    qrels = public_data("trecvid") / "qrels" / "avs.vbs2022.txt"
    pool = {(cells[0], cells[2]): None for cells in map(str.split, qrels.read_text().splitlines())}
    run = written("run", "".join(f"{topic} Q0 {shot} 0 {-n} r\n" for n, (topic, shot) in enumerate(pool)))
    outcome = lelantus("evaluate", run, qrels, "-M", 100_000)
    found = {name: float(value) for name, _, value in map(str.split, outcome.out.splitlines()[1:])}
    assert found["map"] < found["infAP"] == pytest.approx(found["xinfAP"], abs=0.005)
    assert found["inum_rel"] > found["num_rel"]
    assert "overrule an earlier one" in outcome.err


def test_stratified_ap_by_hand(scores):
    """Stratum 2 has four shots and two are judged, so its relevant one stands for two."""
    qrels = "1 0 a 1 1\n1 0 b 2 -1\n1 0 c 2 0\n1 0 d 2 1\n1 0 e 2 -1\n"
    found = scores("".join(f"1 Q0 {shot} 0 {-n} r\n" for n, shot in enumerate("xabcd")), qrels)
    assert found["inum_rel"] == 3
    assert found["xinfAP"] == pytest.approx((1 / 2 + 2 * 2 / 5) / 3, abs=1e-4)
    assert (found["inum_rel_ret"], found["iP10"]) == pytest.approx((2.5, 0.25), abs=1e-4)


def test_stratified_ap_recovers_the_ap_of_full_judgements():
    random = np.random.default_rng(0)
    truth = {str(rank): int(random.random() < 0.7 * np.exp(-rank / 200)) for rank in range(1000)}
    strata = {shot: "top" if int(shot) < 100 else "rest" for shot in truth}
    estimates = []
    for _ in range(40):
        sample = {
            shot: truth[shot] if strata[shot] == "top" or random.random() < 0.2 else -1 for shot in truth
        }
        estimates.append(
            (inferred_scores(list(truth), sample, strata)["xinfAP"], average_precision(truth, sample))
        )
    inferred, naive = np.mean(estimates, axis=0) - average_precision(truth, truth)
    assert abs(inferred) < 0.015 < 0.04 < abs(naive)


def test_a_full_run_of_relevant_shots_scores_one():
    grades = dict.fromkeys("abcdef", 1)
    found = inferred_scores(list("abcdef"), grades, dict.fromkeys(grades, "1"), max_results=3)
    assert (found["xinfAP"], found["infNDCG"]) == pytest.approx((1, 1), abs=1e-4)


SHOTS = st.sampled_from("abcdefghijkl")


@given(st.lists(SHOTS, unique=True), st.dictionaries(SHOTS, st.integers(-1, 3), min_size=1))
def test_the_measures_agree_with_one_another(ranking, grades):
    found = score_topics({"1": ranking}, {"1": grades})["1"]
    assert np.isfinite(list(found.values())).all()
    assert found["map"] == pytest.approx(average_precision(ranking, grades))
    reranked = sorted(ranking[:3], key=lambda shot: grades.get(shot, 0) < 1)
    expected = [average_precision(shots, grades) for shots in (ranking[:3], reranked)]
    assert by_depth(ranking, grades, [3])[:, 0] == pytest.approx(expected)
    judged = {shot: max(grade, 0) for shot, grade in grades.items()}
    inferred = inferred_scores(ranking, judged, {shot: str(ord(shot) % 3) for shot in judged})
    assert (inferred["xinfAP"], inferred["infNDCG"]) == pytest.approx((found["map"], found["ndcg"]), abs=1e-4)
