"""Uses the real panel as a researcher does, and prints the times as JSON. The panel benchmark runs this."""

import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from benchmarks._driving import use_any_screen, wait_until
from lelantus.ui.application import application
from lelantus.ui.panel import PanelWindow

SCRUBS = 200


def timed(name: str, window: PanelWindow, act: Callable[[], object]) -> dict[str, float]:
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    act()
    wait_until(lambda: not window.state.busy)
    window.repaint()
    return {f"{name}_s": time.perf_counter() - start_s, f"{name}_cpu_s": time.process_time() - start_cpu_s}


def scrub(view: Any) -> dict[str, float]:
    """Clicks anywhere in the recording. A scrub has ended once its frame is painted with every picture."""
    from PySide6.QtTest import QTest

    line, screen, places = view.transport.whole_line, view.screen_view, random.Random(0)
    times_ms: dict[str, list[float]] = {"scrub": [], "scrub_cpu": []}
    for _ in range(SCRUBS):
        start_s, start_cpu_s = time.perf_counter(), time.process_time()
        QTest.mouseClick(line, Qt.MouseButton.LeftButton, pos=QPoint(places.randrange(line.width()), 12))
        QApplication.processEvents()
        if not screen.complete:
            wait_until(lambda: screen.complete)
            QApplication.processEvents()
        times_ms["scrub"].append(1000 * (time.perf_counter() - start_s))
        times_ms["scrub_cpu"].append(1000 * (time.process_time() - start_cpu_s))
    return {
        f"{name}_{figure}_ms": value
        for name, each in times_ms.items()
        for figure, value in [
            ("median", statistics.median(each)),
            ("p95", statistics.quantiles(each, n=20)[-1]),
            ("worst", max(each)),
        ]
    }


def measure(study: Path, launched_s: float) -> dict[str, float]:
    application()
    window = PanelWindow(study)
    window.resize(1440, 900)
    window.show()
    wait_until(lambda: getattr(window.current_view, "facts", None) is not None)
    window.repaint()
    figures = {"open_s": time.time() - launched_s, "open_cpu_s": time.process_time()}
    figures |= timed("annotations", window, lambda: window.show_view("Annotations"))
    assert window.state.findings, "The analysis did not load."
    figures |= timed("replay", window, lambda: window.show_view("Replay"))
    figures |= scrub(window.current_view)
    # The first round begins before any picture has been read. By the second, most are in memory.
    figures |= {f"later_{name}": value for name, value in scrub(window.current_view).items()}
    figures |= timed("attention", window, lambda: window.show_view("Attention"))
    tabs = window.show_view("Attention").bar
    figures |= timed("shots", window, lambda: tabs.setCurrentIndex(1))
    figures |= timed("ranks", window, lambda: tabs.setCurrentIndex(2))
    window.close()
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    use_any_screen()
    print(json.dumps(measure(Path(sys.argv[1]), float(sys.argv[2]))))
