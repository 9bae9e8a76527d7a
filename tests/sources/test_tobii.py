import json
import sys
import time

import numpy as np
import pytest

from tests.sources.polling import connect
from tests.sources.tobii_stand_ins import (
    BINDINGS,
    GAZE,
    GUIDE,
    OK,
    OPERATION_FAILED,
    SYNC,
    FakeTobii,
    install,
)
from tracker.calibration import calibration_points
from tracker.errors import TrackerError
from tracker.sources.create import discover
from tracker.sources.settings import TrackerSettings


@pytest.fixture(params=BINDINGS)
def trackers(request, monkeypatch, need):
    with FakeTobii() as tracker:
        trackers = [tracker]
        install(request.param, trackers, monkeypatch, need)
        yield trackers


@pytest.fixture
def tobii(trackers):
    return trackers[0]


@pytest.fixture
def poller(tobii):
    with connect("tobii") as poller:
        poller.more(1)
        yield poller


def test_the_eyes_are_kept_apart_and_averaged_and_their_3d_position_is_kept(tobii, poller):
    tobii.eyes = {"left": (0.25, 0.5), "right": (0.75, 1.0)}
    sample = poller.sees("left_x", 0.25)
    assert sample[["x", "y", "right_x", "left_pupil", "right_pupil"]].tolist() == (0.5, 0.75, 0.75, 3.5, 4.5)
    assert sample["left_gaze_origin_in_user_coordinate_system_z"] == 650
    tobii.eyes = {"left": None, "right": (0.75, 1.0)}
    sample = poller.sees("left_x", np.nan)
    assert sample[["x", "left_gaze_point_validity", "right_pupil_validity"]].tolist() == (0.75, 0, 1)
    poller.until(lambda: poller.source.head_position().left is None)
    assert poller.source.head_position().right == (0.625, 0.5, 0.25)


def test_every_value_of_real_sdk_samples_is_kept(tobii, public_data):
    recorded = json.loads((public_data("gaze") / "vendor/tobii_sdk/gaze_data.json").read_text())
    tobii.paused = True
    with connect("tobii") as poller:
        for sample in recorded:
            tobii.emit(GAZE, {key: tuple(v) if isinstance(v, list) else v for key, v in sample.items()})
    kept = [poller.samples[name] for name in poller.info.extra_fields]
    np.testing.assert_array_equal(
        np.transpose(kept), [np.hstack(list(sample.values())).astype(float) for sample in recorded]
    )


def test_a_reader_that_stalls_at_1200_hz_loses_no_sample(tobii):
    with connect("tobii", rate_hz=1200) as poller:
        time.sleep(0.5)
        tobii.paused = True
    assert (tobii.rate_hz, poller.info.rate_hz) == (1200, 1200)
    assert len(poller.samples) == tobii.count > 300
    assert tobii.subscribers == {}


def test_a_rate_that_the_model_lacks_is_refused_with_those_that_it_has(tobii):
    with pytest.raises(TrackerError, match="cannot run at 250 Hz. Choose from 60, 120, 1200"):  # noqa: RUF043
        connect("tobii", rate_hz=250)
    assert tobii.subscribers == {}


@pytest.mark.parametrize("address", ["tet-tcp://127.0.0.1", " 127.0.0.1"])
def test_a_typed_address_reaches_a_tracker_that_discovery_misses(tobii, address):
    tobii.discoverable = False
    with pytest.raises(TrackerError, match="No Tobii tracker was found"):
        connect("tobii")
    with connect("tobii", address=address) as poller:
        assert poller.info.details["serial"] == tobii.serial
    [found] = discover(TrackerSettings(name="tobii", address=address))
    assert (found.label, found.problem) == ("Tobii Pro Spectrum (TPSP1-01)", None)
    tobii.connected = False
    assert "No Tobii tracker" in discover(found.settings)[0].problem


