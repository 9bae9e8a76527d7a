import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from analysis.annotation import annotate
from analysis.errors import AnalysisError
from analysis.interest import content as module
from analysis.interest.content import Content
from analysis.interest.model import InterestModel
from analysis.interest.searches import Searches
from analysis.pipeline import Analysis, analyse
from tests.interest.simulated import QUERIES, simulate

SUBSESSIONS, VIEWS, TRUTH = simulate(participants=3, topics=2)


def embeddings(signal):
    """Synthetic: a relevant shot lies this far towards its topic's queries, in noise of 1."""
    random = np.random.default_rng(1)
    axes = dict(zip(QUERIES, np.eye(32), strict=False))
    towards = np.array([axes[topic] for topic in TRUTH["topic"]]) * TRUTH[["relevant"]].to_numpy()
    keyframes = pd.DataFrame(random.normal(size=towards.shape) + signal * towards, TRUTH["shot"])
    return Content(
        keyframes, pd.DataFrame({text: axes[topic] for topic in QUERIES for text in QUERIES[topic]}).T
    )


@pytest.fixture(scope="module")
def annotated():
    searches = Searches.of(SUBSESSIONS.assign(cluster=0), VIEWS)
    model = InterestModel().fit(searches)
    return lambda content: annotate(searches, model, {}, {}, TRUTH, content)


def precision_of_unsubmitted(table):
    table = table[~table["submitted"]]
    return average_precision_score(table["relevant"].astype(bool), table["score"])


def test_telling_content_lifts_what_gaze_adds_and_noise_does_no_harm(annotated):
    alone = precision_of_unsubmitted(annotated(None))
    assert precision_of_unsubmitted(annotated(embeddings(3))) > alone + 0.2
    assert precision_of_unsubmitted(annotated(Content(embeddings(3).keyframes))) > alone + 0.1
    assert precision_of_unsubmitted(annotated(embeddings(0))) > alone - 0.03


def test_a_shot_without_an_embedding_goes_by_gaze_alone(annotated):
    content, alone = embeddings(3), annotated(None).set_index("shot")
    table = annotated(Content(content.keyframes[::2], content.queries)).set_index("shot")
    lacking = table[~table.index.isin(content.keyframes.index[::2])]
    assert len(lacking) and lacking["content_evidence"].isna().all()
    assert lacking["probability"].to_numpy() == pytest.approx(alone["probability"][lacking.index].to_numpy())


@pytest.mark.parametrize("count", [20, 60], ids=["fewer shots than dimensions", "more"])
def test_no_shot_vouches_for_itself(count):
    random = np.random.default_rng(0)
    vectors, chance = module._unit(random.normal(size=(count, 32))), random.random(count)
    centred = module._unit(vectors - vectors.mean(axis=0))
    refitted = cross_val_predict(Ridge(module._RIDGE), centred, chance, cv=LeaveOneOut())
    assert np.corrcoef(module._like_attended(vectors, chance), refitted)[0, 1] > 0.999


def test_content_survives_saving_and_regrouping_and_never_touches_the_papers_method(tmp_path):
    found = analyse(SUBSESSIONS, VIEWS, content=embeddings(3), truth=TRUTH, download=False)
    scores = found.evaluation.query("against == 'truth' and condition == 'all fixations'").set_index("model")
    assert scores.at["default with content", "average_precision"] > scores.at["default", "average_precision"]
    found.save(tmp_path)
    again = Analysis.load(tmp_path).regrouped(known_topics=True)
    assert again.annotations["score"].to_numpy() == pytest.approx(found.annotations["score"].to_numpy())
    papers = analyse(SUBSESSIONS, VIEWS, method="gaze-forest", topics=found.topics, content=embeddings(3))
    assert papers.annotations["content_evidence"].isna().all()


def test_bad_embeddings_are_refused_with_the_cause():
    good = embeddings(1)
    for keyframes, cause in (
        (pd.concat([good.keyframes] * 2), "several rows"),
        (good.keyframes.iloc[:, :5], "widths differ"),
        (good.keyframes * np.nan, "finite"),
    ):
        with pytest.raises(AnalysisError, match=cause):
            Content(keyframes, good.queries)
