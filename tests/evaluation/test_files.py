"""Runs, qrels and topics, as people save them and as they go wrong."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lelantus.collection import Collection
from lelantus.errors import EXPECTED_ERRORS
from lelantus.study import trec_files
from lelantus.study.judgements import read_qrels
from lelantus.study.runs import Run, read_run
from lelantus.study.topics import read_topics
from tests.study.making import make_collection

RUN = "1 Q0 é 1 2.5 mine\n1 Q0 b 2 1.5 mine\n"
QRELS = "1 0 é 1\n1 0 b 0\n"
XML_2004 = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE videoSearchResults SYSTEM "videoSearchResults.dtd">
<videoSearchResults><videoSearchRunResult pType="F" trType="A" sysId="mine" priority="1" desc="">
<videoSearchTopicResult tNum="1"><item seqNum="10" shotId="b"/>
<item seqNum="9" shotId="é"/></videoSearchTopicResult>
</videoSearchRunResult></videoSearchResults>"""


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    with Collection(make_collection(tmp_path_factory.mktemp("small"))) as opened:
        yield opened


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUN.replace(" ", "\t").replace("\n", "\r\n"), "utf-16"),
        ("# made on Monday\n\n" + RUN.replace(".", ",").strip(), "utf-8-sig"),
        (RUN.replace(" ", ";").replace(".", ",") + ";;;;;\n", "utf-8-sig"),
        ('"1","Q0","é","1","2.5","mine"\n"1","Q0","b","2","1.5","mine"', "utf-8"),
        (RUN + RUN, "utf-8"),
        (XML_2004, "latin-1"),
    ],
)
def test_runs_as_they_are_saved(written, text, encoding):
    assert read_run(written("run", text, encoding)) == Run("mine", {"1": ["é", "b"]})


@pytest.mark.parametrize(
    ("run", "qrels", "told"),
    [
        (QRELS, RUN, "The run comes first"),
        (RUN, RUN, "line 1: expected qrels"),
        (RUN + "1 Q0 b 3 0 mine\n", QRELS, "line 3: b is ranked twice"),
        (RUN + "1 Q0 c 3 nan mine\n", QRELS, "line 3: the score is 'nan'"),
        (RUN + "1 Q0 my photo.jpg 3 1 mine\n", QRELS, "line 3: the rank is 'photo.jpg'"),
        (RUN, QRELS + "1 0 my photo.jpg 1\n", "line 3: expected 4 columns"),
        (RUN, "1 0 b 99999999999\n", "a grade up to 1000"),
        (RUN, "2 0 b 1\n", "Give both the same ids"),
        ("\n", QRELS, "holds no results"),
        (XML_2004[:-9], QRELS, "cannot be read as TRECVID's run XML"),
        ("<a><aRunResult/><aRunResult/></a>", QRELS, "holds 2 runs"),
        ('<!DOCTYPE a [<!ENTITY e "e">]><a>&e;</a>', QRELS, "cannot be read"),
    ],
)
def test_files_that_do_not_fit_get_one_line(lelantus, written, run, qrels, told):
    outcome = lelantus("evaluate", written("run", run), written("qrels", qrels))
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert told in outcome.err


def test_a_file_past_the_limit_is_refused(lelantus, written, monkeypatch):
    monkeypatch.setattr(trec_files, "MAX_BYTES", 1024**2)
    assert "limit of 1 MB" in lelantus("evaluate", written("run", RUN * 40_000), written("qrels", QRELS)).err


def test_the_later_judgement_holds_but_unjudged_overrules_none(written):
    qrels = read_qrels(written("qrels", "1 0 a 1 0\n1 0 a 1 1\n1 0 a 1 -1\n1 0 b 1 -1\n1 0 b 1 0\n"))
    assert (qrels.grades, qrels.conflicts) == ({"1": {"a": 1, "b": 0}}, 1)


def test_names_may_hold_spaces_between_tabs_and_labels_any_form_of_accent(written):
    assert read_qrels(written("qrels", "1\t0\tmy photo.jpg\t1\n1 0\tb\t1\n")).grades == {
        "1": {"my photo.jpg": 1, "b": 1}
    }
    assert read_qrels(written("labels", "image,label\na,café\nb,Cafe\u0301\n")).grades == {
        "café": {"a": 1, "b": 1}
    }


def test_examples_with_impossible_names_or_times_are_left_out(written, collection, tmp_path):
    examples = f'<imageExample src="{"x" * 300}"/><videoExample src="a.jpg" start="{"9" * 5000}m0s"/>'
    path = written("topics", f'<videoTopic num="1"><textDescription text="a"/>{examples}</videoTopic>')
    assert read_topics(path, collection, tmp_path).notes[0].startswith("Examples left out: 2")


NAMES = st.text("abé中<&\"'._0", min_size=1, max_size=5)


@given(st.dictionaries(NAMES.map("1".__add__), st.lists(NAMES, min_size=1, unique=True), min_size=1), NAMES)
def test_a_run_is_read_as_it_was_written(tmp_path_factory, rankings, name):
    run, path = Run(name, rankings), tmp_path_factory.getbasetemp() / "written"
    for text in (run.as_trec(), run.as_xml()):
        path.write_text(text, encoding="utf-8-sig")
        assert read_run(path) == run


PARTS = [
    *[
        "1",
        "0",
        "-1",
        "Q0",
        "a.jpg",
        "1e999",
        "١",
        "9" * 5000,
        "x" * 300,
        " ",
        " ",
        "\t",
        ",",
        ";",
        '"',
        "\n",
        "\n",
        "\r",
        "#",
    ],
    *[
        "1 0 a 1\n",
        "1 0 a 1 -1\n",
        "1 Q0 a 1 1 r\n",
        "image,label\n",
        "topic;shot;relevant\n",
        "id,text,keywords,examples\n",
    ],
    *[
        "<a>",
        "</a>",
        "<aRunResult>",
        "</aRunResult>",
        '<t tNum="1"><item seqNum="1" shotId="a"/></t>',
        "\x00",
        "\ufeff",
    ],
    '<videoTopic num="1"><textDescription text="a"/><videoExample src="a" start="0m0s"/></videoTopic>',
    f'<videoTopic num="1"><videoExample start="{"9" * 5000}m0s"/></videoTopic>',
]


@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=3), max_size=14).map("".join))
def test_any_text_is_read_or_refused_by_name(tmp_path_factory, collection, text):
    folder = tmp_path_factory.getbasetemp()
    path = folder / "fuzzed.txt"
    path.write_bytes(text.encode())
    for read in (read_run, read_qrels, lambda path: read_topics(path, collection, folder)):
        try:
            assert read(path)
        except EXPECTED_ERRORS as error:
            assert str(path) in str(error) and "\n" not in str(error)
