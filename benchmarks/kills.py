"""Kills the window, the recorder or both at seeded moments of a run, and checks what survives.

A simulated participant works the real window, with replayed gaze, and resumes until they have finished.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from PIL import Image

from lelantus.collection.ingest import ingest
from lelantus.errors import UserError
from lelantus.session.recording import Header, Recording, RecordingWriter
from lelantus.study import Study
from lelantus.study.protocol import Protocol
from tracker.clock import now_ms
from tracker.samples import new_samples
from tracker.sources.base import SourceInfo

RATE_HZ = 600
TOPIC_S = 1.5
ALLOWED_MS = 250
"""Of gaze lost, and of difference in the time left."""
PATIENCE_S = 120
VICTIMS = ("window", "recorder", "both")
PHASES = {"recording": ("search", 2 * TOPIC_S), "start": ("starting", 0.12), "close": ("saving", 0.1)}
"""The step that each begins with, and how many seconds after it the kill may come."""
Report = dict[str, Any]


@dataclass
class Verdict:
    faults: list[str] = field(default_factory=list)
    gaze_lost_ms: float = 0.0
    time_error_ms: float | None = None
    """None unless the kill fell within a topic."""


class _Window:
    """The participant's process, and all that it has reported."""

    def __init__(self, study: Study, reports: list[Report]) -> None:
        self._reports = reports
        settings = {"LELANTUS_CONFIG": str(study.path / ".config"), "WAKEPY_FAKE_SUCCESS": "1"}
        # The offscreen platform warns of each call that it ignores.
        settings["QT_LOGGING_RULES"] = "default.warning=false"
        self.process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks._participant", str(study.path)],
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[1],
            env=os.environ | settings | {"QT_QPA_PLATFORM": "offscreen"},
        )
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def __enter__(self) -> "_Window":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()
        self._listener.join()

    def wait_until(self, condition: Callable[[], bool]) -> None:
        _wait_until(lambda: condition() or not self._listener.is_alive())

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            self._reports.extend(json.loads(line) for line in lines if line.endswith(b"\n"))


