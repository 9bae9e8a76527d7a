"""Run by test_setup.py, with a primary screen called desk and another called booth."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks._participant import press
from lelantus.study.run import Request
from lelantus.ui.run import start_run
from lelantus.ui.screens import find_screen, measure_screen
from tests.run.lab import data_of, gaps_of, let_pass, text_of, wait_until


def test_the_screen_is_not_guessed(lab):
    dialog = start_run(lab.design().study, None, request=Request("P01"))
    wait_until(lambda: "Choose the screen" in text_of(dialog))
    assert not dialog.start.isEnabled()
    dialog.close()


def test_calibration_and_task_are_on_the_tracked_screen_and_keys_stay_out_of_the_console(lab):
    booth = find_screen("booth")
    lab.design(screen_name="booth", screen=measure_screen(booth)).open(screen=booth).go_to("position")
    window, console = lab.window, lab.window.second_console
    assert window.screen() is booth and window.geometry() == booth.geometry()
    assert console.screen().name() == "desk" and console.isVisible()
    lab.go_to("search")
    wait_until(
        lambda: console.figures["Samples saved"].text() != "0" and "%" in console.figures["Data loss"].text()
    )
    assert "Find" in text_of(console) and console.figures["Time left"].text().startswith("1:")

    press(console, "Moved")
    console.activateWindow()
    let_pass(0.5)
    QTest.keyClicks(QApplication.focusWidget(), "red car")
    assert window.search.search_box.text() == "red car" and lab.run.session.active
    assert not any(pane.name in ("cover", "elsewhere") for pane in window.link.layout.panes)

    press(console, "Type a note…")
    wait_until(lambda: "do not type" in lab.text)
    QTest.keyClicks(console.prompt.line, "Sneezed")
    QTest.keyClick(console.prompt.line, Qt.Key.Key_Return)
    press(console.prompt, "Add")
    wait_until(lambda: lab.run.session.active and window.isActiveWindow())

    press(console, "Pause")
    wait_until(lambda: "has paused" in lab.text and press(console, "Continue"))
    place = console.pos()
    console.move(booth.geometry().topLeft())
    wait_until(lambda: "using the console" in lab.text)
    console.move(place)
    wait_until(lambda: lab.run.session.active)
    recording = lab.finish()
    assert [data["text"] for data in data_of(recording, "note")] == ["Moved", "Sneezed"]
    assert {"console", "experimenter"} <= gaps_of(recording)
