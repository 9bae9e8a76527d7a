"""The analysis panel on a large study of simulated participants: opening, scrubbing, memory, and adding one.

No other program opens these recordings, so the peer is the least that a script of one's own must do before it
can show anything: read every recording's samples.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks._common import PeakMemory, best_time_s, installed_python, resident_mb
from benchmarks._panel_study import RATE_HZ, build_study, copy_participant
from lelantus.results import open_results
from lelantus.results.cache import Cache
from lelantus.study import Study

TARGETS = {"open_s": 2.0, "scrub_p95_ms": 50.0, "peak_mb": 1500.0, "derived_on_adding": 1}


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser("python -m benchmarks panel", description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the study here between runs (3 GB at full size)")
    parser.add_argument("--small", action="store_true", help="4 participants of 4 minutes, not 40 of 40")
    options = parser.parse_args(arguments)
    participants, minutes = (4, 4) if options.small else (40, 40)
    with ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        study = build_study(folder / "small" if options.small else folder, participants, minutes)
        with open_results(study.path, lambda _, message: print(message, file=sys.stderr)) as results:
            results.analyse(download=False)
        recordings = study.recordings()
        figures = {
            "data": "simulated",
            "participants": len(recordings),
            "minutes_each": round(recordings[0].end_ms / 60_000, 1),
            "rate_hz": RATE_HZ,
            "layouts_each": len(recordings[0].layouts()),
            **_use_window(study, folder / "bytecode"),
            **_add_participant(study),
            "peer_s": best_time_s(lambda: [len(each.samples()) for each in recordings], 1),
        }
    missed = [name for name, limit in TARGETS.items() if figures[name] > limit]
    return figures | {"targets_missed": missed, "ratio": figures["open_s"] / figures["peer_s"]}


def _use_window(study: Study, bytecode: Path) -> dict[str, Any]:
    """In a new process, so that opening includes starting Python and loading the libraries."""
    launch = partial(installed_python, bytecode, "-m", "benchmarks._panel_window", str(study.path))
    launch(str(time.time()))
    own_mb = resident_mb()
    with PeakMemory() as memory:
        output = launch(str(time.time()))
    return json.loads(output.splitlines()[-1]) | {"peak_mb": round(memory.peak_mb - own_mb)}


def _add_participant(study: Study) -> dict[str, Any]:
    def stamps() -> set[tuple[Path, int]]:
        return {(path, path.stat().st_mtime_ns) for path in Cache(study.path).folder.glob("*.zip")}

    before, added = stamps(), copy_participant(study, study.recordings()[0], "added")
    try:
        adding_s = best_time_s(lambda: open_results(study.path).close(), 1)
        return {"derived_on_adding": len(stamps() - before), "adding_s": adding_s}
    finally:
        added.unlink()
