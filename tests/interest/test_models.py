import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from analysis.errors import AnalysisError
from analysis.interest.logistic import Examples, fit_logistic
from analysis.interest.model import InterestModel, page_interest
from analysis.interest.paper import GazeSVM, PaperModel, pooled_features
from analysis.interest.saving import load_model, save_model
from analysis.interest.searches import Searches
from analysis.metrics import scored_average_precision
from benchmarks._gaze_studies import read_study
from benchmarks.interest import ONE_PERSON, score_split
from tests.interest.simulated import simulate


@pytest.fixture(scope="module")
def searches():
    return Searches.of(*simulate()[:2])


@pytest.fixture(scope="module")
def model(searches):
    return InterestModel().fit(searches)


def test_the_five_features_are_those_of_table_1():
    features = pooled_features([6, 0], [1500, 0], 3, 60_000)
    assert features == pytest.approx(np.array([[2, 500, 250, 1e-4, 0.025], [0, 0, 0, 0, 0]]))


def test_a_group_pools_over_its_own_people_and_time():
    subsessions = pd.DataFrame(
        {"subsession": list("wxyz"), "participant": list("AABB"), "topic": list("tttu"), "duration_ms": 1000}
    )
    views = subsessions[["subsession"]].assign(
        shot="s", fixation_count=[1, 2, 0, 4], dwell_ms=[100, 300, 0, 900]
    )
    shots = Searches.of(subsessions, views).shots.set_index("group")
    columns = ["fixation_count", "dwell_ms", "people", "shown_to", "searchers", "search_ms"]
    assert shots[columns].T.to_dict("list") == {"t": [3, 400, 1, 2, 2, 3000], "u": [4, 900, 1, 1, 1, 1000]}


def test_the_svm_decides_as_libsvm_does_and_its_size_is_bounded():
    rng = np.random.default_rng(0)
    features = rng.normal(3, 2, (3000, 5))
    relevant = features[:, 0] + rng.normal(size=3000) > 5
    svm = GazeSVM(weigh_classes=False).fit(features[:300], relevant[:300])
    scaled = (features - features[:300].mean(axis=0)) / features[:300].std(axis=0)
    peer = SVC(C=svm.cost_, gamma=svm.gamma_).fit(scaled[:300], relevant[:300])
    assert svm.decision_function(features) == pytest.approx(peer.decision_function(scaled), abs=0.02)
    bounded = GazeSVM(max_examples=200, search_examples=100).fit(features, relevant)
    assert len(bounded.support_vectors_) <= 200 and bounded.score(features, relevant) > 0.8
    assert bounded.predict_proba(features)[:, 1].mean() == pytest.approx(relevant.mean(), abs=0.05)


def test_logistic_fit_matches_scikit_learn():
    rng = np.random.default_rng(0)
    design = np.c_[np.ones(200_000), rng.normal(size=200_000)]
    positive = design @ [-1, 2] + rng.logistic(size=200_000) > 0
    peer = LogisticRegression(fit_intercept=False).fit(design, positive).coef_[0]
    assert fit_logistic(
        Examples(design, positive, np.ones(200_000)), np.zeros(2), np.ones(2)
    ) == pytest.approx(peer, 0.01)


@pytest.mark.parametrize(
    "column", ["pupil_change", "revisits", "rank", "visible_ms", "sure_dwell_ms", "played"]
)
def test_each_further_signal_is_learned_where_it_tells(searches, column):
    rng = np.random.default_rng(0)
    views = searches.views.assign(fixation_count=1, dwell_ms=200.0, longest_fixation_ms=200.0, clicked=False)
    signal = views["submitted"] ^ (rng.random(len(views)) < 0.02)
    changed = Searches.of(
        searches.subsessions, views.assign(**{"sure_dwell_ms": 200.0, column: signal * 50.0})
    )
    chance = InterestModel().fit(changed).submission_chance(changed.views)
    assert scored_average_precision(views["submitted"], chance) > 5 * views["submitted"].mean()


def test_a_slow_looker_is_judged_by_their_own_habits(searches, model):
    views = searches.views.query("participant == 'P0'")
    slow = views.assign(
        **{name: views[name] * 2 for name in ("dwell_ms", "longest_fixation_ms", "sure_dwell_ms")}
    )
    assert model.interest(slow) == pytest.approx(model.interest(views), abs=0.05)


@pytest.mark.parametrize("trained", [True, False])
def test_one_live_page_is_scored_with_no_labels(model, trained):
    page = pd.DataFrame(
        {"shot": list("abcd"), "fixation_count": [1, 3, 0, 1], "dwell_ms": [150, 1200, 0, 200]}
    )
    interest = page_interest(page, model if trained else None)
    assert interest.argmax() == 1 and interest[2] == 0 and interest[1] > 2 * interest[0]
    assert len(page_interest(page[:0], model if trained else None)) == 0


def test_probabilities_hold_for_the_shots_that_nobody_submitted():
    tables = []
    for seed in range(100, 106):
        subsessions, views, truth = simulate(pages=6, pool=800, seed=seed)
        study = Searches.of(subsessions, views)
        scores = InterestModel().fit(study).score_shots(study).assign(relevant=study.relevance(truth))
        tables.append(scores[study.shots["submitted_by"] == 0])
    added = pd.concat(tables).query("probability > 0.3")
    assert len(added) > 200
    # The estimate is built to err low: a researcher must get at least the precision that they asked for.
    assert 0 <= added["relevant"].mean() - added["probability"].mean() < 0.15


def test_a_model_of_people_who_submit_all_they_notice_still_annotates_elsewhere(searches):
    submitted = searches.views["shot"].str.endswith("0") & (searches.views["fixation_count"] > 0)
    dwell_ms = searches.views["dwell_ms"] * (1 + 9 * submitted)
    study = Searches.of(searches.subsessions, searches.views.assign(submitted=submitted, dwell_ms=dwell_ms))
    passes = InterestModel().fit(study).score_shots(study.without_submissions())["passes"]
    assert passes[study.shots["submitted_by"] > 0].mean() > 0.7


@pytest.mark.parametrize("kind", [InterestModel, PaperModel])
def test_a_saved_model_scores_alike(kind, searches, tmp_path):
    fitted = kind().fit(searches)
    save_model(fitted, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.score_shots(searches), fitted.score_shots(searches))


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 99}, "newer"), ({"weights": [1]}, "damaged"), ({"agreement": "x"}, "damaged")],
)
def test_a_bad_model_file_names_the_cause(model, tmp_path, change, cause):
    path = tmp_path / "model.json"
    with pytest.raises(AnalysisError, match="Cannot read"):
        load_model(path)
    save_model(model, path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(AnalysisError, match=cause):
        load_model(path)


def test_real_gaze_tells_interest_for_new_people_and_topics(public_data):
    subsessions, views, truth = read_study(public_data("gaze/gazere"))
    rows = score_split(Searches.of(subsessions, views), truth, 0)
    precision = rows[rows["task"] == ONE_PERSON].set_index("model")["average_precision"]
    assert precision["default"] > precision["clicks only"] + 0.05


def test_the_threshold_for_submissions_carries_over_to_a_smaller_group():
    searches = Searches.of(*simulate(16, 3, pool=100, submit_rate=0.8)[:2])
    people = searches.subsessions["participant"]
    is_tested = people == min(people)
    test = searches.select(is_tested)
    blind = test.without_submissions()
    predicted = InterestModel().fit(searches.select(~is_tested)).predict_submissions(blind)
    submitted = blind.lookup(test.shots, "submitted_by") > 0
    assert 0.5 < predicted["passes"].sum() / submitted.sum() < 2
