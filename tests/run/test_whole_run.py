import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from benchmarks._participant import go_on, press, submit_another
from lelantus.session.recording import Recording
from lelantus.session.timeline import read_trials
from lelantus.ui.run.input_guard import QUIET_MS
from tests.run.lab import QUESTIONS, data_of, gaps_of, let_pass, wait_until


def files_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")


def test_a_run_goes_from_consent_to_thanks_as_one_recording_with_its_trials_marked(lab):
    lab.design(time_per_topic_s=0.6, tutorial={"time_s": 0.3}, questionnaires=QUESTIONS, backup_folder="b")
    lab.open()
    let_pass(0.1)
    assert files_in(lab.study.path) == ["study.toml"] and not lab.window.indicator.text()
    steps, unmarked = [], []

    def take_part():
        run, window = lab.run, lab.window
        if steps[-1:] != [run.step.kind]:
            steps.append(run.step.kind)
        indicator = window.search.indicator if window.current_page is window.search else window.indicator
        if run.step.kind not in ("consent", "starting", "saving"):
            unmarked.append(not indicator.isVisible() or "Recording gaze" not in indicator.text())
        submit_another(window)
        go_on(window)

    wait_until(lambda: lab.run.step.kind == "over", take_part)
    let_pass(0.05)

    topic = ["drift", "topic", "search", "questions"]
    opening = ["consent", "starting", "questions", "instructions", "calibration", "topic", "search"]
    assert steps == [*opening, *topic, *topic, "saving"]
    assert not any(unmarked) and "Thank you" in lab.text and not lab.window.indicator.text()
    (participant,) = lab.study.participants()
    recording = participant.recording
    assert (participant.state, participant.trials_done, participant.kind) == ("finished", 2, "real")
    assert [tuple(data.values()) for data in data_of(recording, "answers")] == [
        ("before", None, {"age": "30 or more"}),
        ("after_topic", 2, {"ease": 2}),
        ("after_topic", 3, {"ease": 2}),
        ("end", None, {"remarks": "Simulated"}),
    ]
    checks = [(data["purpose"], data["passed"]) for data in data_of(recording, "validation")]
    assert checks == [("calibration", True), ("drift", True), ("drift", True)]
    assert len(recording.runs) == 1 and recording.closed and recording.events()[0].kind == "consent"
    assert set(np.diff(recording.samples()["CNT"])) == {1}
    trials = read_trials(recording)
    assert all(trial.start_ms > 0 and trial.end_reason == "time" and trial.basket for trial in trials)
    (backup,) = (lab.study.path / "b").iterdir()
    assert len(Recording(backup).samples()) == len(recording.samples())
    assert recording.samples()["t_ms"].min() >= 0


def test_declining_leaves_nothing(lab):
    lab.open().press("I do not agree")
    wait_until(lambda: "Nothing was recorded" in lab.text)
    assert files_in(lab.study.path) == ["study.toml"] and not lab.study.frozen


def test_a_dry_run_records_nothing(lab):
    lab.design(questionnaires=QUESTIONS, backup_folder="b").open(dry_run=True, with_mouse=True).go_to(
        "search"
    )
    submit_another(lab.window)
    wait_until(lab.run.session.saved_basket)
    assert "Dry run" in lab.text and lab.run.recorder.info.kind == "mouse"
    wait_until(lambda: lab.run.outcome, lambda: (lab.run.skip(), go_on(lab.window)))
    lab.go_to("over")
    assert lab.run.outcome == "finished" and files_in(lab.study.path) == ["study.toml"]


def test_a_participant_can_stop_but_not_leave_or_see_other_windows_by_accident(lab, qtbot):
    results = QWidget()
    qtbot.addWidget(results)
    results.show()
    lab.design(tracker={"name": "mouse"}).open().go_to("search")
    QTest.keyClick(lab.window.windowHandle(), Qt.Key.Key_Escape)
    lab.window.windowHandle().close()
    wait_until(lambda: "Stop taking part?" in lab.text)
    assert lab.window.isFullScreen() and not results.isVisible() and not lab.run.session.active
    lab.press("Go on with the study")
    wait_until(lambda: lab.window.current_page is lab.window.search)
    lab.press("Stop…")
    lab.press("Stop for good")
    wait_until(lambda: "You have stopped" in lab.text)
    lab.window.windowHandle().close()
    assert lab.window.isVisible() and not press(lab.window, "Close the run")
    lab.window.toggle_console()
    window, lab.window = lab.window, None
    wait_until(lambda: press(window, "Close the run"))
    (participant,) = lab.study.participants()
    assert (participant.state, participant.kind) == ("stopped", "mouse") and results.isVisible()
    assert "stopping" in gaps_of(participant.recording)


def test_input_left_over_from_one_step_does_not_skip_head_positioning(lab):
    lab.open().go_to("instructions")
    handle = lab.window.windowHandle()
    lab.press("Continue")
    wait_until(lambda: "Take your position" in lab.text)
    (start,) = lab.window.current_page.findChildren(QPushButton)
    start.setFocus()
    lab.window._guard.page_changed()  # However long this machine took to get here.
    place = start.mapTo(lab.window, start.rect().center())
    QTest.mouseClick(handle, Qt.MouseButton.LeftButton, pos=place)
    QTest.keyClick(handle, Qt.Key.Key_Space)
    let_pass(2 * QUIET_MS / 1000)
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Space, Qt.KeyboardModifier.NoModifier, " ", True)
    QApplication.sendEvent(handle, held)
    QTest.keyRelease(handle, Qt.Key.Key_Space)
    assert lab.phase == "position"
    QTest.mouseClick(handle, Qt.MouseButton.LeftButton, pos=start.mapTo(lab.window, start.rect().center()))
    assert lab.phase == "targets"


def test_resuming_calibrates_and_returns_to_the_topic_without_asking_again(lab):
    lab.design(questionnaires=QUESTIONS).open().go_to("search")
    lab.use_console("Skip the topic", "Yes")
    lab.go_to("drift").go_to("search")
    submit_another(lab.window)
    let_pass(0.5)
    session = lab.run.session
    lab.use_console("Interrupt", "Yes")
    lab.go_to("over").close()
    assert lab.study.participants()[0].state == "resumable"

    lab.open(resume=True)
    assert "Welcome back" in lab.text and len(lab.study.recordings()[0].runs) == 1
    lab.go_to("position").go_to("topic")
    assert abs(lab.run.time_left_s(lab.run.step.task) * 1000 - session.time_left_ms) < 50
    lab.go_to("search")
    assert lab.run.session.task == session.task and lab.run.session.saved_basket() == list(session.basket)
    recording = lab.finish()
    asked = [data["questionnaire"] for data in data_of(recording, "answers")]
    assert asked == ["before", "after_topic", "after_topic", "end"]
    assert [event.run for event in recording.events(["calibration"])] == [1, 2]
    assert len(data_of(recording, "consent")) == 1


@pytest.mark.parametrize("rsvp", [False, True])
def test_consent_warns_of_flashing_and_practice_teaches_only_what_will_be_met(lab, rsvp):
    conditions = [{"name": "plain"}, {"name": "other", "features": {"rsvp": rsvp}}]
    lab.design(tracker={"name": "mouse"}, tutorial={"enabled": True}, conditions=conditions).open()
    assert ("seizure" in lab.text) == rsvp
    lab.go_to("topic")
    assert "Submit the shot" in lab.text and "Filters" not in lab.text and ("Rapid" in lab.text) == rsvp
