import numpy as np
import pandas as pd
import pytest

from analysis.errors import AnalysisError
from analysis.tables import SUBSESSION_COLUMNS, VIEW_COLUMNS, check_tables, check_truth

SUBSESSIONS = pd.DataFrame({"subsession": [1, 2], "participant": "P1", "duration_ms": [500, 700]})
VIEWS = pd.DataFrame({"subsession": [1, 2], "shot": "a", "fixation_count": [2, 0], "dwell_ms": [300, 0]})


def test_optional_columns_get_defaults_and_the_input_is_untouched():
    subsessions, views = check_tables(SUBSESSIONS, VIEWS)
    assert set(subsessions) == set(SUBSESSION_COLUMNS) and set(views) == set(VIEW_COLUMNS)
    assert subsessions["start_ms"].tolist() == [0, 500] and subsessions["topic"].isna().all()
    assert views["longest_fixation_ms"].tolist() == [150, 0] and not views["submitted"].any()
    assert VIEWS.shape == (2, 4) and VIEWS["subsession"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("views", "cause"),
    [
        (VIEWS.drop(columns="dwell_ms"), "lacks the column dwell_ms"),
        (VIEWS.assign(subsession=1), "more than one row"),
        (VIEWS.assign(subsession=[1, 9]), "subsession '9'"),
        (VIEWS.assign(shot=["a", None]), "no shot"),
        (VIEWS.assign(dwell_ms=[-1, 0]), "dwell_ms in views must be"),
        (VIEWS.assign(dwell_ms=[np.nan, 0]), "dwell_ms in views must be"),
        (VIEWS.assign(submitted="no"), "submitted in views must hold numbers"),
    ],
)
def test_bad_views_name_the_cause(views, cause):
    with pytest.raises(AnalysisError, match=cause):
        check_tables(SUBSESSIONS, views)


def test_truth_takes_grades_and_refuses_contradictions():
    truth = pd.DataFrame({"topic": 1, "shot": list("abcc"), "relevant": [-1, 0, 1, 2]})
    assert check_truth(truth).to_numpy().tolist() == [["1", "b", False], ["1", "c", True]]
    with pytest.raises(AnalysisError, match="more than one row"):
        check_truth(truth.assign(shot="b"))