def test_a_tracker_that_the_newer_sdk_dropped_is_reached_through_the_older(monkeypatch, need):
    with FakeTobii(model="Tobii TX300") as old:
        old.in_sdk_2 = False
        install("TittaPy", [old], monkeypatch, need)
        for address in (None, old.address):
            with connect("tobii", address=address) as poller:
                assert "SDK 1.11" in poller.info.details["software"] and poller.more()["x"] == 0.5


def test_of_two_trackers_neither_is_guessed(trackers):
    trackers.append(FakeTobii("TPFC2-02", "tobii-prp://TPFC2-02", "Tobii Pro Fusion"))
    with pytest.raises(TrackerError, match=r"Several.*TPSP1-01.*TPFC2-02"):
        connect("tobii")
    assert [found.settings.address for found in discover(TrackerSettings(name="tobii"))] == [
        t.address for t in trackers
    ]
    with connect("tobii", address="tpsp1-01") as poller:
        assert poller.info.details["model"] == "Tobii Pro Spectrum"


def test_a_missing_sdk_says_what_to_install(monkeypatch):
    for name in ("tobii_research", "TittaPy_v1", "TittaPy_v2"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(TrackerError, match=r"lelantus\[tobii\]"):
        connect("tobii")


def test_streams_that_a_model_lacks_break_neither_gaze_nor_calibration(tobii):
    tobii.streams -= {GUIDE, SYNC}
    with connect("tobii") as poller:
        calibrator = poller.source.calibrator()
        calibrator.begin()
        assert calibrator.collect((0.5, 0.5)) and calibrator.apply()
        assert poller.more()["x"] == 0.5 and poller.source.head_position() is None
    assert not tobii.in_calibration
    tobii.can_calibrate = False
    with connect("tobii") as poller:
        assert poller.source.calibrator() is None


def test_a_second_calibration_and_a_redone_point_are_complete(tobii, poller):
    tobii.in_calibration = True  # As a crash leaves it.
    calibrator, points = poller.source.calibrator(), calibration_points(5)
    for _ in range(2):
        calibrator.begin()
        assert all(calibrator.collect(point) for point in points) and calibrator.apply()
        calibrator.discard(points[0])
        assert calibrator.collect(points[0]) and calibrator.apply()
        calibrator.end()
    assert tobii.calibrations == [points, [*points[1:], points[0]]] * 2
    assert not tobii.in_calibration and not calibrator.draws_targets


def test_a_failed_calibration_is_never_taken_for_success(tobii, poller):
    calibrator = poller.source.calibrator()
    calibrator.begin()
    tobii.collect_status = OPERATION_FAILED
    assert not calibrator.collect((0.5, 0.5)) and not calibrator.apply()
    tobii.collect_status = OK
    tobii.drop_out()
    with pytest.raises(TrackerError, match="could not calibrate"):
        calibrator.collect((0.5, 0.5))
    calibrator.end()


def test_a_tracker_that_restarts_is_subscribed_again_at_its_rate(tobii):
    with connect("tobii", rate_hz=60) as poller:
        poller.more(1)
        tobii.drop_out()
        poller.notice("lost")
        tobii.subscribers, tobii.rate_hz, tobii.connected = {}, 120.0, True
        poller.notice("restored")
        assert tobii.rate_hz == 60 and "calibration" in poller.notice("device").message


def test_another_tracker_at_the_address_is_not_recorded(tobii, poller):
    tobii.drop_out()
    tobii.subscribers, tobii.serial, tobii.connected = {}, "OTHER", True
    assert "Another tracker" in poller.notice("device").message
    assert not poller.of_kind("restored")


def test_overflows_and_faults_are_passed_on(tobii, poller):
    tobii.notify("stream_buffer_overflow", notification_source_stream="gaze")
    tobii.notify("device_faults", faults="overheated")
    assert "overflow" in poller.notice("overflow").message and "overheated" in poller.notice("device").message


def test_a_tracker_set_up_for_another_display_is_reported(tobii):
    tobii.display_mm = (344.0, 194.0)
    with connect("tobii") as poller:
        assert "344×194 mm" in poller.notice("device").message
        assert poller.notice("clock_offset").values["system_to_host_ms"] == pytest.approx(-7000, abs=5)
