"""A simulated participant who works the real run window. As a program, it reports what it sees."""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QRadioButton, QWidget

from lelantus.study import Study
from lelantus.study.run import Request
from lelantus.ui.application import application, run_until_closed
from lelantus.ui.run import start_run
from lelantus.ui.run.pages import QuestionsPage
from lelantus.ui.run.window import RunWindow
from tracker.clock import now_ms

ONWARD = ("I agree", "Continue", "Start")
SUBMIT_EVERY_MS = 150


def press(within: QWidget, *texts: str) -> bool:
    """Whether there was such a button to press."""
    for button in within.findChildren(QAbstractButton):
        if button.text() in texts and button.isVisibleTo(within) and button.isEnabled():
            button.click()
            return True
    return False


def go_on(window: RunWindow) -> None:
    """Answers whatever is asked, and takes the way onward if there is one."""
    page = window.current_page
    if isinstance(page, QuestionsPage):
        for field in page.fields.values():
            for option in field.findChildren(QRadioButton)[1:2]:
                option.click()
            for line in field.findChildren(QLineEdit):
                line.setText("Simulated")
        page.refresh()
    press(page, *ONWARD)


def submit_another(window: RunWindow) -> None:
    session, results = window.run.session, window.search.results
    if session and window.current_page is window.search:
        for shot in [shot for shot in results.shots if shot not in session.basket][:1]:
            results.triggered.emit("submit", shot)


def _take_part(window: RunWindow) -> None:
    def report_and_act() -> None:
        run, session = window.run, window.run.session
        seen = {
            "t_ms": now_ms(),
            "recorder": run.recorder.process.pid,
            "recording": run.recorder.status.recording,
            "step": run.step.kind,
            "questionnaire": run.step.questionnaire,
            "trial": run.step.trial,
            "left_ms": session and session.time_left_ms,
            "basket": session.saved_basket() if session else [],
        }
        print(json.dumps(seen), flush=True)
        window.leave() if run.step.kind == "over" else go_on(window)

    for interval_ms, action in ((10, report_and_act), (SUBMIT_EVERY_MS, lambda: submit_another(window))):
        timer = QTimer(window, interval=interval_ms)
        timer.timeout.connect(action)
        timer.start()


if __name__ == "__main__":
    app, study = application(), Study(Path(sys.argv[1]))
    earlier = study.recordings()
    dialog = start_run(
        study, None, request=Request(earlier[0].header.id, resume=True) if earlier else Request()
    )
    dialog.started.connect(_take_part)
    dialog.failed.connect(lambda message: (print(message, file=sys.stderr), app.exit()))
    run_until_closed()
