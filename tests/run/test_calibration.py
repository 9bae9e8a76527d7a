import math
from concurrent.futures import Future

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from benchmarks._participant import press
from lelantus.errors import UserError
from lelantus.study.run.calibration import Calibration
from lelantus.study.run.checks import WELL_PLACED, head_advice, tile_warning
from lelantus.ui.run.pictures import ScreenPicture, place
from lelantus.ui.theme import colours
from tests.run.lab import QUICK, data_of, gaps_of, let_pass, wait_until
from tests.sources.polling import connect
from tests.sources.tobii_stand_ins import FakeTobii, install
from tests.study.making import make_protocol
from tracker.calibration import calibration_points, validation_points
from tracker.screen import Screen
from tracker.sources.base import HeadPosition


def test_a_failed_validation_takes_a_retry_or_an_override_with_a_reason(lab):
    lab.error = lambda target: (math.nan, math.nan)
    lab.open().go_to("result")
    assert "No gaze was measured at any point." in lab.text
    lab.run.calibration.accept()
    lab.run.proceed()
    assert not press(lab.window, "Continue", "Go on despite the validation…")
    with pytest.raises(UserError, match="reason"):
        lab.run.calibration.override(" ")

    lab.window.toggle_console()
    lab.press("Go on despite the validation…")
    prompt = lab.window.console.prompt
    assert not press(prompt, "Go on")
    QTest.keyClicks(prompt.line, "Thick glasses")
    QTest.keyClick(prompt.line, Qt.Key.Key_Return)
    assert lab.phase == "result"
    assert press(prompt, "Go on")
    lab.window.toggle_console()
    lab.go_to("topic").run.stop()
    recording = lab.finish()
    assert [data["passed"] for data in data_of(recording, "validation")] == [False]
    assert [data["reason"] for data in data_of(recording, "override")] == ["Thick glasses"]


def test_one_eye_is_enough_and_a_poor_point_can_be_redone(lab):
    poor, other = validation_points(5)[1:3]
    lab.open_eyes, lab.error = "R", lambda target: (0.3 * (target == poor), 0)
    lab.open().go_to("result")
    calibration = lab.run.calibration
    assert calibration.to_redo == {poor} and set(calibration.validation.eyes) == {"both", "right"}
    picture = lab.window.current_page.findChild(ScreenPicture)
    QTest.mouseClick(picture, Qt.MouseButton.LeftButton, pos=place(picture.area(), other).toPoint())
    assert calibration.to_redo == {poor, other}
    lab.error = lambda target: (0, 0)
    lab.press("Redo the marked points")
    wait_until(lambda: "Ready" in lab.text)
    assert [set(points) for points, _ in lab.server.calibrations] == [set(calibration_points(5))] * 2


def test_a_second_calibration_shows_every_target_and_stops_the_countdown(lab):
    lab.open().go_to("search")
    session, painted = lab.run.session, set()
    lab.use_console("Recalibrate", "Yes")
    left_ms = session.time_left_ms

    def look_at_the_screen():
        page, calibration = lab.window.current_page, lab.run.calibration
        if lab.phase == "targets" and calibration.target and calibration.dot()[1] == 0:
            spot = place(page.rect().toRectF(), calibration.target).toPoint()
            if page.grab().toImage().pixelColor(spot.x() + 5, spot.y()) == QColor(colours().accent):
                painted.add(calibration.target)

    lab.window._timer.timeout.connect(look_at_the_screen)
    lab.go_to("result")
    assert painted == set(validation_points(5)) and session.time_left_ms == left_ms
    lab.go_to("search")
    assert lab.run.session is session and session.active

    lab.error = lambda target: (0.2, 0)
    lab.run.skip()
    lab.go_to("result")
    assert lab.run.calibration.purpose == "drift" and not press(lab.window, "Continue")
    lab.error = lambda target: (0, 0)
    lab.press("Calibrate again")
    recording = lab.finish()
    assert [(data["purpose"][0], data["passed"]) for data in data_of(recording, "validation")] == [
        *[("c", True)] * 2,
        *[("d", False)] * 2,
        ("c", True),
    ]
    assert "calibration" in gaps_of(recording)


