import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from analysis.concepts import saving
from analysis.concepts.comparison import PICKED, compare
from analysis.concepts.fusion import RULES, GlobalFusion, LocalFusion
from analysis.concepts.learner import ConceptLearner
from analysis.concepts.logistic import fit_linear
from analysis.concepts.methods import METHODS, applicable, fit_methods, make_method, pick
from analysis.concepts.modalities import ModalityClassifier, TextFeatures
from analysis.concepts.regions import CommonRelationships
from analysis.concepts.shots import Passage, describe_shots
from analysis.concepts.splits import split
from analysis.errors import AnalysisError


def synthetic(count, seed):
    """Concept 0 shows a little in colour and the embedding. Concept 1 goes with it, and fills a region."""
    random = np.random.default_rng(seed)
    first = random.random(count) < 0.3
    second = random.random(count) < np.where(first, 0.7, 0.1)
    regions = random.normal(size=(count, 3, 8))
    regions[np.arange(count), random.integers(3, size=count), 0] += 12 * second
    shots = describe_shots(
        colour=random.normal(size=(count, 4)) + 0.8 * first[:, None],
        texture=random.normal(size=(count, 4)),
        edges=random.normal(size=(count, 4)),
        embedding=random.normal(size=(count, 4)) + np.column_stack([first, first, second, second]),
        regions=regions,
        text=[[Passage(f"word{n}"), Passage("球", False)] for n in random.integers(9, size=count)],
    )
    return shots, np.column_stack([first, second]).astype(float)


@pytest.fixture(scope="module")
def data():
    return *synthetic(240, 0), *synthetic(600, 1)


@pytest.fixture(scope="module")
def fitted(data):
    shots, labels, *_ = data
    assert applicable(shots, 2) == list(METHODS)
    return dict(fit_methods(METHODS, shots, labels, np.arange(len(shots))))


@pytest.mark.parametrize("penalty", [1e-4, 1e-2])
def test_logistic_regression_is_scikit_learns(penalty):
    random = np.random.default_rng(0)
    design = (random.normal(size=(200, 30)) / 5).astype(np.float32)
    labels, weights = design[:, :2] + random.normal(size=(200, 2)) / 9 > 0.1, random.random((200, 2)) / 100
    coef, intercept = fit_linear(design, labels, weights, penalty)
    for column in range(2):
        peer = LogisticRegression(C=1 / penalty, tol=1e-8, max_iter=999)
        peer.fit(design, labels[:, column], sample_weight=weights[:, column])
        ours = design @ coef[:, column] + intercept[column]
        assert ours == pytest.approx(peer.decision_function(design), rel=0.05, abs=0.1)


def test_local_fusion_beats_every_single_modality(data, fitted):
    *_, new, truth = data
    scores = {name: method.score(new, truth) for name, method in fitted.items()}
    best = max(scores[name] for name in ("colour", "texture", "edges", "embedding", "text"))
    assert scores["local-fusion"] > best + 0.03
    assert fitted["local-fusion"].predict_proba(new).mean(axis=0) == pytest.approx(
        truth.mean(axis=0), abs=0.06
    )


@pytest.mark.parametrize("rule", RULES)
def test_fusion_by_a_fixed_rule(data, rule):
    shots, labels, new, truth = data
    assert LocalFusion(["colour", "embedding"], rule).fit(shots, labels[:, 0]).score(new, truth[:, 0]) > 0.75


def test_later_stages_attend_to_what_earlier_ones_got_wrong():
    """Half of the positives show only in the embedding, and the rest only in colour."""
    random = np.random.default_rng(0)
    kind = np.arange(400) % 4
    shots = describe_shots(
        embedding=random.normal(size=(400, 2)) + 6 * (kind == 0)[:, None],
        colour=random.normal(size=(400, 2)) + 6 * (kind == 1)[:, None],
    )
    one, several = (GlobalFusion(max_stages=n).fit(shots[:200], kind[:200] < 2) for n in (1, 4))
    assert (one.predict(shots[200:]) == (kind[200:] < 2)).mean() < 0.85
    assert (several.predict(shots[200:]) == (kind[200:] < 2)).mean() > 0.97


def test_a_concept_in_any_one_region_is_found(data):
    shots, labels, new, truth = data
    assert CommonRelationships().fit(shots, labels[:, 1]).score(new, truth[:, 1]) > 0.9


