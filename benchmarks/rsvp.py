"""RSVP at 100 ms a frame, and page turns at every size, in the real window with a real recorder.

Frame times are read back from the recording. The peer is a bare Qt widget of the same size that copies one
picture from memory for each page and records nothing: `ratio` compares the median turn of the largest page.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks._common import data_path

SCREEN_PX = (1920, 1080)
INTERVAL_MS = 100
REFRESH_MS = 1000 / 60
PAGE_TURN_MS = 16
MARK_EVERY = 37
"""In frames. Marking fills the basket, which must not hold up the stream."""
TURNS, READING_MS = 30, 200
INSIDE = "LELANTUS_BENCHMARK_DISPLAY"
Times = tuple[list[float], list[float]]
"""In ms: by the clock, and of the UI thread's own work."""


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser("python -m benchmarks rsvp", description=__doc__)
    parser.add_argument("--frames", type=int, default=3000)
    parser.add_argument("--turns", type=int, default=TURNS, help="at each page size")
    parser.add_argument("--folder", type=Path, help="keeps the collection here between runs")
    options = parser.parse_args(arguments)
    if sys.platform == "linux" and not os.environ.get(INSIDE):
        _continue_under_xvfb(arguments)
    from lelantus.collection.ingest import ingest

    with tempfile.TemporaryDirectory() as name:
        os.environ.update(LELANTUS_CONFIG=name, LELANTUS_ANALYSERS="none")
        collection = (options.folder or Path(name)) / "collection"
        if not collection.exists():
            ingest([data_path("flickr8k") / "images"], collection)
        return _measure(collection, Path(name) / "rsvp.sqlite", options.frames, options.turns)


def _continue_under_xvfb(arguments: list[str]) -> None:
    if not shutil.which("xvfb-run"):
        sys.exit("This benchmark needs xvfb-run.")
    command = ["xvfb-run", "-a", "-s", "-screen 0 {}x{}x24".format(*SCREEN_PX), sys.executable]
    environment = os.environ | {"QT_QPA_PLATFORM": "xcb", INSIDE: "1"}
    sys.exit(subprocess.call([*command, "-m", "benchmarks", "rsvp", *arguments], env=environment))


def _measure(collection: Path, path: Path, frames: int, turns: int) -> dict[str, Any]:
    from lelantus.session.rapid.browsers import PAGE_SIZES
    from lelantus.session.recording import Recording
    from lelantus.session.task import Features, Task
    from lelantus.ui.application import application
    from lelantus.ui.search.window import SearchWindow
    from tests.ui.driving import wait_until

    application()
    features = Features(rsvp=True, manual_browsing=True, rsvp_start_ms=INTERVAL_MS)
    window = SearchWindow(collection, task=Task(features=features))
    window.setGeometry(0, 0, *SCREEN_PX)
    window.show()
    window.activateWindow()
    window.record(path).result()
    wait_until(lambda: window.page.session is not None and window.page.session.log is window.recorder)
    ranking = list(window.collection.shot_ids())
    assert len(ranking) >= max(frames, PAGE_SIZES[-1].tiles * (turns + 1)), "A run shows each shot only once."
    _watch_stream(window, ranking[:frames])
    sizes = {f"{rows}x{columns}": (steps, "G") for steps, (rows, columns) in enumerate(PAGE_SIZES)}
    sizes["4x4, marking all"] = (len(PAGE_SIZES) - 1, "H")
    turned = {name: _turn_pages(window, ranking, *way, turns) for name, way in sizes.items()}
    turns_ms = {name: times_ms for name, (times_ms, _) in turned.items()}
    peer_ms = _peer_turns_ms(window.page.rapid.size(), turns)
    window.close()
    figures: dict[str, Any] = _stream_figures(Recording(path), frames)
    figures |= {
        "page_turn_median_ms": {size: round(float(np.median(each)), 1) for size, each in turns_ms.items()},
        "page_turn_worst_ms": {size: round(max(each), 1) for size, each in turns_ms.items()},
        "page_turn_cpu_ms": {size: round(float(np.median(each)), 1) for size, (_, each) in turned.items()},
        "peer_median_ms": round(float(np.median(peer_ms)), 1),
    }
    met = {
        "skipped": figures["skipped"] == 0,
        "within_one_refresh": figures["within_one_refresh"] >= 0.99,
        "drift_ms": abs(figures["drift_ms"]) <= REFRESH_MS,
        "page_turn_worst_ms": max(figures["page_turn_worst_ms"].values()) <= PAGE_TURN_MS,
    }
    ratio = float(np.median(turns_ms["4x4"]) / np.median(peer_ms))
    return figures | {"targets_missed": [name for name in met if not met[name]], "ratio": round(ratio, 2)}


