import json
import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from lelantus import querylog
from lelantus.errors import UserError

ROOT = Path(__file__).parents[2]
DOCUMENTED = {
    "Any text file": "tracker.textfiles:MAX_LINES tracker.textfiles:MAX_TITLE_LINES",
    "Gaze export": "tracker.textfiles:MAX_TEXT_BYTES tracker.files.recordings:MAX_PARTS",
    "XDF": "tracker.files.xdf:MAX_BYTES",
    "Query log": "lelantus.querylog:MAX_BYTES lelantus.querylog:MAX_ROWS lelantus.querylog:MAX_CHOSEN_SHOTS "
    "analysis.topics.affinity:MAX_SUBSESSIONS analysis.topics.affinity:MAX_WORDS",
    "Captions": "tracker.textfiles:MAX_TEXT_BYTES tracker.textfiles:MAX_ROWS",
    "Subtitles": "lelantus.collection.subtitles:MAX_SUBTITLE_BYTES",
    "Master shot reference": "lelantus.collection.reference:MAX_FILE_BYTES",
    "Qrels": "lelantus.study.trec_files:MAX_BYTES lelantus.study.judgements:MAX_GRADE",
    "Topics": "lelantus.study.topics:MAX_BYTES lelantus.study.protocol:MAX_TOPICS",
    "`study.toml`": "lelantus.study.protocol_file:MAX_BYTES lelantus.study.protocol:MAX_TOPICS",
    "Image": "lelantus.collection.pictures:MAX_IMAGE_PIXELS",
    "A line from Gazepoint": "tracker.sources.opengaze:MAX_LINE_BYTES",
    "A query": "lelantus.search.query:MAX_QUERY_WORDS lelantus.search.examples:MAX_EXAMPLES "
    "lelantus.search.filters:MAX_FILTERS",
    "Feedback": "lelantus.search.examples:MAX_FEEDBACK",
    "Teaching": "lelantus.collection.concepts.examples:MAX_CONCEPTS "
    "lelantus.collection.concepts.examples:MAX_SHOTS",
    "A participant's code": "lelantus.study.enrolment:MAX_CODE_LENGTH",
}
OUTCOMES = {
    "the largest log": "^read$",
    "a log of one row more": "more rows than the limit of 200,000",
    "a spreadsheet's empty rows": "^read$",
    "too many lines": "more lines than the limit",
    "one endless line": "line 2: field larger",
    "a wide header": "15,001 columns",
    "a wide header of gaze": "100,003 columns",
    "a wide matrix": "no header of a known",
    "one heading over and over": "no header of a known",
    "a recording a row": "10,001 different values of participant",
    "a block a row": "10,001 blocks",
    "expanding entities": "cannot be read as TRECVID",
    "nested lists": "not valid TOML",
    "a vast image": "million pixels",
}


@pytest.mark.parametrize("row", DOCUMENTED)
def test_the_manual_gives_the_limits_that_hold(row):
    lines = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8").splitlines()
    (line,) = [line for line in lines if line.startswith(f"| {row}")]
    stated = [
        int(digits.replace(",", "")) * (1024**2 if unit else 1)
        for digits, unit in re.findall(r"(\d[\d,]*)( MB)?", line)
    ]
    limits = [resolve_name(name) for name in DOCUMENTED[row].split()]
    assert stated[: len(limits)] == limits


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory")
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path):
    # Each thread of the numerical libraries reserves memory, which the cap would count.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "tests.files.oversized", tmp_path]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert OUTCOMES.keys() < outcomes.keys()
    for name, outcome in outcomes.items():
        assert re.search(OUTCOMES.get(name, "larger than the limit of [0-9,]+ MB"), outcome), name


def test_the_shots_of_a_log_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(querylog, "MAX_CHOSEN_SHOTS", 2)
    (path := tmp_path / "log.csv").write_text("query,shots\ncar,a b\nboat,c\n")
    with pytest.raises(UserError, match="more shots than the limit of 2"):
        querylog.log_tables(querylog.read_log(path), path)


def test_a_study_is_read_without_pandas():
    code = "import sys, lelantus.study.study; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
