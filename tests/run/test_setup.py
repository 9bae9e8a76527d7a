import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from benchmarks._participant import press
from lelantus.collection.writer import Writer
from lelantus.study.run import Request
from lelantus.ui.run import start_run
from lelantus.ui.screens import measure_screen
from tests.run.lab import data_of, text_of, wait_until
from tests.study.making import changed, take_part


@pytest.fixture
def set_up(lab):
    dialogs = []

    def open_dialog(**options):
        dialog = start_run(lab.study, None, **options)
        dialog.started.connect(lambda window: (setattr(lab, "window", window), dialogs.remove(dialog)))
        dialogs.append(dialog)
        wait_until(lambda: dialog.new.isEnabled() or dialog.problem.isVisible())
        return dialog

    yield open_dialog
    for dialog in dialogs:
        dialog.close()


def test_a_used_code_and_an_absent_tracker_are_explained_and_can_be_put_right(lab, set_up):
    take_part(lab.design().study, "P01")
    finished = []
    dialog = set_up(on_finished=lambda: finished.append(True))
    assert dialog.code.text() == "P02" and not dialog.resume.isEnabled()
    dialog.code.setText("p01")
    press(dialog, "Start")
    wait_until(lambda: "has been used" in text_of(dialog))
    dialog.code.setText("P02")
    lab.server.drop_out()
    press(dialog, "Try again")
    wait_until(lambda: "Gazepoint Control" in text_of(dialog))
    lab.server.come_back()
    press(dialog, "Try again")
    wait_until(lambda: lab.window)
    assert lab.run.recorder.info.tracker == "gazepoint" and "Your consent" in lab.text

    assert "Another Lelantus is running" in text_of(set_up())
    lab.close()
    assert finished and len(lab.study.recordings()) == 1


def test_cancelling_while_connecting_lets_go_of_the_study(lab, set_up):
    dialog = start_run(lab.design(tracker={"name": "mouse"}).study, None)
    wait_until(lambda: dialog.new.isEnabled() and press(dialog, "Start"))
    connecting = dialog._job.future
    connecting.result(30)
    dialog.reject()
    assert set_up().new.isEnabled()


def test_a_screen_that_differs_from_the_studys_bars_a_run_until_it_is_settled(lab, set_up):
    real = measure_screen(QApplication.primaryScreen())
    lab.design(screen={"width_px": 2560, "distance_mm": 600})
    dialog = set_up()
    assert "2560×1080 pixels" in text_of(dialog) and not dialog.start.isEnabled()
    press(dialog, "Set the study to this screen")
    assert (
        lab.study.protocol.screen == real.model_copy(update={"distance_mm": 600}) and dialog.start.isEnabled()
    )

    wider = real.model_copy(update={"width_mm": real.width_mm * 1.2})
    lab.study.save(lab.study.protocol.model_copy(update={"screen": wider}))
    dialog = set_up()
    assert "measure it" in text_of(dialog) and not dialog.start.isEnabled()
    dialog.screen_choice.measured.click()
    assert dialog.start.isEnabled() and set_up().start.isEnabled()


def test_no_other_screen_is_chosen_for_one_that_is_missing(lab, set_up):
    lab.design(screen_name="DP-7")
    dialog = set_up()
    assert "DP-7, is not connected" in text_of(dialog) and not dialog.start.isEnabled()


def test_a_tracker_set_up_for_another_screen_is_pointed_out_before_the_run_and_stored(lab, set_up):
    lab.design().server.answers["SCREEN_SIZE"] = 'X="0" Y="0" WIDTH="640" HEIGHT="480"'
    dialog = set_up(request=Request("P01"))
    wait_until(lambda: "tracks a screen of 640×480" in text_of(dialog))
    assert not lab.window
    press(dialog, "Start anyway")
    wait_until(lambda: lab.window)
    lab.go_to("instructions").run.stop()
    recording = lab.finish()
    (notice,) = [each for each in data_of(recording, "tracker") if each["state"] == "device"]
    assert "640×480" in notice["message"] and recording.events(["consent"])[0].t_ms >= 0


def test_a_missing_backup_disk_is_named_before_the_run_and_caught_up_with_after_it(lab, set_up, tmp_path):
    study = lab.design(backup_folder=tmp_path / "disk" / "backups").study
    (tmp_path / "disk").rename(tmp_path / "unplugged")
    assert "cannot be reached" in text_of(set_up())
    for code in ("P01", "P02"):
        take_part(study, code)
    dialog = set_up(request=Request("P03"))
    assert text_of(dialog).count("backups") == 1 and dialog.start.isEnabled() and not lab.window
    (tmp_path / "unplugged").rename(tmp_path / "disk")
    press(dialog, "Start")
    wait_until(lambda: lab.window)
    lab.go_to("instructions").run.stop()
    lab.finish()
    assert len(list((tmp_path / "disk" / "backups").iterdir())) == 3


def test_the_command_refuses_a_used_code_and_a_second_instance(lab, lelantus):
    study = lab.design().study
    before = take_part(study, "P01").path.read_bytes()
    for options, message in [
        (["--participant", "P01"], "has been used"),
        (["--participant", "../x"], "cannot be a participant code"),
        (["--resume", "P01"], "has finished"),
        (["--resume", "P01", "--dry-run"], "without"),
    ]:
        outcome = lelantus("study", "run", study.path, *options)
        assert outcome.code == 1 and message in outcome.err
    with study.lock():
        assert "Another Lelantus" in lelantus("study", "run", study.path, "--participant", "P02").err
    assert [each.path.read_bytes() for each in study.recordings()] == [before]


def test_with_two_screens(tmp_path):
    """Qt takes its screens once, so these tests need a process of their own."""
    screens = [
        {"name": "desk", "x": 0, "y": 0, "width": 1280, "height": 800},
        {"name": "booth", "x": 1280, "y": 0, "width": 1400, "height": 900},
    ]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    # A relative path, since the colon of a drive would split the platform's options.
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            Path(__file__).with_name("two_screens.py"),
        ],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_missing_model_stops_the_run_and_a_missing_analysis_is_told(lab, set_up, tmp_path):
    lab.collection = shutil.copytree(lab.collection, tmp_path / "embedded")
    with Writer(lab.collection) as writer:
        # No hub could hold a model of this name, so none is asked.
        writer.append_features("embedding", str(tmp_path / "no" / "model"), np.eye(4, 768, dtype=np.float16))
    lab.design()
    dialog = set_up()
    press(dialog, "Start")
    wait_until(lambda: "a model that this machine lacks" in text_of(dialog))
    assert "lelantus models fetch" in text_of(dialog) and not lab.window and not lab.study.recordings()

    conditions = [{"name": "paper", "features": {"preset": "lelantus", "face_search": True}}]
    lab.study.save(changed(lab.study.protocol, conditions=conditions))
    press(dialog, "Try again")
    wait_until(lambda: "not been analysed for faces" in text_of(dialog))
    press(dialog, "Start anyway")
    wait_until(lambda: lab.window)
    assert [settings.embeddings for settings in lab.run.sitting.searchers] == [False]