def _start(window: Any, ranking: list[str], mode: str) -> Any:
    from PySide6.QtCore import Qt

    from lelantus.session.views import View
    from tests.ui.driving import press, wait, wait_until

    session = window.page.session
    session.show(View(session.ask("text", "benchmark"), ranking))
    press(window, Qt.Key.Key_P if mode == "pages" else Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    wait_until(lambda: window.page.rapid.run)
    press(window, Qt.Key.Key_Home)
    wait(500)
    return window.page.rapid


def _watch_stream(window: Any, ranking: list[str]) -> None:
    from PySide6.QtCore import Qt

    from tests.ui.driving import press, wait

    run = _start(window, ranking, "rsvp").run
    press(window, Qt.Key.Key_Space)
    while run.stage == "running":
        # Not a whole number of frames, so that the key comes at every moment of one.
        wait(MARK_EVERY * INTERVAL_MS + 13)
        press(window, Qt.Key.Key_J)
    wait(200)
    for shot in list(run.session.basket):
        run.session.unsubmit(shot)


def _turn_pages(window: Any, ranking: list[str], size: int, turning_key: str, turns: int) -> Times:
    """From the key until the whole page has been handed to the window system, and its layout logged."""
    from PySide6.QtCore import Qt

    from tests.ui.driving import press, wait

    view = _start(window, ranking, "pages")
    for key in [Qt.Key.Key_A, *[Qt.Key.Key_Z] * size]:
        press(window, key)
    wait(500)

    def turn() -> None:
        before = view.run.browser.position
        press(window, Qt.Key(ord(turning_key)))
        pages = view.run.browser
        assert pages.position > before
        _until(
            lambda: (
                [
                    tile.shot
                    for pane in window.link.layout.panes
                    if pane.name == "rapid"
                    for tile in pane.tiles
                ]
                == pages.shots
            )
        )

    return _timed(turn, turns)


def _peer_turns_ms(size: Any, turns: int) -> list[float]:
    from PySide6.QtCore import Qt
    from PySide6.QtGui import QPixmap
    from PySide6.QtWidgets import QLabel

    from tests.ui.driving import wait

    label, picture = QLabel(), QPixmap(size)
    picture.fill(Qt.GlobalColor.gray)
    label.setPixmap(picture)
    label.show()
    wait(200)
    times_ms, _ = _timed(label.repaint, turns)
    label.close()
    return times_ms


def _until(condition: Callable[[], bool]) -> None:
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    QApplication.processEvents()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def _timed(turn: Callable[[], object], turns: int) -> Times:
    from tests.ui.driving import wait

    times_ms, cpu_ms = [], []
    for _ in range(turns):
        start_s, start_cpu_s = time.perf_counter(), time.thread_time()
        turn()
        times_ms.append(1000 * (time.perf_counter() - start_s))
        cpu_ms.append(1000 * (time.thread_time() - start_cpu_s))
        wait(READING_MS)
    return times_ms, cpu_ms


def _stream_figures(recording: Any, frames: int) -> dict[str, Any]:
    from lelantus.session.rapid.frames import shown_frames

    shown = shown_frames(recording)
    errors_ms = np.array([frame.duration_ms for frame in shown]) - INTERVAL_MS
    return {
        "frames": frames,
        "skipped": len(set(range(1, frames + 1)) - {tile.rank for frame in shown for tile in frame.tiles}),
        "within_one_refresh": round(float(np.mean(np.abs(errors_ms) <= REFRESH_MS)), 4),
        "error_p99_ms": round(float(np.quantile(np.abs(errors_ms), 0.99)), 1),
        "error_worst_ms": round(float(np.abs(errors_ms).max()), 1),
        "drift_ms": round(float(errors_ms.sum()), 1),
        "marked": sum("maybe" in event.data for event in recording.events(["submit"])),
    }