class NearbyRecorder:
    """Stands in for the recorder process, in which the Tobii stand-in could not be reached."""

    def __init__(self, poller, can_calibrate):
        self.poller, self.info, self.events = poller, poller.info, []
        self.can_calibrate, self.draws_targets = can_calibrate, False

    def event(self, kind, **data):
        self.events.append(kind)

    def calibrate(self, step, *arguments):
        return self._done(getattr(self.poller.source.calibrator(), step)(*arguments))

    def samples_between(self, start_ms, end_ms):
        self.poller.poll()
        samples = self.poller.samples
        return self._done(samples[(samples["t_ms"] >= start_ms) & (samples["t_ms"] < end_ms)])

    def _done(self, result):
        future = Future()
        future.set_result(result)
        return future


@pytest.mark.parametrize("can_calibrate", [True, False])
def test_single_points_are_redone_with_and_without_the_trackers_own_calibration(
    qapp, monkeypatch, need, can_calibrate
):
    poor, shown = validation_points(5)[1], []

    def follow_the_dot(error):
        calibration.tick(paused=False)
        if (target := calibration.target) and shown[-1:] != [target]:
            shown.append(target)
            tobii.look(target[0] - error * (target == poor), target[1])

    with FakeTobii() as tobii:
        install("TittaPy", [tobii], monkeypatch, need)
        with connect("tobii") as poller:
            recorder = NearbyRecorder(poller, can_calibrate)
            protocol = make_protocol("collection", calibration={"points": 5})
            calibration = Calibration(recorder, protocol, QUICK, lambda accuracy_deg: None)
            calibration.start()
            wait_until(lambda: calibration.phase == "result", lambda: follow_the_dot(0.2))
            assert shown == calibration_points(5) * can_calibrate + validation_points(5)
            assert calibration.failures and calibration.to_redo == {poor}
            shown.clear()
            calibration.redo()
            wait_until(lambda: calibration.phase == "result", lambda: follow_the_dot(0))
            assert shown == ([(0.9, 0.9), *validation_points(5)] if can_calibrate else [poor])
            calibration.accept()
            assert calibration.phase == "accepted" and not tobii.in_calibration
    assert [sorted(points) for points in tobii.calibrations] == [
        sorted(calibration_points(5))
    ] * 2 * can_calibrate
    assert recorder.events == (["calibration"] * can_calibrate + ["validation"]) * 2


def test_a_point_that_a_pause_falls_on_is_measured_again_and_small_tiles_are_pointed_out(lab):
    limits = {"accuracy_deg": 20, "point_accuracy_deg": 20}
    lab.design(calibration={"points": 5, "limits": limits})
    lab.error = lambda target: (0.15, 0)
    lab.open().go_to("position").press("Start")
    wait_until(lambda: lab.run.calibration.target == validation_points(5)[1])
    lab.window.toggle_console()
    lab.error = lambda target: (math.nan, math.nan)
    let_pass(0.4)
    lab.error = lambda target: (0.15, 0)
    lab.window.toggle_console()
    lab.go_to("result")
    assert "Ready" in lab.text and "Tiles of 240 px are too small" in lab.text


def test_tiles_are_judged_by_their_shorter_side_in_the_screens_own_pixels():
    assert tile_warning(1.0, Screen(), 240, 16 / 9, 1) is None
    assert "at least 301 px" in tile_warning(2.0, Screen(), 240, 16 / 9, 1)
    assert tile_warning(2.0, Screen(), 240, 1.0, 1) is None
    assert tile_warning(2.0, Screen(), 240, 16 / 9, 1.5) is None


@pytest.mark.parametrize(
    ("left", "right", "advice"),
    [
        ((0.3, 0.5, 0.5), (0.7, 0.5, 0.5), WELL_PLACED),
        ((0.1, 0.5, 0.5), (0.3, 0.5, 0.5), "to your right"),
        ((0.4, 0.9, 0.5), (0.6, 0.9, 0.5), "higher"),
        ((0.4, 0.5, 0.9), (0.6, 0.5, 0.9), "closer"),
        (None, (0.6, 0.5, 0.5), "only one"),
        (None, None, "cannot see"),
    ],
)
def test_the_participant_is_told_which_way_to_move(left, right, advice):
    assert advice in head_advice(HeadPosition(left, right), gaze_seen=False)
