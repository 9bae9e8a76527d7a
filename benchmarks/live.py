"""The real window and recorder under a 1200 Hz LSL stream, with constant scrolling and searching.

The peer is a bare LSL inlet in the window's own process, which only receives samples. `ratio` compares the
99th percentiles of the time from capture until we have mapped a sample, and until it has received one.
"""

import argparse
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks._common import resident_mb

RATE_HZ = 1200
STALL_MS = 2000
QUERIES = ["horse", "the", "map", "book", "table", "and"]
INSIDE = "LELANTUS_BENCHMARK_NAMESPACE"


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks live", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args(arguments).minutes
    if sys.platform == "linux" and not os.environ.get(INSIDE):
        _continue_on_loopback(arguments)
    from lelantus.collection.ingest import ingest
    from lelantus.demo.footage import generate_footage
    from tests.sources.lsl_sender import LslSender

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["LELANTUS_CONFIG"] = name
        generate_footage(folder / "videos")
        if problems := ingest([folder / "videos"], folder / "collection").problems():
            sys.exit(problems[0])
        channels = [{"label": label} for label in ("x", "y", "counter")]
        with LslSender(rate_hz=RATE_HZ, channels=channels, counter=2) as sender:
            return _measure(folder, sender, minutes)


def _continue_on_loopback(arguments: list[str]) -> None:
    """LSL listens on every interface, so the benchmark starts again where there is only loopback."""
    if not (shutil.which("unshare") and shutil.which("ip")):
        sys.exit("This benchmark needs unshare and ip (util-linux and iproute2).")
    command = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable]
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, INSIDE: "1"}
    sys.exit(subprocess.call([*command, "-m", "benchmarks", "live", *arguments], env=environment))


def _measure(folder: Path, sender: Any, minutes: float) -> dict[str, Any]:
    from lelantus.session.recording import Recording
    from lelantus.ui.application import application
    from lelantus.ui.search.window import SearchWindow
    from tests.ui.driving import wait, wait_until
    from tracker.sources.settings import TrackerSettings

    application()
    window = SearchWindow(folder / "collection", TrackerSettings(name="lsl"))
    window.setGeometry(0, 0, 1440, 900)
    window.show()
    window.record(folder / "live.sqlite").result()
    recorder = window.connect_tracker()
    wait_until(lambda: window.page.session is not None and window.page.session.log is recorder)
    first = sender.set()
    memory_mb = _search_and_scroll(window, sender, minutes * 60_000)
    mapping_ms = recorder.latency_ms(0.99).result()
    compared_until_ms = recorder.now_ms()
    peer_ms = _peer_latency_ms(lambda: _search_and_scroll(window, sender, min(minutes * 60_000, 20_000)))
    _hold_the_gil(STALL_MS)
    wait(500)
    sent = sender.set(paused=True)
    wait(200)
    window.close()

    recording = Recording(folder / "live.sqlite")
    samples = recording.samples()
    counter = next(name for name in samples.dtype.names or () if name.endswith("counter"))
    early = samples[samples["t_ms"] < compared_until_ms - recording.runs[0].origin_ms]
    transport_ms = float(np.quantile(early["arrival_ms"] - early["t_ms"], 0.99))
    layouts = len(recording.layouts())
    assert layouts > 10 * len(memory_mb), "The results did not scroll."
    settled_mb = memory_mb[len(memory_mb) // 5 :]
    return {
        "ratio": round((transport_ms + mapping_ms) / peer_ms, 3),
        "minutes": minutes,
        "samples": sent - first,
        "lost": len(np.setdiff1d(np.arange(first, sent), samples[counter])),
        "arrival_to_mapped_p99_ms": mapping_ms,
        "capture_to_arrival_p99_ms": round(transport_ms, 2),
        "peer_capture_to_arrival_p99_ms": round(peer_ms, 2),
        "layouts": layouts,
        "peak_mb": round(max(memory_mb)),
        "growth_mb": round(settled_mb[-1] - settled_mb[0], 1),
    }


def _search_and_scroll(window: Any, sender: Any, duration_ms: float) -> list[float]:
    """Returns the memory in use at each query."""
    from tests.ui.driving import wait
    from tracker.clock import now_ms

    page, random, memory_mb = window.page, np.random.default_rng(0), list[float]()
    end_ms = now_ms() + duration_ms
    while now_ms() < end_ms:
        page.search_box.setText(QUERIES[len(memory_mb) % len(QUERIES)])
        page.search_box.returnPressed.emit()
        memory_mb.append(resident_mb())
        for frame in range(180):
            page.results.scrollbar.setValue(8 * (90 - abs(frame - 90)))
            if frame % 18 == 0:
                sender.look(*random.uniform(0.3, 0.9, 2))
            wait(14)
    return memory_mb


def _peer_latency_ms(keep_busy: Any) -> float:
    from tracker.sources.lsl_network import load_lsl

    pylsl, delays_ms, done = load_lsl(None), list[float](), threading.Event()
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("type", "Gaze", timeout=5)[0], max_chunklen=1)
    inlet.open_stream(5)

    def receive() -> None:
        while not done.is_set():
            _, stamps_s = inlet.pull_chunk(timeout=0.1, min_samples=1)
            delays_ms.extend((pylsl.local_clock() - stamp_s) * 1000 for stamp_s in stamps_s)

    thread = threading.Thread(target=receive)
    thread.start()
    keep_busy()
    done.set()
    thread.join()
    inlet.close_stream()
    return float(np.quantile(delays_ms, 0.99))


def _hold_the_gil(duration_ms: int) -> None:
    """A call through PyDLL does not let other threads run."""
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(duration_ms)
    else:
        ctypes.PyDLL(None).usleep(duration_ms * 1000)
