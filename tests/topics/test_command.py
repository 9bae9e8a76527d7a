import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from lelantus.errors import EXPECTED_ERRORS
from lelantus.querylog import log_tables
from lelantus.spreadsheet import write_csv

LOG = """Search log

Note;Query;label
007;red car;x
=1+1;tomato soup;x
"a;b";red cars;y
-3;a red car;y
;hot tomato soup;x
NA;quantum chromodynamics;x
"""


def test_rows_come_back_in_order_with_cluster_and_label(lelantus, sentence_model, tmp_path):
    (tmp_path / "log.csv").write_text(LOG, encoding="utf-16")
    outcome = lelantus("topics", tmp_path / "log.csv")
    rows = list(csv.DictReader(io.StringIO(outcome.out)))
    assert list(rows[0]) == ["Note", "query", "input_label", "cluster", "label"]
    assert [row["Note"] for row in rows] == ["007", "'=1+1", "a;b", "-3", "", "NA"]
    assert [row["cluster"] for row in rows] == ["0", "1", "0", "0", "1", "-1"]
    assert "red car" in rows[0]["label"] and rows[-1]["label"] == ""


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [("words\ncar\n", [], "query"), ("query\ncar\n", ["--method", "x"], "kmeans")],
)
def test_a_mistake_names_its_cause(lelantus, tmp_path, text, options, cause):
    (tmp_path / "log.csv").write_text(text)
    outcome = lelantus("topics", tmp_path / "log.csv", *options)
    assert outcome.code == 1 and cause in outcome.err.splitlines()[-1] and not outcome.out


def times_of(cells):
    return log_tables(pd.DataFrame({"query": "car", "time": cells}), Path("log.csv"))[0]["start_ms"]


@pytest.mark.parametrize(
    "cells",
    [
        ["9", "10,5", "1e3"],
        ["9:59", "10:00:01", "25:00:00"],
        ["2024-01-02T10:00:00+02:00", "2024-01-02 09:00Z", "2024/02/01"],
        ["02/01/2024", "13/01/2024 10:00", "01/02/2024"],
        ["1/2/24 11:00 AM", "1/2/24 1:00 PM", "2/13/24 9:00 AM"],
        ["02.01.2024", "01.02.2024", "2024-02-03"],
        ["01/02/2024 09:00", "01/02/2024 10:00", "01/03/2024 08:00"],
        ["2 Jan 2024", "February 1, 2024", "Fri, 01 Mar 2024 10:00:00 GMT"],
    ],
)
def test_times_in_the_usual_spellings(cells):
    times = times_of([*cells, ""])
    assert times[0] < times[1] < times[2] and pd.isna(times[3])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "02/01/2024"], "day or the month first"),
        (["13/02/2024", "02/13/2024"], "unlike other dates"),
        (["2024-01-01", "soon"], "'soon'"),
        (["1", "2", "soon"], "'soon'"),
    ],
)
def test_unclear_times_are_refused(cells, cause):
    with pytest.raises(EXPECTED_ERRORS, match=cause):
        times_of(cells)


def test_formulas_are_made_safe_and_numbers_kept():
    cells = ["=A1", " @x", "-2+3", "\tx", "a\r=b", "-2.5", "a=b"]
    file = io.StringIO()
    write_csv(pd.DataFrame({"=head": pd.Categorical(cells), "number": -1}), file)
    safe = ["'=A1", "' @x", "'-2+3", "'\tx", "a\n=b", "-2.5", "a=b"]
    assert list(csv.reader(io.StringIO(file.getvalue()))) == [
        ["'=head", "number"],
        *([c, "-1"] for c in safe),
    ]


@pytest.mark.parametrize(
    ("text", "note"),
    [("user,query\na,car\n", "no column named time"), ("time,query\n1,car\n", "one person's")],
)
def test_a_missing_column_is_named(lelantus, sentence_model, tmp_path, text, note):
    (tmp_path / "log.csv").write_text(text)
    outcome = lelantus("topics", tmp_path / "log.csv", "--method", "AUTO")
    assert note in outcome.err and outcome.out.splitlines()[1].endswith("car,0,car")
