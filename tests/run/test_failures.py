import sys

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from benchmarks import kills
from benchmarks._participant import submit_another
from lelantus.session.timeline import read_trials
from lelantus.study import Study
from lelantus.ui.theme import colours
from tests.run.lab import data_of, gaps_of, let_pass, wait_until

ONLY_LINUX = pytest.mark.skipif(
    sys.platform != "linux", reason="the full disk is a limit on another process's files"
)


def assert_countdown_stands(lab, told):
    wait_until(lambda: told in lab.text)
    left_ms = lab.run.session.time_left_ms
    let_pass(0.05)
    assert lab.run.session.time_left_ms == left_ms and not lab.window.search.isVisible()


def wait_for_the_task(lab):
    wait_until(lambda: lab.window.current_page is lab.window.search and lab.run.session.active)


def test_a_drop_out_a_clock_jump_and_lost_focus_are_told_and_stored(lab, qtbot):
    lab.open().go_to("search")
    lab.server.drop_out()
    assert_countdown_stands(lab, "The eye tracker is not answering")
    lab.server.come_back()
    wait_for_the_task(lab)

    lab.server.jump_clock(-3600)
    wait_until(lambda: any("clock jumped by -3600" in message for message in lab.run.messages))

    other = QWidget()
    qtbot.addWidget(other)
    other.show()
    other.activateWindow()
    assert_countdown_stands(lab, "not in front")
    other.hide()
    lab.window.activateWindow()
    wait_for_the_task(lab)

    lab.window.showNormal()
    assert_countdown_stands(lab, "does not fill")
    lab.window.showFullScreen()
    wait_for_the_task(lab)

    recording = lab.finish()
    assert gaps_of(recording) == {"tracker", "focus", "screen"}
    assert {"lost", "restored", "clock_jump"} <= {data["state"] for data in data_of(recording, "tracker")}
    steps_ms = np.diff(recording.samples()["t_ms"])
    assert steps_ms.min() >= 0 and steps_ms.max() < 60_000
    assert len(read_trials(recording)[0].stretches) >= 4


def test_timing_that_is_not_the_declared_one_shows_on_the_console(lab):
    lab.server.rate_hz = 60
    lab.open().go_to("instructions").window.toggle_console()
    wait_until(lambda: lab.window.console.figures["Uneven intervals"].text() == "100%")


@ONLY_LINUX
def test_a_full_disk_pauses_and_loses_nothing(lab):
    lab.open().go_to("search")
    recorder = psutil.Process(lab.run.recorder.process.pid)
    recorder.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    submit_another(lab.window)
    assert_countdown_stands(lab, "Free space on the disk")
    saved, session = lab.run.recorder.status.samples_saved, lab.run.session
    let_pass(0.3)
    assert lab.run.recorder.status.samples_saved == saved and not session.saved_basket()
    recorder.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    wait_for_the_task(lab)
    wait_until(session.saved_basket)
    recording = lab.finish()
    assert set(np.diff(recording.samples()["CNT"])) == {1} and gaps_of(recording) == {"storage"}
    assert [data["state"] for data in data_of(recording, "storage")] == ["failed", "restored"]


@ONLY_LINUX
def test_a_disk_that_is_full_at_the_start_or_stays_full_is_explained(lab, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    recorder = psutil.Process(lab.open().run.recorder.process.pid)
    recorder.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    lab.press("I agree")
    wait_until(lambda: "tell the experimenter" in lab.text and "disk" in lab.text)
    assert not lab.study.recordings()
    recorder.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    lab.go_to("search")
    submit_another(lab.window)
    wait_until(lab.run.session.saved_basket)
    recorder.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    assert_countdown_stands(lab, "Free space on the disk")
    lab.use_console("Interrupt", "Yes")
    lab.go_to("over")
    assert "Free space on the disk" in lab.run.messages[-1]
    (participant,) = lab.study.participants()
    assert participant.state == "resumable" and len(read_trials(participant.recording)[0].basket) == 1


def test_a_recorder_that_hangs_pauses_the_countdown(lab, monkeypatch):
    lab.design(tracker={"name": "mouse"}).open().go_to("search")
    recorder = psutil.Process(lab.run.recorder.process.pid)
    monkeypatch.setattr("lelantus.study.run.monitor.STALL_MS", 500)
    recorder.suspend()
    try:
        assert_countdown_stands(lab, "does not answer")
    finally:
        recorder.resume()
    wait_for_the_task(lab)


def test_a_dead_recorder_is_restarted_on_the_same_file(lab):
    lab.open().go_to("search")
    submit_another(lab.window)
    wait_until(lab.run.session.saved_basket)
    basket = lab.run.session.saved_basket()
    lab.run.recorder.process.kill()
    wait_until(lambda: "being started again" in lab.text)
    lab.run.note("Made while there was no recorder")
    lab.go_to("drift").go_to("search")
    assert lab.run.session.task.trial == 1 and lab.run.session.saved_basket() == basket

    lab.server.drop_out()
    lab.run.recorder.process.kill()
    wait_until(lambda: "Gazepoint" in lab.text and lab.run.step.kind == "starting")
    lab.press("Stop…")
    lab.press("Stop for good")
    recording = lab.finish()
    lab.server.come_back()
    assert len(recording.runs) == 2 and "recorder" in gaps_of(recording)
    assert data_of(recording, "note") == [{"text": "Made while there was no recorder"}]
    assert lab.study.participants()[0].state == "stopped"


def test_a_silent_tracker_ends_the_look_and_the_pause_leaves_the_keyboard_where_it_was(lab):
    search = lab.open().go_to("search").window.search
    search.results.setFocus()
    centre = search.results.mapTo(lab.window, QPoint(100, 90))
    lab.server.eyes = dict.fromkeys("LR", lab.window.link.placement().to_screen(centre.x(), centre.y()))
    wait_until(lambda: lab.run.recorder.status.shot)
    let_pass(0.3)
    lab.server.paused = True
    assert_countdown_stands(lab, "sends no samples")
    looks = lab.run.recorder.looks
    wait_until(lambda: looks)
    lab.server.paused = False
    wait_for_the_task(lab)
    assert lab.window.focusWidget() is search.results
    let_pass(0.3)
    lab.run.stop()
    assert lab.finish().mapped_gaze().looks == list(looks)


def test_a_mistake_typed_into_the_study_during_a_run_costs_neither_its_colours_nor_its_backup(lab, tmp_path):
    own = colours().name
    lab.design(tracker={"name": "mouse"}, theme="dark", backup_folder=tmp_path / "backups")
    run = lab.open().go_to("search").run
    lab.study.file.write_text("name = Half typed", encoding="utf-8")
    assert colours().name == "dark" != own
    run.stop()
    lab.go_to("over").close()
    assert (tmp_path / "backups" / run.enrolment.path.name).read_bytes() == run.enrolment.path.read_bytes()
    assert any("not valid TOML" in message for message in run.messages) and colours().name == own


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    return kills.prepare(tmp_path_factory.mktemp("kills"))


@pytest.mark.parametrize(
    ("victim", "phase", "share"),
    [("both", "recording", 0.7), ("window", "start", 0.3), ("recorder", "close", 0.1)],
)
def test_a_kill_loses_nothing_confirmed_and_the_participant_resumes(replayed, tmp_path, victim, phase, share):
    assert kills.kill_once(Study.create(tmp_path, replayed), victim, phase, share).faults == []