def test_native_text_and_further_sources_make_up_for_a_poor_translation():
    random, sports = np.random.default_rng(0), np.arange(600) % 3 == 0

    def heard(word, other, shown):
        return word if shown and random.random() < 0.4 else other

    shots = describe_shots(
        [
            [Passage(heard("goal", "news", shown)) for _ in range(2)]
            + [Passage(heard("足 球", "新 闻", shown), english=False) for _ in range(2)]
            for shown in sports
        ]
    )
    scores = [
        ModalityClassifier("text", TextFeatures(*switches))
        .fit(shots[:300], sports[:300])
        .score(shots[300:], sports[300:])
        for switches in [(False, False), (False, True), (True, True)]
    ]
    assert scores[0] + 0.08 < scores[1] < scores[2] - 0.08


@pytest.mark.parametrize("name", METHODS)
def test_a_stored_model_scores_alike_and_holds_no_pickle(data, fitted, name):
    content = saving.to_bytes(fitted[name])
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        assert all(arrays[each].dtype != object for each in arrays)
    new = data[2][:40]
    assert np.array_equal(
        saving.from_bytes(content).decision_function(new), fitted[name].decision_function(new)
    )
    with pytest.raises(AnalysisError, match="damaged"):
        saving.from_bytes(content[:100])


def test_sharing_the_fusion_changes_nothing(data, fitted):
    shots, labels, new, _ = data
    alone = make_method("crf").fit(shots, labels)
    assert alone.decision_function(new) == pytest.approx(fitted["crf"].decision_function(new))


def test_scikit_learn_can_cross_validate_them(data):
    shots, labels, *_ = data
    assert cross_val_score(ModalityClassifier("colour"), shots, labels, cv=2).min() > 0.4
    assert ModalityClassifier().fit(shots, labels[:, 0]).predict_proba(shots).shape == (len(shots), 2)
    with pytest.raises(AnalysisError, match="must be 1, 0"):
        ModalityClassifier().fit(shots, 2 * labels)


@given(seed=st.integers(0, 999), size=st.integers(1, 5))
def test_parts_keep_videos_whole_and_share_out_rare_concepts(seed, size):
    groups = np.arange(100 * size) // size
    labels = np.column_stack([groups < 5, np.random.default_rng(seed).random(len(groups)) < 0.4])
    parts = split(labels, groups, [0.6, 0.2, 0.2], seed)
    assert (parts.reshape(100, size) == parts[::size, None]).all()
    assert np.bincount(parts[labels[:, 0]]).tolist() == [3 * size, size, size]
    assert np.bincount(parts) / len(parts) == pytest.approx([0.6, 0.2, 0.2], abs=0.08)


def test_nothing_is_learnt_or_picked_from_the_test_part():
    shots, labels = synthetic(150, 0)
    shots = shots[["colour", "embedding"]]
    first = compare(shots, labels, ["a", "b"], splits=1)
    for name in ("colour", "embedding"):
        shots[name][first.parts[0] == 2] *= -1
    second = compare(shots, labels, ["a", "b"], splits=1)
    assert second.scores["validation"].equals(first.scores["validation"]) and second.picked == first.picked
    before, after = (each.summary().set_index("method")["test"][PICKED] for each in (first, second))
    assert after < before - 0.2


def test_a_method_must_win_clearly_to_be_picked():
    usual = np.array([0.5, 0.6, 0.7, 0.4])
    assert pick({"embedding": usual, "crf": usual + np.array([0.3, -0.2, 0.1, -0.1])}) == "embedding"
    assert pick({"embedding": usual, "crf": usual + np.array([0.05, 0.04, 0.06, 0.05])}) == "crf"


def test_the_learner_picks_the_modality_that_knows(data):
    shots, labels, new, truth = data
    learner = ConceptLearner(["embedding", "colour", "regions"]).fit(shots, labels[:, 1])
    assert learner.method_ == "regions"
    assert (learner.predict(new) == truth[:, 1]).mean() > 0.88


def test_presumed_negatives_may_hide_many_positives():
    random, truth = np.random.default_rng(0), np.arange(800) % 8 == 0
    shots = describe_shots(embedding=random.normal(size=(800, 20)) + 1.5 * truth[:, None])
    known = truth & (np.arange(800) < 24)
    found = ConceptLearner().fit(shots, known, presumed=~known).predict(shots) == 1
    assert known.sum() == 3 and found[truth].mean() > 0.85 and truth[found].mean() > 0.85
