import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from lelantus.errors import UserError
from lelantus.session.recording import Event, Header, Recording, RecordingInUse, RecordingWriter
from tracker.layouts import Layout, Pane, Placement, Rect, Tile
from tracker.samples import new_samples
from tracker.sources.base import SourceInfo

SOURCE = SourceInfo("lsl", "real", 120, extra_fields=("confidence",))
CRASH = """
import os, sys, pathlib
from tests.session.test_recording import begin, some_samples
begin(pathlib.Path(sys.argv[1])).write([some_samples()], 1000)
os._exit(1)
"""


def begin(path):
    writer = RecordingWriter.create(path, Header(participant="P01", collection="somewhere"))
    writer.begin_run(SOURCE, 5000.0)
    return writer


def some_samples(count=2000):
    samples = new_samples(count, SOURCE.extra_fields)
    samples["t_ms"], samples["x"], samples["confidence"] = np.arange(count), -0.25, 0.5
    return samples


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Aufnahme #1 50% 试.sqlite"


@pytest.fixture
def crashed(path, pytestconfig):
    subprocess.run([sys.executable, "-c", CRASH, path], cwd=pytestconfig.rootpath, check=False)
    return path


def test_what_is_written_comes_back_exactly_from_one_file(path):
    tiles = (Tile("s1", 1, 7, "result", Rect(0, 0, 10, 10)),)
    placement = Placement(Rect(3, 4, 800, 600), 1707, 960)
    layouts = [
        Layout(n / 3, placement, (Pane("results", Rect(0, 0, 9, 9), tiles, n, {"text": "'"}),))
        for n in range(5)
    ]
    writer = begin(path)
    writer.write([some_samples(), Event(1.5, "query", {"text": "'); DROP TABLE events; --"}), *layouts], 2000)
    writer.close()

    recording = Recording(path)
    assert recording.samples().tobytes() == some_samples().tobytes()
    assert recording.layouts() == layouts
    assert recording.events() == [Event(1.5, "query", {"text": "'); DROP TABLE events; --"}, 1)]
    assert recording.closed and recording.runs[0].source == SOURCE
    assert list(path.parent.iterdir()) == [path]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT (SELECT count(*) FROM tiles), count(*) FROM panes").fetchone() == (1, 1)


def test_an_existing_file_is_never_overwritten(path):
    path.write_text("notes")
    with pytest.raises(UserError, match="never overwritten"):
        begin(path)
    assert path.read_text() == "notes"


def test_a_file_being_recorded_locks_others_out(path):
    writer = begin(path)
    for second in (Recording, RecordingWriter):
        with pytest.raises(RecordingInUse):
            second(path)
    writer.write([some_samples()], 10)
    writer.close()
    assert len(Recording(path).samples()) == 2000


def test_opening_folds_in_the_log_that_a_crash_left(crashed):
    recording = Recording(crashed)
    assert len(recording.samples()) == 2000
    assert not recording.closed
    assert list(crashed.parent.iterdir()) == [crashed]


def test_a_copy_without_its_log_is_unfinished_and_whole_once_the_log_follows(crashed, tmp_path):
    copy = tmp_path / "copy.sqlite"
    shutil.copy(crashed, copy)
    assert not Recording(copy).closed
    assert len(Recording(copy).samples()) == 0
    shutil.copy(f"{crashed}-wal", f"{copy}-wal")
    assert len(Recording(copy).samples()) == 2000


def test_a_resumed_run_continues_the_clock_after_a_reboot(crashed):
    writer = RecordingWriter(crashed)
    origin_ms = writer.begin_run(SourceInfo("mouse", "mouse"), host_ms=12.0)
    writer.write([new_samples(5)], 12.0 - origin_ms)
    writer.close()
    recording = Recording(crashed)
    assert recording.runs[1].start_ms > recording.runs[0].end_ms == 1000
    assert np.isnan(recording.samples()["confidence"]).tolist() == [False] * 2000 + [True] * 5
    assert recording.kind == "mouse"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9000] + bytes(200) + data[-8800:],
        lambda data: b"text",
    ],
)
def test_damage_is_named(path, damage):
    writer = begin(path)
    writer.write([some_samples()], 10)
    writer.close()
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match="Aufnahme"):
        Recording(path).verify()


def test_a_newer_format_is_refused(path):
    begin(path).close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(UserError, match="Upgrade Lelantus"):
        Recording(path)
