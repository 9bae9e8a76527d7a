import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from PIL import Image

from lelantus.errors import UserError
from lelantus.session.recording import Recording
from lelantus.ui import system_libraries

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="about Linux's displays, libraries and signals"
)


def test_help_loads_nothing_heavy():
    script = "import sys, lelantus.cli; print(sorted({'numpy', 'pydantic', 'PySide6'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_any_text_can_be_printed_whatever_the_locale(tmp_path, lelantus):
    Image.new("RGB", (32, 32), "red").save(tmp_path / "马.png")
    lelantus("ingest", tmp_path, "--collection", tmp_path / "c")
    command = [sys.executable, "-m", "lelantus", "shots", tmp_path / "c"]
    assert "马" in subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"}).decode()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tracker", "eyes"], "'mouse'"),
        (["--tracker", "replay"], "--replay FILE"),
        (["--screen", "left"], "No screen"),
        (["--channels", "0,1"], "x=0,y=1"),
        (["--channels", "x=0,y=1,unit=mm"], "--channels unit"),
        (["--address", "127.0.0.1"], "--tracker tobii"),
    ],
)
def test_a_mistake_in_opening_gets_one_line(qapp, lelantus, demo_collection, arguments, cause):
    outcome = lelantus("open", demo_collection, *arguments)
    assert outcome.code == 1 and cause in outcome.err and len(outcome.err.splitlines()) == 1


@linux_only
def test_a_missing_display_or_library_is_explained(lelantus, monkeypatch):
    with pytest.raises(UserError, match="sudo apt install libabsent1"):
        system_libraries.require(
            {"libc.so.6": ("libc6", "glibc"), "libabsent.so.1": ("libabsent1", "absent")}
        )
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in lelantus().err
    parts = {row["part"]: row["ok"] for row in json.loads(lelantus("doctor", "--json").out)}
    assert parts["Text search"] and not parts["Windows"]


@linux_only
def test_a_media_folder_opens_and_records_a_replay_until_the_program_is_ended(tmp_path):
    (tmp_path / "media").mkdir()
    Image.new("RGB", (32, 32), "red").save(tmp_path / "media" / "a.png")
    (tmp_path / "gaze.csv").write_text(
        "t_ms,x_px,y_px\n" + "".join(f"{t},500,400\n" for t in range(0, 60_000, 10))
    )
    arguments = ["open", "media", "--replay", "gaze.csv", "--record", "out.sqlite"]
    with subprocess.Popen(
        [sys.executable, "-m", "lelantus", *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        assert any("Recording to" in line for line in process.stderr)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    recording = Recording(tmp_path / "out.sqlite")
    assert recording.closed and recording.kind == "replay" and len(recording.samples()) > 100


PLAIN_OUTLET = """
import time, pylsl
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("Mine", "Gaze", 2, 100, "float32", ""))
while True:
    outlet.push_sample([500, 400])
    time.sleep(0.01)
"""


@linux_only
@pytest.mark.loopback
def test_a_stream_of_unlabelled_pixels_is_recorded_as_the_refusal_advises(demo_collection, tmp_path):
    command = [sys.executable, "-m", "lelantus", "open", demo_collection, "--record", tmp_path / "r.sqlite"]
    with subprocess.Popen([sys.executable, "-c", PLAIN_OUTLET]) as outlet:
        try:
            refusal = subprocess.run(
                [*command, "--tracker", "lsl"], capture_output=True, text=True, timeout=60, check=False
            )
            advice = refusal.stderr.split()[-2:]
            with subprocess.Popen([*command, *advice], stderr=subprocess.PIPE, text=True) as process:
                assert any("Recording to" in line for line in process.stderr)
                process.terminate()
        finally:
            outlet.kill()
    recording = Recording(tmp_path / "r.sqlite")
    assert recording.closed and recording.kind == "real"
    assert recording.samples()["x"] * recording.header.screen.width_px == pytest.approx(500)


@linux_only
def test_with_no_display_or_network_the_demo_prints_its_results(tmp_path, need):
    need(shutil.which("unshare"), "needs Linux network namespaces")
    environment = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"
    }
    environment |= {"HF_HOME": str(tmp_path / "no-models")}
    command = ["unshare", "-rn", sys.executable, "-m", "lelantus", "demo", tmp_path]
    printed = subprocess.check_output(command, env=environment, text=True)
    assert "Simulated data: 8 participants, 32 trials" in printed and str(tmp_path / "study") in printed
    assert all(topic in printed for topic in ("horses", "map", "books", "food"))


def test_the_demo_leaves_other_folders_alone(lelantus, tmp_path):
    (tmp_path / "study").mkdir()
    outcome = lelantus("demo", tmp_path, "--no-window")
    assert outcome.code == 1 and "not the demo's" in outcome.err
    assert [path.name for path in tmp_path.rglob("*")] == ["study"]
