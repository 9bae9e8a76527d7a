import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.errors import TrackerError
from tracker.textfiles import TextFile, read_table, read_text, to_numbers

COLUMNS = {"query": ["search text"], "count": []}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("täbles") / "table.csv"

    def save(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return save


def counts(saved, cells, separator="\t"):
    path = saved(f"query{separator}count\n" + "".join(f"q{separator}{cell}\n" for cell in cells))
    return to_numbers(read_table(path, COLUMNS)["count"], path).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "query,count\nrød bil,2\nboat,3\n",
        "query,count\rrød bil,2\rboat,3",
        "sep=;\r\nQuery;COUNT\r\nrød bil;2\r\nboat;3\r\n",
        "sep=:\nquery:count\nrød bil:2\nboat:3\n",
        'My log, May\n\n"Search_Text"\t count \t\nrød bil\t2\t\n\t\t\nboat\t3\n',
        "query;count;a,b,c,d\nrød bil;2\nboat;3\n",
        "query,count\nrød bil,2\nquery,count\nboat,3\n",
        "search text,query,count\nx,rød bil,2\ny,boat,3\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(saved, text, encoding):
    table = read_table(saved(text, encoding), COLUMNS)
    assert table[["query", "count"]].to_numpy().tolist() == [["rød bil", "2"], ["boat", "3"]]


def test_one_column_keeps_its_commas_and_its_own_name(saved):
    table = read_table(saved("query\nboats, red\nquery\n"), {"query": []})
    assert table["query"].to_dict() == {2: "boats,red", 3: "query"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("boat,3\n", "no header row"),
        ("", "no header row"),
        ("query,count,Count\n", "two columns"),
        ("query,count\nboat,3\nred, fast,3\n", "line 3: it has more cells"),
        ('query,count\n"boat,3\n', "line 2"),
        ("\0\1\2\3" * 50, "not a text file"),
    ],
)
def test_refusals_name_the_cause(saved, text, cause):
    with pytest.raises(TrackerError, match=cause):
        read_table(saved(text), COLUMNS)


def test_size_limit(saved):
    with pytest.raises(TrackerError, match="limit"):
        read_text(saved("x" * 100), max_bytes=99)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "−2", "1e3"], [1.5, -2, 1000]),
        (["998.5", "1,002", "1,002.25"], [998.5, 1002, 1002.25]),
        (["998,5", "1.002", "-1.002,25"], [998.5, 1002, -1002.25]),
        (["1 002,5", "1\u202f003"], [1002.5, 1003]),
        (["1'002.5"], [1002.5]),
        (["998", "1,002", "1,000,002"], [998, 1002, 1_000_002]),
        (["1,002.125", "998"], [1002.125, 998]),
        (["0", "16,667", "50", "1016,667"], [0, 16.667, 50, 1016.667]),
        (["16.667", "50"], [16.667, 50]),
    ],
)
def test_local_spellings_of_numbers(saved, cells, numbers):
    assert counts(saved, cells) == numbers


def test_missing_numbers(saved):
    assert np.isnan(counts(saved, ["", "NaN", "#N/A"])).all()


@pytest.mark.parametrize(
    ("cells", "separator", "cause"),
    [
        (["998", "1,002"], "\t", "line 3.*decimal or thousands"),
        (["998", "1.002"], ";", "line 3.*decimal or thousands"),
        (["1", "2", "many"], "\t", "line 4: count is 'many'"),
        (["1.2.3"], "\t", "not a number"),
    ],
)
def test_doubtful_numbers_are_not_guessed(saved, cells, separator, cause):
    with pytest.raises(TrackerError, match=cause):
        counts(saved, cells, separator)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,"]))
def test_any_grouped_number_comes_back(saved, hundredths, marks):
    spelling = str.maketrans(",.", marks)
    cells = [f"{value / 100:,.2f}".translate(spelling) for value in hundredths]
    assert counts(saved, cells) == [value / 100 for value in hundredths]


@pytest.mark.parametrize(("separator", "cell"), [(",", "2.5"), ("\t", "2.5"), ("\t", "2,5"), (";", "2,5")])
def test_measurements_take_only_their_columns_from_a_wide_export(saved, separator, cell):
    rows = [["other"] * 100 + ["query", "count"], ["?"] * 100 + ["NA", cell]]
    file = TextFile(saved("Title\n" + "\n".join(map(separator.join, rows))))
    table = file.measurements(file.find_header(COLUMNS), numbers=["count"], text=["query"])
    assert table.to_dict("index") == {3: {"query": "NA", "count": 2.5}}
