"""The real window and recorder, a stand-in tracker, and simulated eyes that follow the dot."""

import math
import time
from collections import UserDict

from PySide6.QtWidgets import QApplication, QLabel

from benchmarks._participant import go_on, press
from lelantus.study.run import Request, Run, Sitting
from lelantus.study.run.calibration import Pace
from lelantus.ui.application import present
from lelantus.ui.run.window import RunWindow
from lelantus.ui.screens import measure_screen
from tests.study.making import make_study

QUICK = Pace(lead_in_ms=10, move_ms=10, settle_ms=20, measure_ms=50)
QUESTIONS = {
    "before": [{"id": "age", "text": "Your age?", "kind": "choice", "choices": ["Under 30", "30 or more"]}],
    "after_topic": [{"id": "ease", "text": "How easy was it?", "low": "Hard", "high": "Easy"}],
    "end": [{"id": "remarks", "text": "Any remarks?", "kind": "text", "required": False}],
}


def wait_until(condition, meanwhile=lambda: None):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s, [text_of(each) for each in QApplication.topLevelWidgets()]
        meanwhile()
        QApplication.processEvents()
        time.sleep(0.004)


def let_pass(seconds):
    until_s = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > until_s)


def text_of(widget):
    return "\n".join(each.text() for each in widget.findChildren(QLabel) if each.isVisibleTo(widget))


class Lab:
    def __init__(self, folder, collection, server):
        self.folder, self.collection, self.server = folder, collection, server
        self.window = self.study = None
        self.error = lambda target: (0, 0)
        """How far from a target the tracker sees the eyes."""
        self.open_eyes = "LR"

    def design(self, **changes):
        values = {
            "tracker": {"name": "gazepoint", "address": self.server.address},
            "screen": measure_screen(QApplication.primaryScreen()),
            "calibration": {"points": 5},
            "topics": [{"id": "1", "text": "Find cats"}, {"id": "2", "text": "Find dogs"}],
            "tutorial": {"enabled": False},
            "time_per_topic_s": 100,
        }
        size = values["screen"]
        self.server.answers["SCREEN_SIZE"] = f'X="0" Y="0" WIDTH="{size.width_px}" HEIGHT="{size.height_px}"'
        self.study = make_study(self.folder / "study", self.collection, **values | changes)
        return self

    def open(self, code="P01", screen=None, **request):
        self.study or self.design()
        run = Run(Sitting(self.study, Request(code, **request)), pace=QUICK)
        self.window = present(RunWindow(run, screen or QApplication.primaryScreen()))
        self.server.eyes = Eyes(self, run)
        return self

    @property
    def run(self):
        return self.window.run

    @property
    def phase(self):
        return self.run.calibration and self.run.calibration.phase

    @property
    def text(self):
        return text_of(self.window.current_page)

    def press(self, text):
        wait_until(lambda: press(self.window.current_page, text) or press(self.window, text))

    def go_to(self, kind):
        """A step, or a phase of calibration."""

        def arrived():
            return kind in (self.run.step.kind, self.phase)

        wait_until(arrived, lambda: go_on(self.window))
        let_pass(0.04)
        return self

    def finish(self):
        """Skips what is left, and gives the recording."""
        wait_until(lambda: self.run.step.kind == "over", lambda: (self.run.skip(), go_on(self.window)))
        self.close()
        return self.study.recordings()[-1]

    def use_console(self, *buttons):
        self.window.toggle_console()
        for text in buttons:
            self.press(text)
        self.window.toggle_console()

    def close(self):
        if window := self.window:
            self.window, process = None, window.run.recorder.process
            window.leave()
            wait_until(lambda: process.poll() is not None)


class Eyes(UserDict):
    """Asked by the stand-in for each sample, so that they keep up with the dot however busy the machine."""

    def __init__(self, lab, run):
        super().__init__(L=None, R=None)
        self._lab, self._run = lab, run

    def __getitem__(self, eye):
        calibration = self._run.calibration
        target = (calibration and calibration.target) or (0.5, 0.5)
        gaze = tuple(at + by for at, by in zip(target, self._lab.error(target), strict=True))
        return gaze if eye in self._lab.open_eyes and not math.isnan(gaze[0]) else None


def data_of(recording, kind):
    return [event.data for event in recording.events([kind])]


def gaps_of(recording):
    """The reasons of the pauses that ended."""
    paused = {data["reason"] for data in data_of(recording, "pause")}
    return paused & {data["reason"] for data in data_of(recording, "resume")}