def prepare(folder: Path) -> Protocol:
    noise = np.random.default_rng(0)
    (folder / "pictures").mkdir()
    for number in range(40):
        Image.fromarray(noise.integers(0, 255, (36, 64, 3), np.uint8)).save(folder / f"pictures/{number}.png")
    # With no text at all, the set-up would stop to warn.
    (folder / "captions.csv").write_text("image,caption\n0.png,noise\n", encoding="utf-8")
    ingest([folder / "pictures"], folder / "collection", captions=folder / "captions.csv")
    samples = new_samples(PATIENCE_S * RATE_HZ)
    samples["t_ms"] = np.arange(len(samples)) * 1000 / RATE_HZ
    for axis in "xy":
        samples[axis] = np.repeat(noise.random(len(samples) // 200), 200)
    writer = RecordingWriter.create(folder / "gaze.sqlite", Header(participant="simulated", collection=""))
    writer.begin_run(SourceInfo("simulated", "simulated", RATE_HZ), 0)
    writer.write([samples], PATIENCE_S * 1000)
    writer.close()
    return Protocol.model_validate(
        {
            "name": "Kills",
            "collection": folder / "collection",
            "backup_folder": "backups",
            "tracker": {"name": "replay", "file": str(folder / "gaze.sqlite")},
            "time_per_topic_s": TOPIC_S,
            "tutorial": {"enabled": False},
            "topics": [{"id": name, "text": f"Find {name}"} for name in ("boats", "maps")],
            "questionnaires": {
                when: [{"id": when, "text": "?"}] for when in ("before", "after_topic", "end")
            },
        }
    )


def kill_once(study: Study, victim: str, phase: str, share: float) -> Verdict:
    """`share` says how far into the phase the kill comes."""
    reports: list[Report] = []
    step, span_s = PHASES[phase]

    def is_over() -> bool:
        return bool(reports) and reports[-1]["step"] == "over"

    with _Window(study, reports) as window:
        window.wait_until(lambda: any(report["step"] == step for report in reports[-20:]) or is_over())
        time.sleep(share * span_s)
        recorder_pid, kill_ms = reports[-1]["recorder"], now_ms()
        if victim != "window":
            with suppress(psutil.NoSuchProcess):
                psutil.Process(recorder_pid).kill()
        if victim == "recorder":
            window.wait_until(is_over)
    _wait_until(lambda: _has_ended(recorder_pid))
    try:
        for path in study.recordings_path.glob("*.sqlite"):
            Recording(path).verify()
    except UserError as error:
        return Verdict([str(error)])
    if victim != "recorder" and [each.state for each in study.participants()] != ["finished"]:
        with _Window(study, reports) as window:
            window.wait_until(is_over)
    return _judge(study, reports, recorder_pid, kill_ms)


def _judge(study: Study, reports: list[Report], recorder_pid: int, kill_ms: float) -> Verdict:
    verdict = Verdict(study.recover())
    if [(each.state, each.trials_done) for each in study.participants()] != [("finished", 2)]:
        return Verdict(["The participant could not finish."])
    (recording,) = study.recordings()
    before = [report for report in reports if report["recorder"] == recorder_pid]
    after = [report for report in reports if report["recorder"] != recorder_pid]
    first = next((run for run in recording.runs if run.origin_ms + run.start_ms <= kill_ms), None)
    events = [event for event in recording.events() if first and event.run == first.number]
    verdict.faults += _lost_actions(before, events)
    if len(recording.events(["answers"])) != 4 or len(recording.events(["consent", "session_end"])) != 2:
        verdict.faults.append("A questionnaire, the consent or the end is missing or repeated.")
    if len(list((study.path / "backups").glob("*.sqlite"))) != 1:
        verdict.faults.append("There is not exactly one backup.")
    if first:
        ends_ms = [event.t_ms for event in events if event.kind == "session_end"]
        last_ms = recording.samples(first.number)["t_ms"].max(initial=first.start_ms)
        verdict.gaze_lost_ms = max(0.0, min([kill_ms - first.origin_ms, *ends_ms]) - last_ms)
    if verdict.gaze_lost_ms > ALLOWED_MS:
        verdict.faults.append(f"{verdict.gaze_lost_ms:.0f} ms of gaze were lost.")
    _judge_resumption(verdict, [report for report in before if report["t_ms"] <= kill_ms][-1], after, kill_ms)
    return verdict


def _lost_actions(seen: list[Report], events: list[Any]) -> list[str]:
    """An action counts as confirmed once the basket shows it, or the next page is on view."""
    saved, trial = set(), None
    for event in events:
        trial = event.data.get("trial", trial)
        saved.add((event.kind, event.data.get("shot") or event.data.get("questionnaire"), trial))
    confirmed = {("submit", shot, report["trial"]) for report in seen for shot in report["basket"]}
    for report, following in itertools.pairwise(seen):
        if following["step"] not in (report["step"], "starting") and report["step"] == "questions":
            confirmed.add(("answers", report["questionnaire"], report["trial"]))
        elif following["step"] == "questions":
            confirmed.add(("consent", None, None))
    return [f"Lost: {action}." for action in confirmed - saved]


def _judge_resumption(verdict: Verdict, last: Report, after: list[Report], kill_ms: float) -> None:
    left_ms = (last["left_ms"] or 0) - (kill_ms - last["t_ms"])
    if last["step"] != "search" or left_ms < ALLOWED_MS:
        return
    resumed = next((report for report in after if report["step"] == "search"), None)
    if not resumed or resumed["trial"] != last["trial"] or set(last["basket"]) - set(resumed["basket"]):
        verdict.faults.append("The participant did not return to the topic and its basket.")
        return
    # The countdown has run on between the topic's return and this report of it.
    shown_ms = max(report["t_ms"] for report in after if report["t_ms"] < resumed["t_ms"])
    error_ms = max(
        resumed["left_ms"] - left_ms, left_ms - resumed["left_ms"] - (resumed["t_ms"] - shown_ms), 0
    )
    verdict.time_error_ms = error_ms
    if error_ms > ALLOWED_MS:
        verdict.faults.append(f"The time left is off by {error_ms:.0f} ms.")


def _has_ended(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline_s:
            raise TimeoutError("The participant is stuck.")
        time.sleep(0.004)


def run(arguments: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks kills", description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="nine cover each victim in each phase")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    moments, verdicts = random.Random(options.seed), []
    cases = itertools.islice(itertools.cycle(itertools.product(PHASES, VICTIMS)), options.kills)
    with tempfile.TemporaryDirectory(prefix="lelantus-kills-") as folder:
        protocol = prepare(Path(folder))
        for number, (phase, victim) in enumerate(cases, 1):
            verdict = kill_once(
                Study.create(Path(folder, str(number)), protocol), victim, phase, moments.random()
            )
            verdicts.append(verdict)
            outcome = " ".join(verdict.faults) or f"survived; {verdict.gaze_lost_ms:.0f} ms of gaze lost"
            print(f"{number:3} {victim:8} {phase:9} {outcome}", flush=True)
    errors_ms = [verdict.time_error_ms for verdict in verdicts if verdict.time_error_ms is not None]
    return {
        "ratio": None,  # No peer resumes a study.
        "kills": len(verdicts),
        "survived": sum(not verdict.faults for verdict in verdicts),
        "worst_gaze_lost_ms": round(max(verdict.gaze_lost_ms for verdict in verdicts), 1),
        "resumed_in_a_topic": len(errors_ms),
        "worst_time_left_error_ms": round(max(errors_ms, default=0), 1),
    }
