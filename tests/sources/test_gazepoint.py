import ast
import re
import socket
import threading

import numpy as np
import pytest

from tests.sources.gazepoint_server import GazepointServer
from tests.sources.polling import connect
from tracker.calibration import calibration_points
from tracker.errors import TrackerError
from tracker.sources import opengaze
from tracker.sources.create import discover
from tracker.sources.settings import TrackerSettings


@pytest.fixture
def server():
    with GazepointServer() as server:
        yield server


@pytest.fixture
def poller(server):
    with connect("gazepoint", address=server.address) as poller:
        poller.more(1)
        yield poller


def calibrate(source, points):
    source.calibrator().begin()
    for point in points:
        source.calibrator().collect(point)
    return source.calibrator().apply()


def test_the_real_wire_log_arrives_whole_however_tcp_cuts_it(server, public_data):
    log = (public_data("gaze") / "vendor/gazepoint/opengaze_wire_log.txt").read_text()
    wire = "".join(ast.literal_eval(text) for text in re.findall(r"Raw instring: (.*)", log))
    counts = [int(count) for count in re.findall(r'<REC CNT="(\d+)"', wire)]
    server.script = wire.encode()
    with connect("gazepoint", address=server.address) as poller:
        poller.sees("CNT", counts[-1])
    samples = poller.samples
    assert samples["CNT"].tolist() == counts and len(counts) > 300
    best = samples["BPOGV"] == 1
    assert samples["x"][best] == pytest.approx(samples["BPOGX"][best], abs=2e-5)
    assert samples["y"][best] == pytest.approx(samples["BPOGY"][best], abs=2e-5)
    assert np.isnan(samples["x"][~best]).all()
    assert np.median(np.diff(samples["raw_ms"])) == pytest.approx(1000 / 60, abs=0.5)
    assert (samples[0]["left_pupil"], samples[0]["REYEZ"]) == (15.62251, 0.64924)
    assert set(re.findall(r'(\w+)="', re.search("<REC.*", wire)[0])) - set(samples.dtype.names) == {
        "CX",
        "CY",
        "CS",
        "USER",
    }


def test_the_eyes_are_kept_apart_and_averaged_and_pupil_size_is_not_distance(server, poller):
    server.eyes = {"L": (0.2, 0.4), "R": (0.4, 0.8)}
    sample = poller.sees("left_x", 0.2)
    assert sample[["x", "y", "right_y", "left_pupil", "LEYEZ"]].tolist() == pytest.approx(
        (0.3, 0.6, 0.8, 15.6, 0.65)
    )
    server.eyes = {"L": None, "R": (0.4, 0.8)}
    sample = poller.sees("left_x", np.nan)
    assert sample["x"] == 0.4 and np.isnan(sample["left_pupil"])
    head = poller.source.head_position()
    assert head.left is None and head.right == pytest.approx((0.7, 0.46, 0.5))


def test_the_device_is_described_and_discovered(server, poller):
    assert (poller.info.rate_hz, poller.info.details["model"], poller.info.details["serial"]) == (
        150,
        "GP3HD",
        "123",
    )
    assert not poller.of_kind("device")
    [found] = discover(TrackerSettings(name="gazepoint", address=server.address))
    assert ("GP3HD" in found.label, found.problem) == (True, None)


def test_each_calibration_shows_all_its_points_and_a_silent_one_is_no_drop_out(server, poller):
    server.point_s = 0.25
    assert calibrate(poller.source, calibration_points(5))
    assert not server.showing
    server.point_s = 0
    assert calibrate(poller.source, calibration_points(9))
    assert server.calibrations == [(calibration_points(5), True), (calibration_points(9), True)]
    poller.more()
    assert not poller.of_kind("lost") and not poller.of_kind("clock_jump")
    assert poller.source.calibrator().draws_targets


def test_calibration_copes_with_one_eye_and_fails_with_none(server, poller):
    server.eyes["L"] = None
    assert calibrate(poller.source, calibration_points(5))
    server.eyes["R"] = None
    assert not calibrate(poller.source, calibration_points(5))
    assert not calibrate(poller.source, [])


def test_a_drop_out_during_calibration_is_an_error_not_a_hang(server, poller):
    server.point_s = 5
    stopper = threading.Timer(0.2, server.drop_out)
    stopper.start()
    with pytest.raises(TrackerError, match="did not finish"):
        calibrate(poller.source, calibration_points(5))
    stopper.join()


def test_a_camera_that_stops_while_control_runs_is_lost_and_restored(server, poller):
    server.paused = True
    assert "no samples" in poller.notice("lost").message
    server.paused = False
    poller.notice("restored")


@pytest.mark.parametrize("frequency", ['FREQ="4704405731611246592"', None])
def test_without_a_usable_tick_rate_time_serves_although_calibration_resets_it(server, frequency):
    server.answers = {"TIME_TICK_FREQUENCY": frequency} if frequency else {}
    with connect("gazepoint", address=server.address) as poller:
        poller.more()
        calibrate(poller.source, calibration_points(5))
        assert poller.notice("clock_jump").values["jump_ms"] < -600_000
        poller.more(20)
    delays_ms = poller.samples["arrival_ms"] - poller.samples["t_ms"]
    assert 0 <= delays_ms[-20:].min() < 100 and poller.info.rate_hz is None


def test_skipped_samples_are_counted(server, poller):
    server.count += 7
    assert poller.notice("overflow").values == {"samples": 7}


def test_tracking_another_screen_than_the_tasks_is_reported(server):
    server.answers["SCREEN_SIZE"] = 'X="1920" Y="0" WIDTH="2560" HEIGHT="1440"'
    with connect("gazepoint", address=server.address) as poller:
        assert "2560×1440" in poller.notice("device").message


def test_garbled_lines_cost_only_themselves(server):
    good = b'<REC CNT="%d" TIME="%d" LPOGX="0.5"LPOGY="0.5" LPOGV="1" />\r\n'
    server.script = (
        good % (1, 1) + b'\xff<REC CNT="2" LPO\r\n\r\n<REC CNT="3" TIME="-1.#IND" />\r\n' + good % (4, 2)
    )
    with connect("gazepoint", address=server.address) as poller:
        poller.sees("CNT", 4)
    assert poller.samples["CNT"].tolist() == [1, 3, 4] and np.isfinite(poller.samples["t_ms"]).all()


def test_a_wrong_address_is_explained(server, monkeypatch):
    monkeypatch.setattr(opengaze, "ANSWER_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(TrackerError, match="not Gazepoint"):
        connect("gazepoint", address=f"127.0.0.1:{mute.getsockname()[1]}")
    with pytest.raises(TrackerError, match="host:port"):
        connect("gazepoint", address="127.0.0.1:port")
    server.stop()
    with pytest.raises(TrackerError, match="Start Gazepoint Control"):
        connect("gazepoint", address=server.address)
    assert "Start Gazepoint" in discover(TrackerSettings(name="gazepoint", address=server.address))[0].problem
