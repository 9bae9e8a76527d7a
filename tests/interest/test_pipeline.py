import numpy as np
import pandas as pd
import pytest

from analysis.annotation import ANNOTATION_COLUMNS
from analysis.errors import AnalysisError
from analysis.interest import evaluation
from analysis.pipeline import Analysis, analyse
from tests.interest.simulated import simulate

SUBSESSIONS, VIEWS, TRUTH = simulate(6, 3)
SMALL = simulate(2, 2, pages=2)


@pytest.fixture(scope="module")
def analysis():
    return analyse(SUBSESSIONS, VIEWS, truth=TRUTH, download=False)


def test_annotations_go_under_known_topics_and_are_mostly_right(analysis):
    table = analysis.annotations
    assert list(table) == list(ANNOTATION_COLUMNS) and set(table["label"]) == {"horses", "maps", "books"}
    assert table.loc[table["passes"], "relevant"].mean() > 0.8
    assert set(table["cluster_label"]) <= {"", *analysis.topics.labels.values()}


def test_the_precision_slider_keeps_its_promise_for_unsubmitted_shots_alone(analysis):
    kept = analysis.annotations.query("expected_precision >= 0.3")
    means = kept.groupby(["group", "submitted"])["probability"].mean()
    assert len(means) > 3 and (means >= 0.3).all()


def test_evidence_adds_up_to_the_annotation(analysis):
    best = analysis.annotations.iloc[0]
    views = analysis.evidence(best["group"], best["shot"])
    assert views["dwell_ms"].sum() == pytest.approx(best["dwell_ms"])
    assert views["participant"].nunique() == best["people"] and views["query"].str.len().all()


def test_the_evaluation_shows_the_baselines_and_the_leak(analysis):
    scores = analysis.evaluation.set_index(["against", "condition", "model"])[
        "average_precision"
    ].sort_index()
    assert set(scores["truth", "shots nobody submitted"].index) == {
        "default",
        "paper's SVM",
        "dwell threshold",
        "clicks only",
    }
    leak = scores["submissions", "all fixations"] - scores["submissions", "without aiming fixations"]
    assert leak["dwell threshold"] > 0.1 and leak["clicks only"] == 0


def test_nobody_is_scored_by_a_model_that_they_trained(monkeypatch):
    folds = []
    monkeypatch.setattr(evaluation, "_score_fold", lambda *sides: folds.append(sides[:2]) or [])
    analyse(SUBSESSIONS, VIEWS, download=False)
    people = [[set(side.views["participant"]) for side in fold] for fold in folds]
    assert all(train and not train & test for train, test in people)
    assert sorted(person for _, test in people for person in test) == sorted(set(SUBSESSIONS["participant"]))


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_truth_changes_no_annotation(method):
    subsessions, views, truth = SMALL
    told, untold = (
        analyse(subsessions, views, method=method, n_clusters=2, truth=t, download=False)
        for t in (truth, None)
    )
    pd.testing.assert_frame_equal(*(each.annotations.drop(columns="relevant") for each in (told, untold)))
    assert untold.annotations["relevant"].isna().all() and told.annotations["relevant"].any()
    assert type(told.model).__name__ == ("InterestModel" if method == "auto" else "PaperModel")


def test_merging_and_unassigning_clusters_annotates_again(analysis):
    clusters = np.where(SUBSESSIONS["topic"] == "books", -1, 7)
    merged = analysis.regrouped(clusters, {7: "outdoors"})
    assert set(merged.annotations["label"]) == {"outdoors"}
    assert set(merged.annotations["shot"].str.split("-").str[0]) == {"horses", "maps"}
    assert len(merged.evidence("cluster:7", merged.annotations["shot"][0]))
    with pytest.raises(AnalysisError, match="clusters are of 2"):
        analysis.regrouped([0, 1])


def test_an_analysis_survives_saving(analysis, tmp_path):
    analysis.save(tmp_path / "results")
    loaded = Analysis.load(tmp_path / "results")
    for get in (lambda a: a.annotations, lambda a: a.evaluation, lambda a: a.regrouped().annotations):
        pd.testing.assert_frame_equal(get(loaded), get(analysis), check_dtype=False)
    assert loaded.topics.labels == analysis.topics.labels and loaded.notes == analysis.notes
    assert np.array_equal(loaded.topics.positions, analysis.topics.positions)
    (file,) = (tmp_path / "results").iterdir()
    file.write_bytes(file.read_bytes()[:999])
    with pytest.raises(AnalysisError, match="Analyse the study again"):
        Analysis.load(tmp_path / "results")


def test_a_model_from_another_study_annotates_with_no_submissions(analysis):
    subsessions, views, truth = simulate(6, 3, submit_rate=0, seed=1)
    other = analyse(subsessions, views, truth=truth, model=analysis.model, download=False)
    passed = other.annotations.query("passes")
    assert len(passed) > 40 and passed["relevant"].mean() > 0.55 and not passed["submitted"].any()
    assert "saved model" in set(other.evaluation["model"])


def test_progress_can_cancel():
    def stop(fraction, message):
        if fraction >= 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        analyse(*SMALL[:2], download=False, progress=stop)


def test_the_papers_methods_fall_back_where_the_svm_cannot_be_trained():
    result = analyse(*simulate(2, 2, submit_rate=0)[:2], method="kmeans", n_clusters=2, download=False)
    assert len(result.annotations) and "default interest model was used" in " ".join(result.notes)


NO_GAZE = {"fixation_count": 0, "dwell_ms": 0}


@pytest.mark.parametrize(
    ("tables", "note", "annotates"),
    [
        (simulate(1, 2)[:2], "one participant", True),
        (simulate(1, 1, pages=1)[:2], "clusters were asked for", True),
        (simulate(2, 2, submit_rate=0)[:2], "Nothing was submitted", True),
        ((SMALL[0], SMALL[1].assign(**NO_GAZE)), "no gaze", True),
        ((SMALL[0].drop(columns="topic"), SMALL[1]), "no set topics", True),
        (
            (SMALL[0], SMALL[1].assign(**NO_GAZE, clicked=False, submitted=False)),
            "nothing to annotate",
            False,
        ),
        ((SMALL[0][:0], SMALL[1][:0]), "nothing to annotate", False),
    ],
    ids=["one person", "one query", "no submissions", "no gaze", "free search", "no activity", "empty"],
)
def test_an_incomplete_study_gets_what_can_be_computed(tables, note, annotates, tmp_path):
    analyse(*tables, n_clusters=2, truth=TRUTH, download=False).save(tmp_path)
    result = Analysis.load(tmp_path)
    assert note in " ".join(result.notes)
    assert (
        bool(len(result.annotations)) == annotates and result.annotations["probability"].between(0, 1).all()
    )
