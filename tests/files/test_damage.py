"""Whatever the damage, a reader gives sound values or a short message. The examples were found by fuzzing."""

import json
import math
import sqlite3
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lelantus.collection.attaching import read_captions
from lelantus.database import sqlite_uri
from lelantus.errors import EXPECTED_ERRORS, UserError
from lelantus.querylog import log_tables, read_log
from lelantus.results import open_results
from lelantus.session.recording import Recording
from tracker.files import read_recordings
from tracker.sources.opengaze import MAX_LINE_BYTES, parse_line

LONG = "9" * 5000
PIECES = ["", "\n", "\r", "\t", ",", ";", '"', "-", ".", ":", "/", " ", "\0", "٣", "\ufeff", "sep=;\n", LONG]
PIECES += ["inf", "nan", "1e999", "1,000", "1.000", "+99:00", "0001-01-01", "31.02.2024", "11:00 AM"]
pieces = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
TIMES = ["10.5", "10:00:01", "2024-01-02T10:00:00+02:00", "13/01/2024 10:00", "1/2/24 1:00 PM"]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "file"


@contextmanager
def read_or_refused(path):
    try:
        yield
    except EXPECTED_ERRORS as error:
        message = str(error)
        assert str(path) in message and "\n" not in message and len(message) < len(str(path)) + 300


@settings(max_examples=100)
@given(st.sampled_from(TIMES), pieces, st.integers(0, 25), st.integers(0, 25))
@example("10.5", "-inf", 0, 25)
@example("1/2/24 1:00 PM", ". 11:00 AM", 0, 25)
@example("1/2/24 1:00 PM", LONG, 9, 0)
def test_a_query_log(path, time, insert, at, length):
    damaged = time[:at] + insert + time[at + length :]
    path.write_text(f"query,time\ncar,{damaged}\nboat,{time}\nmap,{time}\n", encoding="utf-8")
    with read_or_refused(path):
        subsessions, _ = log_tables(read_log(path), path)
        assert not np.isinf(subsessions["start_ms"]).any()


@settings(max_examples=100)
@given(pieces, pieces, pieces)
@example("", "", f"1.000\n2;{LONG};1")
@example("", "", f"a{LONG}")
@example("title\0\n", "", "")
def test_a_table(path, before, between, after):
    for header, read in [("t_ms;y_px;x_px", read_recordings), ("n;file;caption", read_captions)]:
        path.write_text(f"{before}{header}{between}\n1;5;{after}\n11;5;5\n", encoding="utf-8")
        with read_or_refused(path):
            assert None not in read(path)


RECORD = b'<REC CNT="7" BPOGX="0.25"BPOGY="-0.5" />'
noise = st.lists(st.sampled_from([b"<REC ", b'"', b'X="', b"/", b"<", b"\xff", b"\0", b'CNT="1e999" '])).map(
    b"".join
)


@given(noise, st.integers(0, len(RECORD) - 1), noise)
@example(b'<REC CNT="', 0, b'" />')
def test_a_torn_open_gaze_message_never_spoils_a_whole_one(before, cut, after):
    messages = parse_line(before + RECORD[:cut] + RECORD + after, 0.0)
    assert [message.values for message in messages] == [{"CNT": "7", "BPOGX": "0.25", "BPOGY": "-0.5"}]


@pytest.mark.parametrize("value", ["inf", "-1e999", "", "0,5"])
def test_a_garbled_open_gaze_number_is_missing(value):
    (message,) = parse_line(f'<REC TIME="{value}" />'.encode(), 0.0)
    assert math.isnan(message.number("TIME"))


def test_the_longest_open_gaze_line_of_openings_holds_nothing():
    assert parse_line(b'<REC "' * (MAX_LINE_BYTES // 6), 0.0) == []


@pytest.fixture(scope="module")
def recording():
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "version-1.zip") as archive:
        return archive.read("search.sqlite")


def change(path, content, statement, *values):
    path.write_bytes(content)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(statement, values) if values else database.executescript(statement)


def read_whole(path):
    recording = Recording(path)
    recording.verify()
    assert {"t_ms", "x", "y"} <= set(recording.samples().dtype.names)
    with open_results(path) as results:
        assert len(results.participants) == 1


CELLS = ["runs.fields", "runs.source", "runs.end_ms", "samples.rows", "events.data", "events.t_ms"]
CELLS += ["panes.json", "layouts.placement", "layouts.panes", "tiles.rank", "tiles.width", "header.json"]


@settings(max_examples=30)
@given(st.sampled_from(CELLS), st.integers(0, 99), st.sampled_from(["", "x", "[]", "{}", "null", -1, b"\0"]))
@example("events.data", 5, "[" * 100_000)
@example("pointer.x", 0, "[" * 100_000)
@example("runs.end_ms", 1, math.inf)
@example("runs.fields", 1, json.dumps(["t_ms", "x", "y", *"abcdefg", ""]))
def test_a_recording_with_a_damaged_value(path, recording, cell, row, value):
    table, column = cell.split(".")
    statement = f"UPDATE {table} SET {column} = ? WHERE rowid = 1 + ? % (SELECT count(*) FROM {table})"
    change(path, recording, statement, value, row)
    with read_or_refused(path):
        Recording(path).pointer()
        read_whole(path)


@settings(max_examples=20)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=40), st.booleans())
def test_a_recording_with_damaged_bytes(path, recording, where, noise, cut):
    at = round(where * len(recording))
    path.write_bytes(recording[:at] + noise + (b"" if cut else recording[at + len(noise) :]))
    with read_or_refused(path):
        read_whole(path)


def test_a_view_in_a_tables_place_is_refused_and_a_researchers_own_is_not(path, recording):
    change(path, recording, "CREATE VIEW mine AS SELECT kind FROM events")
    assert Recording(path).events()
    endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
    change(path, recording, f"DROP TABLE header; CREATE VIEW Header AS {endless}")
    with pytest.raises(UserError, match="Header is no table"):
        Recording(path)


def test_a_path_on_a_windows_share_is_no_authority():
    class Shared(PureWindowsPath):
        def resolve(self):
            return self

    assert sqlite_uri(Shared(r"\\server\lab\P01.sqlite")) == "file:////server/lab/P01.sqlite"
    assert sqlite_uri(Shared(r"C:\lab\P01.sqlite")) == "file:///C:/lab/P01.sqlite"
